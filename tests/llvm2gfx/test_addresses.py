"""ldmatrix shares the shuffles of addresses that are a constant apart, and of no others."""

from tests import harness
from tests.llvm2gfx.listing import disassemble

PROLOGUE = """
__shared__ __align__(16) unsigned rows[128][12];
__device__ unsigned load(const unsigned* row) {
  unsigned word;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(word) : "r"(unsigned(__cvta_generic_to_shared(row))));
  return word;
}
"""
PROGRAM = """
#include "check.h"
__host__ __device__ int line(int lane, int i) {
  int lines[] = {lane + 9, lane, lane + 40, lane * 2, lane * 2 + 1, lane ^ 5, 70 - lane, lane | 3,
                 (lane + 3) ^ (lane & 6), (lane + 11) ^ (lane & 6), (lane + 7) ^ (lane & 6),
                 (lane + 19) ^ (lane & 6), (lane + 19) ^ (lane * 4 & 28), (lane + 35) ^ lane};
  return lines[i];
}
__global__ void kernel(unsigned* out) {
  for (int i = threadIdx.x; i < 128 * 12; i += 32) rows[i / 12][i % 12] = i;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < 14; i++)
    out[i * 32 + threadIdx.x] = load(&rows[line(threadIdx.x, i)][i % 3 * 4]);
}
int main() {
  Buffer<unsigned> out(14 * 32);
  kernel<<<1, 32>>>(out.get());
  auto got = out.read();
  for (int i = 0; i < 14 * 32; i++)
    EXPECT_EQ(got[i], line(i % 32 / 4, i / 32) * 12 + i / 32 % 3 * 4 + i % 4);
  return check::verdict();
}
"""


def test_four_loads_shuffle_one_address(tmp_path):
    fill = "rows[p[t]][q[t]] = t; __syncwarp();"
    loads = "^".join(f"load(&rows[{8 * i} + t % 8][t / 32 * 4])" for i in range(4))
    code = disassemble({"k": f"{fill} p[t] = {loads};"}, tmp_path, ["gfx942"], PROLOGUE)
    assert sum(line.startswith("ds_bpermute") for line in code["gfx942", "k"]) == 1


def test_swizzled_loads_shuffle_one_address(tmp_path):
    fill = "rows[p[t]][q[t]] = t; __syncwarp();"
    loads = "^".join(f"load(rows[({8 * i} + r) ^ t % 8])" for i in range(4))
    code = disassemble(
        {"k": f"int r = p[t]; {fill} p[t] = {loads};"}, tmp_path, ["gfx942"], PROLOGUE
    )
    assert sum(line.startswith("ds_bpermute") for line in code["gfx942", "k"]) == 1


def test_each_load_still_reads_its_own_rows(build):
    harness.assert_passes(build(PROLOGUE + PROGRAM))
