"""Atomic operations and fences."""

from llvmlite import ir as llvm

from kermes.primitives import SCOPES
from kermes.status import Differs
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.instructions.memory import (
    ORDERINGS,
    POLICY,
    SCOPE,
    SHARED_SPACES,
    hints_fit,
    syncscope,
)
from ptx2llvm.patterns import Form
from ptx2llvm.registry import NOT_YET, instruction, unsupported
from ptx2llvm.values import Value

_PLACE = f"{SCOPE}?.{{space:{SHARED_SPACES}}}?"
ATOM = f"atom.{{order:relaxed|acquire|release|acq_rel}}?.{_PLACE}"
RED = f"red.{{order:relaxed|release}}?.{_PLACE}"
# LLVM's name for each operation, by the kind of its type where that matters.
_OPERATIONS = {
    ("add", "f"): "fadd",
    ("min", "u"): "umin",
    ("max", "u"): "umax",
    ("inc", "u"): "uinc_wrap",
    ("dec", "u"): "udec_wrap",
    ("exch", "b"): "xchg",
}


def _patterns(operations: str, types: str, *, with_red: bool = True) -> list[str]:
    rest = f"{{operation:{operations}}}.{POLICY}.{{type:{types}}}"
    reduction = [f"{RED}.{rest} [a], b, policy:b64?"] if with_red else []
    return [f"{ATOM}.{rest} d, [a], b, policy:b64?", *reduction]


def ordering(form: Form) -> str:
    """How LLVM spells the scope and the order of an atomic operation."""
    return syncscope(form.scope or "gpu") + ORDERINGS.get(form.order, form.order)


@instruction(
    *_patterns("add", "f32"),
    where=hints_fit,
    status=Differs("subnormals in global memory may be kept, where NVIDIA's GPUs flush them"),
)
@instruction(
    *_patterns("and|or|xor", "b32|b64"),
    *_patterns("exch", "b32|b64", with_red=False),
    *_patterns("add", "u32|s32|u64|f64"),
    *_patterns("inc|dec", "u32"),
    *_patterns("min|max", "u32|s32|u64|s64"),
    where=hints_fit,
)
def update(ir: Builder, form: Form, pointer: Pointer, b: Value, policy: Value | None) -> Value:
    """Change a value in memory in one step. `atom` also gives the old value."""
    operation = _OPERATIONS.get((form.operation, form.type.kind), form.operation)
    template = f"atomicrmw {operation} {{}}, {{}} {ordering(form)}, align {b.type.bits // 8}"
    return Value(ir, ir.spelled(b.raw.type, template, pointer.raw, b.raw), b.type)


@instruction(f"{ATOM}.cas.{{type:b16|b32|b64}} d, [a], expected, new")
def compare_and_swap(
    ir: Builder, form: Form, pointer: Pointer, expected: Value, new: Value
) -> Value:
    """Replace a value in memory if it is the expected one, and give the old value."""
    on_failure = "acquire" if form.order in ("acquire", "acq_rel") else "monotonic"
    template = f"cmpxchg {{}}, {{}}, {{}} {ordering(form)} {on_failure}, align {new.type.bits // 8}"
    outcome = llvm.LiteralStructType([new.raw.type, llvm.IntType(1)])
    both = ir.spelled(outcome, template, pointer.raw, expected.raw, new.raw)
    return Value(ir, ir.llvm.extract_value(both, 0), new.type)


@instruction(f"fence.{{order:sc|acq_rel|acquire|release}}?.{SCOPE}")
def fence(ir: Builder, form: Form) -> None:
    """Order this thread's memory accesses, as seen within a scope."""
    order = form.order or "acq_rel"
    ir.fence(ORDERINGS.get(order, order), SCOPES[form.scope])


@instruction(
    "fence.mbarrier_init.{order:release}.cluster",
    "fence.{order:acquire}.{only:sync_restrict::shared::cluster}.cluster",
    "fence.{order:release}.{only:sync_restrict::shared::cta}.cluster",
    "fence.proxy.{kind:async::generic}.{order:acquire}"
    ".{only:sync_restrict::shared::cluster}.cluster",
    "fence.proxy.{kind:async::generic}.{order:release}.{only:sync_restrict::shared::cta}.cluster",
    "fence.proxy.async.{space:global|shared::cta|shared::cluster}?",
)
def block_fence(ir: Builder, form: Form) -> None:
    """Order accesses within the block, which is its own cluster and makes its own copies."""
    ir.fence(form.order or "acq_rel", SCOPES["cta"])


@instruction("fence.proxy.alias", "membar.proxy.alias")
def alias_fence(ir: Builder, form: Form) -> None:
    """Order accesses to the same memory through different addresses."""
    ir.fence(ORDERINGS["sc"], SCOPES["sys"])


@instruction("membar.{level:cta|gl|sys}")
def membar(ir: Builder, form: Form) -> None:
    """The older spelling of `fence.sc`."""
    ir.fence(ORDERINGS["sc"], SCOPES["gpu" if form.level == "gl" else form.level])


unsupported(
    *(f"{mnemonic}.b128.*" for mnemonic in ("atom", "red")),
    why=f"128-bit atomics are {NOT_YET}",
)
unsupported("fence.proxy.{kind:tensormap::generic}.*", why="AMD GPUs have no tensor maps")
