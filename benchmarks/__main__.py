"""Measures kermes side by side with nvcc and hipcc, and prints the tables. Use an idle machine."""

import argparse
import importlib
import importlib.util
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks import chart, frame
from corpus.frame import write_table
from kermes import cache

SECTIONS = ("compiling", "kernels", "calls", "tools", "software_gpu")
"""Modules of this package. Each has `measure(work, given) -> Report`, and its part of the page.

One may have `add_options(parser)` too, for what it reads from `given`.
"""
PAGE = cache.PACKAGES_ROOT / "docs" / "performance.md"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--write", action="store_true", help="also rewrite the page and its chart")
    parser.add_argument("--table", action="store_true", help="only rewrite them, from the record")
    for name in SECTIONS:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "add_options"):
            module.add_options(parser.add_argument_group(name))
    return parser


def _run(name: str, given: argparse.Namespace) -> bool:
    """Measure, record and print a section. False if one of its programs failed."""
    frame.note(f"== {name}")
    start = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="kermes-") as work:
            report = importlib.import_module(f"benchmarks.{name}").measure(Path(work), given)
    except (OSError, subprocess.SubprocessError) as failure:
        printed = os.fsdecode(getattr(failure, "stderr", None) or "")
        frame.note(f"{printed}{name} stopped: {failure}")
        return False
    frame.keep(name, report)
    for title, table in report.tables.items():
        print(f"\n## {title}\n\n{table}")
    if report.goals:
        print(f"\n{frame.summary(report.goals)}")
    print(flush=True)
    frame.note(f"== {name} took {time.monotonic() - start:.0f} s")
    return True


def write(reports: Mapping[str, frame.Report | None], page: Path) -> None:
    """Rewrite the tables of these sections, and if none is missing, the summary and the chart."""
    for report in filter(None, reports.values()):
        for name, table in report.tables.items():
            write_table(name, table, page)
    if missing := [name for name, report in reports.items() if not report]:
        frame.note(f"the summary and the chart stay as they are until {', '.join(missing)} has run")
        return
    goals = {name.capitalize(): report.goals for name, report in reports.items() if report}
    write_table("summary", frame.summary(itertools.chain(*goals.values())), page)
    if importlib.util.find_spec("matplotlib"):
        chart.draw(goals, page.with_suffix(".svg"))
    else:
        frame.note("the chart stays as it is; to draw it, run: pip install '.[benchmarks]'")


def main(arguments: Sequence[str]) -> int:
    """Run some sections, or all. The status is 1 if a program failed, but not for a miss."""
    parser = _parser()
    given = parser.parse_args(arguments)
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"there is no section '{min(unknown)}'")
    chosen = () if given.table else given.sections or SECTIONS
    try:
        succeeded = [_run(name, given) for name in chosen]
    except KeyboardInterrupt:
        frame.note("\nstopped; the sections that ended are in the record")
        return 130
    if given.write or given.table:
        write({name: frame.kept(name) for name in SECTIONS}, PAGE)
    return int(not all(succeeded))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
