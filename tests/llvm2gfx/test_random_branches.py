"""Random nests of divergent branches and loops give on the device what the host computes.

Many arms set a value that costs nothing to compute, which LLVM's structurizer wants to hoist.
"""

import random

import pytest

from tests import harness

FREE = ["int(wide)", "int(other)", "__builtin_bit_cast(int, real)"]
MAIN = """
#include "check.h"
constexpr int THREADS = 256, SLOTS = 64;
template <int (*function)(unsigned, long long, long long, float, volatile int*)>
__host__ __device__ void step(int thread, const long long* in, int* out) {
  const long long* own = in + 4 * thread;
  int* log = out + SLOTS * thread;
  *log = function(own[0], own[1], own[2], *(const float*)(own + 3), log + 1);
}
template <int (*function)(unsigned, long long, long long, float, volatile int*)>
__global__ void kernel(const long long* in, int* out) { step<function>(threadIdx.x, in, out); }
#define COMPARE(function) {                                                          \\
  std::vector<int> expected(THREADS * SLOTS);                                        \\
  cudaMemset(out, 0, THREADS * SLOTS * sizeof(int));                                 \\
  kernel<function><<<1, THREADS>>>(in, out);                                         \\
  cudaDeviceSynchronize();                                                           \\
  for (int t = 0; t < THREADS; t++) step<function>(t, in, expected.data());          \\
  EXPECT(!memcmp(out, expected.data(), THREADS * SLOTS * sizeof(int)) && #function); \\
}
int main() {
  long long* in;
  int* out;
  cudaMallocManaged(&in, 4 * THREADS * sizeof *in);
  cudaMallocManaged(&out, THREADS * SLOTS * sizeof *out);
  for (int i = 0; i < 4 * THREADS; i++) in[i] = (long long)rand() << 31 ^ rand();
  COMPARISONS
  return check::verdict();
}
"""


def condition(generator):
    tests = [
        f"(log[{generator.randrange(60)}] + (bits >> {generator.randrange(16)}) & 1)"
        for _ in range(generator.randint(1, 3))
    ]
    return generator.choice([" && ", " || "]).join(tests)


def statement(generator, depth, jumps=()):
    """`jumps` are the statements that leave the enclosing loops."""
    kind = generator.choice(["if"] * 5 + ["loop", "switch", "both", "set"]) if depth else "set"

    def inner(*more):
        return statement(generator, depth - 1, (*jumps, *more))

    if kind == "if":
        return f"if ({condition(generator)}) {{ {inner()} }} else {{ {inner()} }}"
    if kind == "both":
        return f"{{ {inner()} }} {{ {inner()} }}"
    if kind == "switch":
        cases = "".join(f"case {number}: {{ {inner()} }} break; " for number in range(3))
        return f"switch (bits >> {generator.randrange(16)} & 3) {{ {cases} }}"
    if kind == "loop":
        label = f"next{generator.getrandbits(32)}"
        body = inner("break;", f"goto {label};", "return result;")
        turns = f"int turn = bits >> {generator.randrange(16)} & 3; turn >= 0; turn--"
        return f"for ({turns}) {{ bits = bits * 5 + result; {{ {body} }} {label}:; }}"
    slot = f"log[{generator.randrange(60)}]"
    value = generator.choice([*FREE, f"{slot} * 3u + bits", "result"])
    jump = generator.choice(["", *jumps])
    return f"{slot} = bits * {generator.randrange(99)}; result = {value}; {jump}"


def function(generator, name):
    return f"""
__host__ __device__ int {name}(unsigned bits, long long wide, long long other, float real,
                               volatile int* log) {{
  int result = 0;
  log[60] = wide >> 20, log[61] = other >> 20, log[62] = real > 1;
  {statement(generator, generator.randint(2, 4))}
  return result;
}}"""


@pytest.mark.parametrize(
    "seed", [6, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(7, 32))]
)
def test_random_branches(seed, build):
    generator, names = random.Random(seed), [f"f{number}" for number in range(40)]
    functions = "".join(function(generator, name) for name in names)
    comparisons = "".join(f"COMPARE({name})" for name in names)
    harness.assert_passes(build(functions + MAIN.replace("COMPARISONS", comparisons)))
