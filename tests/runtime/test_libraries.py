"""Linking libcudart, and how it finds the one core."""

import sys

import pytest
from elftools.elf.elffile import ELFFile

from tests import harness
from tests.runtime import support

WORKS = "1 of Simulated AMD Radeon RX 7900 XTX, 42\n"

LOAD_PLUGINS = """
import ctypes, _ctypes, sys
def load(path):
    library = ctypes.CDLL(path)
    library.allocate.restype = ctypes.POINTER(ctypes.c_int)
    return library
ones, hundreds = map(load, sys.argv[1:])
value = ones.allocate()
"""


def test_c_links_the_static_library_with_gcc(round_trip):
    assert harness.run_on("gfx1100", round_trip, check=True).stdout == WORKS


def test_the_shared_library(toolkit, tmp_path):
    source = support.PROGRAMS / "round_trip.c"
    program = support.host_build("g++", source, tmp_path / "program", "-lcudart")
    search = {"LD_LIBRARY_PATH": toolkit / "lib64"}
    assert harness.run_on("gfx1100", program, env=search, check=True).stdout == WORKS


def test_no_library_exports_cxx_symbols_that_could_mix_with_the_programs(toolkit):
    libraries = list((toolkit / "lib64").rglob("*.so*"))
    assert {"libhsa-runtime64.so.1", "libkermes_runtime.so.1"} <= {path.name for path in libraries}
    for path in libraries:
        with path.open("rb") as file:
            symbols = ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
            defined = [symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"]
        assert [name for name in defined if name.startswith("_Z")] == [], path


@pytest.fixture
def moved(round_trip, toolkit, tmp_path):
    """The program, as if it had been built on a machine where kermes is somewhere else."""
    here = bytes(toolkit)
    elsewhere = b"/".ljust(len(bytes(toolkit.parent.parent)), b"_") + b"/toolkits/"
    program = tmp_path / "moved"
    program.write_bytes(round_trip.read_bytes().replace(here, elsewhere.ljust(len(here), b"_")))
    program.chmod(0o755)
    return program


def test_without_settings_the_core_is_where_it_was_at_build_time(round_trip):
    assert harness.run_on("gfx1100", round_trip, env={"KERMES_HOME": ""}).stdout == WORKS


def test_the_library_path_finds_the_core(moved, toolkit):
    search = {"KERMES_HOME": "", "LD_LIBRARY_PATH": toolkit / "lib64"}
    assert harness.run_on("gfx1100", moved, env=search).stdout == WORKS


def test_kermes_home_finds_the_core(moved, toolkit, tmp_path):
    (tmp_path / "toolkit").symlink_to(toolkit)
    assert harness.run_on("gfx1100", moved, env={"KERMES_HOME": tmp_path}).stdout == WORKS


def test_a_missing_core_says_what_to_set(moved):
    done = harness.run_on("gfx1100", moved, env={"KERMES_HOME": "", "LD_LIBRARY_PATH": ""})
    assert done.stdout == "status 35: the kermes runtime was not found\n"
    (line,) = done.stderr.splitlines()
    assert "KERMES_HOME" in line and "LD_LIBRARY_PATH" in line


def in_python(plugins, script, **options):
    program = [sys.executable, "-c", LOAD_PLUGINS + script, *plugins]
    return harness.run_on("gfx942", *program, check=True, **options).stdout.split()


def test_two_extensions_share_one_heap_and_one_last_error(plugins):
    script = """
print(ones.advanced(value), hundreds.advanced(value), ones.advanced(value))
print(hundreds.release(value), ones.release(value), hundreds.last_error(), ones.last_error())
"""
    assert in_python(plugins, script) == ["1", "101", "103", "0", "1", "1", "0"]


def test_a_library_that_is_closed_and_opened_again_starts_afresh(plugins):
    script = """
for _ in range(3):
    print(hundreds.advanced(value), hundreds.advanced(value))
    _ctypes.dlclose(hundreds._handle)
    assert sys.argv[2] not in open("/proc/self/maps").read()
    hundreds = load(sys.argv[2])
print(ones.advanced(value), ones.last_error())
"""
    assert in_python(plugins, script) == ["100", "300", "400", "600", "700", "900", "901", "0"]


def test_the_runtime_starts_after_an_extension_has_used_the_systems_libstdcxx(toolkit):
    script = """
import ctypes, sys, ml_dtypes
print(ctypes.CDLL(sys.argv[1]).cudaFree(None))
"""
    runtime = toolkit / "lib64" / "libcudart.so"
    assert harness.run_on("gfx1100", sys.executable, "-c", script, runtime).stdout == "0\n"
