"""Builds the OpenMP adapter."""

import shutil
from pathlib import Path

from kermes import native
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Context
from nvcc_compat.openmp import ADAPTER, FOLDER

HERE = Path(__file__).parent


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("openmp", ["nvcc_compat/openmp"], _build)


def _build(folder: Path) -> None:
    shutil.copytree(HERE / "include", folder / FOLDER / "include")
    output, sources = folder / ADAPTER, sorted((HERE / "adapter").glob("*.cpp"))
    for_the_host = ("--target=x86_64-linux-gnu", "-fPIC", "-fno-convergent-functions")
    native.device_bitcode(output, sources, *for_the_host)
    with Context() as context:
        adapter = context.read_bitcode(output.read_bytes())
        # The linker then takes only what a module needs.
        for function in adapter.definitions():
            if c.GetLinkage(function) == Linkage.EXTERNAL:
                c.SetLinkage(function, Linkage.LINKONCE_ODR)
        output.write_bytes(adapter.bitcode())
