"""Shifts."""

from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.values import Value


def shift_left(a: Value, count: Value) -> Value:
    """Shift by any count."""
    return (a << count).unless(count >= a.type.bits, 0)


def shift_right(a: Value, count: Value) -> Value:
    """Shift by any count, filling as the type asks."""
    if a.type.is_signed:
        return a >> count.min(a.type.bits - 1)
    return (a >> count).unless(count >= a.type.bits, 0)


@instruction("shl.{type:b16|b32|b64} d, a, count:u32")
def shl(ir: Builder, form: Form, a: Value, count: Value) -> Value:
    """Shift left. The count stops at the width."""
    return shift_left(a, count)


@instruction("shr.{type:b16|b32|b64|u16|u32|u64|s16|s32|s64} d, a, count:u32")
def shr(ir: Builder, form: Form, a: Value, count: Value) -> Value:
    """Shift right. The count stops at the width."""
    return shift_right(a, count)


@instruction("shf.{dir:l|r}.{mode:clamp|wrap}.b32 d, lo, hi, count:u32")
def shf(ir: Builder, form: Form, lo: Value, hi: Value, count: Value) -> Value:
    """Shift the 64-bit pair hi:lo and keep one half."""
    wrapped = ir.intrinsic(f"fsh{form.dir}", hi, lo, count)
    if form.mode == "wrap":
        return wrapped
    return wrapped.unless(count >= 32, lo if form.dir == "l" else hi)
