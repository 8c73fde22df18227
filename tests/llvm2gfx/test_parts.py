"""A large file is compiled in parts, which must still be one program."""

import os

import pytest

from kermes import fatbin
from llvm2gfx import parts
from tests import harness

KERNELS = 48
PROGRAM = """
#include <cstdio>
#include "check.h"
__device__ int total = 5;
__device__ int* to_total = &total;
__device__ int unused[3] = {1, 2, 3};
__constant__ int factor;
__device__ const int table[4] = {2, 3, 5, 7};
__managed__ int managed = 100;
__device__ void* block;

__device__ int next_ticket() {
  static int ticket;
  return ++ticket;
}
template <int N>
__global__ void add(float* out) {
  float x = 0;  // the steps make the bitcode large, and fold away
  STEPS
  out[1] = x;
  total += factor * table[N % 4];
  *to_total += 1;
  managed += N;
  if (N % 5 == 0) out[2] = next_ticket();
  if (N == 1) *(int*)(block = malloc(4)) = 77;
  if (N == 2) printf("kept %d\\n", *(int*)block);
  if (N == 3) free(block), printf("freed\\n");
}
int main() {
  Buffer<float> out(3);
  int value = 10, three[3];
  cudaMemcpyToSymbol(factor, &value, sizeof value);
  LAUNCHES
  EXPECT_EQ(out.read()[2], 10);
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  EXPECT_EQ(value, 5 + 48 + 10 * 12 * (2 + 3 + 5 + 7));
  EXPECT_EQ(managed, 100 + 47 * 48 / 2);
  cudaMemcpyFromSymbol(three, unused, sizeof three);
  EXPECT_EQ(three[2], 3);
  return check::verdict();
}
""".replace("STEPS", "x = x * x + N;" * 200).replace(
    "LAUNCHES", "".join(f"add<{n}><<<1, 1>>>(out.get());" for n in range(KERNELS))
)
TARGETS = ("gfx1100", "gfx942")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    (folder / "k.cu").write_text(PROGRAM)
    harness.build(folder / "k.cu", folder / "k", "--keep", "--keep-dir", folder, targets=TARGETS)
    return folder


def test_parts_share_variables_the_heap_and_printf(folder):
    bitcode = fatbin.unpack((folder / "k.fatbin").read_bytes()).bitcode
    assert len(parts.divide(bitcode)) > 2
    for target in TARGETS:
        done = harness.run_on(target, folder / "k")
        assert (done.returncode, done.stdout) == (0, "kept 77\nfreed\nPASS\n"), done.stderr


def test_the_kept_ir_has_every_kernel(folder):
    assert (folder / "k.gfx1100.ll").read_text().count(" amdgpu_kernel ") == KERNELS


def test_the_code_is_the_same_on_one_core(folder):
    def one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    outputs = []
    for start in (None, one_core):
        flags = "-fatbin", "-arch=gfx1100", f"-I{harness.ROOT / 'tests' / 'conformance'}"
        harness.nvcc(*flags, "k.cu", "-o", "k.bin", cwd=folder, check=True, preexec_fn=start)
        outputs.append((folder / "k.bin").read_bytes())
    assert outputs[0] == outputs[1]
