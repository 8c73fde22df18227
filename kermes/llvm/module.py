"""Whole modules: reading, writing, linking and running passes."""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import byref, c_void_p
from typing import Any

from kermes.llvm.api import c
from kermes.llvm.values import Ref, chain, message

_ERROR = 0  # LLVMDSError
_MUST_AGREE = 0  # LLVMModuleFlagBehaviorError
_RETURN_STATUS = 2  # LLVMReturnStatusAction


class LlvmError(Exception):
    """LLVM refused a module."""


class Context:
    """Owns modules and their types. One thread uses it at a time."""

    def __init__(self) -> None:
        self.ref: Ref = c.ContextCreate()
        self._errors: list[str] = []
        self._buffers: list[bytes] = []
        self._builders: list[Ref] = []
        # With no handler, LLVM prints an error and ends the process.
        self._handler = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(self._record)
        c.ContextSetDiagnosticHandler(self.ref, self._handler, None)

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *exception: Any) -> None:
        for builder in self._builders:
            c.DisposeBuilder(builder)
        c.ContextDispose(self.ref)

    def new_builder(self) -> Ref:
        """An instruction builder that lives as long as the context."""
        self._builders.append(c.CreateBuilderInContext(self.ref))
        return self._builders[-1]

    def _record(self, diagnostic: Ref, _: Ref) -> None:
        if c.GetDiagInfoSeverity(diagnostic) == _ERROR:
            self._errors.append(message(c.GetDiagInfoDescription(diagnostic)))

    def check(self, failed: bool = False) -> None:
        """Raise the errors that LLVM has reported since the last check."""
        errors, self._errors = self._errors, []
        if failed or errors:
            raise LlvmError("\n".join(errors))

    def read_bitcode(self, data: bytes, *, lazily: bool = False) -> "Module":
        """Parse bitcode. A lazy module is good only for linking, which reads what it needs."""
        buffer = c.CreateMemoryBufferWithMemoryRange(data, len(data), b"", False)
        module = c_void_p()
        if lazily:
            self._buffers.append(data)
            failed = c.GetBitcodeModuleInContext2(self.ref, buffer, byref(module))
        else:
            failed = c.ParseBitcodeInContext2(self.ref, buffer, byref(module))
            c.DisposeMemoryBuffer(buffer)
        self.check(failed)
        return Module(self, module.value or 0)

    def read_linked(self, bitcodes: Iterable[bytes]) -> "Module":
        """Parse several modules into one."""
        first, *others = map(self.read_bitcode, bitcodes)
        for other in others:
            first.link(other)
        return first

    def read_text(self, text: str) -> "Module":
        """Parse textual IR."""
        data = text.encode()
        buffer = c.CreateMemoryBufferWithMemoryRangeCopy(data, len(data), b"")
        module, reason = c_void_p(), c_void_p()
        if c.ParseIRInContext(self.ref, buffer, byref(module), byref(reason)):
            raise LlvmError(message(reason.value))
        return Module(self, module.value or 0)


class Module:
    """An LLVM module. It lives as long as its context."""

    def __init__(self, context: Context, ref: Ref) -> None:
        self.context = context
        self.ref = ref

    def __str__(self) -> str:
        return message(c.PrintModuleToString(self.ref))

    def bitcode(self) -> bytes:
        """The module as bitcode."""
        return take_buffer(c.WriteBitcodeToMemoryBuffer(self.ref))

    def functions(self) -> Iterator[Ref]:
        """Every function, defined or declared. The caller may delete the current one."""
        return chain(c.GetFirstFunction(self.ref), c.GetNextFunction)

    def definitions(self) -> list[Ref]:
        """The functions that have a body."""
        return [function for function in self.functions() if not c.IsDeclaration(function)]

    def variables(self) -> Iterator[Ref]:
        """Every global variable. The caller may delete the current one."""
        return chain(c.GetFirstGlobal(self.ref), c.GetNextGlobal)

    def function(self, name: str) -> Ref | None:
        """The function with this name."""
        found: Ref | None = c.GetNamedFunction(self.ref, name.encode())
        return found

    def variable(self, name: str) -> Ref | None:
        """The global variable with this name."""
        found: Ref | None = c.GetNamedGlobal(self.ref, name.encode())
        return found

    def link(self, other: "Module") -> None:
        """Move the contents of `other` into this module."""
        c.SetTarget(other.ref, c.GetTarget(self.ref))
        c.SetDataLayout(other.ref, c.GetDataLayoutStr(self.ref))
        self.context.check(c.LinkModules2(self.ref, other.ref))

    def flag(self, name: str) -> bool:
        """Whether the module, or any that was linked into it, has this flag."""
        return bool(c.GetModuleFlag(self.ref, name.encode(), len(name)))

    def set_flag(self, name: str, value: int = 1) -> None:
        """Give the module a flag."""
        number = c.ConstInt(c.IntTypeInContext(self.context.ref, 32), value, False)
        c.AddModuleFlag(self.ref, _MUST_AGREE, name.encode(), len(name), c.ValueAsMetadata(number))

    def run_passes(self, pipeline: str, machine: Ref | None = None, *, on: Ref = 0) -> None:
        """Run a pipeline in the syntax of `opt -passes`, on the module or on one function."""
        options = c.CreatePassBuilderOptions()
        c.PassBuilderOptionsSetSLPVectorization(options, True)
        run = c.RunPassesOnFunction if on else c.RunPasses
        failure = run(on or self.ref, pipeline.encode(), machine, options)
        c.DisposePassBuilderOptions(options)
        if failure:
            raise LlvmError(ctypes.string_at(c.GetErrorMessage(failure)).decode())
        self.context.check()

    def verify(self) -> None:
        """Raise an error if the IR is malformed."""
        reason = c_void_p()
        failed = c.VerifyModule(self.ref, _RETURN_STATUS, byref(reason))
        text = message(reason.value)
        if failed:
            raise LlvmError(text)


def take_buffer(buffer: Ref) -> bytes:
    """Copy out an LLVM memory buffer, and free it."""
    data = ctypes.string_at(c.GetBufferStart(buffer), c.GetBufferSize(buffer))
    c.DisposeMemoryBuffer(buffer)
    return data
