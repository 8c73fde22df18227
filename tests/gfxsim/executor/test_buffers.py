"""Loads, stores and atomics through a buffer descriptor, in its range and out of it."""

import numpy as np
import pytest

from tests import harness
from tests.gfxsim.executor import assembly
from tests.gfxsim.executor.assembly import (
    CDNA,
    CDNA2,
    MACHINES,
    OLD,
    RDNA,
    RDNA4,
    ROW,
    SIZES,
    SPARE,
    THREADS,
    launch,
    launch_on_rows,
    span,
)

WAIT = "\ns_waitcnt vmcnt(0) lgkmcnt(0)\n"
SCALAR, FIXED = 32, 16
FIRST, FAR = SPARE // ROW, 0x80000000


def describe(records):
    return f"""s_add_u32 s8, s4, $SPARE
        s_addc_u32 s9, s5, 0
        s_mov_b32 s10, {records}
        s_mov_b32 s11, <0x31004000;0x20000>
        s_mov_b32 s12, {SCALAR}
    """


ADDRESS = f"v2, s[8:11], s12 offen offset:{FIXED}"


def run(machine, bodies):
    """Each body's size spaces the offsets in v2. Yields the rows before and after."""
    random = np.random.default_rng(1)
    data = random.integers(0, 2**32, (len(bodies), FIRST + 6, THREADS), "u4")
    data[:, 6:10] = OLD
    for rows, (size, _) in zip(data, bodies, strict=True):
        rows[0] = random.permutation(THREADS) * size
        rows[0, [7, 100]] = FAR, 2**32 - size  # the second must not wrap around
    named = {f"case{n}": describe(records(size)) + text for n, (size, text) in enumerate(bodies)}
    done, after = launch_on_rows(machine, named, data)
    assert done.returncode == 0, done.stderr
    return zip((size for size, _ in bodies), data, after, strict=True)


def records(size):
    """A range that ends within a lane's data, if that is several words."""
    return SCALAR + FIXED + 200 * size + size // 8 * 4


def byte_addresses(rows, size):
    """For each thread and byte, its offset in the buffer and whether it is in range."""
    offsets = rows[0].astype("i8")[:, None] + SCALAR + FIXED + np.arange(size)
    return offsets, offsets < records(size)


def memory(rows):
    return rows[FIRST:].reshape(-1).view("u1")


def loaded(rows, size):
    offsets, inside = byte_addresses(rows, size)
    data = np.where(inside, memory(rows)[offsets * inside], 0).astype("u1")
    return np.pad(data, ((0, 0), (0, -size % 4))).view("u4").T


each_machine = pytest.mark.parametrize("machine", (*MACHINES, CDNA2), ids=str)


@each_machine
def test_words_out_of_range_load_as_zero(machine):
    bodies = [
        (size, f"buffer_load_{'u' * (size < 4)}{name} {span(10, size)}, {ADDRESS}")
        for size, name in SIZES.items()
    ]
    for size, before, after in run(machine, bodies):
        expected = np.full((4, THREADS), OLD)
        expected[: -(-size // 4)] = loaded(before, size)
        np.testing.assert_array_equal(after[6:10], expected)


@each_machine
def test_words_out_of_range_are_not_stored(machine):
    bodies = [
        (size, f"buffer_store_{name} {span(4, size)}, {ADDRESS}") for size, name in SIZES.items()
    ]
    for size, before, after in run(machine, bodies):
        offsets, inside = byte_addresses(before, size)
        expected = memory(before).copy()
        expected[offsets[inside]] = before[2:6].T.copy().view("u1")[:, :size][inside]
        np.testing.assert_array_equal(memory(after), expected)


@each_machine
def test_a_load_may_replace_its_address_and_spares_idle_lanes(machine):
    text = f"""v_cmp_gt_u32 $VCC, 150, v0
        s_mov_$B $EXEC, $VCC
        buffer_load_dwordx2 v[2:3], {ADDRESS} {WAIT}
        s_mov_$B $EXEC, -1
        v_mov_b32 v10, v2
        v_mov_b32 v11, v3"""
    [(size, before, after)] = run(machine, [(8, text)])
    active = np.arange(THREADS) < 150
    np.testing.assert_array_equal(after[6:8], np.where(active, loaded(before, size), before[:2]))


@pytest.mark.parametrize("machine", (*MACHINES, CDNA2, RDNA4), ids=str)
def test_an_atomic_out_of_range_changes_nothing_and_returns_zero(machine):
    returning = {CDNA: "sc0", RDNA4: "th:TH_ATOMIC_RETURN"}.get(machine, "glc")
    text = f"v_mov_b32 v10, v4\nbuffer_atomic_add v10, {ADDRESS} {returning}"
    [(size, before, after)] = run(machine, [(4, text)])
    np.testing.assert_array_equal(after[6], loaded(before, size)[0])
    offsets, inside = (table[:, 0] for table in byte_addresses(before, size))
    expected = memory(before).view("u4").copy()
    expected[offsets[inside] // 4] += before[2][inside]
    np.testing.assert_array_equal(memory(after).view("u4"), expected)


@pytest.mark.parametrize("machine", (CDNA, CDNA2), ids=str)
def test_a_load_can_go_straight_to_lds(machine):
    text = f"""v_readfirstlane_b32 s13, v1
        s_add_u32 m0, s13, 64
        buffer_load_dword {ADDRESS} lds {WAIT}
        ds_read_b32 v10, v1 offset:{64 + FIXED}"""
    [(size, before, after)] = run(machine, [(4, text)])
    np.testing.assert_array_equal(after[6], loaded(before, size)[0])


@pytest.mark.parametrize(
    "change, complaint",
    [
        ("s_mov_b32 s12, 0x10000", "out-of-bounds load of 4 bytes"),
        ("s_or_b32 s9, s9, 0x40000", "a buffer descriptor that is neither"),
    ],
)
def test_a_descriptor_excuses_nothing_else(change, complaint):
    text = f"{describe(FAR)}{change}\nbuffer_load_dword v10, v1, s[8:11], s12 offen"
    done, _ = launch(RDNA, {"faulty": text}, [[]])
    assert done.returncode == 1 and complaint in done.stderr


def test_only_other_compilers_code_may_pass_the_end_of_lds(tmp_path):
    text = f"v_mov_b32 v14, 0xf00000\nds_write_b32 v14, v14 {WAIT} ds_read_b64 v[10:11], v14"
    module = assembly.assemble(CDNA2, {"past": text}, tmp_path / "code.co", as_kermes=False)
    rows = np.ones((1, assembly.ROWS, THREADS), np.uint32)
    done, [after] = assembly.run_module(CDNA2, module, ["past"], rows)
    assert done.returncode == 0 and not after[6:8].any()
    done, _ = launch(CDNA2, {"past": text}, [[]])
    assert done.returncode == 1 and "out-of-bounds store" in done.stderr


def test_a_kernel_of_kermess_may_not_whatever_its_name(build):
    program = build(
        'extern "C" __global__ void Cijk_past(int at) { extern __shared__ int s[]; s[at] = 1; }\n'
        "int main() { Cijk_past<<<1, 1, 64>>>(16); return cudaDeviceSynchronize(); }\n"
    )
    done = harness.run_on("gfx942", program)
    assert done.returncode and "0x40 in shared memory" in done.stderr
