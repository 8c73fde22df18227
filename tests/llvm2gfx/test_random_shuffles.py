"""Random reductions and scans, in blocks of many shapes, against a model of PTX's `shfl`.

A value that comes from a lane that has exited, or that does not exist, is undefined: None.
"""

import random
import struct
from typing import NamedTuple

import pytest

from tests import harness

BLOCKS, MOST_THREADS, UNTOUCHED = 2, 128, -7.0
# The block's width and height, and which threads leave at once: those below, and those from.
LAUNCHES = [
    *((64, 2, 0, 128), (96, 1, 0, 96), (32, 3, 0, 75), (64, 1, 16, 57)),
    *((20, 4, 0, 80), (48, 2, 0, 90), (41, 1, 0, 41), (8, 1, 0, 8)),
]


def single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


OPERATIONS = {
    ("int", "v + u"): lambda v, u: v + u,
    ("int", "v ^ u"): lambda v, u: v ^ u,
    ("int", "v | u"): lambda v, u: v | u,
    ("int", "v & u"): lambda v, u: v & u,
    ("int", "min(v, u)"): min,
    ("int", "max(u, v)"): max,
    ("int", "v - u"): lambda v, u: v - u,
    ("long long", "v + u"): lambda v, u: v + u,
    ("float", "v + u"): lambda v, u: single(v + u),
    ("float", "fmaxf(v, u)"): max,
    ("double", "v + u"): lambda v, u: v + u,
}
# Expressions that mean the same in C++ and in Python. `x` is threadIdx.x, and `g` its global form.
LANE_NUMBERS = ("x % 32", "x & 31", "x % 32", "g & 31", "lane", "x")
KEEPERS = (
    *("1", "1", "n == 0", "n == 0", "n == 31", "x == 0", "n % 8 == 0", "n < 3", "n - 29 > 0"),
    *("(n * 3 + 1) % 4 == 0", "n >> 3 == 2", "(n ^ 5) < 2", "min(n, 9) == 9", "(n | t) == 0"),
)
SOURCES = ("n ^ d", "n + d", "n * 3 + d", "max(n - d, 0)", "n >> 1", "d", "n | d", "t + d")


class Kernel(NamedTuple):
    kind: str
    operation: str
    mode: str
    width: int
    distances: list
    number: str
    source: str
    test: str
    """Whether a lane combines what it got."""
    keeper: str
    """Whether a lane stores its result."""
    ending: str

    def text(self, name):
        steps = "".join(
            f"{{ const int d = {d}; T u = __shfl{self.mode}_sync(~0u, v, {self.source}, "
            f"{self.width}); if ({self.test}) v = {self.operation}; }}\n"
            for d in self.distances
        )
        return (
            f"__global__ void {name}(const double* in, double* out, int first, int end) {{\n"
            f"using T = {self.kind}; PLACE; const int n = {self.number}; T v = in[i];\n"
            f"{steps}{self.ending.format(self.keeper)} }}\n"
        )


def random_kernel(choose):
    kind, operation = choose([*OPERATIONS, ("int", "v + u"), ("float", "v + u")])
    mode, width = choose(["_up", "_up", "_down", "_down", "_xor", ""]), choose([32, 32, 32, 16, 8])
    rising = [d for d in (1, 2, 4, 8, 16) if d < width]
    usual = rising if mode == "_up" else rising[::-1]
    distances = choose([*[usual] * 5, usual[::-1], usual[:-1], [choose(range(32)) for _ in "abc"]])
    tests = {"_up": [f"n % {width} >= d"] * 3 + ["n >= d", "n > d"], "_down": ["n + d < 32", "1"]}
    return Kernel(
        *(kind, operation, mode, width, distances, choose(LANE_NUMBERS)),
        source="d" if mode else choose(SOURCES),
        test=choose([*tests.get(mode, []), "1"]),
        keeper=choose(KEEPERS),
        ending=choose(["if ({}) out[i] = v;", f"out[i] = {{}} ? v : {UNTOUCHED};"]),
    )


def source_lane(kernel, lane, operand):
    first, last = lane & -kernel.width, lane | kernel.width - 1
    operand &= 31
    if not kernel.mode:
        return first | operand % kernel.width
    if kernel.mode == "_up":
        return lane - operand if lane - operand >= first else lane
    source = lane + operand if kernel.mode == "_down" else lane ^ operand
    return source if source <= last else lane


def model(kernel, launch, block, inputs):
    """What each thread that stays must leave in its place."""
    width, _, first, end = launch
    combine = OPERATIONS[kernel.kind, kernel.operation]
    convert = {"float": single, "double": float}.get(kernel.kind, int)
    number, source, test, keeper = (
        compile(text, "", "eval")
        for text in (kernel.number, kernel.source, kernel.test, kernel.keeper)
    )
    names = {t: {"t": t, "x": t % width, "lane": t % 32} for t in range(first, end)}
    for known in names.values():
        known["n"] = eval(number, {"g": block * width + known["x"]}, known)
    held = {t: convert(inputs[block * MOST_THREADS + t]) for t in names}
    for d in kernel.distances:
        before = dict(held)
        for t, known in names.items():
            got = before.get(t & -32 | source_lane(kernel, t % 32, eval(source, {"d": d}, known)))
            if eval(test, {"d": d}, known):
                held[t] = None if None in (got, before[t]) else combine(before[t], got)
    return {t: held[t] if eval(keeper, {}, names[t]) else UNTOUCHED for t in names}


PROGRAM = """
#include <cstdio>
#include <vector>
#define PLACE \\
  const int x = threadIdx.x, t = threadIdx.y * blockDim.x + x, i = blockIdx.x * {most} + t; \\
  const int g = blockIdx.x * blockDim.x + x; \\
  int lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); \\
  if (t < first || t >= end) return
{kernels}
int main() {{
  const double inputs[] = {{{inputs}}};
  const int count = sizeof inputs / sizeof *inputs, launches[][4] = {{{launches}}};
  double *in, *out;
  cudaMallocManaged(&in, sizeof inputs), cudaMallocManaged(&out, sizeof inputs);
  for (auto kernel : {{{names}}})
    for (auto& launch : launches) {{
      for (int i = 0; i < count; i++) in[i] = inputs[i], out[i] = {untouched};
      kernel<<<{blocks}, dim3(launch[0], launch[1])>>>(in, out, launch[2], launch[3]);
      if (cudaDeviceSynchronize()) return 1;
      for (int i = 0; i < count; i++) printf("%a%c", out[i], i + 1 < count ? ' ' : '\\n');
    }}
}}
"""


def check(seed, count, folder, targets):
    generator = random.Random(seed)
    kernels = [random_kernel(generator.choice) for _ in range(count)]
    inputs = [generator.uniform(-1e5, 1e5) for _ in range(BLOCKS * MOST_THREADS)]
    (folder / "k.cu").write_text(
        PROGRAM.format(
            kernels="".join(kernel.text(f"k{n}") for n, kernel in enumerate(kernels)),
            names=", ".join(f"k{n}" for n in range(count)),
            inputs=", ".join(map(repr, inputs)),
            launches=", ".join(str(number) for launch in LAUNCHES for number in launch),
            most=MOST_THREADS,
            blocks=BLOCKS,
            untouched=UNTOUCHED,
        )
    )
    program = harness.build(folder / "k.cu", folder / "k", "-w", targets=targets)
    outputs = [
        harness.run_on(target, program, check=True).stdout.splitlines() for target in targets
    ]
    cases = [(kernel, launch) for kernel in kernels for launch in LAUNCHES]
    for (kernel, launch), *lines in zip(cases, *outputs, strict=True):
        expected = {
            block * MOST_THREADS + t: value
            for block in range(BLOCKS)
            for t, value in model(kernel, launch, block, inputs).items()
            if value is not None
        }
        for target, words in zip(targets, map(str.split, lines), strict=True):
            got = {i: float.fromhex(words[i]) for i in expected}
            assert got == expected, f"{target}, {launch}:\n{kernel.text('k')}"


def test_random_shuffles(tmp_path):
    check(0, 40, tmp_path, harness.SIMULATED)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(1, 4))
def test_many_random_shuffles(seed, tmp_path):
    check(seed, 200, tmp_path, ("gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"))


def test_a_sum_takes_missing_lanes_for_zero(tmp_path):
    """PTX leaves that undefined, but programs rely on it in a block's last warp."""
    (tmp_path / "k.cu").write_text(
        """#include "check.h"
        __global__ void sums(int* out, int count) {
          int t = threadIdx.x, v = t + 1;
          if (t >= count) return;
          for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
          if (t % 32 == 0) atomicAdd(out, v);
        }
        int main() {
          for (int count = 1; count <= 64; count++)
            for (int threads : {count, 64}) {
              Buffer<int> out(std::vector<int>(1));
              sums<<<1, threads>>>(out.get(), count);
              EXPECT_EQ(out.read()[0], count * (count + 1) / 2);
            }
          return check::verdict();
        }"""
    )
    harness.assert_passes(harness.build(tmp_path / "k.cu", tmp_path / "k"))
