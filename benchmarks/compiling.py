"""The time and memory of `-c`, beside nvcc's and hipcc's."""

import argparse
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks import compilers, costs, frame, programs
from benchmarks.builds import COLD, Build, Costs
from benchmarks.frame import Goal
from benchmarks.programs import GGML, HELD_OUT, OWN, SAMPLES, TARGET, THRUST, TUNING, Program

THREE_TARGETS = ("gfx90a", "gfx942", "gfx1100")
RIVALS = ("nvcc", "hipcc", "control")
REPEATS = 5
FEW = 3
"""How many samples of each set are also built for three targets, and measured for memory."""
KERNELS = (50, 500)
COLD_LIMIT = 5
"""Seconds of CPU time. A file that costs kermes more is not compiled again with an empty cache."""

_SMALL = Program(OWN, "small.cu")
_MANY = [Program(OWN, "many_kernels.cu", (f"-DKERNELS={count}",)) for count in KERNELS]

Results = Mapping[Program, Costs]


def add_options(parser: argparse._ArgumentGroup) -> None:
    """The options that `measure` reads."""
    parser.add_argument("--tuning", action="store_true", help="leave the held-out files alone")


def speed_up(found: Costs, rival: str, clock: str = "wall", ours: str = "kermes") -> float | None:
    """A rival's time over kermes's."""
    if rival not in found or ours not in found:
        return None
    return frame.ratio(getattr(found[rival], clock), getattr(found[ours], clock))


def mean(results: Results, rival: str, clock: str = "wall", ours: str = "kermes") -> float | None:
    """The geometric mean of the files' speed-ups."""
    return frame.geometric_mean(speed_up(found, rival, clock, ours) for found in results.values())


def _extreme(values: Iterable[float | None], least: bool) -> float | None:
    given = list(values)
    known = [value for value in given if value is not None]
    return (min if least else max)(known) if known and len(known) == len(given) else None


def worst(results: Results, rivals: Sequence[str]) -> float | None:
    """The least speed-up of any file over any of these rivals."""
    return _extreme((speed_up(c, rival) for c in results.values() for rival in rivals), least=True)


def _small_file(work: Path) -> Results:
    build, runs = Build(work, _SMALL, [TARGET]), []
    # The first run brings each compiler's own files into memory, and does not count.
    for _ in range(REPEATS + 1):
        build.restart()
        runs.append(build.timed(_SMALL, [*RIVALS, "kermes", COLD]))
    return {_SMALL: {name: costs.median(run[name] for run in runs[1:]) for name in runs[0]}}


def _files(kind: str, group: str) -> list[Program]:
    try:
        programs.tree(kind)
    except (OSError, subprocess.CalledProcessError) as failure:
        frame.note(f"the sources of {kind} are missing, so their cells stay empty: {failure}")
        return []
    return programs.listed(kind, group)


def _one_target(work: Path, files: Sequence[Program]) -> Results:
    results = {}
    if files:
        build = Build(work, files[0], [TARGET])
        for program in files:
            results[program] = found = build.timed(program, [*RIVALS, "kermes"])
            if found["kermes"].cpu <= COLD_LIMIT:
                found |= build.timed(program, [COLD])
    return results


def _three_targets(work: Path, files: Sequence[Program]) -> Results:
    if not files:
        return {}
    build = Build(work, files[0], THREE_TARGETS)
    return {program: build.timed(program, ["hipcc", "kermes"]) for program in files}


def _mean_rows(groups: Mapping[str, Results]) -> Iterator[list[object]]:
    for label, results in groups.items():
        for rival in RIVALS:
            if rival == "nvcc" and label.startswith("Three"):
                continue
            if rival == "nvcc" or any(rival in found for found in results.values()):
                means = [mean(results, rival), mean(results, rival, "cpu")]
                cold = mean(results, rival, ours=COLD)
                yield [label, len(results), rival, *means, worst(results, [rival]), cold]


def _file_rows(groups: Mapping[str, Results]) -> Iterator[list[object]]:
    for label, results in groups.items():
        for program, found in results.items():
            cells = (
                " / ".join(map(frame.cell, found.get(name, ())))
                for name in ("kermes", COLD, *RIVALS)
            )
            yield [label, program.title, *cells]


def _speeds(report: frame.Report, work: Path, sets: Sequence[str], few: Sequence[Program]) -> None:
    groups = {"Small file": _small_file(work)}

    def aim(label: str, value: float | None, target: float) -> None:
        report.goals.append(Goal(label, value, target, at_least=True))

    for rival, target in (("nvcc", 4), ("hipcc", 6)):
        aim(f"Small file: faster than {rival}", mean(groups["Small file"], rival), target)
    for kind in (SAMPLES, THRUST, GGML):
        for group in (TUNING, HELD_OUT):
            label = f"{kind.replace(SAMPLES, 'Samples')}, {group}"
            groups[label] = results = _one_target(
                work, _files(kind, group) if group in sets else []
            )
            aim(f"{label}: faster than nvcc", mean(results, "nvcc"), 2)
            if kind == SAMPLES:
                aim(f"{label}: faster than hipcc", mean(results, "hipcc"), 2)
                aim(f"{label}: worst file against either", worst(results, RIVALS[:2]), 1)
    groups["Three targets"] = _three_targets(work, few)
    aim("Three targets: faster than hipcc", mean(groups["Three targets"], "hipcc"), 3)
    titles = ["Files", "Count", "Against", "Wall time", "CPU time", "Worst file", "Empty cache"]
    report.add_table("compiling", titles, _mean_rows(groups))
    titles = ["Files", "File", "kermes", "kermes, empty cache", *RIVALS]
    report.add_table("each file", titles, _file_rows(groups))


def _memory(report: frame.Report, work: Path, few: Sequence[Program]) -> None:
    files = [_SMALL, *few, _MANY[-1]]
    build = Build(work, _SMALL, [TARGET])
    peaks = {program: build.megabytes(program, ["kermes", "hipcc"]) for program in files}
    ratios = {p: frame.ratio(peak["kermes"], peak.get("hipcc")) for p, peak in peaks.items()}
    rows = ([p.title, peak["kermes"], peak.get("hipcc"), ratios[p]] for p, peak in peaks.items())
    report.add_table("memory", ["File", "kermes, MB", "hipcc, MB", "Ratio"], rows)
    most = _extreme(ratios.values(), least=False)
    report.goals.append(Goal("Peak memory over hipcc's, worst file", most, 1, at_least=False))


def _growth(report: frame.Report, work: Path) -> None:
    build, found = Build(work, _SMALL, [TARGET]), []
    for program in _MANY:
        build.restart()
        found.append(build.timed(program, ["kermes"])["kermes"])
    growth = [large / small for small, large in zip(*found, strict=True)]
    rows = [[count, *cost] for count, cost in zip(KERNELS, found, strict=True)]
    report.add_table("growth", ["Kernels", "Wall, s", "CPU, s"], [*rows, ["Ratio", *growth]])
    report.goals.append(Goal("Time for ten times the kernels", growth[0], 11, at_least=False))


def _version(command: compilers.Command | None, pattern: str) -> str | None:
    if not command:
        return None
    printed = subprocess.run([*command, "--version"], capture_output=True, text=True).stdout
    return ", ".join(re.findall(pattern, printed))


def _machine(report: frame.Report) -> None:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    facts = {
        "CPU": f"{len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else 'an unnamed CPU'}",
        "Load at the start": os.getloadavg()[0],
        "nvcc": _version(compilers.nvcc(), r", V([\d.]+)"),
        "hipcc": _version(compilers.hipcc(TARGET), r"(?:HIP|clang) version:? [\d.]+"),
        "kermes and the control": _version(compilers.control(), r"clang version [\d.]+"),
    }
    report.add_table("machine", list(facts), [list(facts.values())])


def measure(work: Path, given: argparse.Namespace) -> frame.Report:
    """Speed, memory and growth."""
    report = frame.Report()
    _machine(report)
    sets = [TUNING] if given.tuning else [TUNING, HELD_OUT]
    few = [program for group in sets for program in _files(SAMPLES, group)[:FEW]]
    _speeds(report, work, sets, few)
    _memory(report, work, few)
    _growth(report, work)
    return report
