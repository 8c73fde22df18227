"""The instructions that kermes's kernels run, against hipcc's for the same source."""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks import frame, kernel_counts, programs
from benchmarks.kernel_counts import CONTROL, HIPCC, OURS, TARGETS, Count, Program
from kermes import hardware
from kermes.targets import TARGETS as KNOWN_TARGETS

_SETS, _GEMM = Path(__file__).parent / "kernel_sets", Path(__file__).parent / "gemm"
_COMPILERS = (OURS, HIPCC, CONTROL)
ORDINARY, SAMPLES = "Ordinary kernels", "Debian's samples, held out"
WARPS, HELD_OUT_WARPS = "Warp reductions and scans", "Warp reductions and scans, held out"
EXACT = "Shifts and conversions alone"
_MEAN_TARGETS = {ORDINARY: 1.0, SAMPLES: 1.0, WARPS: 0.5, HELD_OUT_WARPS: 0.5}
_WORST_TARGET, _GEMM_TARGET = 1.15, 1.5
_OWN_SETS = {"memory": ORDINARY, "arithmetic": ORDINARY, "warps": WARPS}
_PREFIXES = {"exact_": EXACT, "held_out_": HELD_OUT_WARPS}
_SAMPLE_ARGUMENTS = {
    "matrixMul": "-wA=64 -hA=64 -wB=64 -hB=64",
    "scalarProd": "",
    "simpleAtomicIntrinsics": "",
    "simpleTemplates": "",
    "SobolQRNG": "-vectors=10000 -dimensions=20",
    "transpose": "-dimX=64 -dimY=64",
}
_GEMM_THREADS = 256
_TIMED_SCALE = "256"

Counts = dict[tuple[str, str], dict[str, Count]]
"""Of a program, by compiler and target."""


class Row(NamedTuple):
    """One kernel."""

    group: str
    name: str
    counts: dict[tuple[str, str], Count]

    def instructions(self, compiler: str, target: str) -> int | None:
        """None if the compiler is missing."""
        found = self.counts.get((compiler, target))
        return found.instructions if found else None

    def ratio(self, other: str, target: str) -> float | None:
        """Our instructions over another compiler's."""
        return frame.ratio(self.instructions(OURS, target), self.instructions(other, target))

    def takes_more_room(self, target: str) -> bool:
        """Whether fewer of our waves fit than of hipcc's, or ours have more scratch."""
        ours, theirs = self.counts[OURS, target].kernel, self.counts[HIPCC, target].kernel
        fewer_fit = ours.resident_waves < theirs.resident_waves
        return fewer_fit or ours.scratch_bytes > theirs.scratch_bytes


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options that `measure` reads."""
    parser.add_argument("--no-samples", action="store_true", help="leave Debian's samples out")


def own_programs() -> list[Program]:
    """The sets that the compiler was tuned to."""
    return [Program(name, [_SETS / f"{name}.cu"]) for name in _OWN_SETS]


def sample_programs() -> list[Program]:
    """Debian's samples, unmodified, made small by their own options."""
    try:
        tree = programs.tree(programs.SAMPLES)
    except FileNotFoundError as failure:
        frame.note(f"the samples are left out: {failure}")
        return []
    found = []
    for name, arguments in _SAMPLE_ARGUMENTS.items():
        (folder,) = tree.glob(f"Samples/*/{name}")
        sources = sorted([*folder.glob("*.cu"), *folder.glob("*.cpp")])
        found.append(Program(name, sources, [tree / "Common"], arguments.split()))
    return found


def _count(program: Program, work: Path) -> list[Row]:
    counts: Counts = {}
    for compiler in _COMPILERS:
        if executable := kernel_counts.build(program, compiler, work):
            for target in TARGETS:
                counts[compiler, target] = kernel_counts.count(
                    executable, program.arguments, target
                )
    return [
        Row(*_place(program, name), {key: each[name] for key, each in counts.items()})
        for name in counts[OURS, TARGETS[0]]
    ]


def _place(program: Program, kernel: str) -> tuple[str, str]:
    """A kernel's group, and its name there."""
    for prefix, group in _PREFIXES.items():
        if kernel.startswith(prefix):
            return group, kernel.removeprefix(prefix)
    return _OWN_SETS.get(program.name, SAMPLES), kernel


def _report_groups(report: frame.Report, rows: Sequence[Row]) -> None:
    lines = []
    for group in (*_MEAN_TARGETS, EXACT):
        members = [row for row in rows if row.group == group]
        for target in TARGETS:
            ratios = [row.ratio(HIPCC, target) for row in members]
            mean = frame.geometric_mean(ratios)
            control = frame.geometric_mean(row.ratio(CONTROL, target) for row in members)
            worst = max(filter(None, ratios), default=None)
            larger = sum(row.takes_more_room(target) for row in members) if mean else None
            lines.append([group, target, len(members), mean, worst, control, larger])
            if group in _MEAN_TARGETS:
                label = f"{group}, {target}: instructions over hipcc's"
                report.goals.append(frame.Goal(label, mean, _MEAN_TARGETS[group], at_least=False))
            if group in (ORDINARY, SAMPLES):
                label = f"{group}, {target}: the worst"
                report.goals.append(frame.Goal(label, worst, _WORST_TARGET, at_least=False))
    titles = ["Set", "Target", "Kernels", "Over hipcc", "The worst", "Over clang 23"]
    report.add_table("kernel sets", [*titles, "Lower occupancy or more scratch"], lines)


def _report_kernels(report: frame.Report, rows: Sequence[Row]) -> None:
    def cells(row: Row, target: str) -> list[object]:
        return [
            f"{row.instructions(OURS, target):,}",
            *(row.ratio(c, target) for c in _COMPILERS[1:]),
        ]

    order = [*_MEAN_TARGETS, EXACT]
    titles = [title for target in TARGETS for title in (target, "Over hipcc", "Over clang 23")]
    lines = (
        [row.group, f"`{row.name}`", *(cell for target in TARGETS for cell in cells(row, target))]
        for row in sorted(rows, key=lambda row: order.index(row.group))
    )
    report.add_table("each kernel", ["Set", "Kernel", *titles], lines)


def _gemm_turn(executable: Path | None, target: str) -> int | None:
    """A wave's instructions in one turn of the inner loop."""
    if not executable:
        return None
    one, two = (kernel_counts.count(executable, [turns], target)["gemm"] for turns in "12")
    waves = _GEMM_THREADS // KNOWN_TARGETS[target].wave_size
    return (two.instructions - one.instructions) // waves


def _report_gemm(report: frame.Report, work: Path) -> None:
    ours = Program("mma", [_GEMM / "mma.cu"], options=["-arch=sm_86"])
    theirs = Program("builtins", [_GEMM / "builtins.hip"])
    built = [kernel_counts.build(ours if c == OURS else theirs, c, work) for c in _COMPILERS]
    lines = []
    for target in TARGETS:
        turns = [_gemm_turn(executable, target) for executable in built]
        ratio = frame.ratio(turns[0], turns[1])
        lines.append([target, *turns, ratio])
        label = f"`mma.sync` GEMM, {target}: inner loop over AMD's builtins'"
        report.goals.append(frame.Goal(label, ratio, _GEMM_TARGET, at_least=False))
    titles = ["Target", "`mma.sync`", "Builtins, hipcc", "Builtins, clang 23", "Over hipcc"]
    report.add_table("gemm", titles, lines)


def _report_times(report: frame.Report, work: Path, target: str) -> None:
    """Time the sets on the machine's first GPU, at sizes that fill it."""
    variables = {name: value for name, value in os.environ.items() if name != "KERMES_DEVICE"}
    times: dict[str, list[float | None]] = {}
    for program in own_programs():
        for index, compiler in enumerate(_COMPILERS):
            if executable := kernel_counts.build(program, compiler, work, [target]):
                printed = kernel_counts.run(executable, [_TIMED_SCALE], variables)
                for name, _, milliseconds in map(str.split, printed.splitlines()):
                    times.setdefault(name, [None] * len(_COMPILERS))[index] = 1e3 * float(
                        milliseconds
                    )
    titles = [f"Microseconds on {target}", "kermes", "hipcc", "clang 23"]
    report.add_table("kernel times", titles, ([f"`{name}`", *each] for name, each in times.items()))


def measure(work: Path, given: argparse.Namespace) -> frame.Report:
    """Count the instructions of every set, and of the GEMMs."""
    chosen = [*own_programs(), *([] if given.no_samples else sample_programs())]
    report = frame.Report()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        rows = [row for found in pool.map(lambda p: _count(p, work), chosen) for row in found]
    _report_groups(report, rows)
    _report_gemm(report, work)
    _report_kernels(report, rows)
    for target in hardware.gpus()[:1]:
        _report_times(report, work, target)
    return report
