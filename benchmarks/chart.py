"""Draws every figure against its target."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.frame import Goal
from kermes import cache

WIDEST = 4
"""A bar ends at this margin, or at its inverse. Its label has the figure itself."""
_MET, _MISSED, _INK = "#2b7bba", "#d1495b", "#222222"
_TICKS = {1 / 4: "4", 1 / 2: "2", 1: "target", 2: "2", 4: "4"}


def draw(sections: Mapping[str, Sequence[Goal]], path: Path) -> None:
    """Write the chart, in the format that the suffix names."""
    import matplotlib
    from matplotlib.figure import Figure

    rows: list[str | Goal] = []
    for title, goals in sections.items():
        if goals:
            rows += [title, *goals]
    figure = Figure(figsize=(9.5, 0.8 + 0.23 * len(rows)), layout="constrained")
    axes = figure.subplots()
    beside = axes.get_yaxis_transform()
    for place, row in enumerate(rows):
        if isinstance(row, str):
            continue
        colour, text = _INK, row.verdict
        if row.margin is not None:
            colour = _MET if row.margin >= 1 else _MISSED
            end = min(max(row.margin, 1 / WIDEST), WIDEST)
            axes.barh(place, end - 1, left=1, height=0.68, color=colour)
            text = f"{row.figure} ({row.demand})"
        axes.text(1.01, place, text, transform=beside, va="center", color=colour, size=9)
    titles = [row if isinstance(row, str) else row.label.replace("`", "") for row in rows]
    axes.set_yticks(range(len(rows)), titles, size=9)
    for label, row in zip(axes.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if isinstance(row, str) else "normal")
    axes.set(xscale="log", xlim=(1 / WIDEST, WIDEST), ylim=(len(rows) - 0.4, -0.6), axisbelow=True)
    axes.set_xticks(list(_TICKS), list(_TICKS.values()), size=9)
    axes.set_xlabel("missed, by this factor                beaten, by this factor", size=9)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(axis="x", color="#e2e2e2")
    axes.axvline(1, color=_INK, linewidth=1)
    axes.spines[:].set_visible(False)
    # Text stays text, and equal figures give an equal file.
    settings = {"svg.fonttype": "none", "svg.hashsalt": "kermes"}
    with matplotlib.rc_context(settings), cache.written_aside(path) as draft:
        figure.savefig(draft, metadata={"Date": None})
