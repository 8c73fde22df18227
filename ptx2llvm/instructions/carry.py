"""Carry chains."""

from collections.abc import Iterable
from typing import NamedTuple

from kermes.status import Differs
from ptx2llvm.builder import Builder
from ptx2llvm.instructions.integer import product_half
from ptx2llvm.patterns import Form
from ptx2llvm.registry import UNDOCUMENTED, instruction, unsupported
from ptx2llvm.syntax.nodes import Instruction, Label, Statement
from ptx2llvm.values import Value

_TYPE = "{type:u32|s32|u64|s64}"
_READERS = ("addc", "subc", "madc")


class CarryUse(NamedTuple):
    """What some statements do with the carry flag."""

    touches: bool
    inherits: bool
    """They may read a flag that was set before them."""
    starts: bool
    """They set the flag somewhere without reading it."""


def carry_use(statements: Iterable[Statement]) -> CarryUse:
    """Find out what some statements do with the carry flag."""
    inherits = starts = touches = is_set = False
    for statement in statements:
        if isinstance(statement, Label):
            is_set = False
        elif isinstance(statement, Instruction) and statement.mnemonic in _READERS:
            touches, inherits = True, inherits or not is_set
        elif isinstance(statement, Instruction) and "cc" in statement.modifiers:
            touches = starts = True
            is_set |= statement.guard is None
    return CarryUse(touches, inherits, starts)


def _chain(ir: Builder, form: Form, a: Value, b: Value, *, subtract: bool = False) -> Value:
    # The manual calls the flag of a subtraction its borrow, but NVIDIA's GPUs compute
    # a + ~b + carry and so keep the opposite. That shows when adding and subtracting mix.
    assert ir.carry
    a, b = a.bits, b.bits
    result, overflow = ir.with_overflow("usub" if subtract else "uadd", a, b)
    if form.mnemonic in _READERS:
        incoming = ~ir.carry.read() if subtract else ir.carry.read()
        result, again = ir.with_overflow(
            "usub" if subtract else "uadd", result, incoming.to(a.type)
        )
        overflow |= again
    if form.cc:
        ir.carry.write(~overflow if subtract else overflow)
    return result


@instruction(f"add.cc.{_TYPE} d, a, b", f"addc.cc?.{_TYPE} d, a, b")
def add_with_carry(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Add, with a carry in (`addc`) or out (`.cc`)."""
    return _chain(ir, form, a, b)


@instruction(
    f"sub.cc.{_TYPE} d, a, b",
    f"subc.cc?.{_TYPE} d, a, b",
    status=Differs("the flag means no borrow, as ptxas has it, where the manual says borrow"),
)
def subtract_with_borrow(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Subtract, with a borrow in (`subc`) or out (`.cc`)."""
    return _chain(ir, form, a, b, subtract=True)


@instruction(
    f"mad.{{half:lo|hi}}.cc.{_TYPE} d, a, b, c", f"madc.{{half:lo|hi}}.cc?.{_TYPE} d, a, b, c"
)
def multiply_with_carry(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Add to half of a product, with a carry in (`madc`) or out (`.cc`)."""
    return _chain(ir, form, product_half(form.half, a, b), c)


unsupported(*(f"{name}.{{modifier:sat|u16|s16}}.*" for name in _READERS), why=UNDOCUMENTED)
