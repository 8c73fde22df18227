"""Runs clang on the two sides of a CUDA file at once."""

import re
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from kermes import toolchain
from kermes.diagnostics import ToolFailed
from nvcc_compat import dependencies, prelude, spares
from nvcc_compat.clang import Side
from nvcc_compat.job import Job

_STARTS_A_REPORT = re.compile(rb"\S.*\b(error|warning): ")
_SUMMARY = re.compile(rb"\d+ (error|warning)s? .*generated")


class Pass:
    """One run of clang, in the background. It is stopped when its `with` block ends."""

    def __init__(self, job: Job, side: Side, source: str, action: Sequence[str], suffix: str):
        self.output = job.temporary(Path(source).stem + suffix)
        self.listing = self.output.with_name("dependencies")
        self._inherited = self._printed = b""
        self._job, self.side = job, side
        self._tail = [
            *action,
            source if source[0] != "-" else f"./{source}",
            "-o",
            str(self.output),
        ]
        if dependencies.wanted(job):
            self._tail += dependencies.request(self.listing, system=job.options.system_dependencies)
        if sys.stderr.isatty():
            self._tail.append("-fcolor-diagnostics")
        self._process: subprocess.Popen[bytes] | None = None
        self._prelude: list[str] = []
        self._failure: BaseException | None = None
        self._started = threading.Event()
        # Both sides may have a prelude to precompile first.
        self._runner = threading.Thread(target=self._run, daemon=True)
        self._runner.start()

    def _run(self) -> None:
        try:
            self._start()
        except Exception as failure:
            self._failure = failure
        self._started.set()
        if self._process:
            self._printed = self._process.communicate()[1]

    def _start(self) -> None:
        job = self._job
        as_text = job.options.dry_run or "-E" in self._tail
        self._prelude = (
            prelude.as_text(job.toolkit) if as_text else prelude.arguments(job.toolkit, self.side)
        )
        command = [toolchain.program("clang++"), *self._prelude, *self.side.arguments, *self._tail]
        job.announce(command)
        if not job.options.dry_run:
            self._process = spares.start(command)

    def __enter__(self) -> "Pass":
        return self

    def __exit__(self, *exception: Any) -> None:
        self.wait_for_start()
        if self._process:
            self._process.kill()
            self._process.wait()

    def wait_for_start(self) -> None:
        """Wait until clang runs. Meanwhile other work in Python would only hold it up."""
        self._started.wait()

    def ends_within(self, seconds: float) -> bool:
        """Wait for clang, but no longer than this."""
        self._runner.join(seconds)
        return not self._runner.is_alive()

    def succeeds(self) -> bool:
        """Wait for clang."""
        self._runner.join()
        if self._failure:
            raise self._failure
        return not (self._process and self._process.returncode)

    def parsing(self) -> tuple[str, list[str]]:
        """The side's name, and the arguments with which clang parsed it."""
        return self.side.name, [*self._prelude, *self.side.arguments]

    def continue_from(self, earlier: "Pass") -> None:
        """Take over the dependencies and the warnings of the pass that precompiled the source."""
        self.listing, self._inherited = earlier.listing, earlier.messages()

    def messages(self) -> bytes:
        """What clang printed, once it has ended."""
        return self._inherited + self._printed


def report(passes: Iterable[Pass], hints: Iterable[str] = ()) -> None:
    """Print the diagnostics of finished passes, once each, and fail if any pass did."""
    reports: list[list[bytes]] = []
    succeeded = True
    for finished in passes:
        succeeded &= finished.succeeds()
        reports.append([])
        for line in finished.messages().splitlines(keepends=True):
            if _STARTS_A_REPORT.match(line):
                reports.append([])
            if not _SUMMARY.match(line):
                reports[-1].append(line)
    sys.stderr.buffer.write(b"".join(dict.fromkeys(map(b"".join, reports))))
    sys.stderr.flush()
    if not succeeded:
        sys.stderr.writelines(f"  hint: {hint}\n" for hint in hints)
        raise ToolFailed(1)
