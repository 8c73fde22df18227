"""cuda_fp16.h and cuda_bf16.h give correctly rounded values, on the host and on the device."""

import functools
import math
from pathlib import Path

import numpy as np
import pytest

from tests import harness
from tests.math.narrow_cases import DTYPES, cases, other

SOURCE = Path(__file__).with_name("narrow.cu")
INCLUDE = harness.ROOT / "runtime_shim" / "include"
TYPES = {"half": "__half", "bfloat16": "__nv_bfloat16"}
SAMPLES = 512

each_format = pytest.mark.parametrize("name", DTYPES)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@functools.cache
def operands(name):
    """Special values in all pairs, and random ones. The wide numbers lie on or beside ties."""
    dtype, random = DTYPES[name], np.random.default_rng(5)
    pairs = [(letter, dtype, 2) for letter in "ABC"]
    samples = np.zeros(SAMPLES, [*pairs, ("f", "f4"), ("d", "f8"), ("n", "i8")])
    infinity = int(np.array(math.inf, dtype).view("u2"))
    edges = np.array([1, infinity - 1, 0x8001, infinity + 0x7FFF], "u2").view(dtype)
    special = np.append(edges, np.array([0, -0.0, math.inf, -math.inf, math.nan, 2.5, -1], dtype))
    for letter in "ABC":
        samples[letter] = random.integers(1 << 16, size=(SAMPLES, 2), dtype="u2").view(dtype)
        samples[letter][1::2] = random.normal(size=(SAMPLES // 2, 2)) * 4
    for letter, grid in zip("AB", np.meshgrid(special, special), strict=True):
        samples[letter][: grid.size, 0] = grid.ravel()

    below = random.integers(infinity, size=SAMPLES, dtype="u2")
    below[:32] = [0, 1, infinity - 2, infinity - 1] * 8
    low, lower, high = (x.view(dtype).astype("f8") for x in (below, below - 1, below + 1))
    ties = np.where(np.isinf(high), low + (low - lower) / 2, (low + high) / 2)
    ties *= random.choice([-1, 1], SAMPLES)
    for letter, kind in (("f", "f4"), ("d", "f8")):
        samples[letter] = ties * (1 + np.finfo(kind).eps * random.integers(-1, 2, SAMPLES))
        extremes = np.finfo(kind).max, -np.finfo(kind).smallest_subnormal
        samples[letter][-len(special) - 2 :] = [*special.astype(kind), *extremes]
    # Half of the integers are small enough for a half.
    shifts = random.integers(np.tile([5, 52], SAMPLES // 2))
    shifted = random.integers(-4096, 4096, SAMPLES) << shifts
    samples["n"] = shifted + random.integers(-1, 2, SAMPLES)
    samples["n"][:5] = [0, -(1 << 63), (1 << 63) - 1, 65519, 65520]
    return samples


def ordered_cases(name):
    return sorted(cases(name), key=lambda case: not case.on_host)


@functools.cache
def expected(name):
    samples = operands(name)
    columns = {letter: samples[letter].tolist() for letter in "fdn"}
    for letter in "ABC":
        columns[letter] = list(map(tuple, samples[letter].astype("f8").tolist()))
        columns[letter.lower()] = [pair[0] for pair in columns[letter]]
    return [
        list(map(case.reference, *(columns[letter] for letter in case.operands)))
        for case in ordered_cases(name)
    ]


def prepare(name, folder):
    """Write the program's inputs, and return its flags."""
    every = ordered_cases(name)
    for file, on_host in (("anywhere.h", True), ("device_only.h", False)):
        lines = [f"RESULT({case.expression})\n" for case in every if case.on_host == on_host]
        (folder / file).write_text("".join(lines).replace("#", name))
    (folder / "operands").write_bytes(operands(name).tobytes())
    macros = {"ONE": TYPES[name], "TWO": TYPES[name] + "2", "OTHER": TYPES[other(name)]}
    macros |= {"SAMPLES": SAMPLES, "CASES": len(every)}
    macros |= {"HOST_CASES": sum(case.on_host for case in every)}
    return [f"-I{folder}", *(f"-D{macro}={value}" for macro, value in macros.items())]


def agrees(name, case, got, want):
    """For each sample, whether the bits `got` are the value `want`."""
    if isinstance(want[0], int):
        return got == np.array([x % 2**64 for x in want], "u8")
    dtype = np.dtype("f4" if case.expression == "__#2float(a)" else DTYPES[name])
    want = np.array(want).reshape(SAMPLES, -1).astype(dtype)
    got = got.copy().view(dtype).reshape(SAMPLES, -1)[:, : want.shape[1]]
    distance = np.abs(np.subtract(*(x.view(f"u{dtype.itemsize}").astype(int) for x in (got, want))))
    return np.where(np.isnan(want), np.isnan(got), distance <= case.slack).all(axis=1)


def check(name, folder, run, on_host):
    with (folder / "operands").open("rb") as file:
        printed = run(folder / "program", stdin=file, check=True).stdout
    columns = np.array(list(map(int, printed.split())), "u8").reshape(SAMPLES, -1).T
    wrong = []
    for case, got, want in zip(ordered_cases(name), columns, expected(name), strict=True):
        if case.on_host or not on_host:
            wrong += [
                f"{case.expression} of {operands(name)[i]} has bits {got[i]:#x}, not {want[i]}"
                for i in np.flatnonzero(~agrees(name, case, got, want))[:1]
            ]
    assert not wrong, "\n".join(wrong)


@each_format
def test_values_on_the_host(name, tmp_path):
    options = ["-x", "c++", "-std=c++11", "-Wall", "-Werror", "-I", INCLUDE]
    flags = prepare(name, tmp_path)
    harness.run("g++", *options, *flags, SOURCE, "-o", tmp_path / "program", check=True)
    check(name, tmp_path, harness.run, on_host=True)


@each_format
def test_values_on_the_device(name, tmp_path):
    harness.build(SOURCE, tmp_path / "program", *prepare(name, tmp_path))
    for target in harness.SIMULATED:
        check(name, tmp_path, functools.partial(harness.run_on, target), on_host=False)


@pytest.mark.nvidia
@each_format
def test_nvidias_headers_have_every_function(name, tmp_path):
    nvcc = harness.nvidia_tool("nvcc") or pytest.skip("NVIDIA's toolkit is not installed")
    flags = prepare(name, tmp_path)
    harness.run(nvcc, "-arch=sm_86", "-ptx", *flags, SOURCE, "-o", tmp_path / "ptx", check=True)


OWN_OPERATORS = """
#include <cuda_bf16.h>
#include <type_traits>

static_assert(!std::is_convertible<float, half>::value, "");
static_assert(!std::is_convertible<nv_bfloat16, float>::value, "");
__device__ half operator+(const half& a, const half& b) { return __hadd(a, b); }
__device__ half2 operator+(const half2& a, const half2& b) { return __hadd2(a, b); }
__device__ nv_bfloat16 operator+(nv_bfloat16 a, nv_bfloat16 b) { return __hadd(a, b); }
__device__ half atomicAdd(half* address, half value) { return *address + value; }
"""


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_programs_can_bring_their_own_operators(standard, tmp_path):
    (tmp_path / "own.cu").write_text(OWN_OPERATORS)
    off = "HALF_OPERATORS HALF2_OPERATORS HALF_CONVERSIONS BFLOAT16_OPERATORS BFLOAT16_CONVERSIONS"
    macros = [f"-D__CUDA_NO_{what}__" for what in off.split()]
    options = [f"-std={standard}", "-arch=sm_60", "-fatbin", *macros]
    harness.nvcc(*options, "own.cu", cwd=tmp_path, check=True)
