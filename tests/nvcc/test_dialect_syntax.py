"""Repairs of syntax work whatever a file's encoding and path, and hide no real error."""

import pytest

from tests import harness

HEADER = """\
// déjà vu
#define LANE(to) asm("mov.u32 %0, %laneid;" /* é */ \\
    : "=r"(to))
#define SHARED(name) \\
  __shared__ Slot name[32]
struct Slot { int value = 9; };
__global__ void kernel(int* out) {
  SHARED(slots);
#pragma unroll \\
    -1
  for (int i = 0; i < 1; ++i) LANE(slots[threadIdx.x].value);
  __syncthreads();
#pragma unroll  // é
  *out = slots[31].value + __LINE__;
}
inline void launch(int* out) { kernel << < {1},
  32 >> > (out); }
"""
SOURCE = """\
#include "en tête.h"
__managed__ int result;
int main() { launch(&result); cudaDeviceSynchronize(); return result; }
"""


@pytest.mark.parametrize(
    "encoding, newline", [("utf-8-sig", "\r\n"), ("latin-1", "\r\n"), ("mac-roman", "\r")]
)
def test_a_header_with_other_line_ends_and_accents_is_repaired(encoding, newline, tmp_path):
    folder = tmp_path / "café au lait"
    folder.mkdir()
    header = HEADER.replace("\n", newline).encode(encoding)
    (folder / "en tête.h").write_bytes(header)
    (folder / "k.cu").write_text(SOURCE, encoding="utf-8")
    harness.nvcc("café au lait/k.cu", "-o", "k", cwd=tmp_path, check=True)
    assert harness.run_on(harness.SIMULATED[0], tmp_path / "k").returncode == 31 + 14
    assert (folder / "en tête.h").read_bytes() == header


def test_real_errors_outlast_the_repairs(tmp_path):
    mistakes = [
        '__global__ void a(int* p) { asm("mov.u32 %0, %5; // %laneid" : "=r"(*p)); }',
        "__global__ void b() { __shared__ int x = 1; }",
        "__global__ void c(long double* p) { *p *= 2; }",
        "__global__ void d(int* p) { long double x = *p; *p = x * sizeof(x); }",
        "void e() { b << <1, 1 >> (); }",
        "void f(int n) { int values[n] = {1}; }",
        "template <class T> struct G { int g() { return this->x; } }; int g = G<int>().g();",
    ]
    (tmp_path / "k.cu").write_text("\n".join(mistakes) + "\n")
    done = harness.nvcc("-c", "k.cu", cwd=tmp_path)
    errors = [line for line in done.stderr.splitlines() if ": error: " in line]
    assert done.returncode != 0
    assert {int(line.split(":")[1]) for line in errors} == set(range(1, len(mistakes) + 1))
    assert "declare it double" in done.stderr
