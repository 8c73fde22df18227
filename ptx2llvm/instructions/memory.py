"""Loads and stores."""

from typing import Any, NamedTuple

from llvmlite import ir as llvm

from kermes.primitives import SCOPES
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.patterns import Form
from ptx2llvm.registry import NOT_YET, instruction, unsupported
from ptx2llvm.values import Value, llvm_type

SCOPE = "{scope:cta|cluster|gpu|sys}"
SHARED_SPACES = "global|shared|shared::cta|shared::cluster"
"""Those that several threads can reach."""
POLICY = "{policy:L2::cache_hint}?"
ORDERINGS = {"": "monotonic", "relaxed": "monotonic", "sc": "seq_cst"}
"""LLVM's names, where they are not PTX's."""

_EVICTIONS = ("evict_normal", "evict_unchanged", "evict_first", "evict_last", "no_allocate")
_EVICT = f"{{evict:{'|'.join(f'L1::{name}' for name in _EVICTIONS)}}}?"
PREFETCH = "{prefetch:L2::64B|L2::128B|L2::256B}?"
_TYPE = "{type:b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64}"
_DATA = f"{{vec:v2|v4|v8}}?.{_TYPE}"
_LOAD = "{d}+, [a], policy:b64?"
_STORE = "[a], {b}+, policy:b64?"
_WIDEST_ATOMIC = 64


def syncscope(scope: str) -> str:
    """How LLVM spells a PTX scope, with a space after it."""
    return f'syncscope("{SCOPES[scope]}") ' if SCOPES[scope] else ""


def hints_fit(form: Form) -> bool:
    """Whether the cache hints of a form are legal in its state space."""
    return form.space in ("", "global") or not (form.policy or form.prefetch or form.evict)


def _is_legal(form: Form) -> bool:
    fits = form.lanes * form.type.bits <= 128
    return fits and hints_fit(form) and not (form.cache and form.evict)


class _Access(NamedTuple):
    """How LLVM is to move the data of one instruction."""

    held_as: Any
    qualifiers: str
    suffix: str
    fence_scope: str | None
    """Set where a fence must give the access its ordering."""


def _plan(form: Form, pointer: Pointer) -> _Access:
    element, bits = llvm_type(form.type), form.lanes * form.type.bits
    natural = llvm.VectorType(element, form.lanes) if form.vec else element
    aligned = f", align {bits // 8}"
    is_volatile = bool(form.volatile or form.mmio or form.cache in ("cv", "wt"))
    # The manual calls .cg a hint, but programs count on it to see other blocks' stores.
    skips_l1 = form.cache == "cg" and pointer.space in ("", "global")
    scope = form.scope or ("sys" if is_volatile else "gpu" if skips_l1 else "")
    if not scope or pointer.space in ("local", "const"):
        return _Access(natural, "volatile " * is_volatile, aligned, None)
    if bits > _WIDEST_ATOMIC:
        # A volatile access is also one instruction that goes past the caches.
        ordered = form.order in ("acquire", "release")
        return _Access(natural, "volatile ", aligned, SCOPES[scope] if ordered else None)
    suffix = f" {syncscope(scope)}{ORDERINGS.get(form.order, form.order)}{aligned}"
    return _Access(llvm.IntType(bits), "atomic " + "volatile " * is_volatile, suffix, None)


def _mark_streaming(ir: Builder, form: Form, access: Any) -> None:
    if form.cache in ("cs", "lu"):
        access.set_metadata("nontemporal", ir.function.module.add_metadata([llvm.IntType(32)(1)]))


@instruction(
    f"ld.weak?.{{space:const|local|param|param::func|{SHARED_SPACES}}}?.{{cache:ca|cg|cs|lu|cv}}?"
    f".{_EVICT}.{POLICY}.{PREFETCH}.{_DATA} {_LOAD}",
    f"ld.{{space:global}}.{{cache:ca|cg|cs}}?.nc.{_EVICT}.{POLICY}.{PREFETCH}.{_DATA} {_LOAD}",
    f"ld.volatile.{{space:{SHARED_SPACES}}}?.{PREFETCH}.{_DATA} {{d}}+, [a]",
    f"ld.{{order:relaxed|acquire}}.{SCOPE}.{{space:{SHARED_SPACES}}}?"
    f".{_EVICT}.{POLICY}.{PREFETCH}.{_DATA} {_LOAD}",
    f"ld.mmio.relaxed.sys.{{space:global}}?.{_TYPE} {{d}}+, [a]",
    f"ldu.{{space:global}}?.{{vec:v2|v4}}?.{_TYPE} {{d}}+, [a]",
    where=_is_legal,
)
def load(ir: Builder, form: Form, pointer: Pointer, policy: Value | None = None) -> list[Value]:
    """Load. Eviction, prefetch and policy hints have no effect."""
    held_as, qualifiers, suffix, fence_scope = _plan(form, pointer)
    raw = ir.spelled(held_as, f"load {qualifiers}{held_as}, {{}}{suffix}", pointer.raw)
    _mark_streaming(ir, form, raw)
    if fence_scope is not None:
        ir.fence("acquire", fence_scope)
    return ir.unpack(raw, form.type, form.lanes)


@instruction(
    f"st.weak?.{{space:local|param|param::func|{SHARED_SPACES}}}?.{{cache:wb|cg|cs|wt}}?"
    f".{_EVICT}.{POLICY}.{_DATA} {_STORE}",
    f"st.volatile.{{space:{SHARED_SPACES}}}?.{_DATA} [a], {{b}}+",
    f"st.{{order:relaxed|release}}.{SCOPE}.{{space:{SHARED_SPACES}}}?"
    f".{_EVICT}.{POLICY}.{_DATA} {_STORE}",
    f"st.mmio.relaxed.sys.{{space:global}}?.{_TYPE} [a], {{b}}+",
    where=_is_legal,
)
def store(
    ir: Builder, form: Form, pointer: Pointer, values: list[Value], policy: Value | None = None
) -> None:
    """Store. Eviction and policy hints have no effect."""
    held_as, qualifiers, suffix, fence_scope = _plan(form, pointer)
    if fence_scope is not None:
        ir.fence("release", fence_scope)
    data = ir.pack(values, held_as)
    access = ir.spelled(None, f"store {qualifiers}{{}}, {{}}{suffix}", data, pointer.raw)
    _mark_streaming(ir, form, access)


unsupported(
    *(f"{mnemonic}.v8.{{type:b32|u32|s32|f32}}.*" for mnemonic in ("ld", "st")),
    *(f"{mnemonic}.v4.{{type:b64|u64|s64|f64}}.*" for mnemonic in ("ld", "st")),
    why=f"256-bit accesses are {NOT_YET}",
)
