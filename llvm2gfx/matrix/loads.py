"""Lowers `ldmatrix`. What a matrix instruction uses is loaded straight into that one's layout."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX
from llvm2gfx.matrix import products
from llvm2gfx.matrix.addresses import Addresses, Matrix, Place, Request
from llvm2gfx.matrix.tiles import LINES, REPEATED, call_library
from llvm2gfx.warps import collectives

_MATRICES = 4


class _Read(NamedTuple):
    """Some loads, and what is then done with them."""

    kind: Ref
    requests: list[Request]
    finish: Callable[..., None]


def _is_turned(call: Ref) -> bool:
    return products.called(call).endswith("_trans")


def _count(call: Ref) -> int:
    return int(products.called(call).removesuffix("_trans")[-1])


def _views(call: Ref) -> list[Ref]:
    """A call, its registers, and their copies in other types."""
    views = [call]
    for view in views:
        views += [user for user in values.users(view) if _is_view(user, call)]
    return views


def _is_view(value: Ref, call: Ref) -> bool:
    source, number = products.origin(value)
    return source == call and number is not None


def _may_change_memory(instruction: Ref) -> bool:
    """Also whether it may let another warp do so."""
    operation = c.GetInstructionOpcode(instruction)
    if operation == Op.CALL:
        callee = c.IsAFunction(values.callee(instruction))
        effects = callee and attributes.get(callee, "memory")
        return not effects or c.GetEnumAttributeValue(effects) != 0
    if operation == Op.LOAD:
        return bool(c.GetVolatile(instruction) or c.GetOrdering(instruction))
    return operation in (Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG)


class Loads:
    """Rewrites a function whose products have been cut into slabs."""

    def __init__(self, ir: Builder, function: Ref) -> None:
        self._ir, self._function = ir, function
        self._spans: dict[Ref, int] = {}
        """The calls in order. Those of one span see the same memory."""
        calls = collectives.calls_by_function(ir.module, *collectives.MATRIX_LOADS)[function]
        span, blocks = 0, {*map(c.GetInstructionParent, calls)}
        for block in filter(blocks.__contains__, values.blocks(function)):
            for instruction in values.block_instructions(block):
                if instruction in calls:
                    self._spans[instruction] = span
                else:
                    span += _may_change_memory(instruction)
            span += 1
        self._views = {call: _views(call) for call in self._spans}
        self._order = {call: number for number, call in enumerate(self._spans)}

    def run(self, layout: str | None) -> None:
        """Load slabs in a layout, and whatever else is used in PTX's."""
        ir, fused = self._ir, set[Ref]()
        reads = [*self._slabs(layout, fused)] if layout else []
        reads += [read for call in self._spans for read in self._blocks(call, fused)]
        reads.sort(key=lambda read: self._order[read.requests[0].before])
        requests = [request for read in reads for request in read.requests]
        pointers = iter(list(Addresses(ir, self._function).pointers(requests)))
        layout_of_data = c.GetModuleDataLayout(ir.module.ref)
        for kind, own, finish in reads:
            ir.before(own[0].before)
            size = c.ABISizeOfType(layout_of_data, kind)
            finish(*[ir.load(kind, next(pointers), size) for _ in own])
        for call in self._spans:
            # This stays, so that no pass parts the lanes by copying the loads into a branch's arms.
            ir.before(call).intrinsic("llvm.amdgcn.wave.barrier", [])
            values.replace(call, c.GetPoison(c.TypeOf(call)))

    def _slabs(self, layout: str, fused: set[Ref]) -> Iterator[_Read]:
        wanted: dict[tuple[str, Matrix, Matrix], list[Ref]] = defaultdict(list)
        names = {
            f"{PREFIX}{layout}_{lines}{suffix}": f"{layout}_{lines}"
            for lines in LINES
            for suffix in ("", REPEATED)
        }
        for call in self._spans:
            for user in (user for view in self._views[call] for user in values.users(view)):
                name = names.get(products.called(user))
                if name and user not in fused and (matrices := self._matrices(user)):
                    wanted[(name, *matrices)].append(user)
                    fused.add(user)
        for (name, first, second), slabs in wanted.items():
            before = max(first.call, second.call, key=self._order.__getitem__)
            finish = functools.partial(self._replace_slabs, name, slabs, _is_turned(before))
            if _is_turned(before):
                kind, place = c.VectorType(self._ir.i32, 2), Place("turned_place")
            else:
                kind, place = c.TypeOf(slabs[0]), Place(f"{name}_place")
            yield _Read(kind, [Request(before, place, (first, second))], finish)

    def _matrices(self, slab: Ref) -> tuple[Matrix, Matrix] | None:
        """The two that make a slab, if they can be loaded at once."""
        blocks = values.arguments(slab)
        (first, i), (second, j) = map(products.origin, (blocks[0], blocks[-1]))
        if i is None or j is None or first not in self._spans:
            return None
        if self._spans[first] != self._spans.get(second) or _is_turned(first) != _is_turned(second):
            return None
        return Matrix(first, i), Matrix(second, j)

    def _replace_slabs(self, name: str, slabs: list[Ref], is_turned: bool, loaded: Ref) -> None:
        if is_turned:
            loaded = call_library(self._ir, f"{name}_turned", c.TypeOf(slabs[0]), loaded)
        for slab in slabs:
            values.replace(slab, loaded)

    def _blocks(self, call: Ref, fused: set[Ref]) -> Iterator[_Read]:
        """The matrices that something needs in PTX's layout."""
        views, used = self._views[call], set[int]()
        for view in views:
            if any(user not in fused and user not in views for user in values.users(view)):
                number = products.origin(view)[1]
                used.update(range(_MATRICES) if number is None else [number])
        numbers = sorted(number for number in used if number < _count(call))
        if _is_turned(call):
            kind, places = self._ir.int_type(16), [Place("half_place", row) for row in range(2)]
        else:
            kind, places = self._ir.i32, [Place("word_place")]
        matrices = [Matrix(call, number) for number in numbers]
        if requests := [Request(call, each, (m, m)) for m in matrices for each in places]:
            yield _Read(kind, requests, functools.partial(self._replace_blocks, call, numbers))

    def _replace_blocks(self, call: Ref, numbers: list[int], *loaded: Ref) -> None:
        ir, words = self._ir, list(loaded)
        if _is_turned(call):
            pairs = zip(loaded[::2], loaded[1::2], strict=True)
            words = [ir.vector(c.TypeOf(loaded[0]), pair) for pair in pairs]
        found = dict(zip(numbers, words, strict=True))
        blocks = [found.get(number, c.GetPoison(ir.i32)) for number in range(_MATRICES)]
        c.ReplaceAllUsesWith(call, ir.vector(ir.i32, blocks))
