"""Transforms against NumPy's. Each new length, layout or direction costs rocFFT a compilation."""

import ctypes
import math
from typing import NamedTuple

import numpy as np
import pytest

from tests.libs.arrays import numbers
from tests.libs.cufft.driver import DTYPES, FORWARD, INVERSE

pytestmark = pytest.mark.rocm


class Layout(NamedTuple):
    embed: tuple
    stride: int
    distance: int

    def offsets(self, batch, extents):
        """The manual's formula, for each element."""
        member, *indices = np.indices((batch, *extents))
        offset = indices[0]
        for length, index in zip(self.embed[1:], indices[1:], strict=True):
            offset = offset * length + index
        return member * self.distance + offset * self.stride


def extents_of(kind, lengths):
    """Those of the input and the output."""
    half = (*lengths[:-1], lengths[-1] // 2 + 1)
    return [half if kind[0] != kind[2] and side in "CZ" else lengths for side in kind[::2]]


def basic(letter, extents, is_in_place):
    if is_in_place and letter in "RD":
        extents = (*extents[:-1], extents[-1] // 2 * 2 + 2)
    return Layout(extents, 1, math.prod(extents))


def reference(kind, lengths, values, direction):
    axes, values = range(1, values.ndim), values.astype(np.result_type(values, float))
    if kind[0] in "RD":
        return np.fft.rfftn(values, lengths, axes)
    if kind[2] in "RD":
        return np.fft.irfftn(values, lengths, axes, "forward")
    if direction == FORWARD:
        return np.fft.fftn(values, lengths, axes)
    return np.fft.ifftn(values, lengths, axes, "forward")


def check(fft, plan, kind, lengths, batch=1, layouts=None, is_in_place=False, direction=FORWARD):
    """Run a plan, and check the result, the gaps between its elements, and the input."""
    random = np.random.default_rng(math.prod(lengths))
    extents, (source, target) = extents_of(kind, lengths), (DTYPES[each] for each in kind[::2])
    layouts = layouts or [
        basic(*pair, is_in_place) for pair in zip(kind[::2], extents, strict=True)
    ]
    reads, writes = (each.offsets(batch, n) for each, n in zip(layouts, extents, strict=True))
    before = numbers(random, 2 * max(reads.max(), writes.max()) + 8, source)
    if kind[2] in "RD":  # only a symmetric spectrum has a defined result
        signal = numbers(random, (batch, *lengths), target)
        before[reads] = reference(kind[::-1], lengths, signal, FORWARD)
    expected = reference(kind, lengths, before[reads], direction)

    input = fft.device(before)
    output = input if is_in_place else fft.device(numbers(random, before.size, target))
    kept = output.get().view(target)
    directions = [direction] * (kind[0] == kind[2])
    assert fft.call(f"Exec{kind}", plan, input, output, *directions) == "SUCCESS"
    got = output.get().view(target)
    tolerance = 20 * np.finfo(target).eps * abs(expected).max()
    np.testing.assert_allclose(got[writes], expected, 0, tolerance)
    if not is_in_place or (kind[0] == kind[2] and layouts[0] == layouts[1]):
        kept[writes] = got[writes]
        np.testing.assert_array_equal(got, kept)
    if not is_in_place and kind[2] in "CZ":
        np.testing.assert_array_equal(input.get(), before)


def check_many(fft, kind, lengths, batch, layouts, **options):
    arguments = [*layouts[0], *layouts[1]] if layouts else [None, 0, 0] * 2
    plan = fft.new("PlanMany", len(lengths), lengths, *arguments, kind, batch)
    check(fft, plan, kind, lengths, batch, layouts, **options)
    assert fft.Destroy(plan) == "SUCCESS"


def test_one_plan_serves_both_directions_and_placements(fft):
    plan = fft.new("Plan1d", 8, "C2C", 3)
    for is_in_place, direction in [(True, FORWARD), (True, INVERSE), (False, FORWARD)] * 2:
        check(fft, plan, "C2C", (8,), 3, None, is_in_place, direction)
    assert fft.Destroy(plan) == "SUCCESS"


@pytest.mark.parametrize("kind, is_in_place", [("R2C", False), ("C2R", True)])
def test_real_transforms(fft, kind, is_in_place):
    check(fft, fft.new("Plan1d", 16, kind, 3), kind, (16,), 3, None, is_in_place)


def test_a_real_plane_beside_a_complex_one_of_half_its_width(fft):
    """Left to itself, rocFFT gives the second plan the first one's twiddles, which are too few."""
    check(fft, fft.new("Plan2d", 4, 8, "Z2Z"), "Z2Z", (4, 8), is_in_place=True)
    check(fft, fft.new("Plan2d", 4, 16, "D2Z"), "D2Z", (4, 16))


@pytest.mark.parametrize(
    "kind, lengths, layouts, is_in_place",
    [
        ("C2C", (8,), (Layout((8,), 3, 1), Layout((8,), 1, 9)), False),  # columns
        ("C2C", (8,), (Layout((8,), 1, 2), Layout((8,), 1, 8)), False),  # overlapping windows
        ("C2C", (8,), (Layout((8,), 1, 0), Layout((8,), 1, 8)), False),  # one input for all
        ("C2C", (8,), (Layout((8,), 2, 16), Layout((8,), 1, 8)), True),
        ("R2C", (16,), (Layout((16,), 3, 49), Layout((9,), 2, 19)), False),
        ("R2C", (16,), (Layout((16,), 1, 17), Layout((9,), 3, 1)), True),
    ],
)
def test_advanced_layouts(fft, kind, lengths, layouts, is_in_place):
    check_many(fft, kind, lengths, 3, layouts, is_in_place=is_in_place)


def test_a_plan_works_in_the_programs_work_area(fft):
    plan = fft.new("Create")
    assert fft.SetAutoAllocation(plan, 0) == "SUCCESS"
    size = fft.size("MakePlanMany64", plan, 1, [16], None, 0, 0, None, 0, 0, "R2C", 3)
    assert size == fft.size("GetSize", plan) == fft.size("Estimate1d", 16, "R2C", 3)
    area = fft.device(np.full(size + 64, 0xCD, np.uint8))
    assert fft.ExecR2C(plan, area, area) == "NO_WORKSPACE"
    assert fft.SetWorkArea(plan, area) == "SUCCESS"
    check(fft, plan, "R2C", (16,), 3)
    after = area.get()
    assert (after[:size] != 0xCD).any() and (after[size:] == 0xCD).all()


@pytest.mark.parametrize(
    "types",
    [
        ("C", "C"),
        pytest.param(("R", "C"), marks=pytest.mark.long),
        pytest.param(("C", "R"), marks=pytest.mark.long),
    ],
)
def test_half_precision(fft, types):
    kind, (source, target) = "2".join(types), (f"CUDA_{each}_16F" for each in types)
    plan, size = fft.new("Create"), ctypes.byref(ctypes.c_size_t())
    sides = None, 1, 1, source, None, 1, 1, target
    assert fft.XtMakePlanMany(plan, 1, [8], *sides, 2, size, "CUDA_C_16F") == "SUCCESS"
    values = numbers(np.random.default_rng(0), (2, 8), np.complex64 if kind == "C2C" else float)
    values = np.fft.rfft(values) if kind == "C2R" else values
    expected = reference(kind, (8,), values, FORWARD).view(float)
    input = fft.device(values.view(values.real.dtype).astype(np.float16))
    output = fft.device(np.zeros(expected.shape, np.float16))
    assert fft.XtExec(plan, input, output, FORWARD) == "SUCCESS"
    np.testing.assert_allclose(output.get(), expected, 0, 4e-3 * abs(expected).max())


def test_bad_executions_are_refused(fft):
    plan, data = fft.new("Plan1d", 8, "C2C", 1), fft.device(np.zeros(32, np.complex64))
    assert fft.ExecC2C(plan, data, data, 0) == "INVALID_VALUE"
    assert fft.ExecC2C(plan, data, None, FORWARD) == "INVALID_VALUE"
    unaligned = ctypes.c_void_p(data.pointer.value + 4)
    assert fft.ExecC2C(plan, unaligned, data, FORWARD) == "INVALID_VALUE"
    assert fft.ExecZ2Z(plan, data, data, FORWARD) == fft.ExecR2C(plan, data, data) == "INVALID_PLAN"
    assert fft.MakePlan1d(plan, 8, "C2C", 1, None) == "INVALID_PLAN"


@pytest.mark.long
@pytest.mark.parametrize(
    "kind, lengths, is_in_place",
    [
        ("C2C", (1,), False),
        ("R2C", (1,), True),
        ("Z2D", (2,), False),
        ("C2R", (5, 1), False),
        ("C2C", (211,), False),  # a prime, which takes Bluestein's method
        ("C2C", (8192,), False),  # several kernels
        ("R2C", (20000,), False),
        ("D2Z", (3, 4, 5), True),
        ("Z2D", (3, 4, 6), True),
        ("C2R", (4, 2), False),
        ("R2C", (2, 10000), True),
        ("D2Z", (128, 192), True),  # a plane too large for LDS
    ],
)
def test_lengths(fft, kind, lengths, is_in_place):
    check_many(fft, kind, lengths, 2, None, is_in_place=is_in_place)


@pytest.mark.long
def test_three_axes(fft):
    check(fft, fft.new("Plan3d", 2, 4, 8, "C2C"), "C2C", (2, 4, 8), direction=INVERSE)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12))
def test_random_layouts(fft, seed):
    random = np.random.default_rng(seed)
    kind = ("C2C", "R2C", "Z2Z", "C2R", "C2C", "Z2D")[seed % 6]
    lengths = tuple(random.choice([1, 3, 4, 8], random.integers(2, 4)).tolist())
    batch = int(random.integers(1, 4))

    def layout(extents):
        embed = tuple(length + int(random.integers(2)) for length in extents)
        if random.integers(2):
            return Layout(embed, batch + 1, 1)
        stride = int(random.integers(1, 3))
        return Layout(embed, stride, stride * math.prod(embed) + int(random.integers(3)))

    layouts = [layout(extents) for extents in extents_of(kind, lengths)]
    if seed % 6 == 4:
        layouts[1] = layouts[0]
    options = {"is_in_place": seed % 6 == 4 or seed > 8, "direction": (FORWARD, INVERSE)[seed > 5]}
    check_many(fft, kind, lengths, batch, layouts, **options)
