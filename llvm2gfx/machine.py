"""LLVM's AMDGPU back end and the linker, for one target."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kermes import toolchain
from kermes.llvm import api
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.module import Context, LlvmError, Module, take_buffer
from kermes.llvm.values import Ref, message
from kermes.targets import Target
from llvm2gfx import hoists, long_blocks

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
        original, context = module.bitcode(), module.context
        if long_blocks.has_long_chain(module):
            return self._finish(self._begin(original, context, *long_blocks.SLOW_ON_CHAINS))
        # Passes go by the order of uses, which bitcode loses. So start from just what clang would.
        module = context.read_bitcode(original)
        relocatable = self._generate(module)
        if hoists.may_have_happened(module):
            begun = self._begin(original, context)
            if hoists.happens(Module(context, c.CloneModule(begun.ref)), self.ref):
                return self._finish(begun)
        return relocatable

    def _generate(self, module: Module) -> bytes:
        buffer, reason = ctypes.c_void_p(), ctypes.c_void_p()
        if c.TargetMachineEmitToMemoryBuffer(
            self.ref, module.ref, _OBJECT_FILE, ctypes.byref(reason), ctypes.byref(buffer)
        ):
            raise LlvmError(message(reason.value))
        relocatable = take_buffer(buffer.value or 0)
        module.context.check()
        return relocatable

    def _begin(self, bitcode: bytes, context: Context, *options: str) -> Module:
        """The IR that would go to the structurizer."""
        documents = self._run_clang(bitcode, "-S", f"-stop-after={hoists.PASS}", *options).decode()
        return context.read_text(documents.partition("\n...\n")[0].removeprefix("--- |"))

    def _finish(self, begun: Module) -> bytes:
        """Machine code, with nothing hoisted."""
        hoists.prevent(Builder(begun))
        return self._run_clang(begun.bitcode(), "-emit-obj", f"-start-after={hoists.PASS}")

    def _run_clang(self, bitcode: bytes, action: str, *own: str) -> bytes:
        """Run some of the back end. In this process, its `own` options would be every thread's."""
        chip = ["-target-cpu", self._name, "-target-feature", self._features]
        options = [word for option in (*api.OPTIONS, *own) for word in ("-mllvm", option)]
        command = ["-cc1", "-triple", TRIPLE.decode(), *chip, action, "-O3", "-x", "ir"]
        command += ["-disable-llvm-passes", "-disable-llvm-verifier", "-mrelocation-model", "pic"]
        return _run_on([bitcode], "clang", *command, *options)


def link(relocatables: Sequence[bytes]) -> bytes:
    """Make a code object."""
    return _run_on(relocatables, "ld.lld", "-shared", "--no-undefined", "--threads=1")


def _run_on(inputs: Sequence[bytes], tool: str, *options: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kermes-") as folder:
        names = [f"device{number}" for number in range(len(inputs))]
        for name, content in zip(names, inputs, strict=True):
            Path(folder, name).write_bytes(content)
        command = [toolchain.program(tool), *options, *names, "-o", "-"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        raise LlvmError(done.stderr.decode(errors="replace"))
    return done.stdout
