"""Typed values, whose operators emit LLVM IR so that a lowering can read like the manual."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from llvmlite import ir as llvm

from ptx2llvm.types import PRED, Type

if TYPE_CHECKING:
    from ptx2llvm.builder import Builder

_FLOATS = {16: llvm.HalfType(), 32: llvm.FloatType(), 64: llvm.DoubleType()}


@functools.cache
def llvm_type(kind: Type) -> Any:
    """How LLVM holds a PTX type."""
    return _FLOATS[kind.bits] if kind.is_float else llvm.IntType(kind.bits)


class Value:
    """One scalar. Its type decides between signed, unsigned and floating-point operations.

    A Python number on the other side of an operator takes this value's type. Floating-point
    operations are never fused, and comparisons are false for NaN. A shift by the width or more,
    and a division by zero, are undefined as in LLVM.
    """

    __slots__ = ("ir", "raw", "type")

    def __init__(self, ir: Builder, raw: Any, kind: Type) -> None:
        self.ir = ir
        self.raw = raw
        self.type = kind

    def __bool__(self) -> bool:
        raise TypeError("a value is not known until the program runs")

    @property
    def known(self) -> int | None:
        """The bits of an integer that was written as a constant."""
        is_integer = isinstance(self.raw, llvm.Constant) and not self.type.is_float
        return self.raw.constant if is_integer else None

    def like(self, other: Value | float) -> Value:
        """`other`, as a value of this type if it is a Python number."""
        return other if isinstance(other, Value) else self.ir.constant(self.type, other)

    def bitcast(self, kind: Type) -> Value:
        """The same bits as another type."""
        return Value(self.ir, self.ir.llvm.bitcast(self.raw, llvm_type(kind)), kind)

    @property
    def bits(self) -> Value:
        """The same bits, untyped."""
        return self.bitcast(self.type.untyped)

    def to(self, kind: Type) -> Value:
        """Convert between integers, extending as this type asks, or between floats."""
        build = self.ir.llvm
        if self.type.is_float:
            convert = build.fptrunc if kind.bits < self.type.bits else build.fpext
        elif kind.bits < self.type.bits:
            convert = build.trunc
        else:
            convert = build.sext if self.type.is_signed else build.zext
        return Value(self.ir, convert(self.raw, llvm_type(kind)), kind)

    def widened(self) -> Value:
        """This integer at twice the size."""
        return self.to(self.type.sized(2 * self.type.bits))

    def field(self, kind: Type, index: int) -> Value:
        """The `index`th part of this integer that has the size of `kind`, from the low end."""
        shifted = self >> index * kind.bits if index else self
        return shifted.to(kind.untyped).bitcast(kind)

    def select(self, if_true: Value, if_false: Value | float) -> Value:
        """Choose by this predicate."""
        raw = self.ir.llvm.select(self.raw, if_true.raw, if_true.like(if_false).raw)
        return Value(self.ir, raw, if_true.type)

    def unless(self, condition: Value, other: Value | float) -> Value:
        """This value, but `other` where `condition` holds."""
        return condition.select(self.like(other), self)

    def min(self, other: Value | float) -> Value:
        """The lesser. Among floats a NaN loses, and -0 is less than +0."""
        name = "minimumnum" if self.type.is_float else "smin" if self.type.is_signed else "umin"
        return self.ir.intrinsic(name, self, self.like(other))

    def max(self, other: Value | float) -> Value:
        """The greater. Among floats a NaN loses, and -0 is less than +0."""
        name = "maximumnum" if self.type.is_float else "smax" if self.type.is_signed else "umax"
        return self.ir.intrinsic(name, self, self.like(other))

    def compare(self, relation: str, other: Value | float, *, or_nan: bool = False) -> Value:
        """Compare with one of Python's operators, or with LLVM's `ord` or `uno`."""
        build = self.ir.llvm
        if self.type.is_float:
            emit = build.fcmp_unordered if or_nan else build.fcmp_ordered
        else:
            emit = build.icmp_signed if self.type.is_signed else build.icmp_unsigned
        return Value(self.ir, emit(relation, self.raw, self.like(other).raw), PRED)

    def eq(self, other: Value | float) -> Value:
        """Whether the two are equal."""
        return self.compare("==", other)

    def ne(self, other: Value | float) -> Value:
        """Whether the two differ."""
        return self.compare("!=", other)

    def is_nan(self) -> Value:
        """Whether this float is a NaN."""
        return self.compare("uno", self)

    def __lt__(self, other: Value | float) -> Value:
        return self.compare("<", other)

    def __le__(self, other: Value | float) -> Value:
        return self.compare("<=", other)

    def __gt__(self, other: Value | float) -> Value:
        return self.compare(">", other)

    def __ge__(self, other: Value | float) -> Value:
        return self.compare(">=", other)

    def binary(self, operation: str, other: Value | float, **options: Any) -> Value:
        """Apply one of llvmlite's two-operand operations."""
        raw = getattr(self.ir.llvm, operation)(self.raw, self.like(other).raw, **options)
        return Value(self.ir, raw, self.type)

    def __add__(self, other: Value | float) -> Value:
        return self.binary("fadd" if self.type.is_float else "add", other)

    def __sub__(self, other: Value | float) -> Value:
        return self.binary("fsub" if self.type.is_float else "sub", other)

    def __rsub__(self, other: float) -> Value:
        return self.like(other) - self

    def __mul__(self, other: Value | float) -> Value:
        return self.binary("fmul" if self.type.is_float else "mul", other)

    def __truediv__(self, other: Value | float) -> Value:
        integer = "sdiv" if self.type.is_signed else "udiv"
        return self.binary("fdiv" if self.type.is_float else integer, other)

    def __rtruediv__(self, other: float) -> Value:
        return self.like(other) / self

    def __mod__(self, other: Value | int) -> Value:
        return self.binary("srem" if self.type.is_signed else "urem", other)

    def __and__(self, other: Value | int) -> Value:
        return self.binary("and_", other)

    def __or__(self, other: Value | int) -> Value:
        return self.binary("or_", other)

    def __xor__(self, other: Value | int) -> Value:
        return self.binary("xor", other)

    def __lshift__(self, count: Value | int) -> Value:
        return self.binary("shl", self.like(count).to(self.type))

    def __rshift__(self, count: Value | int) -> Value:
        operation = "ashr" if self.type.is_signed else "lshr"
        return self.binary(operation, self.like(count).to(self.type))

    def __invert__(self) -> Value:
        return self ^ -1

    def __neg__(self) -> Value:
        if self.type.is_float:
            return Value(self.ir, self.ir.llvm.fneg(self.raw), self.type)
        return 0 - self

    def __abs__(self) -> Value:
        return self.ir.intrinsic("fabs", self) if self.type.is_float else self.max(-self)
