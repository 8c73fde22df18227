"""Make, Meson, setuptools and ccache."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from kermes import cache, toolchain
from tests import harness
from tests.builds.shell import NVIDIA, Shell

needs_nvidia = pytest.mark.skipif(not harness.nvidia_tool("nvcc"), reason="no NVIDIA toolkit")
USE_BOTH_EXTENSIONS = """
import first, second
value = first.allocate(4)
print(first.step(value), second.step(value), first.step(value))
print(first.allocate(1 << 60), second.error(), first.error())
"""


def test_make(shell):
    shell.assert_builds_and_rebuilds("make")


@needs_nvidia
@pytest.mark.parametrize("runtime", ["-lcudart", "-lcudart_static -ldl"])
def test_a_makefile_that_names_nvidias_folders_gets_ours(shell, runtime):
    shell.run(f"make CUDA={NVIDIA} RUNTIME='{runtime}'")
    shell.assert_prints(121)
    shell.assert_nothing_of_nvidias(["build/program"])


@needs_nvidia
def test_linking_to_nvidias_runtime_fails(shell):
    done = shell.run(f"make CUDA={NVIDIA} CXX={shutil.which('g++')}", check=False)
    assert done.returncode
    assert "__kermes_needs_its_own_libcudart" in done.stderr


@needs_nvidia
def test_env_replaces_nvidias_folders_in_search_paths(tmp_path):
    shell = Shell(tmp_path, CPATH=f"/kept:{NVIDIA}/include", CUDA_HOME=NVIDIA)
    assert shell.variables["CPATH"] == f"{shell.variables['CUDA_HOME']}/include:/kept"


def test_meson(shell):
    shell.need("meson", "ninja")
    shell.run("meson setup build")
    shell.assert_builds_and_rebuilds("ninja -C build")


@pytest.mark.parametrize(
    "command",
    [
        "setup.py build_ext --build-lib ../build",
        pytest.param("-m pip install --target ../build .", marks=pytest.mark.slow),
    ],
)
def test_two_extensions_with_the_static_runtime_share_one_device(shell, command):
    pytest.importorskip("setuptools")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        pytest.skip("Python's headers are not installed")
    shell.run(f"cd python; '{sys.executable}' {command}")
    done = shell.run(f"cd build; '{sys.executable}' -c '{USE_BOTH_EXTENSIONS}'")
    assert done.stdout == "1 11 12\n0 2 0\n"
    shell.assert_nothing_of_nvidias(list(shell.folder.glob("build/*.so")))


def test_ccache_hits_and_is_never_stale(tmp_path):
    shell = Shell(tmp_path, CCACHE_SLOPPINESS="include_file_ctime,include_file_mtime")
    shell.need("ccache")

    def hits(settings=""):
        shell.run(f"ccache -z; rm -f build/scale.o; {settings} make NVCC='ccache nvcc'")
        counts = dict(map(str.split, shell.run("ccache --print-stats").stdout.splitlines()))
        return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])

    assert (hits(), hits()) == (0, 1)
    shell.assert_prints(121)
    shell.define("device_only.h", "FACTOR", 5)
    assert hits() == 0
    shell.define("host_only.h", "OFFSET", 200)
    assert hits() == 0
    shell.assert_prints(235)
    assert hits("KERMES_ARCH=gfx942") == 0
    assert "gfx942" in harness.kermes("inspect", shell.folder / "build/program").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "make",
        "cmake -B build -G Ninja; ninja -C build",
        "cmake -B build; make -C build",
        "meson setup build; ninja -C build",
    ],
)
def test_a_home_with_spaces(command, tmp_path, tmp_path_factory, toolkit):
    home = tmp_path_factory.getbasetemp() / "a home é"
    if not home.exists():
        home.mkdir()
        for name in (toolchain.prefix().name, "parts"):
            (home / name).symlink_to(cache.home() / name)
    shell = Shell(tmp_path, KERMES_HOME=home)
    shell.need(command.split()[0], "ninja")
    shell.assert_builds_and_rebuilds(command)
