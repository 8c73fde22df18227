"""Replaces products with calls of the device library, which `device/tiles.h` describes.

Each tile becomes `leave(multiply(rows(A), columns(B), enter(C)))`. `enter` and `leave` move sums
to and from the layout of the matrix instructions, and `residence.py` removes most of them.
"""

import functools
from collections.abc import Callable, Sequence

from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX
from kermes.targets import MatrixUnit
from llvm2gfx.matrix import products
from llvm2gfx.matrix.products import A, B, C, Group, Tile

GENERIC = "generic"
LINES = ("rows", "columns")
"""What the library calls the lines of A and of B."""
REPEATED = "_repeated"
_WORDS_IN_A_LINE = 8


def layout_for(types: str, unit: MatrixUnit | None) -> str:
    """The prefix of the library's functions for a kind of product."""
    return unit.layout if unit and types in unit.types else GENERIC


def call_library(ir: Builder, name: str, result: Ref, *arguments: Ref) -> Ref:
    """Call one of the library's matrix functions."""
    function = ir.module.function(PREFIX + name)
    if not function:
        function = ir.declare(PREFIX + name, result, [*map(c.TypeOf, arguments)])
        attributes.add(function, "memory", 0)  # none, so that a call can be dead
        for promise in ("convergent", "nounwind", "willreturn"):
            attributes.add(function, promise)
    return ir.call(function, *arguments)


def _factors(tile: Tile) -> tuple[list[Ref], list[Ref]]:
    """The blocks of A and of B. With no partner, a product gives its columns twice."""
    left, right = values.arguments(tile[0]), values.arguments(tile[-1])[B]
    return left[A], [left[B][0], right[0], left[B][1], right[1]]


def _used_registers(product: Ref) -> Sequence[int | None]:
    indices = [products.origin(user)[1] for user in values.users(product)]
    return range(4) if None in indices else indices


class Emitter:
    """Rewrites one group of products."""

    def __init__(self, ir: Builder, group: Group, unit: MatrixUnit | None, wave_size: int) -> None:
        self._ir, self._group, self._unit, self._wave_size = ir, group, unit, wave_size
        self._last = next(reversed(group.depths))
        self._results: dict[tuple[Ref, int | None], Ref] = {}
        self._sums = c.VectorType(ir.i32, 8)

    def run(self) -> None:
        """Emit the tiles where the last product is, and delete the products."""
        ir = self._ir.before(self._last)
        for tiles in self._group.steps():
            self._step(tiles)
        for product in self._group.depths:
            kind = c.TypeOf(product)
            registers = [self._results[product, i] for i in range(c.GetVectorSize(kind))]
            c.ReplaceAllUsesWith(product, ir.vector(c.GetElementType(kind), registers))
        for view in self._group.views:
            c.InstructionRemoveFromParent(view)
            c.InsertIntoBuilder(ir.ref, view)
        for product in self._group.depths:
            c.InstructionEraseFromParent(product)

    def _call(self, name: str, result: Ref, *arguments: Ref) -> Ref:
        return call_library(self._ir, name, result, *arguments)

    def _step(self, tiles: list[Tile]) -> None:
        ir, types = self._ir, products.types(tiles[0][0])
        layout = layout_for(types, self._unit)
        count = c.GetVectorSize(c.TypeOf(tiles[0][0]))
        suffix, types = ("_halves", "f16") if types == "f16_f16" else ("", types)
        sums = [
            self._call(f"{layout}_enter{suffix}", self._sums, *self._addends(tile, count))
            for tile in tiles
        ]
        generic = functools.partial(self._generic, types, tiles)
        native = functools.partial(self._native, layout, types, tiles)
        if layout == GENERIC:
            sums = generic(sums)
        elif self._wave_size == 32:
            sums = native(sums)
        else:
            # MFMA takes over the registers of both warps, so one that is alone does without it.
            # As two arms of one branch, these would keep old and new sums in registers at once.
            sums = self._only_if(generic, sums, wave_is_whole=False)
            sums = self._only_if(native, sums, wave_is_whole=True)
        for tile, total in zip(tiles, sums, strict=True):
            if suffix:
                total = self._call("round_to_halves", self._sums, total)
            result = self._call(f"{layout}_leave{suffix}", c.VectorType(ir.i32, 2 * count), total)
            for index in range(count * len(tile)):
                self._results[tile[index // count], index % count] = ir.element(result, index)

    def _addends(self, tile: Tile, count: int) -> list[Ref]:
        """A tile's C. Poison stands for registers whose results nothing reads."""
        ir = self._ir
        registers = [c.GetPoison(ir.i32)] * (2 * count)
        for half, product in enumerate(tile):
            used = _used_registers(product)
            for index, addend in enumerate(values.arguments(product)[C]):
                if index in used:
                    latest = self._results.get(products.origin(addend), addend)
                    registers[half * count + index] = ir.cast(Op.BITCAST, latest, ir.i32)
        return registers

    def _native(self, layout: str, types: str, tiles: list[Tile], sums: list[Ref]) -> list[Ref]:
        assert self._unit
        ir, results = self._ir, []
        kind = c.VectorType(ir.i32, self._unit.factor_registers // 2)

        @functools.cache
        def slab(lines: str, *blocks: Ref) -> Ref:
            if all(values.integer(block) == 0 for block in blocks):
                return Ref(c.ConstNull(kind))
            if blocks[0] == blocks[1]:
                return self._call(f"{layout}_{lines}{REPEATED}", kind, blocks[0])
            return self._call(f"{layout}_{lines}", kind, *blocks)

        for tile, addend in zip(tiles, sums, strict=True):
            slabs = [
                slab(lines, *blocks[k : k + 2])
                for lines, blocks in zip(LINES, _factors(tile), strict=True)
                for k in (0, 2)
            ]
            is_short = ir.constant(ir.i1, slabs[-1] == c.ConstNull(kind))
            results.append(self._call(f"{layout}_{types}", self._sums, *slabs, addend, is_short))
        return results

    def _end_block(self) -> tuple[Ref, Ref]:
        """Put what has been emitted in a block that lacks its branch. Also gives the next one."""
        done = rewriting.split_before(self._ir, self._last)
        self._ir.at_end(done)
        return done, c.GetInstructionParent(self._last)

    def _generic(self, types: str, tiles: list[Tile], sums: list[Ref]) -> list[Ref]:
        """One loop over k for all the tiles, which keeps the code short and shares shuffles."""
        ir = self._ir
        before, rest = self._end_block()
        c.BuildBr(ir.ref, rest)
        ir.before(self._last)
        word, *totals = [ir.phi([first], [before]) for first in (ir.constant(ir.i32, 0), *sums)]
        factor = functools.cache(lambda *blocks: ir.vector(ir.i32, blocks))
        results = [
            self._call(f"{GENERIC}_{types}", self._sums, factor(*a), factor(*b), total, word)
            for (a, b), total in zip(map(_factors, tiles), totals, strict=True)
        ]
        following = ir.binary(Op.ADD, word, ir.constant(ir.i32, 1))
        again = ir.compare(Compare.ULT, following, ir.constant(ir.i32, _WORDS_IN_A_LINE))
        body, rest = self._end_block()
        c.BuildCondBr(ir.ref, again, body, rest)
        for phi, value in zip((word, *totals), (following, *results), strict=True):
            c.AddIncoming(phi, values.array([value])[0], *values.array([body]))
        ir.before(self._last)
        return results

    def _only_if(
        self, multiply: Callable[[list[Ref]], list[Ref]], sums: list[Ref], *, wave_is_whole: bool
    ) -> list[Ref]:
        ir = self._ir
        is_whole = self._call("is_whole_wave", ir.i1)
        likely = ir.intrinsic("llvm.expect", [ir.i1], is_whole, ir.constant(ir.i1, True))
        before, rest = self._end_block()
        branch = c.BuildCondBr(ir.ref, likely, rest, rest)
        ir.before(self._last)
        results = multiply(sums)
        arm, rest = self._end_block()
        c.BuildBr(ir.ref, rest)
        c.SetSuccessor(branch, int(wave_is_whole), rest)
        ir.before(self._last)
        return [ir.phi(pair, [before, arm]) for pair in zip(sums, results, strict=True)]
