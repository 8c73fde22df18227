"""What a section of `python -m benchmarks` returns, and the record that keeps it."""

import dataclasses
import json
import math
import statistics
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corpus.frame import markdown
from kermes import cache

EMPTY = ""
"""The cell of a figure that could not be measured."""


@dataclass(frozen=True)
class Goal:
    """A figure that has a target: a row of the summary, and a bar of the chart."""

    label: str
    value: float | None
    """None if it could not be measured."""
    target: float
    at_least: bool
    """Whether more is better."""
    unit: str = "x"

    @property
    def margin(self) -> float | None:
        """How many times better than its target it is. Under 1 is a miss."""
        if self.value is None:
            return None
        if self.at_least:
            return self.value / self.target
        return self.target / self.value if self.value > 0 else math.inf

    @property
    def verdict(self) -> str:
        """As the summary shows it."""
        if self.margin is None:
            return "not measured"
        return "met" if self.margin >= 1 else "**missed**"

    @property
    def figure(self) -> str:
        """The value, with more digits if a miss would otherwise look like the target."""
        shown = cell(self.value, self.unit)
        is_close = shown == cell(self.target, self.unit) and (self.margin or 0) < 1
        return f"{self.value:.5g}{self.unit}" if is_close else shown

    @property
    def demand(self) -> str:
        """The target, in words."""
        return f"{'at least' if self.at_least else 'at most'} {self.target:g}{self.unit}"


@dataclass
class Report:
    """What a section's `measure(work: Path, given: argparse.Namespace)` returns."""

    tables: dict[str, str] = field(default_factory=dict)
    """Markdown, by the name of its place in the page: `<!-- table: NAME -->`."""
    goals: list[Goal] = field(default_factory=list)

    def add_table(self, name: str, titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Add a table. Its floats are shown by `cell`, and None is an empty cell."""
        shown = ([cell(v) if isinstance(v, float | None) else v for v in row] for row in rows)
        self.tables[name] = markdown(titles, shown)


def cell(value: float | None, unit: str = "") -> str:
    """A figure with two decimals, or fewer from 10 on."""
    if value is None:
        return EMPTY
    return f"{value:,.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}{unit}"


def ratio(top: float | None, bottom: float | None) -> float | None:
    """A quotient, if both were measured."""
    return None if top is None or not bottom else top / bottom


def geometric_mean(values: Iterable[float | None]) -> float | None:
    """Of all the values. If one is missing there is no mean, as the rest could flatter."""
    given = list(values)
    known = [value for value in given if value is not None]
    return statistics.geometric_mean(known) if known and len(known) == len(given) else None


def note(text: str) -> None:
    """Tell the user about progress, or why something cannot be measured."""
    print(text, file=sys.stderr, flush=True)


def folder(*names: str) -> Path:
    """Where the record is kept."""
    return cache.home().joinpath("benchmarks", *names)


def keep(section: str, report: Report) -> None:
    """Make this the section's entry in the record."""
    folder().mkdir(parents=True, exist_ok=True)
    with cache.written_aside(folder(f"{section}.json")) as draft:
        draft.write_text(json.dumps(dataclasses.asdict(report), indent=1))


def kept(section: str) -> Report | None:
    """The section's last report."""
    path = folder(f"{section}.json")
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_text())
        return Report(dict(fields["tables"]), [Goal(**goal) for goal in fields["goals"]])
    except (ValueError, KeyError, TypeError):
        raise SystemExit(f"{path} is damaged; run the section '{section}' again") from None


def summary(goals: Iterable[Goal]) -> str:
    """The table of all targets."""
    rows = ([g.label, g.figure, g.demand, g.verdict] for g in goals)
    return markdown(["Measure", "Figure", "Target", "Verdict"], rows)
