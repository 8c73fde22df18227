"""What the projects of `python -m corpus` share: options, record, time limits and the page."""

import argparse
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from corpus.results import FAILED, PASSED, TIMED_OUT, VERDICTS, Case, Progress, Record, Result
from kermes import cache

TARGETS = ("gfx1100", "gfx942")
"""One with waves of 32 lanes, and one with 64."""
PAGE = cache.PACKAGES_ROOT / "docs" / "corpus.md"
ERROR_REPORT = re.compile(r"kermes: error.*")
"""A program may ignore the status that goes with such a report. Its buffered output may have
stopped in the middle of a line."""

# Limits are in CPU time, which a busy machine does not stretch. This ends a program that waits.
_WALL_TIME_FACTOR = 20
_KEPT_OUTPUT = 20_000


class Outcome(NamedTuple):
    """How a program ended."""

    status: int
    output: str
    """Both streams, without the middle if they are long."""
    seconds: float
    """Of CPU time."""
    timed_out: bool


def parser(project: str, description: str | None) -> argparse.ArgumentParser:
    """A project's parser, with the options that all have."""
    made = argparse.ArgumentParser(prog=f"python -m corpus {project}", description=description)
    made.add_argument("--again", action="store_true", help="also rerun what did not pass")
    made.add_argument("--fresh", action="store_true", help="rerun everything")
    made.add_argument("--table", action="store_true", help="only write the table of the record")
    return made


def folder(*names: str) -> Path:
    """Where sources, builds and records are kept."""
    return cache.home().joinpath("corpus", *names)


def record(project: str) -> Record:
    """The project's results so far."""
    return Record(folder("results", f"{project}.jsonl"))


def _end_group(process: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process, signal.SIGKILL)


def _shortened(output: str, telling: Iterable[str]) -> str:
    if len(output) <= 2 * _KEPT_OUTPUT:
        return output
    lines = []
    for pattern in (ERROR_REPORT.pattern, *telling):
        if found := re.search(pattern, output):
            lines.append(found[0] + output[found.end() :].partition("\n")[0])
    return "\n".join([output[:_KEPT_OUTPUT], "...", *lines, "...", output[-_KEPT_OUTPUT:]])


def run(
    command: Sequence[str],
    cwd: Path,
    variables: Mapping[str, str],
    limit: int,
    telling: Iterable[str] = (),
) -> Outcome:
    """Run a program. Each of its processes may use `limit` seconds of CPU time.

    However long its output is, the first match of each pattern of `telling` is kept.
    """
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -S -t {limit}; exec "$@"', "sh", *command]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            limited,
            cwd=cwd,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # A new session would get a share of the CPU of its own, at the cost of other work.
            preexec_fn=os.setpgrp,
        )
        waited_too_long = threading.Event()

        def give_up() -> None:
            waited_too_long.set()
            _end_group(process.pid)

        watchdog = threading.Timer(limit * _WALL_TIME_FACTOR, give_up)
        watchdog.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            watchdog.cancel()
            _end_group(process.pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = _shortened(log.read().decode(errors="replace"), telling)
    timed_out = waited_too_long.is_set() or process.returncode == -signal.SIGXCPU
    return Outcome(process.returncode, output, round(usage.ru_utime + usage.ru_stime, 1), timed_out)


def markdown(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table."""
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def write_table(name: str, table: str, page: Path = PAGE) -> None:
    """Replace what the page has between `<!-- table: NAME -->` and `<!-- end -->`."""
    head, start, rest = page.read_text().partition(f"<!-- table: {name} -->\n")
    _, end, tail = rest.partition("<!-- end -->")
    if not end:
        raise SystemExit(f"{page} has no place for the table '{name}'")
    with cache.written_aside(page) as draft:
        draft.write_text(f"{head}{start}{table}\n{end}{tail}")


def judged(outcome: Outcome) -> Result:
    """The result of a program that ends by printing PASS if all is well."""
    passed = outcome.output.endswith("PASS\n") and not ERROR_REPORT.search(outcome.output)
    verdict = PASSED if passed and not outcome.status else FAILED
    return Result(TIMED_OUT if outcome.timed_out else verdict, outcome.seconds, 0, outcome.output)


def tabulate(
    project: str,
    description: str | None,
    arguments: Sequence[str],
    names: Mapping[str, str],
    attempt: Callable[[Case], Result],
) -> int:
    """The whole command of a project that has a few cases, each described, for `TARGETS`."""
    options = parser(project, description)
    options.add_argument("names", nargs="*", metavar="CASE", help=f"of {', '.join(names)}")
    given = options.parse_args(arguments)
    if unknown := set(given.names) - set(names):
        options.error(f"there is no case '{min(unknown)}'")
    cases = [Case(project, target, name) for name in given.names or names for target in TARGETS]
    kept = record(project)
    again = VERDICTS if given.fresh else (FAILED, TIMED_OUT) if given.again else ()
    pending = [] if given.table else kept.pending(cases, again)
    progress = Progress(len(pending))
    for case in pending:
        kept.add(case, result := attempt(case))
        progress.advance(case, result)
        if result.verdict != PASSED:
            print(result.output, file=sys.stderr)

    def verdict(case: Case) -> str:
        return kept.results.get(case, Result("not run")).verdict

    rows = (
        [f"`{name}`", about, *(verdict(Case(project, target, name)) for target in TARGETS)]
        for name, about in names.items()
    )
    write_table(project, markdown(["Case", "What it is", *TARGETS], rows))
    return int(any(verdict(case) != PASSED for case in cases))
