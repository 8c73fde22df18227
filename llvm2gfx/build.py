"""Builds the device library."""

from pathlib import Path

from kermes import native


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("llvm2gfx", ["llvm2gfx"], _build)


def _build(folder: Path) -> None:
    pass
