"""ldmatrix, stmatrix and movmatrix, against NumPy's view of the same matrices."""

import numpy as np

from ptx2llvm.instructions import matrix_moves
from tests.ptx import batch

WARPS = batch.ROWS // 32
# Each thread fills one row of 16 bytes, and names the row of another lane of its warp.
FILL = """
    extern __shared__ ulonglong2 shared[];
    __syncwarp(); shared[threadIdx.x] = {in[0], in[1]}; __syncwarp();
    auto* line = shared + (threadIdx.x & ~31) + in[2];
    u32 r0 = in[3], r1 = in[4], r2 = in[5], r3 = in[6];
"""
SPILL = """
    __syncwarp(); out[0] = shared[threadIdx.x].x; out[1] = shared[threadIdx.x].y;
    out[2] = r0; out[3] = r1; out[4] = r2; out[5] = r3;
"""


def matrix_case(form, generator):
    memory = generator.integers(2**16, size=(WARPS, 32, 8), dtype=np.uint16)
    # Read in the order of the lanes, the halves of a register are a matrix in row-major order.
    registers = generator.integers(2**16, size=(WARPS, 4, 8, 8), dtype=np.uint16)
    lines = np.array([generator.permutation(32) for _ in range(WARPS)])

    def columns():
        words = registers.reshape(WARPS, 4, 64).view(np.uint32).transpose(0, 2, 1)
        return memory.view(np.uint64).reshape(-1, 2).tolist(), words.reshape(-1, 4).tolist()

    rows = [(*m, int(line), *r) for line, m, r in zip(lines.flat, *columns(), strict=True)]
    turn = np.transpose if form.trans else np.copy
    for warp, number in np.ndindex(WARPS, form.lanes):
        chosen = lines[warp, 8 * number : 8 * number + 8]
        if form.mnemonic == "stmatrix":
            memory[warp, chosen] = turn(registers[warp, number])
        else:
            source = memory[warp, chosen] if form.mnemonic == "ldmatrix" else registers[warp, 0]
            registers[warp, number] = turn(source).copy()
    vector = "{" + ", ".join(f"%{number}" for number in range(form.lanes)) + "}"
    operands = {"ld": f"{vector}, [%4]", "st": f"[%4], {vector}", "mo": "%0, %0"}[form.mnemonic[:2]]
    address = '"r"(u32(__cvta_generic_to_shared(line)))' if form.space else '"l"(line)'
    asm = (
        f'asm volatile("{form} {operands};" : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3) : {address});'
    )
    expected = [(*m, *r) for m, r in zip(*columns(), strict=True)]
    return batch.Case(str(form), FILL + asm + SPILL, rows, expected)


def test_matrices_move_as_the_manual_lays_them_out(tmp_path):
    generator = np.random.default_rng(1)
    forms = [form for _, form in batch.forms_of(matrix_moves) if form.space != "shared::cta"]
    batch.assert_all_pass([matrix_case(form, generator) for form in forms], tmp_path)
