"""What the runtime does with fat binaries that are damaged, too new, or for another GPU."""

import ctypes
import random

import pytest
from elftools.elf.elffile import ELFFile

from kermes import fatbin
from runtime_shim import build
from tests import harness
from tests.runtime import support

SOURCE = 'extern "C" __global__ void store(int* to) { *to = 1; }'


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    """A fat binary with the kernel `store`, for gfx1100."""
    source = tmp_path_factory.mktemp("runtime") / "store.cu"
    source.write_text(SOURCE)
    harness.nvcc("-arch=gfx1100", "-c", source, "-o", source.with_suffix(".o"), check=True)
    with source.with_suffix(".o").open("rb") as stream:
        (found,) = fatbin.find_all(ELFFile(stream).get_section_by_name(".nv_fatbin").data())
    return found


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Gives the status of loading each binary, and what was written on stderr."""
    folder = tmp_path_factory.mktemp("runtime")
    source, flags = support.PROGRAMS / "register_files.cpp", ("-lcudart_static", "-ldl")
    program = support.host_build("g++", source, folder / "program", "-I", build.CORE, *flags)

    def load_all(*binaries, target="gfx1100"):
        paths = [folder / f"{index}.fatbin" for index in range(len(binaries))]
        for path, data in zip(paths, binaries, strict=True):
            path.write_bytes(data)
        done = harness.run_on(target, program, *paths, check=True)
        return done.stdout.split(), done.stderr

    return load_all


def with_header(data, **changes):
    data = bytearray(data)
    header = fatbin.Header.from_buffer(data)
    for name, value in changes.items():
        setattr(header, name, value)
    return bytes(data)


def test_code_for_another_gpu_is_compiled_at_load_time(tmp_path):
    program = tmp_path / "program"
    harness.nvcc(
        "-arch=gfx1030",
        "-w",
        "-I",
        harness.CONFORMANCE,
        support.PROGRAMS / "scenarios.cu",
        "-o",
        program,
        check=True,
    )
    done = harness.run_on("gfx942", program, "one_launch", check=True)
    assert (done.stdout, done.stderr) == ("PASS\n", "")


@pytest.mark.parametrize("bitcode", [b"", b"not bitcode"])
def test_code_that_cannot_be_compiled_names_the_flag(load, binary, bitcode):
    statuses, errors = load(fatbin.pack(binary._replace(bitcode=bitcode)), target="gfx942")
    (line,) = errors.splitlines()
    assert statuses == ["cudaErrorNoKernelImageForDevice"]
    assert "built for gfx1100" in line and "-arch=gfx942" in line


def test_an_absent_kernel_is_an_invalid_function(load, binary):
    unlisted = fatbin.FatBinary([binary.codes[0]._replace(kernels=[])])
    statuses, errors = load(*map(fatbin.pack, [binary, unlisted, fatbin.FatBinary([])]))
    assert statuses == ["cudaSuccess", *["cudaErrorInvalidDeviceFunction"] * 2] and not errors


def test_a_newer_format_is_refused(load, binary):
    statuses, errors = load(with_header(fatbin.pack(binary), version=fatbin.VERSION + 1))
    assert statuses == ["cudaErrorInvalidKernelImage"] and "upgrade kermes" in errors


def test_nvidias_format_is_refused(load):
    statuses, errors = load(bytes.fromhex("50ed55ba01001000") + bytes(64))
    assert statuses == ["cudaErrorNoKernelImageForDevice"] and "not built by kermes" in errors


def test_truncation_is_noticed(load, binary):
    rng, code, whole = random.Random(1), binary.codes[0], fatbin.pack(binary)
    cut = [with_header(whole, size=rng.randrange(len(whole))) for _ in range(40)]
    for _ in range(40):
        start = code.code_object[: rng.randrange(len(code.code_object))]
        cut.append(fatbin.pack(fatbin.FatBinary([code._replace(code_object=start)])))
    statuses, errors = load(*cut)
    assert statuses == ["cudaErrorInvalidKernelImage"] * 80 and "truncated or corrupt" in errors


def test_wild_offsets_sizes_and_counts_are_noticed(load, binary):
    rng, whole = random.Random(2), fatbin.pack(binary._replace(bitcode=b""))
    damaged = [with_header(whole, entries=2**32 - 1)]
    for index, field in [(0, "offset"), (0, "size"), (1, "offset"), (1, "size"), (1, "count")]:
        for value in (-1, -8, len(whole) + 1, *(rng.randrange(2**20, 2**32) for _ in range(5))):
            data = bytearray(whole)
            place = ctypes.sizeof(fatbin.Header) + index * ctypes.sizeof(fatbin.Entry)
            setattr(fatbin.Entry.from_buffer(data, place), field, value)
            damaged.append(bytes(data))
    assert load(*damaged)[0] == ["cudaErrorInvalidKernelImage"] * len(damaged)
