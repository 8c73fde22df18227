"""Installs conda-forge packages into a folder, without root."""

import asyncio
import importlib.metadata
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import rattler
from elftools.elf.elffile import ELFFile

from kermes import cache
from kermes.diagnostics import error

INSTALL_FAILED = error(
    "toolchain-install-failed",
    message="cannot install the toolchain from {channel}: {reason}",
    hint="check the network, HTTPS_PROXY and the disk (2 GB), or set KERMES_CHANNEL to a "
    "conda-forge mirror. For a machine with no network, run `kermes setup --prefix DIR` where "
    "there is one, copy DIR to the same path here, and set KERMES_HOME=DIR",
)

SYSTEM_CXX = "libstdc++.so.6"
PRIVATE_CXX = "libkermes++.so"
STB_WEAK, STB_GNU_UNIQUE = 2, 10


def install(packages: Sequence[str], folder: Path) -> None:
    """Install `packages` into `folder`, replacing whatever an interrupted install left."""
    channel = os.environ.get("KERMES_CHANNEL", "conda-forge")
    downloads = folder.with_name("downloads")
    shutil.rmtree(folder, ignore_errors=True)
    print(f"kermes: installing the toolchain into {folder} (once)", file=sys.stderr)
    try:
        asyncio.run(_solve_and_install(channel, packages, folder, downloads))
    except Exception as failure:  # rattler's errors have no common base class
        raise INSTALL_FAILED(channel=channel, reason=" ".join(str(failure).split())) from None
    shutil.rmtree(downloads)
    _make_libstdcxx_private(folder / "lib")


async def _solve_and_install(
    channel: str, packages: Sequence[str], folder: Path, downloads: Path
) -> None:
    records = await rattler.solve(
        [channel],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) // 10**6
    print(f"kermes: fetching {len(records)} packages, {megabytes} MB", file=sys.stderr)
    await rattler.install(
        records, folder, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
    )


def _make_libstdcxx_private(libraries: Path) -> None:
    """Rename the toolchain's libstdc++, so HIP and LLVM load beside a program's older one."""
    runtime = (libraries / SYSTEM_CXX).resolve()
    _patch(runtime, "--set-soname", PRIVATE_CXX)
    _weaken_unique_symbols(runtime)
    (libraries / PRIVATE_CXX).symlink_to(runtime.name)
    for library in libraries.glob("*.so*"):
        if not library.is_symlink() and SYSTEM_CXX in _needed(library):
            _patch(library, "--replace-needed", SYSTEM_CXX, PRIVATE_CXX)


def _weaken_unique_symbols(library: Path) -> None:
    """Stop sharing symbols with a libstdc++ that a Python extension, say, has loaded locally.

    A unique symbol is one object per process, whatever the scope. Two libraries that share the
    numbers of their locale facets but not their code pick the wrong facets, and crash.
    """
    content = bytearray(library.read_bytes())
    with library.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".dynsym").header
    st_info = table.sh_offset + 4
    for place in range(st_info, st_info + table.sh_size, table.sh_entsize):
        binding, kind = divmod(content[place], 16)
        if binding == STB_GNU_UNIQUE:
            content[place] = STB_WEAK * 16 + kind
    with cache.written_aside(library) as draft:
        draft.write_bytes(content)
        shutil.copymode(library, draft)


def _needed(library: Path) -> list[str]:
    with library.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":  # a linker script
            return []
        dynamic = ELFFile(stream).get_section_by_name(".dynamic")
        return [tag.needed for tag in dynamic.iter_tags("DT_NEEDED")]


def _patch(library: Path, *change: str) -> None:
    patchelf = next(f for f in importlib.metadata.files("patchelf") or () if f.name == "patchelf")
    with cache.written_aside(library) as draft:
        subprocess.run([patchelf.locate(), *change, "--output", draft, library], check=True)
        shutil.copymode(library, draft)
