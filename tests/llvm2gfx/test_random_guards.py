"""Lanes that spread their shuffles over random branches and loops still pair the nth with the nth.

Each lane also keeps a sum of its own, which must survive the way into and out of a scheduled copy.
"""

import random

import pytest

from tests import harness

STEPS, PHASES = 3, 3
MAIN = f"""
#include "check.h"
constexpr int THREADS = 128, STEPS = {STEPS}, PHASES = {PHASES};
#ifdef __CUDA_ARCH__
#define STEP (v = 3 * v + __shfl_xor_sync(~0u, v, 5), done++)
#define BARRIER __syncthreads()
#define TURN asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(own))
#else
#define STEP done++
#define BARRIER
#define TURN
#endif
template <uint2 (*function)(unsigned, unsigned)>
__global__ void kernel(const unsigned* in, uint2* out) {{
  out[threadIdx.x] = function(threadIdx.x, in[threadIdx.x]);
}}
template <uint2 (*function)(unsigned, unsigned)>
void compare(int seed) {{
  // Warps 0 and 2 part at only a few of the branches.
  std::vector<unsigned> bits(THREADS), now(THREADS), next(THREADS);
  for (int t = 0; t < THREADS; t++) {{
    bits[t] = t % 32 == 0 || t / 32 % 2 ? rand() : bits[t & ~31] ^ (t == 9) << rand() % 24;
    now[t] = t;
  }}
  for (int step = 0; step < STEPS * PHASES; step++, now = next)
    for (int t = 0; t < THREADS; t++) next[t] = 3 * now[t] + now[t ^ 5];
  Buffer<unsigned> in(bits);
  Buffer<uint2> out(THREADS);
  kernel<function><<<1, THREADS>>>(in.get(), out.get());
  std::vector<uint2> got = out.read();
  for (int t = 0; t < THREADS; t++)
    if (got[t].x != now[t] || got[t].y != function(t, bits[t]).y) check::fail(seed, "differs");
}}
"""


def statements(rng, depth):
    def test():
        return f"bits >> {rng.randrange(24)} & 1"

    def one():
        kind = rng.choice(["step", "sum", "if", "loop"] if depth else ["step", "step", "sum"])
        if kind == "step":
            return f"if ({test()} && done < STEPS) STEP;"
        if kind == "sum":
            return f"own = own * {rng.randrange(3, 99, 2)} + done;"
        turns = f"for (int i = bits >> {rng.randrange(24)} & 3; i > 0; i--)"
        return f"{turns if kind == 'loop' else f'if ({test()})'} {{ {statements(rng, depth - 1)} }}"

    return " ".join(one() for _ in range(rng.randint(1, 3)))


def phase(rng):
    """Every lane takes STEPS steps, and then its warp gathers."""
    last = rng.choice([0, 1])
    body = f"done = {last}; {statements(rng, 2)} while (done < STEPS) STEP; {'STEP;' * last}"
    return f"{body} {rng.choice(['BARRIER;', 'TURN; TURN;'])}\n"


@pytest.mark.parametrize(
    "seeds",
    [pytest.param(range(3), id="quick"), pytest.param(range(3, 60), marks=pytest.mark.long)],
)
def test_random_guards(seeds, build):
    source = MAIN
    for seed in seeds:
        rng = random.Random(seed)
        source += f"""__host__ __device__ uint2 f{seed}(unsigned v, unsigned bits) {{
            unsigned own = bits, done; {"".join(phase(rng) for _ in range(PHASES))}
            return {{v, own}}; }}\n"""
    calls = "".join(f"compare<f{seed}>({seed});" for seed in seeds)
    harness.assert_passes(build(f"{source} int main() {{ {calls} return check::verdict(); }}"))
