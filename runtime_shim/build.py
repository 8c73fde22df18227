"""Builds the CUDA runtime."""

import shutil
from pathlib import Path

from kermes import native


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("runtime_shim", ["runtime_shim"], _build)


def _build(folder: Path) -> None:
    shutil.copytree(Path(__file__).parent / "include", folder / "include")
