"""colwarp as users get it: installed or fetched, and used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import colwarp

ROOT = Path(__file__).parents[2]
BUILD = Path(colwarp.__file__).parents[2]
QUICK_BUILD = [
    "COLWARP_CUDA=OFF",
    "COLWARP_HIP=OFF",
    "COLWARP_EMULATOR=OFF",
    "COLWARP_KERNEL_BATCHES=1",
    "CMAKE_UNITY_BUILD=ON",
    "CMAKE_UNITY_BUILD_BATCH_SIZE=64",
]

builds_from_source = pytest.mark.skipif(
    not os.environ.get("COLWARP_TEST_SOURCE_BUILDS"),
    reason="set COLWARP_TEST_SOURCE_BUILDS=1; it takes minutes",
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_consumer(folder, *settings):
    shutil.copytree(Path(__file__).parent / "consumer", folder)
    for example, name in [("c_api.c",) * 2, ("own_kernel.cpp",) * 2, ("own_kernel.cpp", "own_kernel.cu")]:
        shutil.copy(ROOT / "examples" / example, folder / name)
    settings = [*settings, "CMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-S", folder, "-B", folder / "build", *(f"-D{setting}" for setting in settings))
    for entry in json.loads((folder / "build/compile_commands.json").read_text()):
        suffix = Path(entry["file"]).suffix
        if Path(entry["file"]).parent != folder:
            continue
        assert ("-ffp-contract=off" in entry["command"]) == (suffix != ".c"), entry
        assert ("--fmad=false" in entry["command"]) == (suffix == ".cu"), entry
    run("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    assert run(folder / "build/c_api").splitlines()[1:] == [
        "sum: 7",
        "highs: null 1e+100 1 4 4 null",
        "cities: Lima Oslo null",
        "largest square: 25",
    ]
    for place in ("first", "last"):
        assert run(folder / f"build/own_headers_{place}") == "own block, own pool, 3 rows\n"
    return folder / "build"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("this needs the package of a CMake build")
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved here")


def test_find_package_in_a_moved_prefix(prefix, tmp_path):
    nvcc = shutil.which("nvcc")
    cuda = [f"CMAKE_CUDA_COMPILER={nvcc}", "CMAKE_CUDA_ARCHITECTURES=90"] if nvcc else []
    build = built_consumer(tmp_path / "consumer", f"CMAKE_PREFIX_PATH={prefix}", *cuda)
    assert run(build / "columns").splitlines() == [*(f"{name} 1" for name in colwarp.backends()), "caught"]
    assert str(prefix) in run("ldd", build / "c_api")
    assert str(BUILD) not in run("ldd", build / "c_api")
    assert (build / "own_kernel_cuda").exists() == bool(nvcc)
    if nvcc:
        run(build / "after_cuda_header")
    for backend, program in [("emulator64", "own_kernel"), ("cuda", "own_kernel_cuda")]:
        if backend in colwarp.backends():
            assert f"passed on {backend}" in run(build / program)


def test_the_installed_self_check_finds_its_library_and_plugins(prefix):
    # A card that does not exist keeps it from running the checks once more.
    done = subprocess.run([prefix / "bin/colwarp_check", "cpu:1"], capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    assert f", in {prefix}/" in done.stdout
    assert re.findall(r"^(\w+): usable", done.stdout, re.MULTILINE) == colwarp.backends()


def test_make_run_builds_all_that_an_install_takes(tmp_path):
    settings = [f"-D{setting}" for setting in QUICK_BUILD]
    run("cmake", "--preset", "run", "-B", tmp_path, "-G", "Unix Makefiles", *settings, cwd=ROOT)
    presets = json.loads((ROOT / "CMakePresets.json").read_text())["buildPresets"]
    (targets,) = [preset["targets"] for preset in presets if preset["name"] == "run"]
    # This leaves an empty file for each that the build would make.
    run("cmake", "--build", tmp_path, "--target", *targets, "--", "--touch")
    rules = (tmp_path / "cmake_install.cmake").read_text()
    taken = re.findall(r'TYPE (?:EXECUTABLE|MODULE|\w+_LIBRARY) FILES "(.+?)"', rules)
    assert str(tmp_path / "lib/libcolwarp_c.so") in taken
    assert [file for file in taken if not Path(file).exists()] == []


def test_the_installed_headers_are_whole_and_all_needed(prefix):
    folder = prefix / "include"
    assert [each.name for each in folder.iterdir()] == ["colwarp"]
    headers = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    included = {
        name for header in headers for name in re.findall(r'#include "(.+)"', (folder / header).read_text())
    }
    assert included <= headers
    assert {header for header in headers if header.startswith("colwarp/internal/")} <= included


def test_only_public_symbols_are_exported(prefix):
    def exported(library):
        (file,) = prefix.glob(f"lib*/**/{library}")
        return set(
            run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", file).splitlines()
        )

    header = "".join(path.read_text() for path in prefix.glob("include/colwarp/c/*.h"))
    assert exported("libcolwarp_c.so") == set(re.findall(r"\b(colwarp_\w+)\(", header))
    declared = "open_in|hand_over|(un)?pack_booleans|deferred_errors|refuse_column_name|time_zone"
    declared += "|context_executor|check_cases"
    public = rf"colwarp::(?!detail::(?!{declared}))|(typeinfo|typeinfo name|vtable) for colwarp::error"
    assert [name for name in exported("libcolwarp.so") if not re.match(public, name)] == []
    for plugin in prefix.glob("lib*/**/libcolwarp_[eh]*.so"):
        assert exported(plugin.name) == {"colwarp_plugin"}


@builds_from_source
def test_fetch_content(tmp_path):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    build = built_consumer(
        tmp_path / "consumer", f"REPOSITORY=file://{ROOT}", f"COMMIT={commit}", *QUICK_BUILD
    )
    assert run(build / "columns").splitlines() == ["cpu 1", "reference 1", "caught"]


@builds_from_source
def test_a_wheel_from_git(tmp_path):
    pip = [sys.executable, "-m", "pip"]
    settings = [f"--config-settings=cmake.define.{each}" for each in QUICK_BUILD]
    settings += ["--config-settings=cmake.build-type=None"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", *settings, f"git+file://{ROOT}", cwd=tmp_path)
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    code = "import colwarp; print(colwarp.__file__, colwarp.reduce([1e100, 1, -1e100], 'sum'))"
    environment = {**os.environ, "PYTHONPATH": tmp_path / "site"}
    found = run(sys.executable, "-c", code, cwd=tmp_path, env=environment)
    assert found == f"{tmp_path}/site/colwarp/__init__.py 1.0\n"
    pytest_there = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        ROOT / "tests/python/test_docs.py",
    ]
    assert "skipped" not in run(*pytest_there, "-k", "dask or datafusion", cwd=tmp_path, env=environment)
    assert (tmp_path / "site/colwarp/py.typed").exists()
    assert "class Column:" in (tmp_path / "site/colwarp/_native.pyi").read_text()
