"""`kermes inspect`: the device code in a program, a library, an object or a fat binary."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kermes import fatbin, names, objectfile, toolchain
from kermes.diagnostics import error

NOTHING_FOUND = error("no-device-code", message="'{path}' holds no device code of kermes's")


def fat_binaries(path: Path) -> Iterator[fatbin.FatBinary]:
    """Every fat binary in a file. A bare code object counts as one."""
    for member in objectfile.members(path):
        if member.startswith(fatbin.MAGIC):
            yield fatbin.unpack(member)
        elif code := objectfile.as_code(member):
            yield fatbin.FatBinary([code])
        for section in objectfile.sections(member, *fatbin.SECTIONS):
            yield from fatbin.find_all(section)


def main(path: Path, *, disassemble: bool) -> None:
    """Print each target's kernels, and what they occupy."""
    binaries = list(fat_binaries(path))
    if not binaries:
        raise NOTHING_FOUND(path=path)
    for number, binary in enumerate(binaries, 1):
        contents = [code.target for code in binary.codes]
        if binary.bitcode:
            contents.append(f"portable bitcode ({len(binary.bitcode)} bytes)")
        print(f"fat binary {number}: {', '.join(contents) or 'empty'}")
        for code in binary.codes:
            print(f"  {code.target} ({len(code.code_object)} bytes)")
            readable = names.demangle(*(kernel.name for kernel in code.kernels))
            for name, kernel in zip(readable, code.kernels, strict=True):
                print(f"    {name}: {kernel.resources()}")
            if disassemble:
                _disassemble(code)


def _disassemble(code: fatbin.Code) -> None:
    sys.stdout.flush()
    with tempfile.TemporaryDirectory(prefix="kermes-") as folder:
        Path(folder, code.target).write_bytes(code.code_object)
        options = ["--disassemble", "--demangle", "--line-numbers"]
        subprocess.run([toolchain.program("llvm-objdump"), *options, code.target], cwd=folder)
