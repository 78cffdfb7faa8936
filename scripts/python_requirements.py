"""Prints what building, testing and linting the Python package needs, without the package itself."""

from pathlib import Path

import tomllib

# Pinned, because a new release may find fault with code that has not changed.
LINTERS = ["ruff==0.17.8", "mypy==2.5.0"]

settings = tomllib.loads(Path("pyproject.toml").read_text())
print(
    *settings["build-system"]["requires"],
    *settings["project"]["dependencies"],
    *settings["project"]["optional-dependencies"]["test"],
    *LINTERS,
    sep="\n",
)
