"""The times of `kermes env`, `coverage`, `scan` and `setup`, and of linking."""

import argparse
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import compilers, costs, frame, programs
from benchmarks.compilers import Command
from benchmarks.costs import Cost
from benchmarks.frame import Goal, Report
from kermes import cache

KERMES = (sys.executable, "-E", str(cache.PACKAGES_ROOT / "kermes_cli" / "__main__.py"))
"""With -E, no variable keeps Python from storing bytecode, which an installation has."""
LINKED = Path(__file__).with_name("linked.cu")
SHAPES = ((2, 1), (16, 32))
"""The programs that are linked: files, and kernels in each."""
TITLES = ("Command", "Wall, s", "CPU, s")
RUNS = 5
ALLOWED_SET_UP_SECONDS = 90


def add_options(parser: argparse._ArgumentGroup) -> None:
    """What takes minutes is left out unless it is asked for."""
    parser.add_argument("--scan-ggml", action="store_true", help="also scan all of ggml's tree")
    about = "also time `kermes setup` in an empty home, which fetches the toolchain"
    parser.add_argument("--set-up", action="store_true", help=about)


def _cost(command: Sequence[str | Path], runs: int = 1) -> Cost:
    return costs.median(costs.timed(list(map(str, command))) for _ in range(runs))


def _scan(tree: Path) -> Cost:
    """Its status is 1 if the project needs something that kermes lacks, so its report counts."""
    return _cost(["sh", "-c", '"$@" | grep ^Verdict', "sh", *KERMES, "scan", tree])


def _add_commands(report: Report, work: Path) -> None:
    small = cache.PACKAGES_ROOT / "examples" / "warp_sum.cu"
    quick: dict[str, list[str | Path]] = {
        "`kermes env`": ["env"],
        "`kermes coverage`": ["coverage"],
        "`kermes coverage cudaMalloc`": ["coverage", "cudaMalloc"],
        "`kermes coverage --format html`, every name": ["coverage", "--format", "html"],
        "`kermes scan`, one small file": ["scan", small],
        "`kermes run` of that file": ["run", small],
    }
    rows = [[title, *_cost([*KERMES, *words], RUNS)] for title, words in quick.items()]
    _cost([*KERMES, "nvcc", small, "-o", work / "small"])
    rows.append(["Its program alone, from start to finish", *_cost([work / "small"], RUNS)])
    try:
        rows.append(["`kermes scan`, Debian's samples", *_scan(programs.tree(programs.SAMPLES))])
    except FileNotFoundError as failure:
        frame.note(f"Debian's samples are not scanned: {failure}")
    report.add_table("tools", TITLES, rows)


def _build(compiler: Command | None, files: int, work: Path) -> tuple[float | None, float | None]:
    """The wall time of the link, and of the whole build, with a compilation on each core."""
    if not compiler:
        return None, None
    objects = [work / f"{unit}.o" for unit in range(files)]

    def compile_unit(unit: int) -> None:
        _cost([*compiler, f"-DUNIT={unit}", "-c", LINKED, "-o", objects[unit]])

    compile_unit(0)  # fills the caches
    start = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(compile_unit, range(files)))
    compiling = time.perf_counter() - start
    linking = _cost([*compiler, *objects, "-o", work / "program"], runs=3).wall
    return linking, compiling + linking


def _add_links(report: Report, work: Path) -> None:
    rows = []
    for kind, flags in (("Plain", []), ("`-rdc`", ["-rdc=true"])):
        for files, kernels in SHAPES:
            ours, nvidias = (
                _build(each and [*each, *flags, f"-DKERNELS={kernels}"], files, work)
                for each in (compilers.kermes(programs.TARGET), compilers.nvcc())
            )
            rows.append([kind, files, files * kernels, ours[0], nvidias[0], ours[1], nvidias[1]])
    titles = ["Link", "Files", "Kernels", "kermes, s", "nvcc, s"]
    report.add_table("links", [*titles, "Whole build: kermes, s", "nvcc, s"], rows)


def _add_set_up(report: Report, work: Path) -> None:
    cost = _cost(["env", "-u", "KERMES_CACHE", *KERMES, "setup", "--prefix", work / "home"])
    title = "`kermes setup`, with the toolchain from a nearby mirror"
    report.add_table("set-up", TITLES, [[title, *cost]])
    goal = Goal("First-run set-up", cost.wall, ALLOWED_SET_UP_SECONDS, at_least=False, unit=" s")
    report.goals.append(goal)


def measure(work: Path, given: argparse.Namespace) -> Report:
    """The commands, the links, and what else is asked for."""
    report = Report()
    _add_commands(report, work)
    _add_links(report, work)
    if given.scan_ggml:
        cost = _scan(programs.tree(programs.GGML).parent)
        report.add_table("scan of ggml", TITLES, [["`kermes scan`, ggml", *cost]])
    if given.set_up:
        _add_set_up(report, work)
    return report
