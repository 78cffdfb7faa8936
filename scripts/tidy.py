"""Runs clang-tidy on a configured build, once for each source file."""

import argparse
import json
import subprocess
from pathlib import Path

# Each plug-in compiles the same dispatch sources. This small one is enough to bring in its executor.
PLUGIN_ENTRY = "backends/common/dispatch/plugin.cpp"


def is_linted(entry: dict[str, str]) -> bool:
    if Path(entry["command"].split()[0]).name == "nvcc":
        return False  # clang cannot parse the toolkit's headers
    is_plugin = "COLWARP_EXECUTOR=" in entry["command"] and "COLWARP_IN_CORE" not in entry["command"]
    return not is_plugin or entry["file"].endswith(PLUGIN_ENTRY)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs")
    arguments = parser.parse_args()

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    ours = [entry for entry in entries if ".venv" not in Path(entry["file"]).parts and is_linted(entry)]
    folder = arguments.build / "tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(ours))
    return subprocess.call(["run-clang-tidy-19", "-quiet", "-p", str(folder), "-j", arguments.jobs])


if __name__ == "__main__":
    raise SystemExit(main())
