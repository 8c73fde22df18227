"""Builds the software GPU."""

from pathlib import Path

from kermes import native


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("gfxsim", ["gfxsim"], _build)


def _build(folder: Path) -> None:
    pass
