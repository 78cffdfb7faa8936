"""Prints what building and linting the Python package need, and the named extra, but not the package."""

import sys
from pathlib import Path

import tomllib

# Pinned, because a new release may find fault with code that has not changed.
LINTERS = ["ruff==0.17.8", "mypy==2.5.0"]

settings = tomllib.loads(Path("pyproject.toml").read_text())
print(
    *settings["build-system"]["requires"],
    *settings["project"]["dependencies"],
    *settings["project"]["optional-dependencies"][sys.argv[1]],
    *LINTERS,
    sep="\n",
)
