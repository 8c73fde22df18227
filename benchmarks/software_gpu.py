"""The software GPU's speed. It fails if a kernel's results differ from those of the C++."""

import argparse
import json
import os
import random
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks import frame
from kermes_cli import toolkit

HERE = Path(__file__).parent
CORES = sorted(os.sched_getaffinity(0))
# Without fused products, both sides of Mandelbrot round alike.
OPTIONS = ("-O2", "--fmad=false", "-Xcompiler", "-fno-tree-vectorize,-fno-tree-slp-vectorize")
TARGETS = ("gfx1100", "gfx942")
COLD_KERNELS = ("The first, which starts the decoder", "A later one", "A large one")


class Times(NamedTuple):
    """Seconds of one algorithm."""

    cpu: float
    wall: float
    scalar: float


def build(name: str, folder: Path, target: str, *options: str) -> Path:
    """Compile one of the programs beside this file."""
    nvcc, program = toolkit.ensure() / "bin" / "nvcc", folder / name
    source = HERE / f"{name}.cu"
    subprocess.run([nvcc, f"-arch={target}", source, *options, "-o", program], check=True)
    return program


def run(program: Path, target: str, cores: int, **settings: str) -> list[str]:
    """The lines that a program prints on so many cores."""
    return subprocess.run(
        [program],
        env={**os.environ, "KERMES_DEVICE": f"sim:{target}", **settings},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()


def timed(program: Path, target: str, cores: int, **settings: str) -> dict[str, Times]:
    """The times of each algorithm."""
    rows = (line.split(",") for line in run(program, target, cores, **settings))
    return {name: Times(*map(float, numbers)) for name, *numbers in rows}


def _ratios(program: Path, target: str) -> dict[str, dict[str, float]]:
    """For each way of running, CPU time over that of the C++; and the gain from a second core."""
    times = {
        label: timed(program, target, 1, KERMES_SIM_COMPILE=policy, KERMES_NO_AVX512=refused)
        for label, policy, refused in (
            ("Compiled", "always", ""),
            ("Compiled, AVX2 only", "always", "1"),
            ("Threaded", "never", ""),
            ("Threaded, AVX2 only", "never", "1"),
        )
    }
    rows = {
        label: {name: time.cpu / time.scalar for name, time in each.items()}
        for label, each in times.items()
    }
    if len(CORES) > 1:
        one, two = times["Compiled"], timed(program, target, 2, KERMES_SIM_COMPILE="always")
        rows["Speed-up on two cores"] = {name: one[name].wall / two[name].wall for name in one}
    return rows


def _cold_costs(folder: Path, target: str) -> list[list[object]]:
    """The wall-clock time of decoding kernels that no cache has seen."""
    program = build("cold_kernel", folder, target, f"-DSALT={random.randrange(1 << 30)}u")
    trace = folder / f"{target}.jsonl"
    seconds = run(program, target, 1, KERMES_TRACE=str(trace))
    launches = [json.loads(line) for line in trace.read_text().splitlines()]
    sizes = [launch["wave_instructions"] for launch in launches if "mix" in launch["kernel"]][::2]
    return [
        [target, label, f"{size:,}", 1e3 * cost, 1e6 * cost / size]
        for label, cost, size in zip(COLD_KERNELS, map(float, seconds), sizes, strict=True)
    ]


def measure(work: Path, given: argparse.Namespace) -> frame.Report:
    """Running and decoding, on each target."""
    rows, cold = [], []
    for target in TARGETS:
        ratios = _ratios(build("software_gpu", work, target, *OPTIONS), target)
        rows += [[target, label, *each.values()] for label, each in ratios.items()]
        cold += _cold_costs(work, target)
    report = frame.Report()
    report.add_table("software GPU", ["Target", "Code", *ratios["Compiled"]], rows)
    titles = ["Target", "Kernel", "Instructions", "Decoding, ms", "For each 1,000, ms"]
    report.add_table("decoding", titles, cold)
    return report
