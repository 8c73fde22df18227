"""The primitives that involve other threads. They stay opaque calls through optimisation."""

from collections.abc import Iterable

from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from kermes.primitives import PRIMITIVES
from llvm2gfx import diagnostics
from llvm2gfx.calls import is_kernel

BARRIERS = ("barrier", "barrier_arrive", "barrier_count")
WARP_OPERATIONS = ("sync_warp", "ballot", "shuffle")
OPAQUE = (*BARRIERS, *WARP_OPERATIONS, "active_mask", "laneid", "exit")
OPAQUE_SYMBOLS = tuple(PRIMITIVES[name].symbol for name in OPAQUE)

_ACQUIRE, _RELEASE = 4, 5  # LLVMAtomicOrdering
_NO_MEMORY, _HIDDEN_MEMORY = 0, 0b1100  # the `memory` attribute: none, inaccessiblemem: readwrite


def calls(module: Module, *names: str) -> list[Ref]:
    """The calls of these primitives."""
    functions = (module.function(PRIMITIVES[name].symbol) for name in names)
    return [call for function in functions for call in values.calls_to(function)]


def prepare(ir: Builder) -> None:
    """Tell the optimiser what the collectives do, and have their callers inlined."""
    module = ir.module
    for name in OPAQUE:
        if function := module.function(PRIMITIVES[name].symbol):
            _describe(function, name)
    for call in calls(module, *BARRIERS):
        _fence(ir, call, b"workgroup")
    for call in calls(module, "sync_warp"):
        _fence(ir, call, b"wavefront")
    for call in calls(module, "laneid"):
        in_range = ir.after(call).compare(Compare.ULT, call, ir.constant(ir.i32, 32))
        ir.intrinsic("llvm.assume", [], in_range)
    inline_into_kernels(map(values.function_of, calls(module, *BARRIERS, *WARP_OPERATIONS, "exit")))


def _describe(function: Ref, name: str) -> None:
    promises = ["nounwind", "nocallback", "nofree"]
    if name == "laneid":
        promises += ["speculatable", "willreturn", "nosync"]
        attributes.add(function, "memory", _NO_MEMORY)
    else:
        promises += ["convergent", "nomerge"]
    if name in ("ballot", "shuffle", "active_mask"):
        promises.append("willreturn")
        attributes.add(function, "memory", _HIDDEN_MEMORY)
    for promise in promises:
        attributes.add(function, promise)


def _fence(ir: Builder, call: Ref, scope_name: bytes) -> None:
    # Only a fence stops accesses through `__restrict__` pointers from crossing the call.
    scope = c.GetSyncScopeID(ir.context, scope_name, len(scope_name))
    c.BuildFenceSyncScope(ir.before(call).ref, _RELEASE, scope, b"")
    c.BuildFenceSyncScope(ir.after(call).ref, _ACQUIRE, scope, b"")


def inline_into_kernels(functions: Iterable[Ref]) -> None:
    """Mark functions, and all that call them, for `always-inline`."""
    pending, seen = list(functions), set()
    while pending:
        function = pending.pop()
        if function not in seen and not is_kernel(function):
            seen.add(function)
            attributes.force_inline(function)
            pending += map(values.function_of, values.calls_to(function))


def lower_exits(ir: Builder) -> None:
    """Turn `exit` into a return, since ending the wave would take the other lanes with it."""
    for call in calls(ir.module, "exit"):
        if not is_kernel(values.function_of(call)):
            raise diagnostics.CANNOT_INLINE.at(values.location(call), what="a thread exits")
        c.BuildRetVoid(ir.at_end(rewriting.split_before(ir, call)).ref)
        c.InstructionEraseFromParent(call)
