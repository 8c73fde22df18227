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
from nvcc_compat import dependencies, precompiled, prelude, spares
from nvcc_compat.clang import Side
from nvcc_compat.job import Job
from nvcc_compat.options import Phase

_STARTS_A_REPORT = re.compile(rb"\S.*\b(error|warning): ")
_SUMMARY = re.compile(rb"\d+ (error|warning)s? .*generated")
# Cooperative groups bring <cuda/atomic>, which few files need and which takes longer than most.
_WITHOUT_GROUP_ATOMICS = "-D__KERMES_GROUPS_ALONE__"
GROUPS_HEADER = "kermes/groups/thread_group.h"


class Pass:
    """One run of clang, in the background. It is stopped when its `with` block ends.

    A hasty run takes shortcuts that may make it fail, but that never change what it accepts.
    """

    def __init__(
        self,
        job: Job,
        side: Side,
        source: str,
        action: Sequence[str],
        suffix: str,
        *,
        hasty: bool = False,
    ) -> None:
        self.output = job.temporary(Path(source).stem + suffix)
        self.listing = self.output.with_name("dependencies")
        self._inherited = self._printed = b""
        self._job, self.side, self._source, self._hasty = job, side, source, hasty
        self.headers: precompiled.Header | None = None
        """The source's leading headers, if they are precompiled."""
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
            self._started.set()
            if self._process:
                self._printed = self._process.communicate()[1]
            if self.headers and self._job.options.system_dependencies and self.listing.exists():
                # clang leaves out the files that it only looked for.
                dependencies.extend(self.listing, self.headers.files)
        except Exception as failure:
            self._failure = failure
            self._started.set()

    def _start(self) -> None:
        job = self._job
        haste = [_WITHOUT_GROUP_ATOMICS] * self._hasty
        if job.options.dry_run or "-E" in self._tail:
            first = self._prelude = prelude.as_text(job.toolkit)
        else:
            start = prelude.Prelude(job.toolkit, self.side)
            first = self._prelude = start.arguments
            # Only an object can be made just the same. See `variables.hide_library_constants`.
            is_object = job.options.phase >= Phase.COMPILE and not job.options.relocatable
            if (
                self._hasty
                and is_object
                and (longer := start.with_leading_headers(self._source, haste))
            ):
                first, self.headers = longer.arguments, longer
        command = [toolchain.program("clang++"), *first, *self.side.arguments, *haste, *self._tail]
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

    def misleads(self) -> bool:
        """Whether a message names the file of precompiled headers in place of the user's."""
        return bool(self.headers) and precompiled.SOURCE.encode() in self._printed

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
