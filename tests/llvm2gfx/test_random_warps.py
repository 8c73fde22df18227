"""Random kernels whose threads wait for each other agree with a simulation of each thread."""

from pathlib import Path

import pytest

from tests import harness
from tests.llvm2gfx import random_warps


@pytest.mark.parametrize(
    "seeds, flags",
    [
        pytest.param(range(12), [], id="quick"),
        pytest.param(range(12, 70), [], id="more", marks=pytest.mark.slow),
        pytest.param(range(70, 110), ["-G"], id="debug", marks=pytest.mark.slow),
    ],
)
def test_random_kernels(seeds, flags, build):
    kernels = {f"k{seed}": random_warps.kernel(seed) for seed in seeds}
    source = '#include "random_warps.h"\n' + "".join(text for text, _ in kernels.values())
    program = build(source, "-I", Path(__file__).parent, *flags)
    for target in harness.SIMULATED:
        done = harness.run_on(target, program, *kernels, timeout=120, check=True)
        for (text, expected), line in zip(kernels.values(), done.stdout.splitlines(), strict=True):
            assert [*map(int, line.split())] == expected, f"on {target}:\n{text}"
