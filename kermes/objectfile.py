"""Reading ELF files: the sections of any, and the kernels of a code object."""

import ctypes
import os
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kermes import fatbin, toolchain
from kermes.llvm.api import c
from kermes.llvm.values import message
from kermes.targets import TARGETS

ELF_MAGIC = b"\x7fELF"
_ARCHIVE_MAGIC, _ARCHIVE_HEADER = b"!<arch>\n", 60
_EM_AMDGPU, _E_FLAGS = b"\xe0\x00", 48
_NT_AMDGPU_METADATA = 32


def members(path: Path) -> Iterator[bytes]:
    """The objects of an archive, or else the file itself."""
    data = path.read_bytes()
    if data.startswith(b"!<thin>\n"):
        listing = subprocess.run([toolchain.program("llvm-ar"), "t", path], capture_output=True)
        for name in listing.stdout.splitlines():
            yield from members(Path(os.fsdecode(name)))
    elif data.startswith(_ARCHIVE_MAGIC):
        at = len(_ARCHIVE_MAGIC)
        while (size := data[at + 48 : at + 58].strip()).isdigit():
            at += _ARCHIVE_HEADER
            yield data[at : at + int(size)]
            at += int(size) + int(size) % 2
    else:
        yield data


def sections(data: bytes, *names: str) -> Iterator[bytes]:
    """The contents of the sections with these names. A file that is not ELF has none."""
    buffer = c.CreateMemoryBufferWithMemoryRange(data, len(data), b"", False)
    reason = ctypes.c_void_p()
    binary = c.CreateBinary(buffer, None, ctypes.byref(reason)) if data[:4] == ELF_MAGIC else None
    message(reason.value)
    found = []
    if binary:
        cursor = c.ObjectFileCopySectionIterator(binary)
        while cursor and not c.ObjectFileIsSectionIteratorAtEnd(binary, cursor):
            if (c.GetSectionName(cursor) or b"").decode(errors="replace") in names:
                contents = c.GetSectionContents(cursor)
                found.append(ctypes.string_at(contents, c.GetSectionSize(cursor)))
            c.MoveToNextSection(cursor)
        c.DisposeSectionIterator(cursor)
        c.DisposeBinary(binary)
    c.DisposeMemoryBuffer(buffer)
    return iter(found)


def as_code(data: bytes) -> fatbin.Code | None:
    """A file as one target's code, if it is a code object for a known target."""
    if data[:4] != ELF_MAGIC or data[18:20] != _EM_AMDGPU or len(data) <= _E_FLAGS:
        return None
    known = (name for name, target in TARGETS.items() if target.elf_machine == data[_E_FLAGS])
    return next((fatbin.Code(name, data, kernels(data)) for name in known), None)


def kernels(code_object: bytes) -> list[fatbin.Kernel]:
    """The kernels of a code object."""
    return [
        fatbin.Kernel(
            name=kernel[".name"],
            flags=fatbin.KernelFlag.DYNAMIC_STACK if kernel.get(".uses_dynamic_stack") else 0,
            max_threads=kernel[".max_flat_workgroup_size"],
            shared_bytes=kernel[".group_segment_fixed_size"],
            scratch_bytes=kernel[".private_segment_fixed_size"],
            registers=kernel[".vgpr_count"],
        )
        for kernel in _kernel_metadata(code_object)
    ]


def _kernel_metadata(code_object: bytes) -> list[dict[str, Any]]:
    """The `amdhsa.kernels` records of a code object, as LLVM's AMDGPU guide defines them."""
    import msgpack

    records = []
    for notes in sections(code_object, ".note"):
        at = 0
        while at < len(notes):
            name_size, size, kind = struct.unpack_from("<III", notes, at)
            at += 12 + _padded(name_size)
            if kind == _NT_AMDGPU_METADATA:
                records += msgpack.unpackb(notes[at : at + size])["amdhsa.kernels"]
            at += _padded(size)
    return records


def _padded(size: int) -> int:
    return (size + 3) & ~3
