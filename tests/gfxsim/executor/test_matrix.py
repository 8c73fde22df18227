"""MFMA and WMMA against NumPy, on small integers, whose sums are exact in every format.

The layouts are written from the lane to the element, where gfxsim's go the other way.
"""

import functools
from typing import NamedTuple

import numpy as np
import pytest

from tests.gfxsim.executor.assembly import (
    CDNA,
    CDNA2,
    MACHINES,
    ROW,
    SPARE,
    THREADS,
    launch_on_rows,
)

TYPES = {"f16": "f2", "bf16": "u2", "f32": "f4", "f64": "f8", "i8": "i1", "u8": "u1", "i32": "i4"}
FIRST_ROWS = {"a": SPARE // ROW, "b": SPARE // ROW + 8, "c": SPARE // ROW + 16}
KEPT = 0x1234


class Case(NamedTuple):
    mnemonic: str
    a: str
    b: str
    c: str
    size: int = 16
    depth: int = 16
    blocks: int = 1
    modifiers: str = ""
    constant_c: bool = False

    def setting(self, name):
        return int(dict(word.split(":") for word in self.modifiers.split()).get(name, 0))


def mfma(size, depth, blocks, element, older, newer=True, **options):
    total = {"i8": "i32", "f64": "f64"}.get(element, "f32")
    stem = f"v_mfma_{total}_{size}x{size}x{depth}"
    facts = element, element, total, size, depth, blocks
    if older:
        yield CDNA2, Case(stem + older, *facts, **options)
    if newer:
        yield CDNA, Case(f"{stem}{f'_{blocks}b' * (blocks > 1)}_{element}", *facts, **options)


def all_cases():
    for size, depth, blocks in ((32, 1, 2), (16, 1, 4), (4, 1, 16), (32, 2, 1), (16, 4, 1)):
        yield from mfma(size, depth, blocks, "f32", "f32")
        yield from mfma(size, 4 * depth, blocks, "f16", "f16")
        yield from mfma(size, 2 * depth, blocks, "bf16", "bf16", newer=False)
        yield from mfma(size, 4 * depth, blocks, "bf16", "bf16_1k")
        yield from mfma(size, 4 * depth, blocks, "i8", "i8", newer=blocks > 1)
    yield from mfma(32, 16, 1, "i8", None)
    yield from mfma(16, 32, 1, "i8", None)
    yield from mfma(16, 4, 1, "f64", "f64")
    yield from mfma(4, 4, 4, "f64", "f64")
    yield from mfma(16, 4, 1, "f64", "f64", constant_c=True)
    yield from mfma(32, 8, 1, "f16", "f16", constant_c=True)
    yield from mfma(4, 4, 16, "f16", "f16", modifiers="cbsz:2 abid:3")
    for pattern in (1, 2, 3, 6):
        yield from mfma(16, 1, 4, "f32", "f32", modifiers=f"blgp:{pattern}")
    for machine in MACHINES[:2]:
        for kind in ("f16", "bf16"):
            yield machine, Case(f"v_wmma_f32_16x16x16_{kind}", kind, kind, "f32")
            for half in ("", "op_sel:[0,0,1]"):
                name = f"v_wmma_{kind}_16x16x16_{kind}"
                yield machine, Case(name, kind, kind, kind, modifiers=half)
        for a, b in (("i8", "u8"), ("u8", "i8")):
            signs = f"neg_lo:[{int(a == 'i8')},{int(b == 'i8')},0]"
            yield machine, Case("v_wmma_i32_16x16x16_iu8", a, b, "i32", modifiers=signs)


CASES = list(all_cases())


def in_registers(values, kind):
    """Words by lane and register, from values by lane and position."""
    if kind == "bf16":
        values = values.astype("f4").view("u4") >> 16
    return np.ascontiguousarray(values.astype(TYPES[kind])).view("u4")


def input_lanes(machine, case, matrix):
    """A, or B transposed, by lane and position."""
    lane = np.arange(machine.wave_size)[:, None]
    if machine.rdna:
        return matrix[0, lane % 16, np.arange(16)]
    count, group = matrix.size // 64, lane // case.size
    k = group // case.blocks * count + np.arange(count)
    return matrix[group % case.blocks, lane % case.size, k]


def output_lanes(machine, case, matrix):
    """C or D by lane and position."""
    lane = np.arange(machine.wave_size)[:, None]
    position, group = np.arange(matrix.size // len(lane)), lane // case.size
    if machine.rdna or (case.c == "f64" and case.size == 16):
        block, row = 0, position * (len(lane) // 16) + group
    elif case.c == "f64":
        block, row = group % 4, lane // 16
    elif case.size == 32:
        block, row = position // 16, position // 4 % 4 * 8 + group * 4 + position % 4
    elif case.size == 16:
        block, row = position // 4, group * 4 + position % 4
    else:
        block, row = group, position
    return matrix[block, row, lane % case.size]


def output_words(machine, case, matrix):
    values = output_lanes(machine, case, matrix)
    if not case.c.endswith("16"):
        return in_registers(values, case.c)
    halves = in_registers(values, case.c).view("u2").astype("u4")
    return halves << 16 | KEPT if "op_sel" in case.modifiers else halves | KEPT << 16


def operands_and_result(machine, case):
    random = np.random.default_rng(CASES.index((machine, case)))
    a, b = (
        random.integers(*{"i8": (-128, 128), "u8": (0, 256)}.get(kind, (-3, 4)), shape)
        for kind in (case.a, case.b)
        for shape in [(case.blocks, case.size, case.depth)]
    )
    c = random.integers(-9, 10, (case.blocks, case.size, case.size))
    words = {
        "a": in_registers(input_lanes(machine, case, a), case.a),
        "b": in_registers(input_lanes(machine, case, b), case.b),
        "c": output_words(machine, case, c),
    }
    if "cbsz" in case.modifiers:
        sharing = 1 << case.setting("cbsz")
        a = np.repeat(a[case.setting("abid") :: sharing], sharing, axis=0)
    if "blgp" in case.modifiers:  # in this shape, each block is 16 lanes
        b = b[{1: [0, 1, 0, 1], 2: [2, 3, 2, 3], 3: [1, 2, 3, 0], 6: [2] * 4}[case.setting("blgp")]]
    d = a @ b.transpose(0, 2, 1) + (2 if case.constant_c else c)
    return words, output_words(machine, case, d)


def body(machine, case, words):
    homes = {"a": ("v", 16), "b": ("v", 24), "c": ("v", 32) if machine.rdna else ("a", 0)}

    def each_register(name, form):
        file, first = homes[name]
        return "".join(
            f"v_or_b32 v8, {(FIRST_ROWS[name] + row) * ROW}, v1\n"
            + form.format(f"{file}{first + row}")
            for row in range(words[name].shape[1])
        )

    a, b, c = (
        f"{file}[{first}:{first + words[name].shape[1] - 1}]"
        for name, (file, first) in homes.items()
    )
    loads = "".join(each_register(name, "global_load_dword {}, v8, s[4:5]\n") for name in homes)
    return f"""{loads}s_waitcnt vmcnt(0)
        s_mov_$B $EXEC, 5
        {case.mnemonic} {c}, {a}, {b}, {"2.0" if case.constant_c else c} {case.modifiers}
        s_mov_$B $EXEC, -1
    """ + each_register("c", "global_store_dword v8, {}, s[4:5]\n")


@functools.cache
def results(machine):
    cases = [case for its_machine, case in CASES if its_machine == machine]
    data, bodies = np.zeros((len(cases), FIRST_ROWS["c"] + 32, THREADS), "u4"), {}
    for number, (case, rows) in enumerate(zip(cases, data, strict=True)):
        words, _ = operands_and_result(machine, case)
        bodies[f"case{number}"] = body(machine, case, words)
        for name, first in FIRST_ROWS.items():
            rows[first : first + words[name].shape[1], : machine.wave_size] = words[name].T
    done, after = launch_on_rows(machine, bodies, data)
    assert done.returncode == 0, done.stderr
    return dict(zip(cases, after[:, FIRST_ROWS["c"] :, : machine.wave_size], strict=True))


@pytest.mark.parametrize(
    "machine, case", CASES, ids=[f"{on}-{case.mnemonic} {case.modifiers}" for on, case in CASES]
)
def test_the_product_reaches_every_lane_whatever_exec_is(machine, case):
    _, expected = operands_and_result(machine, case)
    np.testing.assert_array_equal(results(machine)[case][: expected.shape[1]].T, expected)
