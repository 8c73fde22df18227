"""The work of finding and scheduling waits, and the code that it adds, grow with the kernel."""

import cProfile
import pstats

import pytest

from kermes import fatbin
from kermes.llvm import values
from kermes.targets import TARGETS
from llvm2gfx import pipeline
from llvm2gfx.warps import lowering
from tests import harness

SHUFFLE = "v = __shfl_xor_sync(~0u, v, 1);"
LOAD = 'asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(v) : "r"(v));'
STEPS = {
    "early_exits": f"if (v == STEP) return; {SHUFFLE} p[t + STEP] = v;",
    "one_long_copy": f"if (v > STEP) {{ {SHUFFLE} }}",
    "many_copies": f"if (v > STEP) {{ {SHUFFLE} }} {SHUFFLE} __syncthreads();",
    "many_regions": f"if (v > STEP) {{ {SHUFFLE} }} else {{ v++; {SHUFFLE} }} __syncthreads();",
    "many_loops": f"while (v > p[t + STEP]) v = p[v]; {SHUFFLE}",
    "many_locks": "while (atomicCAS(p, 0, 1)); p[STEP] += v; atomicExch(p, 0); __syncthreads();",
    "matrices": f"if (threadIdx.y > STEP) {{ {LOAD} }} else {{ v++; {LOAD} }}",
}
FEW, MANY = 12, 96


class Lowered(Exception):
    """Ends a compilation, with the calls that lowering made and the instructions that it left."""


@pytest.mark.parametrize("name", STEPS)
def test_growth_is_linear(name, tmp_path, monkeypatch):
    def measure(ir, *arguments, lower=lowering.lower):
        profile = cProfile.Profile()
        profile.runcall(lower, ir, *arguments)
        size = sum(1 for f in ir.module.definitions() for _ in values.instructions(f))
        raise Lowered(pstats.Stats(profile).total_calls, size)

    def cost(count):
        steps = "\n".join(STEPS[name].replace("STEP", str(step)) for step in range(1, count + 1))
        (tmp_path / "k.cu").write_text(
            f"__global__ void k(int* p) {{ int t = threadIdx.x, v = p[t];\n{steps} p[t] = v; }}"
        )
        harness.nvcc("-fatbin", "-rdc=true", "k.cu", cwd=tmp_path, check=True)
        bitcode = fatbin.unpack((tmp_path / "k.fatbin").read_bytes()).bitcode
        with pytest.raises(Lowered) as end:
            pipeline.compile_all(bitcode, [TARGETS["gfx1100"]])
        return end.value.args

    monkeypatch.setattr(lowering, "lower", measure)
    for small, large in zip(cost(FEW), cost(MANY), strict=True):
        assert large < 1.25 * small * MANY / FEW
