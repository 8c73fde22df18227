"""Brings each lane the address that another gave to `ldmatrix`, with as few shuffles as it can.

Addresses are taken apart into sums. A constant is added after the shuffle, where it becomes the
load's immediate offset, so addresses that differ only in that share one shuffle. So is what a loop
adds to all of a wave's addresses alike. What is left can then often be shuffled before the loop:
lanes that are together inside a loop came into it together.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kermes import primitives
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx.matrix.company import Company
from llvm2gfx.matrix.sums import Sums, Terms, inputs
from llvm2gfx.matrix.tiles import call_library
from llvm2gfx.warps.flow import Loop
from llvm2gfx.warps.uniformity import Varies

NEXT_ROW, NEXT_MATRIX, NEXT_WARP = 16, 128, 512
"""The steps between places, which `device/tiles.h` describes."""

_MAX_HOISTED = 12  # each takes a register throughout the loop


class Matrix(NamedTuple):
    """One of those that a call of `ldmatrix` loads."""

    call: Ref
    number: int


class Place(NamedTuple):
    """Where each lane reads: some way past what a function of the library says."""

    name: str
    offset: int = 0
    half: int | None = None
    """If the matrices are transposed, which of the 16-bit elements from there on."""


class Request(NamedTuple):
    """The address of a place in some matrices, as it is needed before an instruction."""

    before: Ref
    places: tuple[Place, ...]
    """If there are two, the second is for a warp that is alone in its wave."""
    matrices: tuple[Matrix, ...]


class _Shuffle(NamedTuple):
    """What requests may share. It has a number, terms and a distance for each matrix."""

    places: tuple[Place, ...]
    numbers: tuple[int, ...]
    terms: tuple[Terms, ...]
    distances: tuple[int, ...]


class _Plan(NamedTuple):
    shuffle: _Shuffle
    invariant_in: Loop | None
    added: Terms
    constant: int


class _Reading(NamedTuple):
    """Each lane's operand of `ds_bpermute`, its byte in that lane's row, and its matrix."""

    source: Ref
    byte: Ref
    matrix: Ref


class Addresses:
    """The addresses of one function. Its company must know how they vary."""

    def __init__(self, ir: Builder, company: Company) -> None:
        self._ir, self._company, self._sums = ir, company, Sums(ir)
        entry = values.block_instructions(company.flow.entry)
        self._start = next(each for each in entry if not c.IsAAllocaInst(each))
        self._readings: dict[tuple[Place, tuple[int, ...]], _Reading] = {}

    def pointers(self, requests: Sequence[Request]) -> list[Ref]:
        """Compute some addresses. Those of one block must be in its order."""
        ir, plans = self._ir, [*map(self._plan, requests)]
        hoisted = defaultdict(set)
        for plan in plans:
            if plan.invariant_in:
                hoisted[plan.invariant_in.header].add(plan.shuffle)
        made, pointers = dict[object, Ref](), []
        for request, (shuffle, loop, added, constant) in zip(requests, plans, strict=True):
            where, block = request.before, c.GetInstructionParent(request.before)
            if loop and len(hoisted[loop.header]) <= _MAX_HOISTED:
                where = c.GetBasicBlockTerminator(self._company.flow.dominator[loop.header])
            key = c.GetInstructionParent(where), shuffle
            if key not in made:
                made[key] = self._shuffled(where, shuffle)
            ir.before(request.before)
            if (block, shuffle, added) not in made:
                total = ir.binary(Op.ADD, made[key], self._sums.emit(added)) if added else made[key]
                shared = ir.pointer_type(primitives.SHARED)
                made[block, shuffle, added] = ir.cast(Op.INTTOPTR, total, shared)
            pointers.append(ir.offset(made[block, shuffle, added], self._number(constant)))
        return pointers

    def _plan(self, request: Request) -> _Plan:
        sums = [self._sums.of(c.GetOperand(each.call, 0)) for each in request.matrices]
        company, block = self._company, c.GetInstructionParent(request.before)
        loop = company.loop(block)
        changing, *others = {_changing(terms, loop) for terms, _ in sums}
        if others or any(company.uniformity[value] != Varies.NEVER for value in inputs(changing)):
            loop, changing = None, ()
        if loop and len(request.places) > 1:
            preheader = company.flow.dominator[loop.header]
            loop = loop if company.have_same_warps(preheader, block) else None
        constant = sums[0][1]
        shuffle = _Shuffle(
            request.places,
            tuple(each.number for each in request.matrices),
            tuple(tuple(term for term in terms if term not in changing) for terms, _ in sums),
            tuple(own - constant for _, own in sums),
        )
        return _Plan(shuffle, loop, changing, constant)

    def _shuffled(self, where: Ref, shuffle: _Shuffle) -> Ref:
        ir = self._ir
        reading, *alone = (self._reading(place, shuffle.numbers) for place in shuffle.places)
        ir.before(where)
        if alone:
            is_whole = call_library(ir, "is_whole_wave", ir.i1)
            pairs = zip(reading, alone[0], strict=True)
            reading = _Reading(*(ir.select(is_whole, *pair) for pair in pairs))
        moved = {
            own: ir.intrinsic("llvm.amdgcn.ds.bpermute", [], reading.source, self._sums.emit(own))
            for own in dict.fromkeys(shuffle.terms)
        }
        row = self._choose(reading.matrix, [moved[own] for own in shuffle.terms])
        distance = self._choose(reading.matrix, [*map(self._number, shuffle.distances)])
        return ir.binary(Op.ADD, row, ir.binary(Op.ADD, reading.byte, distance))

    def _reading(self, place: Place, numbers: tuple[int, ...]) -> _Reading:
        if (place, numbers) not in self._readings:
            ir = self._ir.before(self._start)
            spot = self._apply(Op.ADD, call_library(ir, place.name, ir.i32), place.offset)
            byte, row, index = (
                self._apply(Op.UDIV, self._apply(Op.UREM, spot, end), step)
                for step, end in ((1, NEXT_ROW), (NEXT_ROW, NEXT_MATRIX), (NEXT_MATRIX, NEXT_WARP))
            )
            if place.half is not None:
                element = self._apply(Op.ADD, self._apply(Op.UDIV, byte, 2), place.half)
                row, byte = element, self._apply(Op.MUL, row, 2)
            warp = self._apply(Op.MUL, self._apply(Op.UDIV, spot, NEXT_WARP), 32)
            first = self._choose(index, [self._number(8 * number) for number in numbers])
            lane = ir.binary(Op.ADD, ir.binary(Op.ADD, warp, row), first)
            self._readings[place, numbers] = _Reading(self._apply(Op.MUL, lane, 4), byte, index)
        return self._readings[place, numbers]

    def _choose(self, index: Ref, choices: list[Ref]) -> Ref:
        ir, chosen = self._ir, choices[0]
        for number, choice in enumerate(choices):
            if choice != choices[0]:
                chosen = ir.select(
                    ir.compare(Compare.EQ, index, self._number(number)), choice, chosen
                )
        return chosen

    def _apply(self, operation: Op, value: Ref, number: int) -> Ref:
        return self._ir.binary(operation, value, self._number(number))

    def _number(self, number: int) -> Ref:
        return self._sums.emit((), number)


def _changing(terms: Terms, loop: Loop | None) -> Terms:
    blocks = loop.blocks if loop else ()

    def changes(value: Ref) -> bool:
        return bool(c.IsAInstruction(value)) and c.GetInstructionParent(value) in blocks

    return tuple(term for term in terms if any(map(changes, inputs((term,)))))
