"""A kernel of thousands of dependent steps, on which some of LLVM's passes would take minutes."""

from kermes.llvm.module import Context
from llvm2gfx import long_blocks
from tests import harness

HASH = """
#include "check.h"
__host__ __device__ unsigned mix(unsigned a, unsigned b, unsigned c) {
#pragma unroll
  for (int i = 0; i < 1000; i++) {
    a += (b ^ c) + i * 0x9e3779b9u;
    b = (b << 7 | b >> 25) + a;
    c ^= (a >> 3) * b;
  }
  return a ^ b ^ c;
}
__global__ void kernel(unsigned* p) { p[0] = mix(p[0], p[1], p[2]); }
int main() {
  Buffer<unsigned> words(std::vector<unsigned>{3, 5, 7});
  kernel<<<1, 1>>>(words.get());
  EXPECT_EQ(words.read()[0], mix(3, 5, 7));
  return check::verdict();
}
"""


def test_a_long_chain_is_found_and_compiled_right(tmp_path):
    (tmp_path / "k.cu").write_text(HASH)
    targets, keep = ["gfx1100"], ("--keep", "--keep-dir", tmp_path)
    program = harness.build(tmp_path / "k.cu", tmp_path / "k", *keep, targets=targets)
    harness.assert_passes(program, targets=targets)
    with Context() as context:
        optimised = context.read_text((tmp_path / "k.gfx1100.ll").read_text())
        assert long_blocks.has_long_chain(optimised)
