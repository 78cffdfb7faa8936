"""Runs clang-tidy on a configured build, once for each source file."""

import argparse
import json
import re
import subprocess
from pathlib import Path

# Other targets have the same sources, and nanobind is not ours.
SKIPPED_TARGETS = (
    r"/(colwarp_(emulator32|typed_tests_emulator\d+|plugin_\w+|tests_address|thread_tests)"
    r"|nanobind-static)\.dir/"
)


def is_launches(entry: dict[str, str]) -> bool:
    return entry["file"].endswith("launches.cpp")


def for_clang(entry: dict[str, str]) -> dict[str, str] | None:
    """Return the compile command to lint in place of `entry`, if any."""
    command = entry["command"]
    # Clang cannot parse CUDA's headers.
    if Path(command.split()[0]).name == "nvcc" or re.search(SKIPPED_TARGETS, command):
        return None
    # Each plug-in has the same launches as cpu. Its plugin.cpp is enough to bring in its executor.
    if is_launches(entry) and "COLWARP_IN_CORE" not in command:
        return None
    # The pass for one card sees both host and device code, and clang lacks g++'s parameters.
    command = re.sub(r"--offload-arch=\w+", "--cuda-device-only --offload-arch=gfx90a", command)
    return {**entry, "command": re.sub(r"--param=\S+", "", command)}


def compiling(source: Path, like: dict[str, str]) -> dict[str, str]:
    return {**like, "file": str(source), "command": like["command"].replace(like["file"], str(source))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs")
    arguments = parser.parse_args()

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    entries = list(filter(None, map(for_clang, entries)))
    folder = arguments.build.resolve() / "tidy"
    folder.mkdir(exist_ok=True)
    # As one file, the launches have their headers parsed and checked once.
    ours = [compiling(folder.parent / "backends/all_launches.cpp", like=next(filter(is_launches, entries)))]
    ours += [entry for entry in entries if not is_launches(entry)]
    (folder / "compile_commands.json").write_text(json.dumps(ours))
    return subprocess.call(["run-clang-tidy-19", "-quiet", "-p", str(folder), "-j", arguments.jobs])


if __name__ == "__main__":
    raise SystemExit(main())
