"""The Python in the manual runs, and a list in a comment is what its line gives."""

import ast
import re
from pathlib import Path

import pyarrow as pa
import pytest

import colwarp as cw

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/user-functions.md"])
def test_snippets(page):
    names, checked = {"cw": cw}, 0
    for snippet in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(snippet, names)
        for code, expected in re.findall(r"^(\S.*)  # (\[.*\])$", snippet, re.MULTILINE):
            result = eval(code, names)
            assert (result.to_pylist() if isinstance(result, pa.Array) else result) == ast.literal_eval(
                expected
            )
            checked += 1
    assert checked > 0


def test_integrations_run():
    for package in ("dask", "datafusion"):
        pytest.importorskip(package)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs/integrations.md").read_text(), re.DOTALL)
    assert len(snippets) == 2
    for snippet in snippets:
        exec(snippet, {})
