"""Builds the software GPU."""

from pathlib import Path

from gfxsim.hsa import build as hsa
from kermes import native, toolchain


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("gfxsim", ["gfxsim"], _build)


def _build(folder: Path) -> None:
    source = Path(__file__).parent / "native" / "no_executor.cpp"
    hsa.link(folder, native.host_objects([source], "-idirafter", toolchain.prefix() / "include"))
