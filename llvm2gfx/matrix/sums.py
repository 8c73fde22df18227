"""Takes addresses apart: their low 32 bits are multiples of some values, plus a constant."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kermes import primitives
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref

_MAX_DEPTH = 12
_ALL_BITS = 2**64 - 1
_SAME_LOW_BITS = (Op.PTRTOINT, Op.INTTOPTR, Op.TRUNC, Op.FREEZE, Op.ZEXT, Op.SEXT)


class Swizzle(NamedTuple):
    """`(terms + constant) ^ flips`, where the constant has no higher bit than `flips` may have."""

    terms: "Terms"
    constant: int
    flips: Ref


Terms = tuple[tuple[Ref | Swizzle, int], ...]
"""Each with its factor."""


def inputs(terms: Terms) -> Iterator[Ref]:
    """The values that some terms are made of."""
    for term, _ in terms:
        yield from (*inputs(term.terms), term.flips) if isinstance(term, Swizzle) else (term,)


def _possible_bits(value: Ref, depth: int = 4) -> int:
    if (number := values.integer(value)) is not None:
        return number
    operation = c.GetInstructionOpcode(value) if depth else 0
    if operation not in (Op.AND, Op.OR, Op.XOR, Op.SHL, Op.LSHR, Op.ZEXT):
        return _ALL_BITS
    operands = values.operands(value)
    first, last = (_possible_bits(operands[index], depth - 1) for index in (0, -1))
    if operation in (Op.SHL, Op.LSHR):
        if not c.IsAConstantInt(operands[1]):
            return _ALL_BITS
        return first << last % 64 if operation == Op.SHL else first >> last
    return first & last if operation == Op.AND else first | last


class Sums:
    """The sums of one function."""

    def __init__(self, ir: Builder) -> None:
        self._ir = ir
        self._layout = c.GetModuleDataLayout(ir.module.ref)
        self._known: dict[Ref, tuple[Terms, int]] = {}
        self._ranks: dict[Ref | Swizzle, int] = {}  # an order that is the same in every run

    def of(self, value: Ref, depth: int = _MAX_DEPTH) -> tuple[Terms, int]:
        """A value's terms and its constant."""
        if (number := values.integer(value)) is not None:
            return (), number
        if value not in self._known:
            self._known[value] = self._analyse(value, depth)
        return self._known[value]

    def emit(self, terms: Terms, constant: int = 0) -> Ref:
        """Compute a sum where the builder is."""
        ir, parts = self._ir, []
        for term, factor in terms:
            if isinstance(term, Swizzle):
                part = ir.binary(Op.XOR, self.emit(*term[:2]), self._word(term.flips))
            else:
                part = self._word(term)
            parts.append(part if factor == 1 else ir.binary(Op.MUL, part, self.emit((), factor)))
        if constant or not parts:
            parts.append(ir.constant(ir.i32, constant % 2**32))
        return functools.reduce(functools.partial(ir.binary, Op.ADD), parts)

    def _word(self, value: Ref) -> Ref:
        ir = self._ir
        is_integer = c.TypeOf(value) in (ir.i32, ir.i64)
        return ir.resize(value, ir.i32) if is_integer else ir.cast(Op.PTRTOINT, value, ir.i32)

    def _analyse(self, value: Ref, depth: int) -> tuple[Terms, int]:
        operands = values.operands(value)
        operation = c.GetInstructionOpcode(value) if depth else 0
        if not operation or not all(map(self._is_wide, operands)):
            return self._alone(value), 0
        if operation == Op.XOR:
            flips, rest = sorted(operands, key=_possible_bits)
            period = 1 << _possible_bits(flips).bit_length()
            if period < 2**32:  # its multiples pass through unchanged
                inner, constant = self.of(rest, depth - 1)
                low = constant % period
                return self._alone(Swizzle(inner, low, flips)), constant - low
        if not (parts := self._parts(value, operation, operands)):
            return self._alone(value), 0
        terms, constant = Counter[Ref | Swizzle](), 0
        for part, factor in parts:
            inner, inner_constant = self.of(part, depth - 1)
            terms.update({term: count * factor for term, count in inner})
            constant += inner_constant * factor
        return tuple(sorted(terms.items(), key=lambda term: self._ranks[term[0]])), constant

    def _alone(self, term: Ref | Swizzle) -> Terms:
        self._ranks.setdefault(term, len(self._ranks))
        return ((term, 1),)

    def _parts(self, value: Ref, operation: int, operands: list[Ref]) -> list[tuple[Ref, int]]:
        """The operands of which a value is a sum, each with its factor. There may be none."""
        is_disjoint = operation == Op.OR and c.GetIsDisjoint(value)
        if is_disjoint or operation in (Op.ADD, *_SAME_LOW_BITS):
            return [(operand, 1) for operand in operands]
        if operation in (Op.MUL, Op.SHL) and (number := values.integer(operands[1])) is not None:
            return [(operands[0], number if operation == Op.MUL else 1 << number % 64)]
        if operation == Op.GEP and len(operands) == 2:
            size = c.ABISizeOfType(self._layout, c.GetGEPSourceElementType(value))
            return [(operands[0], 1), (operands[1], size)]
        return []

    def _is_wide(self, value: Ref) -> bool:
        ir = self._ir
        return c.TypeOf(value) in (ir.i32, ir.i64, ir.pointer_type(primitives.SHARED))
