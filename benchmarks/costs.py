"""What a command costs: time, or the memory of all its processes."""

import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_POLLING_SECONDS = 0.002


class Cost(NamedTuple):
    """Seconds. CPU time is that of the whole process tree."""

    wall: float
    cpu: float


def median(costs: Iterable[Cost]) -> Cost:
    """Of each time apart."""
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: Sequence[str], variables: Mapping[str, str] | None = None) -> Cost:
    """Run a command that must succeed."""
    cpu, start = _cpu_of_children(), time.perf_counter()
    subprocess.run(command, env=variables, capture_output=True, errors="replace", check=True)
    return Cost(time.perf_counter() - start, _cpu_of_children() - cpu)


def _tree_bytes(process: int) -> int:
    """Proportional set size, which counts once the pages that the processes share."""
    folder = Path("/proc", str(process))
    try:
        lists = [task.read_text() for task in folder.glob("task/*/children")]
        own = re.search(r"^Pss: +(\d+) kB", (folder / "smaps_rollup").read_text(), re.MULTILINE)
    except (FileNotFoundError, ProcessLookupError):
        return 0
    children = map(int, " ".join(lists).split())
    return (1024 * int(own[1]) if own else 0) + sum(map(_tree_bytes, children))


def peak_bytes(command: Sequence[str], variables: Mapping[str, str] | None = None) -> int:
    """Run a command that must succeed. Watching it takes CPU time, so it is not timed too."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(command, env=variables, stdout=log, stderr=log) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, _tree_bytes(process.pid))
                time.sleep(_POLLING_SECONDS)
        if process.returncode:
            log.seek(0)
            raise subprocess.CalledProcessError(process.returncode, command, stderr=log.read())
    return peak
