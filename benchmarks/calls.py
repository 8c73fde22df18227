"""What the runtime adds to a call of HIP or rocBLAS, and the time to load a cached kernel."""

import argparse
import csv
import os
import statistics
import struct
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks import compilers, frame
from benchmarks.frame import Goal, Report
from corpus import frame as corpus_frame
from corpus import rocm
from kermes_cli.inspection import fat_binaries

HERE = Path(__file__).parent
TARGET = "gfx1100"
CALLS = {
    "launch": ("`<<<>>>`", "HIP's `<<<>>>`"),
    "module launch": ("`<<<>>>`", "`hipModuleLaunchKernel`"),
    "copy": ("`cudaMemcpyAsync`", "`hipMemcpyAsync`"),
    "event": ("`cudaEventRecord`", "`hipEventRecord`"),
    "cuBLAS": ("`cublasSaxpy`", "`rocblas_saxpy`"),
}
JUDGED = {"launch": "a launch", "copy": "a copy", "event": "an event", "cuBLAS": "a cuBLAS call"}
ALLOWED_NANOSECONDS, ALLOWED_FRACTION = 50, 0.05
ALLOWED_MILLISECONDS = 10
MANY_KERNELS = 4000
PROCESSES = 9


class Times(NamedTuple):
    """Nanoseconds of one call."""

    plain: float
    through: float
    added: float
    share: float | None = None


def _output(*command: str | Path, settings: Mapping[str, str] | None = None) -> str:
    variables = {**os.environ, "KERMES_DEVICE": f"sim:{TARGET}", **(settings or {})}
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout


def _bundle(program: Path) -> bytes:
    """A program's one code object, as hipcc would embed it."""
    (code,) = (code.code_object for binary in fat_binaries(program) for code in binary.codes)
    name, start = f"hipv4-amdgcn-amd-amdhsa--{TARGET}".encode(), 4096
    head = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, start, len(code), len(name)) + name
    return head.ljust(start, b"\0") + code


def _time_calls(work: Path, root: Path | None, gpus: int) -> dict[str, Times]:
    loader, settings = (rocm.loader(root), rocm.settings(root, TARGET)) if root else ([], {})
    settings["KERMES_DEVICE"] = f"sim:{TARGET}:{gpus}"
    lines = _output(*loader, work / "calls", work / "bundle", settings=settings).splitlines()
    return {row[0]: Times(*map(float, row[1:])) for row in csv.reader(lines)}


def _goal(label: str, found: Iterable[Times | None]) -> Goal:
    """The worst of some calls, each against the larger of its two allowances."""

    def goal(times: Times | None) -> Goal:
        allowed = max(ALLOWED_NANOSECONDS, int(ALLOWED_FRACTION * times.plain) if times else 0)
        added = times.added if times else None
        return Goal(f"Time added to {label}", added, allowed, at_least=False, unit=" ns")

    return min(map(goal, found), key=lambda each: each.margin or 0)


def _add_calls(report: Report, work: Path) -> None:
    root: Path | None = corpus_frame.folder("rocm-root")
    if root and not root.exists():
        frame.note("Debian's rocBLAS is missing; `python -m corpus.rocm --run true` fetches it")
        root = None
    _output(*compilers.kermes(TARGET), HERE / "calls.cu", "-lcublas", "-o", work / "calls")
    (work / "bundle").write_bytes(_bundle(work / "calls"))
    runs = {gpus: _time_calls(work, root, gpus) for gpus in (1, 2)}
    rows = (
        [gpus, *CALLS[name], times.plain, times.through / times.plain, times.added, times.share]
        for gpus, run in runs.items()
        for name, times in run.items()
    )
    titles = ["GPUs", "Call", "Plain call", "Plain, ns", "Ratio", "Added, ns", "Share, ns"]
    report.add_table("calls", titles, rows)
    report.goals += [_goal(label, [runs[1].get(name)]) for name, label in JUDGED.items()]
    report.goals.append(_goal("the worst of those, with two GPUs", map(runs[2].get, JUDGED)))


def _add_loads(report: Report, work: Path) -> None:
    small, large = work / "small", work / "large"
    for program, kernels in ((small, 1), (large, MANY_KERNELS)):
        options = [f"-DKERNELS={kernels}", "-lcuda", "-lnvrtc", "-o", str(program)]
        _output(*compilers.kermes("portable"), HERE / "loads.cu", *options)
    megabytes = sum(len(binary.bitcode) for binary in fat_binaries(large)) / 1e6
    cases = {
        "NVRTC": ("NVRTC: source to function", [str(small), "nvrtc"]),
        "small program": ("A portable program of one kernel", [str(small)]),
        "large program": (
            f"One of {MANY_KERNELS:,} kernels, in {megabytes:.1f} MB of bitcode",
            [str(large)],
        ),
    }
    rows = []
    for name, (title, command) in cases.items():
        cache = {"KERMES_CACHE": str(work / "cache")}
        first, *later = (float(_output(*command, settings=cache)) for _ in range(1 + PROCESSES))
        cached = statistics.median(later)
        rows.append([title, first, cached])
        label = f"Loading a cached kernel: {name}"
        report.goals.append(Goal(label, cached, ALLOWED_MILLISECONDS, at_least=False, unit=" ms"))
    report.add_table("loads", ["Kernel", "From an empty cache, ms", "Cached, ms"], rows)


def measure(work: Path, _: argparse.Namespace) -> Report:
    """Both tables."""
    report = Report()
    _add_calls(report, work)
    _add_loads(report, work)
    return report
