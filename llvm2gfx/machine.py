"""LLVM's AMDGPU back end and the linker, for one target."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kermes import toolchain
from kermes.llvm.api import c
from kermes.llvm.module import LlvmError, Module, take_buffer
from kermes.llvm.values import Ref, message
from kermes.targets import Target

TRIPLE = b"amdgcn-amd-amdhsa"
_AGGRESSIVE, _PIC, _SMALL_CODE, _OBJECT_FILE = 3, 2, 3, 1  # from llvm-c/TargetMachine.h


@functools.cache
def back_end() -> Ref:
    """LLVM's AMDGPU target, registered on the first call."""
    for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"):
        getattr(c, f"InitializeAMDGPU{part}")()
    found = ctypes.c_void_p()
    c.GetTargetFromTriple(TRIPLE, ctypes.byref(found), None)
    return found.value or 0


class Machine:
    """A code generator. One thread uses it at a time."""

    def __init__(self, target: Target) -> None:
        self._name, self._features = target.name, f"+wavefrontsize{target.wave_size}"
        chip = (self._name.encode(), self._features.encode())
        self.ref: Ref = c.CreateTargetMachine(
            back_end(), TRIPLE, *chip, _AGGRESSIVE, _PIC, _SMALL_CODE
        )
        self.data_layout: Ref = c.CreateTargetDataLayout(self.ref)

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *exception: Any) -> None:
        c.DisposeTargetData(self.data_layout)
        c.DisposeTargetMachine(self.ref)

    def generate(self, module: Module) -> bytes:
        """Generate a relocatable object."""
        buffer, reason = ctypes.c_void_p(), ctypes.c_void_p()
        if c.TargetMachineEmitToMemoryBuffer(
            self.ref, module.ref, _OBJECT_FILE, ctypes.byref(reason), ctypes.byref(buffer)
        ):
            raise LlvmError(message(reason.value))
        relocatable = take_buffer(buffer.value or 0)
        module.context.check()
        return relocatable


def link(relocatables: Sequence[bytes]) -> bytes:
    """Make a code object."""
    with tempfile.TemporaryDirectory(prefix="kermes-") as folder:
        names = [f"part{number}" for number in range(len(relocatables))]
        for name, content in zip(names, relocatables, strict=True):
            Path(folder, name).write_bytes(content)
        options = ["-shared", "--no-undefined", "--threads=1", "-o", "-"]
        command = [toolchain.program("ld.lld"), *options, *names]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        raise LlvmError(done.stderr.decode(errors="replace"))
    return done.stdout
