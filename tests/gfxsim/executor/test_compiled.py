"""Compiled programs, for what only whole instruction sequences and whole grids show."""

from pathlib import Path

import pytest

from tests import harness

SINES = r"""
#include <cmath>
#include <cstdio>
constexpr int COUNT = 1024;
__global__ void sines(double* values) { values[threadIdx.x] = sin(values[threadIdx.x]); }
int main() {
  double* values;
  cudaMallocHost(&values, COUNT * sizeof(double));
  auto argument = [](int i) { return std::ldexp(1 + i / 1031.0, i); };
  for (int i = 0; i < COUNT; ++i) values[i] = argument(i);
  sines<<<1, COUNT>>>(values);
  cudaDeviceSynchronize();
  bool right = true;
  for (int i = 0; i < COUNT; ++i) right &= std::abs(values[i] / std::sin(argument(i)) - 1) < 1e-15;
  puts(right ? "PASS" : "FAIL");
}
"""
RECURSION = r"""
__device__ __noinline__ int descend(volatile int* above, int depth) {
  volatile int here[16] = {depth};
  return depth ? descend(here, depth - 1) + *above : 0;
}
__global__ void deep(int* out, int depth) { *out = descend(out, depth); }
int main() {
  int* out;
  cudaMalloc(&out, sizeof(int));
  deep<<<1, 1>>>(out, 100000);
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize("name", ["division", "waiting"])
def test_program(name, tmp_path):
    source = Path(__file__).with_name(f"{name}.cu")
    harness.assert_passes(harness.build(source, tmp_path / name), timeout=60)


def test_sines_of_huge_arguments_use_each_part_of_the_table_of_two_over_pi(build):
    harness.assert_passes(build(SINES, "-G"))


def test_a_stack_overflow_says_what_to_raise(build):
    program = build(RECURSION)
    for target in harness.SIMULATED:
        done = harness.run_on(target, program)
        assert done.returncode != 0
        assert "kernel deep(int*, int)" in done.stderr
        assert "cudaLimitStackSize" in done.stderr
