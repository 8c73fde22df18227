"""Matrix products: the native and generic paths against NumPy, and the code of a GEMM's loop."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from kermes.targets import TARGETS
from tests import harness

SOURCE = Path(__file__).with_name("products.cu")
WITH_UNITS = ("gfx1100", "gfx1201", "gfx90a", "gfx942")
WARPS, STEPS = 5, 4
OWN_STEPS = (4, 1, 0, 3, 2)
LANE = np.dtype(
    [
        ("a", "u4", (STEPS, 4)),
        ("b", "u4", (STEPS, 4)),
        ("sums", "u4", 8),
        ("steps", "u4"),
        ("kept", "u4"),
    ]
)

TYPES = ("f16", "f16_f16", "bf16", "tf32", "f64")
TYPES += ("s8_s8", "s8_u8", "u8_s8", "u8_u8", "s4_u4", "u4_s4", "b1_xor")
IN_STEP = ("unpaired", "chained", "two_tiles", "consumed", "nested", "touched", "bare")
OUT_OF_STEP = ("ragged", "idle", "exited", "broken", "scheduled", "called")
EVERY_TYPE = [("loop", types) for types in TYPES]
EVERY_FLOW = [(kernel, "f16") for kernel in (*IN_STEP, *OUT_OF_STEP)]
CASES = [*EVERY_TYPE, *EVERY_FLOW, ("ragged", "f16_f16"), ("ragged", "f64")]


def words(values, kind):
    """Pack the last axis into 32-bit words, first element lowest."""
    if kind in ("f16", "f32", "f64"):
        return np.ascontiguousarray(values, f"f{int(kind[1:]) // 8}").view("u4")
    if kind == "tf32":
        return words(values, "f32") | 0x1ABC  # bits that must be ignored
    if kind == "bf16":
        return np.ascontiguousarray(words(values, "f32") >> 16, "u2").view("u4")
    bits = int(kind[1:])
    fields = (values.astype("i8") % 2**bits).reshape(*values.shape[:-1], -1, 32 // bits)
    return (fields << np.arange(0, 32, bits)).sum(-1).astype("u4")


def factor(random, kind, lines):
    """Lines of values whose products add up exactly, in any order."""
    bits = int(re.sub(r"\D", "", kind))
    shape = WARPS, STEPS, lines, 256 // bits
    if "f" in kind:
        return random.integers(-4, 5, shape).astype(float)
    lowest = -(2 ** (bits - 1)) if kind[0] == "s" else 0
    return random.integers(lowest, lowest + 2**bits, shape).astype(float)


def make_case(kernel, types, random):
    """The lanes before and after a kernel. The layouts are those of the PTX manual's figures."""
    left, _, right = types.partition("_")
    right = left if right in ("", "xor") else right
    total = {"f16_f16": "f16", "f64": "f64"}.get(types, "f32" if "f" in types else "s32")
    rows = 8 if types == "f64" else 16
    a, b = factor(random, left, rows), factor(random, right, 16)
    c = random.integers(-99, 99, (WARPS, rows, 16)).astype(float)
    if types == "f16":  # one warp's A is subnormal
        a[1] *= 2.0**-24
        c[1] *= 2.0**-24
    steps = OWN_STEPS if kernel in OUT_OF_STEP else [STEPS] * WARPS
    d = c.copy()
    for warp, step in np.ndindex(WARPS, STEPS):
        x, y = a[warp, step], b[warp, step]
        if step < steps[warp]:
            d[warp] += (x[:, None] != y).sum(-1) if types == "b1_xor" else x @ y.T
        else:
            x[:] = np.nan

    before = np.zeros((WARPS, 32), LANE)
    before["steps"] = np.array(steps)[:, None]
    before["kept"] = random.integers(0, 2**32, (WARPS, 32))
    after, a, b = before.copy(), words(a, left), words(b, right)
    for lane in range(32):
        g, t = divmod(lane, 4)
        ks = [2 * t, 2 * t + 1] if types == "f64" else [t, t + 4]
        own_rows = range(g, rows, 8)
        for lanes, sums in ((before, c), (after, d)):
            held = [a[:, :, row, k] for k in ks for row in own_rows]
            lanes["a"][:, lane, :, : len(held)] = np.stack(held, -1)
            lanes["b"][:, lane] = np.stack([b[:, :, g + n, k] for n in (0, 8) for k in ks], -1)
            for half in range(2):
                column = 8 * half + 2 * t
                packed = words(sums[:, own_rows, column : column + 2].reshape(WARPS, -1), total)
                lanes["sums"][:, lane, 4 * half : 4 * half + packed.shape[1]] = packed
    return before, after


def matrix_instructions(program):
    listing = harness.kermes("inspect", "--disassemble", program, check=True).stdout
    return set(re.findall(r"v_(?:wmma|mfma)\w+", listing))


def check(folder, cases, targets, *flags):
    (folder / "chosen.h").write_text("".join(f"{kernel}<{types}>,\n" for kernel, types in cases))
    flags = "-arch=sm_86", "-I", folder, *flags
    program = harness.build(SOURCE, folder / "products", *flags, targets=targets)
    random = np.random.default_rng(7)
    before, after = map(np.stack, zip(*(make_case(*case, random) for case in cases), strict=True))
    before.tofile(folder / "before")
    for target in targets:
        harness.run_on(target, program, folder / "before", folder / "after", check=True)
        found = np.fromfile(folder / "after", LANE).reshape(after.shape)
        wrong = [case for case, x, y in zip(cases, found, after, strict=True) if (x != y).any()]
        assert not wrong, target
    return program


@pytest.mark.parametrize(
    ("targets", "cases"),
    [
        (("gfx1100", "gfx942"), CASES),
        (("gfx1201", "gfx90a"), [*EVERY_TYPE, ("ragged", "f16"), ("two_tiles", "f16")]),
        pytest.param(("gfx1201", "gfx90a", "gfx1030"), CASES, marks=pytest.mark.long),
    ],
)
def test_products_match_numpy(tmp_path, targets, cases):
    check(tmp_path, cases, targets)


def test_generic_products_match_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("KERMES_MATRIX", "generic")
    cases = [*EVERY_TYPE, ("idle", "f16"), ("scheduled", "f16")]
    assert not matrix_instructions(check(tmp_path, cases, WITH_UNITS))


def test_products_in_debug_builds(tmp_path):
    cases = [("loop", "f16"), ("idle", "f16"), ("called", "f16")]
    check(tmp_path, cases, harness.SIMULATED, "-G", "-rdc=true")


OTHER_INSTRUCTIONS = {
    "gfx900": "",
    "gfx908": "f32_16x16x16f16 f32_16x16x4f32 i32_16x16x16i8",
    "gfx950": "f32_16x16x16_f16 f32_16x16x16_bf16 f32_16x16x4_f32 f64_4x4x4_4b_f64 i32_16x16x32_i8",
}


def compile_every_type(folder, targets):
    (folder / "chosen.h").write_text("".join(f"loop<{types}>,\n" for types in TYPES))
    flags = "-fatbin", "-arch=sm_86", "-I", folder
    return matrix_instructions(harness.build(SOURCE, folder / "k.fatbin", *flags, targets=targets))


def test_targets_that_cannot_be_simulated(tmp_path):
    expected = {f"v_mfma_{name}" for name in " ".join(OTHER_INSTRUCTIONS.values()).split()}
    assert compile_every_type(tmp_path, OTHER_INSTRUCTIONS) == expected


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_every_target_compiles(tmp_path, target):
    assert bool(compile_every_type(tmp_path, [target.name])) == bool(target.matrix_unit)


@pytest.fixture(scope="module")
def gemm(tmp_path_factory):
    output = tmp_path_factory.mktemp("gemm") / "gemm"
    return harness.build(SOURCE.with_name("gemm.cu"), output, "-arch=sm_86", targets=WITH_UNITS)


def test_f16_products_are_native(gemm):
    assert matrix_instructions(gemm) == {
        "v_wmma_f32_16x16x16_f16",
        "v_mfma_f32_16x16x16f16",
        "v_mfma_f32_16x16x16_f16",
        "v_mfma_f32_16x16x4f32",  # for subnormals on gfx90a
    }


# Moving the sums of one tile to the native layout and back takes about 100 instructions.
@pytest.mark.parametrize(
    ("target", "most"),
    [("gfx1100", (115, 75)), ("gfx1201", (90, 65)), ("gfx90a", (210, 120)), ("gfx942", (140, 85))],
)
def test_sums_stay_native_around_a_loop(gemm, tmp_path, target, most):
    trace = tmp_path / "trace.jsonl"
    harness.run_on(target, gemm, env={"KERMES_TRACE": trace}, check=True)
    counts = [json.loads(line)["wave_instructions"] for line in trace.read_text().splitlines()]
    waves = 64 // TARGETS[target].wave_size
    per_turn = np.diff(np.reshape(counts, (-1, 2))).ravel() / waves
    assert (per_turn <= most).all(), per_turn


@pytest.fixture(scope="module")
def tiled_gemm(tmp_path_factory):
    source, folder = harness.ROOT / "benchmarks/gemm/mma.cu", tmp_path_factory.mktemp("tiled")
    return harness.build(source, folder / "gemm", "-arch=sm_86", targets=WITH_UNITS)


# To shuffle the factors into place would take over 100 more.
@pytest.mark.parametrize(
    ("target", "most"), [("gfx1100", 90), ("gfx1201", 100), ("gfx90a", 260), ("gfx942", 96)]
)
def test_ldmatrix_loads_into_the_native_layout(tiled_gemm, tmp_path, target, most):
    counts = []
    for turns in (1, 2):
        trace = tmp_path / f"{turns}.jsonl"
        harness.assert_passes(tiled_gemm, turns, targets=[target], env={"KERMES_TRACE": trace})
        counts.append(json.loads(trace.read_text())["wave_instructions"])
    assert (counts[1] - counts[0]) / (256 // TARGETS[target].wave_size) <= most


@pytest.mark.parametrize("target", ["gfx1201", pytest.param("gfx90a", marks=pytest.mark.long)])
def test_ldmatrix_on_other_units(tmp_path, target):
    source = harness.CONFORMANCE / "tensor" / "ldmatrix.cu"
    program = harness.build(source, tmp_path / "loads", "-arch=sm_86", targets=[target])
    harness.assert_passes(program, targets=[target])
