"""Reading ELF files: the sections of any, and the kernels of a code object."""

import ctypes
import struct
from collections.abc import Iterator
from typing import Any

from kermes.llvm.api import c
from kermes.llvm.values import message

ELF_MAGIC = b"\x7fELF"
_NT_AMDGPU_METADATA = 32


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


def kernel_metadata(code_object: bytes) -> list[dict[str, Any]]:
    """The `amdhsa.kernels` records of a code object, as LLVM's AMDGPU guide defines them."""
    import msgpack

    kernels = []
    for notes in sections(code_object, ".note"):
        at = 0
        while at < len(notes):
            name_size, size, kind = struct.unpack_from("<III", notes, at)
            at += 12 + _padded(name_size)
            if kind == _NT_AMDGPU_METADATA:
                kernels += msgpack.unpackb(notes[at : at + size])["amdhsa.kernels"]
            at += _padded(size)
    return kernels


def _padded(size: int) -> int:
    return (size + 3) & ~3
