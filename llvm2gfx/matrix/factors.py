"""Loads the factors that come from `ldmatrix` straight into a matrix instruction's layout.

The loads are where the `ldmatrix` is, so they see the memory that it would. The result goes round
loops in phis of its own. Other phis are not followed: each lane may choose differently there.

On RDNA each slab is loaded alone. On CDNA a load gives the whole wave one warp's factor, with
another order of k than registers get. So a product has both its factors loaded, or neither.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.values import Ref
from kermes.targets import MatrixUnit
from llvm2gfx.matrix import loads, products
from llvm2gfx.matrix.addresses import NEXT_MATRIX, NEXT_WARP, Addresses, Matrix, Place, Request
from llvm2gfx.matrix.company import Company
from llvm2gfx.matrix.products import Tile
from llvm2gfx.matrix.tiles import LINES, Loaded, call_library, layout_for


class _Part(NamedTuple):
    """A slab, or a whole factor: the origins of its blocks."""

    lines: str
    blocks: tuple[tuple[Ref, int | None], ...]

    @classmethod
    def of(cls, lines: str, blocks: Sequence[Ref]) -> "_Part":
        return cls(lines, tuple(map(products.origin, blocks)))

    def coming_from(self, block: Ref) -> "_Part":
        """What a part that is in phis was before."""
        edges = (values.incoming(phi) for phi, _ in self.blocks)
        return self.of(self.lines, [next(v for v, b in own if b == block) for own in edges])


class Factors:
    """Those of one function. Its calls of `ldmatrix` are given in their order."""

    def __init__(self, ir: Builder, unit: MatrixUnit, company: Company, calls: list[Ref]) -> None:
        self._ir, self._unit, self._company = ir, unit, company
        self._spans, self._order = (
            dict(loads.spans(calls)),
            {call: n for n, call in enumerate(calls)},
        )
        self._values: dict[_Part, list[Ref]] = {}

    def load(self, tiles: list[Tile]) -> Loaded:
        """Emit the loads for some tiles."""
        chosen = {tile[0]: self._parts(tile) for tile in tiles}
        leaves = {
            leaf: None
            for parts in chosen.values()
            for _, sources in parts
            for leaf in sources or ()
        }
        self._emit(sorted(leaves, key=lambda leaf: self._order[self._last_call(leaf)]))
        return {
            product: [
                operand
                for part, sources in parts
                for operand in (self._value(part) if sources else [None])
            ]
            for product, parts in chosen.items()
            if any(sources for _, sources in parts)
        }

    def _parts(self, tile: Tile) -> list[tuple[_Part, list[_Part] | None]]:
        """A tile's parts, each with those in memory that it comes from if it is to be loaded."""
        if layout_for(products.types(tile[0]), self._unit) != self._unit.layout:
            return []
        size, block = 4 if self._company.has_two_warps else 2, c.GetInstructionParent(tile[0])
        parts = [
            _Part.of(lines, blocks[start : start + size])
            for lines, blocks in zip(LINES, products.factors(tile), strict=True)
            for start in range(0, 4, size)
        ]
        found = [(part, self._sources(part, block)) for part in parts]
        is_mixed = not all(sources for _, sources in found)
        return [] if is_mixed and self._company.has_two_warps else found

    def _sources(self, part: _Part, user: Ref) -> list[_Part] | None:
        seen, leaves = [part], []
        for each in seen:
            if self._is_in_memory(each):
                block = c.GetInstructionParent(self._last_call(each))
                if not self._company.have_same_warps(block, user):
                    return None
                leaves.append(each)
            elif edges := self._edges(each):
                seen += [found for found in map(each.coming_from, edges) if found not in seen]
            else:
                return None
        return leaves

    def _is_in_memory(self, part: _Part) -> bool:
        if any(number is None or call not in self._spans for call, number in part.blocks):
            return False
        return len({(self._spans[call], loads.is_turned(call)) for call, _ in part.blocks}) == 1

    def _edges(self, part: _Part) -> list[Ref]:
        """The way into a loop and the way round it, if a part is in the phis at its top."""
        if not all(c.IsAPHINode(phi) and number is None for phi, number in part.blocks):
            return []
        header, *others = {c.GetInstructionParent(phi) for phi, _ in part.blocks}
        loop = self._company.loop(header)
        edges = [block for _, block in values.incoming(part.blocks[0][0])]
        return edges if not others and loop and loop.header == header and len(edges) == 2 else []

    def _last_call(self, part: _Part) -> Ref:
        return max((call for call, _ in part.blocks), key=self._order.__getitem__)

    def _places(self, part: _Part) -> list[list[tuple[Place, ...]]]:
        """For each operand that a part gives, where its loads read."""
        name = f"{self._unit.layout}_{part.lines}_place"
        is_turned = loads.is_turned(part.blocks[0][0])
        if not self._company.has_two_warps:
            return [[(Place("turned_place" if is_turned else name),)]]
        return [
            [
                (Place(name, i * NEXT_WARP, half), Place("lone_place", i * NEXT_MATRIX, half))
                for half in (range(4) if is_turned else [None])
            ]
            for i in range(2)
        ]

    def _emit(self, leaves: list[_Part]) -> None:
        ir, places = self._ir, {leaf: self._places(leaf) for leaf in leaves}
        requests = [
            Request(self._last_call(leaf), each, tuple(Matrix(b, n or 0) for b, n in leaf.blocks))
            for leaf in leaves
            for each in itertools.chain(*places[leaf])
        ]
        pointers = iter(Addresses(ir, self._company).pointers(requests))
        for leaf in leaves:
            ir.before(self._last_call(leaf))
            operands = ([*itertools.islice(pointers, len(own))] for own in places[leaf])
            self._values[leaf] = [self._operand(leaf, own) for own in operands]

    def _operand(self, leaf: _Part, pointers: list[Ref]) -> Ref:
        ir, words = self._ir, self._unit.factor_registers // 2
        if self._company.has_two_warps or not loads.is_turned(leaf.blocks[0][0]):
            return loads.load_words(ir, pointers, words)
        name, kind = f"{self._unit.layout}_{leaf.lines}_turned", c.VectorType(ir.i32, words)
        return call_library(ir, name, kind, loads.load_words(ir, pointers, 2))

    def _value(self, part: _Part) -> list[Ref]:
        if part not in self._values:
            ir, edges = self._ir, self._edges(part)
            kind = c.VectorType(ir.i32, self._unit.factor_registers // 2)
            ir.before(part.blocks[0][0])
            phis = [ir.phi([c.GetPoison(kind)] * 2, edges) for _ in range(len(part.blocks) // 2)]
            self._values[part] = phis
            for index, block in enumerate(edges):
                for phi, value in zip(phis, self._value(part.coming_from(block)), strict=True):
                    c.SetOperand(phi, index, value)
        return self._values[part]
