"""The primitives that involve other threads. They stay opaque calls through optimisation."""

from collections import defaultdict
from collections.abc import Iterable

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX, PRIMITIVES
from llvm2gfx.calls import is_kernel

BARRIERS = ("barrier", "barrier_arrive", "barrier_count")
WARP_OPERATIONS = ("sync_warp", "ballot", "shuffle")
OPAQUE = (*BARRIERS, *WARP_OPERATIONS, "active_mask", "laneid", "warpid", "grid_wait", "exit")
PRODUCTS = tuple(name for name in PRIMITIVES if name.startswith("mma_"))
MATRIX_LOADS = tuple(name for name in PRIMITIVES if name.startswith("ldmatrix_"))
_PLAIN_FORMS = {"aligned_sync": "sync_warp", "aligned_shuffle": "shuffle"}
ALIGNED = (*_PLAIN_FORMS, *PRODUCTS, *MATRIX_LOADS)
"""These stay opaque too. A whole warp calls each at one place, so they pair with nothing else."""

Meeting = tuple[str | None, int | None]
"""The kind of a warp operation, and its mask if that is constant."""

_KINDS = {PRIMITIVES[name].symbol: name for name in OPAQUE}
_PRODUCTS = {PRIMITIVES[name].symbol for name in PRODUCTS}
_ALIGNED = {PRIMITIVES[name].symbol for name in ALIGNED}
_FENCED = {PRIMITIVES[name].symbol for name in (*BARRIERS, "aligned_sync", *MATRIX_LOADS)}
_ACQUIRE, _RELEASE = 4, 5  # LLVMAtomicOrdering
_NO_MEMORY, _HIDDEN_MEMORY = 0, 0b1100  # the `memory` attribute: none, inaccessiblemem: readwrite


def calls(module: Module, *names: str) -> list[Ref]:
    """The calls of these primitives."""
    functions = (module.function(PRIMITIVES[name].symbol) for name in names)
    return [call for function in functions for call in values.calls_to(function)]


def calls_by_function(module: Module, *names: str) -> defaultdict[Ref, dict[Ref, str]]:
    """Each function's calls of these primitives, with their names."""
    found = defaultdict[Ref, dict[Ref, str]](dict)
    for name in names:
        for call in calls(module, name):
            found[values.function_of(call)][call] = name
    return found


def kind(value: Ref) -> str | None:
    """Which of the opaque primitives a value is a call of."""
    return _KINDS.get(values.name(values.callee(value))) if c.IsACallInst(value) else None


def is_product(value: Ref) -> bool:
    """Whether a value is a call of a matrix product."""
    return bool(c.IsACallInst(value)) and values.name(values.callee(value)) in _PRODUCTS


def is_aligned(value: Ref) -> bool:
    """Whether a value is a call that all the lanes of a warp make at one place."""
    return bool(c.IsACallInst(value)) and values.name(values.callee(value)) in _ALIGNED


def is_counted(barrier: Ref) -> bool:
    """Whether a barrier may be for fewer threads than the whole block."""
    if kind(barrier) not in BARRIERS:
        return False
    return kind(barrier) == "barrier_arrive" or values.integer(c.GetOperand(barrier, 1)) != 0


def thawed(value: Ref) -> Ref:
    """A value less any `freeze`."""
    while c.GetInstructionOpcode(value) == Op.FREEZE:
        value = c.GetOperand(value, 0)
    return value


def members(operation: Ref) -> Ref:
    """The mask of a warp operation."""
    return thawed(c.GetOperand(operation, 0))


def meeting(operation: Ref) -> Meeting | None:
    """What a warp operation may wait for. The lanes that are active need no waiting for."""
    mask = members(operation)
    return None if kind(mask) == "active_mask" else (kind(operation), values.integer(mask))


def may_meet(one: Meeting, other: Meeting) -> bool:
    """Whether lanes at two operations could be waiting for each other."""
    return one[0] == other[0] and (one[1] == other[1] or None in (one[1], other[1]))


def is_implied_fence(fence: Ref) -> bool:
    """Whether `prepare` put a fence around a barrier, or around a matrix's load or store."""
    neighbours = filter(None, (c.GetNextInstruction(fence), c.GetPreviousInstruction(fence)))
    return any(values.name(values.callee(n)) in _FENCED for n in neighbours if c.IsACallInst(n))


def prepare(ir: Builder) -> None:
    """Tell the optimiser what the collectives do, and have their callers inlined."""
    module = ir.module
    for name in (*OPAQUE, *ALIGNED):
        if function := module.function(PRIMITIVES[name].symbol):
            _describe(function, name)
    for call in calls(module, *BARRIERS):
        _fence(ir, call, b"workgroup")
    for call in calls(module, "sync_warp", "aligned_sync", *MATRIX_LOADS):
        _fence(ir, call, b"wavefront")
    for call in calls(module, "laneid", "warpid"):
        in_range = ir.after(call).compare(Compare.ULT, call, ir.constant(ir.i32, 32))
        ir.intrinsic("llvm.assume", [], in_range)
    waiting = calls(module, *BARRIERS, *WARP_OPERATIONS, *ALIGNED, "exit")
    inline_into_kernels(map(values.function_of, waiting))


def _describe(function: Ref, name: str) -> None:
    promises = ["nounwind", "nocallback", "nofree"]
    if name in ("laneid", "warpid"):
        promises += ["speculatable", "willreturn", "nosync"]
        attributes.add(function, "memory", _NO_MEMORY)
    else:
        promises += ["convergent", "nomerge"]
    if name in ("ballot", "shuffle", "aligned_shuffle", "active_mask", *PRODUCTS):
        promises += ["willreturn", "nosync"]  # these order no memory
        attributes.add(function, "memory", _HIDDEN_MEMORY)
    for promise in promises:
        attributes.add(function, promise)


def _fence(ir: Builder, call: Ref, scope_name: bytes) -> None:
    scope = c.GetSyncScopeID(ir.context, scope_name, len(scope_name))
    c.BuildFenceSyncScope(ir.before(call).ref, _RELEASE, scope, b"")
    c.BuildFenceSyncScope(ir.after(call).ref, _ACQUIRE, scope, b"")


def with_callers(functions: Iterable[Ref]) -> set[Ref]:
    """Some functions, and all that call them directly or through others."""
    pending, found = list(functions), set()
    while pending:
        function = pending.pop()
        if function not in found:
            found.add(function)
            pending += map(values.function_of, values.calls_to(function))
    return found


def is_pointed_to(function: Ref) -> bool:
    """Whether a function's address is taken."""
    return len(values.users(function)) > len(values.calls_to(function))


def inline_into_kernels(functions: Iterable[Ref]) -> None:
    """Mark functions, and all that call them, for `always-inline`."""
    for function in with_callers(functions):
        if not is_kernel(function):
            attributes.force_inline(function)


def forget_alignment(module: Module) -> None:
    """Once lanes have been scheduled, an aligned operation is like any other."""
    for name, plain_name in _PLAIN_FORMS.items():
        if function := module.function(PRIMITIVES[name].symbol):
            symbol = PRIMITIVES[plain_name].symbol
            if plain := module.function(symbol):
                c.ReplaceAllUsesWith(function, plain)
                c.DeleteFunction(function)
            else:
                values.rename(function, symbol)


def bind_to_library(module: Module) -> None:
    """Have the remaining calls, which lanes reach together, go to the library's definitions."""
    for symbol, name in _KINDS.items():
        if function := module.function(symbol):
            values.rename(function, f"{PREFIX}converged_{name}")


class Hidden:
    """The barriers and warp operations inside functions that could not be inlined."""

    def __init__(self, module: Module) -> None:
        self._inside: dict[Ref, set[str]] = defaultdict(set)
        self._indirect: set[str] = set()
        for name in (*BARRIERS, *WARP_OPERATIONS, *ALIGNED):
            for function in with_callers(map(values.function_of, calls(module, name))):
                self._inside[function].add(name)
                if is_pointed_to(function) and not is_kernel(function):
                    self._indirect.add(name)

    def __bool__(self) -> bool:
        return not all(map(is_kernel, self._inside))

    def behind(self, call: Ref) -> set[str]:
        """The kinds of operation that a call may lead to."""
        callee = values.callee(call)
        return self._inside.get(callee, set()) if c.IsAFunction(callee) else self._indirect
