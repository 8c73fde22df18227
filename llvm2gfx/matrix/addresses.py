"""Brings each lane the address that another gave to `ldmatrix`, with as few shuffles as it can.

Addresses are taken apart into sums. A constant is added after the shuffle, where it becomes the
load's immediate offset, so addresses that differ only in that share one shuffle. So is what a loop
adds to all of a warp's addresses alike. What is left can then often be shuffled before the loop:
lanes that are together inside a loop came into it together.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kermes import primitives
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx.matrix.sums import Sums, Terms, inputs
from llvm2gfx.matrix.tiles import call_library
from llvm2gfx.warps import collectives
from llvm2gfx.warps.flow import Flow, Loop
from llvm2gfx.warps.uniformity import Uniformity, Varies

_MAX_HOISTED = 12  # each takes a register throughout the loop
_ROWS, _ROW_BYTES, _LANE_BYTES = 8, 16, 4


class Matrix(NamedTuple):
    """One of those that a call of `ldmatrix` loads."""

    call: Ref
    number: int


class Place(NamedTuple):
    """Where each lane reads in a slab: the library's function for that, and some rows further."""

    name: str
    rows: int = 0


class Request(NamedTuple):
    """The address of a place in the slab of two matrices, as it is needed before an instruction."""

    before: Ref
    place: Place
    matrices: tuple[Matrix, Matrix]


class _Shuffle(NamedTuple):
    place: Place
    numbers: tuple[int, int]
    terms: tuple[Terms, Terms]
    distance: int
    """What the second matrix's addresses have more than its terms."""


class _Plan(NamedTuple):
    shuffle: _Shuffle
    invariant_in: Loop | None
    added: Terms
    constant: int


class Addresses:
    """The addresses of one function, whose loops are simplified and in LCSSA form."""

    def __init__(self, ir: Builder, function: Ref) -> None:
        self._ir, self._function, self._sums = ir, function, Sums(ir)
        self._flow = flow = Flow(function)
        outermost_first = sorted(flow.loops, key=lambda loop: -len(loop.blocks))
        self._loops = {block: loop for loop in outermost_first for block in loop.blocks}
        self._start = next(
            each for each in values.instructions(function) if not c.IsAAllocaInst(each)
        )
        self._constants: dict[object, Ref] = {}

    def pointers(self, requests: Sequence[Request]) -> Iterator[Ref]:
        """Compute some addresses. Those of one block must be in its order."""
        ir, plans = self._ir, [*map(self._plan, requests)]
        hoisted = defaultdict(set)
        for plan in plans:
            if plan.invariant_in:
                hoisted[plan.invariant_in.header].add(plan.shuffle)
        made: dict[object, Ref] = {}
        for request, (shuffle, loop, added, constant) in zip(requests, plans, strict=True):
            where, block = request.before, c.GetInstructionParent(request.before)
            if loop and len(hoisted[loop.header]) <= _MAX_HOISTED:
                where = c.GetBasicBlockTerminator(self._flow.dominator[loop.header])
            key = c.GetInstructionParent(where), shuffle
            if key not in made:
                made[key] = self._shuffled(where, shuffle)
            if (block, shuffle, added) not in made:
                ir.before(request.before)
                total = ir.binary(Op.ADD, made[key], self._sums.emit(added)) if added else made[key]
                shared = ir.pointer_type(primitives.SHARED)
                made[block, shuffle, added] = ir.cast(Op.INTTOPTR, total, shared)
            ir.before(request.before)
            yield ir.offset(made[block, shuffle, added], self._number(constant))

    @functools.cached_property
    def _uniformity(self) -> Uniformity:
        calls = collectives.calls_by_function(self._ir.module, *collectives.MATRIX_LOADS)
        addresses = [c.GetOperand(call, 0) for call in calls[self._function]]
        return Uniformity(self._function, self._flow, addresses)

    def _plan(self, request: Request) -> _Plan:
        sums = [self._sums.of(c.GetOperand(each.call, 0)) for each in request.matrices]
        (first, constant), (second, other_constant) = sums
        loop = self._loops.get(c.GetInstructionParent(request.before))
        changing = self._changing(first, loop)
        if changing != self._changing(second, loop) or not all(
            self._uniformity[value] <= Varies.BY_WARP for value in inputs(changing)
        ):
            loop, changing = None, ()
        first, second = (tuple(t for t in terms if t not in changing) for terms in (first, second))
        numbers = request.matrices[0].number, request.matrices[1].number
        shuffle = _Shuffle(request.place, numbers, (first, second), other_constant - constant)
        return _Plan(shuffle, loop, changing, constant)

    def _changing(self, terms: Terms, loop: Loop | None) -> Terms:
        blocks = loop.blocks if loop else ()

        def changes(value: Ref) -> bool:
            return bool(c.IsAInstruction(value)) and c.GetInstructionParent(value) in blocks

        return tuple(term for term in terms if any(map(changes, inputs((term,)))))

    def _shuffled(self, where: Ref, shuffle: _Shuffle) -> Ref:
        ir, (first, second) = self._ir, shuffle.terms
        source, byte, is_second = self._lanes(shuffle.place, shuffle.numbers)
        ir.before(where)
        address = ir.intrinsic("llvm.amdgcn.ds.bpermute", [], source, self._sums.emit(first))
        if second != first:
            other = ir.intrinsic("llvm.amdgcn.ds.bpermute", [], source, self._sums.emit(second))
            address = ir.select(is_second, other, address)
        if shuffle.distance:
            further = ir.select(is_second, self._number(shuffle.distance), self._number(0))
            byte = ir.binary(Op.ADD, byte, further)
        return ir.binary(Op.ADD, address, byte)

    def _lanes(self, place: Place, numbers: tuple[int, int]) -> tuple[Ref, Ref, Ref]:
        """The lane that has the address, the byte in that row, and whose matrix it is."""
        ir = self._ir.before(self._start)
        for name in (place.name, "first_lane"):
            if name not in self._constants:
                self._constants[name] = call_library(ir, name, ir.i32)
        bytes_in, first_lane = self._constants[place.name], self._constants["first_lane"]
        is_second = ir.compare(Compare.UGE, bytes_in, self._number(_ROWS * _ROW_BYTES))
        if (place, numbers) not in self._constants:
            line = ir.binary(Op.UDIV, bytes_in, self._number(_ROW_BYTES))
            row = ir.binary(Op.ADD, first_lane, ir.binary(Op.UREM, line, self._number(_ROWS)))
            first, second = (self._number(_ROWS * number + place.rows) for number in numbers)
            lane = ir.binary(Op.ADD, row, ir.select(is_second, second, first))
            self._constants[place, numbers] = ir.binary(Op.MUL, lane, self._number(_LANE_BYTES))
        byte = ir.binary(Op.UREM, bytes_in, self._number(_ROW_BYTES))
        return self._constants[place, numbers], byte, is_second

    def _number(self, number: int) -> Ref:
        return self._ir.constant(self._ir.i32, number % 2**32)
