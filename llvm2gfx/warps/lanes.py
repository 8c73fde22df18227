"""The bits of an integer that follow from the lane's number alone."""

import functools
import operator
from collections.abc import Callable
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op, TypeKind
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.uniformity import is_thread_x

LANES = range(32)
EVERY_LANE = frozenset(LANES)
_MAX_DEPTH = 24
_BLOCK_WIDTH_OFFSET = 12  # in the hidden arguments, as device/registers.cpp reads them


class Bits(NamedTuple):
    """An integer in one lane."""

    number: int
    """With zeros for the bits that are not known."""
    known: int


Table = tuple[Bits, ...]
Rule = Callable[..., Bits]
"""Takes a mask of the operands' width, and the operands."""

_UNKNOWN = Bits(0, 0)
_NOTHING = (_UNKNOWN,) * len(LANES)


class Lanes:
    """The analysis. With `whole_rows`, it assumes that `blockDim.x` is a multiple of 32.

    Only then is `threadIdx.x % 32` the lane's number, whatever the block's other sides are.
    """

    def __init__(self, ir: Builder, *, whole_rows: bool) -> None:
        self._ir, self._whole_rows = ir, whole_rows
        self._tables: dict[Ref, Table] = {}

    def sources(self, shuffle: Ref) -> tuple[int, ...] | None:
        """For each lane, the lane that it reads, if that is fixed."""
        table = self._table(c.GetOperand(shuffle, 2), _MAX_DEPTH)
        is_fixed = all(each.known == 0xFFFFFFFF and each.number in LANES for each in table)
        return tuple(each.number for each in table) if is_fixed else None

    def where(self, condition: Ref, outcome: bool) -> frozenset[int]:
        """The lanes in which a condition may have this outcome."""
        table = self._table(condition, _MAX_DEPTH)
        return frozenset(lane for lane in LANES if table[lane] != (not outcome, 1))

    def _table(self, value: Ref, depth: int) -> Table:
        if value not in self._tables:
            self._tables[value] = self._compute(value, depth) if depth else _NOTHING
        return self._tables[value]

    def _compute(self, value: Ref, depth: int) -> Table:
        if not (mask := _mask_of(value)):
            return _NOTHING
        if c.IsAConstantInt(value):
            return (Bits(c.ConstIntGetZExtValue(value), mask),) * len(LANES)
        if collectives.kind(value) == "laneid":
            return tuple(Bits(lane, mask) for lane in LANES)
        if self._whole_rows and is_thread_x(value):
            return tuple(Bits(lane, mask & ~1023 | 31) for lane in LANES)
        if self._whole_rows and self._is_block_width(value):
            return (Bits(0, 31),) * len(LANES)
        if not (rule := _rule(value)):
            return _NOTHING
        inputs = values.arguments(value) if c.IsACallInst(value) else values.operands(value)
        if not (input_mask := _mask_of(inputs[-1])):
            return _NOTHING
        return _apply(rule, input_mask, mask, *(self._table(each, depth - 1) for each in inputs))

    def _is_block_width(self, value: Ref) -> bool:
        address = c.IsALoadInst(value) and c.GetOperand(value, 0)
        if not address or c.GetInstructionOpcode(address) != Op.GEP:
            return False
        base, *indices = values.operands(address)
        return (
            bool(c.IsACallInst(base))
            and values.name(values.callee(base)) == "llvm.amdgcn.implicitarg.ptr"
            and c.GetGEPSourceElementType(address) == self._ir.i8
            and list(map(values.integer, indices)) == [_BLOCK_WIDTH_OFFSET]
        )


def _mask_of(value: Ref) -> int:
    """All the bits of an integer of up to 64, and otherwise 0."""
    kind = c.TypeOf(value)
    width = c.GetIntTypeWidth(kind) if c.GetTypeKind(kind) == TypeKind.INTEGER else 0
    return (1 << width) - 1 if width <= 64 else 0


@functools.lru_cache(maxsize=4096)
def _apply(rule: Rule, input_mask: int, mask: int, *tables: Table) -> Table:
    results = (rule(input_mask, *operands) for operands in zip(*tables, strict=True))
    return tuple(Bits(number & known & mask, known & mask) for number, known in results)


def _rule(value: Ref) -> Rule | None:
    operation = c.GetInstructionOpcode(value)
    if operation == Op.ICMP:
        return _COMPARISONS[c.GetICmpPredicate(value)]
    if operation == Op.CALL:
        return _INTRINSICS.get(values.name(values.callee(value)).rpartition(".")[0])
    return _OPERATIONS.get(operation)


def _trailing_ones(number: int) -> int:
    return number & ~(number + 1)


def _carrying(operation: Callable[[int, int], int]) -> Rule:
    return lambda _, a, b: Bits(operation(a.number, b.number), _trailing_ones(a.known & b.known))


def _multiply(_: int, a: Bits, b: Bits) -> Bits:
    runs = (a.known & b.known, a.known & ~a.number, b.known & ~b.number)
    return Bits(a.number * b.number, max(map(_trailing_ones, runs)))


def _and(_: int, a: Bits, b: Bits) -> Bits:
    zeros = a.known & ~a.number | b.known & ~b.number
    return Bits(a.number & b.number, a.known & b.known | zeros)


def _extend_zeros(mask: int, a: Bits) -> Bits:
    return Bits(a.number, a.known | ~mask)


def _extend_sign(mask: int, a: Bits) -> Bits:
    return Bits(*(field | ~mask if field > mask >> 1 else field for field in a))


def _shift(operation: Callable[[int, int], int], extend: Rule) -> Rule:
    def rule(mask: int, a: Bits, count: Bits) -> Bits:
        if count.known != mask or count.number >= mask.bit_length():
            return _UNKNOWN
        number, known = extend(mask, a)
        return Bits(operation(number, count.number), ~operation(~known, count.number))

    return rule


def _select(_: int, condition: Bits, a: Bits, b: Bits) -> Bits:
    if condition.known:
        return a if condition.number else b
    return Bits(a.number, a.known & b.known & ~(a.number ^ b.number))


def _equal(mask: int, a: Bits, b: Bits) -> Bits:
    if (a.number ^ b.number) & a.known & b.known:
        return Bits(False, 1)
    return Bits(True, a.known & b.known == mask)


def _below(mask: int, a: Bits, b: Bits) -> Bits:
    if a.number >= b.number | mask & ~b.known:
        return Bits(False, 1)
    return Bits(True, a.number | mask & ~a.known < b.number)


def _less(mask: int, *operands: Bits) -> Bits:
    sign = mask ^ mask >> 1
    return _below(mask, *(Bits(number ^ sign & known, known) for number, known in operands))


def _negated(rule: Rule) -> Rule:
    def opposite(mask: int, a: Bits, b: Bits) -> Bits:
        outcome, known = rule(mask, a, b)
        return Bits(bool(known) and not outcome, known)

    return opposite


def _swapped(rule: Rule) -> Rule:
    return lambda mask, a, b: rule(mask, b, a)


def _first_if(comparison: Rule) -> Rule:
    return lambda mask, a, b: _select(mask, comparison(mask, a, b), a, b)


def _subtract_to_zero(mask: int, a: Bits, b: Bits) -> Bits:
    return _select(mask, _below(mask, a, b), Bits(0, mask), _OPERATIONS[Op.SUB](mask, a, b))


_OPERATIONS: dict[int, Rule] = {
    Op.ADD: _carrying(operator.add),
    Op.SUB: _carrying(operator.sub),
    Op.MUL: _multiply,
    Op.AND: _and,
    Op.OR: lambda _, a, b: Bits(a.number | b.number, a.known & b.known | a.number | b.number),
    Op.XOR: lambda _, a, b: Bits(a.number ^ b.number, a.known & b.known),
    Op.SHL: _shift(operator.lshift, _extend_zeros),
    Op.LSHR: _shift(operator.rshift, _extend_zeros),
    Op.ASHR: _shift(operator.rshift, _extend_sign),
    Op.ZEXT: _extend_zeros,
    Op.SEXT: _extend_sign,
    Op.TRUNC: lambda _, a: a,
    Op.FREEZE: lambda _, a: a,
    Op.SELECT: _select,
}
_COMPARISONS: dict[int, Rule] = {
    Compare.EQ: _equal,
    Compare.NE: _negated(_equal),
    Compare.ULT: _below,
    Compare.UGE: _negated(_below),
    Compare.UGT: _swapped(_below),
    Compare.ULE: _negated(_swapped(_below)),
    Compare.SLT: _less,
    Compare.SGE: _negated(_less),
    Compare.SGT: _swapped(_less),
    Compare.SLE: _negated(_swapped(_less)),
}
_INTRINSICS: dict[str, Rule] = {
    "llvm.umin": _first_if(_below),
    "llvm.umax": _first_if(_swapped(_below)),
    "llvm.smin": _first_if(_less),
    "llvm.smax": _first_if(_swapped(_less)),
    "llvm.usub.sat": _subtract_to_zero,
}
