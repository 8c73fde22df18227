"""Builds the device library, which defines the primitives for every target."""

import functools
from pathlib import Path

from kermes import native
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Context

LIBRARY = Path("nvvm", "libdevice", "kermes.bc")


@functools.cache
def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("llvm2gfx", ["llvm2gfx"], _build)


def _build(folder: Path) -> None:
    output = folder / LIBRARY
    output.parent.mkdir(parents=True)
    sources = sorted(Path(__file__).with_name("device").glob("*.cpp"))
    native.device_bitcode(output, sources, "-fdenormal-fp-math=dynamic", "-fvisibility=hidden")
    with Context() as context:
        library = context.read_bitcode(output.read_bytes())
        # The linker then takes only what a module needs.
        for value in (*library.functions(), *library.variables()):
            if not c.IsDeclaration(value) and c.GetLinkage(value) == Linkage.EXTERNAL:
                c.SetLinkage(value, Linkage.LINKONCE_ODR)
        output.write_bytes(library.bitcode())
