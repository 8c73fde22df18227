"""The sources of the libraries' own kernels, which ship in the toolkit (see `common/kernels.h`)."""

import shutil
from pathlib import Path

FOLDER = Path("share", "libmap")
"""Where a toolkit has them, laid out as in this package."""


def copy_into(toolkit: Path) -> None:
    """Ship the CUDA files, and the private headers that they may include."""
    package = Path(__file__).parent
    for source in package.rglob("*"):
        relative = source.relative_to(package)
        if source.suffix in (".cu", ".cuh", ".h") and "include" not in relative.parts:
            copy = toolkit / FOLDER / relative
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
