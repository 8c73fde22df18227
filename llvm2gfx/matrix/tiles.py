"""Replaces products with calls of the device library, which `device/tiles.h` describes.

Each tile becomes `leave(multiply(rows(A), columns(B), enter(C)))`, where `rows` and `columns` are
called for each slab that is not loaded. `enter` and `leave` move sums to and from the layout of the
matrix instructions, and `residence.py` removes most of them.
"""

import functools
import itertools
from collections.abc import Callable, Sequence

from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX
from kermes.targets import MatrixUnit
from llvm2gfx.matrix import products
from llvm2gfx.matrix.products import C, Group, Tile

GENERIC = "generic"
LINES = ("rows", "columns")
"""What the library calls the lines of A and of B."""
Loaded = dict[Ref, list[Ref | None]]
"""By a tile's first product, which of its four operands `factors.py` has loaded."""
_WORDS_IN_A_LINE = 8
_Multiply = Callable[[list[Ref]], list[Ref]]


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


class Emitter:
    """Rewrites one group of products."""

    def __init__(
        self, ir: Builder, group: Group, unit: MatrixUnit | None, wave_size: int, loaded: Loaded
    ) -> None:
        self._ir, self._group, self._unit, self._wave_size = ir, group, unit, wave_size
        self._loaded = loaded
        self._last = next(reversed(group.depths))
        self._results: dict[tuple[Ref, int | None], Ref] = {}
        self._sums = c.VectorType(ir.i32, 8)

    def run(self) -> None:
        """Emit the tiles where the last product is, and delete the products."""
        ir = self._ir.before(self._last)
        for tiles in self._group.steps:
            self._step(tiles)
        for product in self._group.depths:
            kind = c.TypeOf(product)
            registers = [self._results[product, i] for i in range(c.GetVectorSize(kind))]
            c.ReplaceAllUsesWith(product, ir.vector(c.GetElementType(kind), registers))
        for user in self._group.users:
            c.InstructionRemoveFromParent(user)
            c.InsertIntoBuilder(ir.ref, user)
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
        if layout == GENERIC:
            sums = generic(sums)
        elif self._wave_size == 32:
            sums = self._native(f"{layout}_{types}", self._operands(layout, tiles), sums)
        else:
            sums = self._for_two_warps(layout, types, tiles, sums, generic)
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
            used = products.used_registers(product)
            for index, addend in enumerate(values.arguments(product)[C]):
                if index in used:
                    latest = self._results.get(products.origin(addend), addend)
                    registers[half * count + index] = ir.cast(Op.BITCAST, latest, ir.i32)
        return registers

    def _for_two_warps(
        self, layout: str, types: str, tiles: list[Tile], sums: list[Ref], generic: _Multiply
    ) -> list[Ref]:
        """MFMA takes over the registers of both warps, so one that is alone does without it."""
        ir, operands = self._ir, self._operands(layout, tiles)
        native = functools.partial(self._native, f"{layout}_{types}", operands)
        if not (types == "f16" and self._unit and self._unit.flushes_f16):
            return self._either(native, generic, sums, "is_whole_wave")
        careful = functools.partial(self._native, f"{layout}_f16_with_subnormals", operands)
        rare = functools.partial(self._either, careful, generic, test="is_whole_wave")
        if len(tiles) == 1:
            return rare(sums)
        smallest = ir.constant(ir.i32, -1)
        for operand in dict.fromkeys(itertools.chain(*operands)):
            smallest = self._call("smallest", ir.i32, operand, smallest)
        return self._either(native, rare, sums, "is_whole_and_normal", smallest)

    def _native(self, name: str, operands: list[list[Ref]], sums: list[Ref]) -> list[Ref]:
        ir = self._ir
        return [
            self._call(name, self._sums, *own, addend, ir.constant(ir.i1, c.IsNull(own[-1])))
            for own, addend in zip(operands, sums, strict=True)
        ]

    def _operands(self, layout: str, tiles: list[Tile]) -> list[list[Ref]]:
        """For each tile, two of A and two of B."""
        assert self._unit
        ir, kind = self._ir, c.VectorType(self._ir.i32, self._unit.factor_registers // 2)

        @functools.cache
        def slab(lines: str, *blocks: Ref) -> Ref:
            if all(values.integer(block) == 0 for block in blocks):
                return Ref(c.ConstNull(kind))
            if blocks[0] == blocks[1]:
                return self._call(f"{layout}_{lines}_repeated", kind, blocks[0])
            return self._call(f"{layout}_{lines}", kind, *blocks)

        @functools.cache
        def factor(lines: str, blocks: tuple[Ref, ...], *loaded: Ref | None) -> list[Ref]:
            slabs = [own or slab(lines, *blocks[2 * k : 2 * k + 2]) for k, own in enumerate(loaded)]
            if self._wave_size == 32 or all(loaded):
                return slabs
            words = self._interleaved(slabs)  # MFMA takes one warp's words at a time
            return [ir.vector(ir.i32, words[:2]), ir.vector(ir.i32, words[2:])]

        found = []
        for tile in tiles:
            (a, b), loaded = products.factors(tile), self._loaded.get(tile[0], [None] * 4)
            found.append(
                factor(LINES[0], (*a,), *loaded[:2]) + factor(LINES[1], (*b,), *loaded[2:])
            )
        return found

    def _interleaved(self, pairs: Sequence[Ref]) -> list[Ref]:
        return [self._ir.element(pair, index) for index in range(2) for pair in pairs]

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
        results = [
            self._generic_word(types, tile, total, word)
            for tile, total in zip(tiles, totals, strict=True)
        ]
        following = ir.binary(Op.ADD, word, ir.constant(ir.i32, 1))
        again = ir.compare(Compare.ULT, following, ir.constant(ir.i32, _WORDS_IN_A_LINE))
        body, rest = self._end_block()
        c.BuildCondBr(ir.ref, again, body, rest)
        for phi, value in zip((word, *totals), (following, *results), strict=True):
            c.AddIncoming(phi, values.array([value])[0], *values.array([body]))
        ir.before(self._last)
        return results

    def _generic_word(self, types: str, tile: Tile, sums: Ref, word: Ref) -> Ref:
        ir, factors = self._ir, products.factors(tile)
        if loaded := [*filter(None, self._loaded.get(tile[0], ()))]:
            factors = self._interleaved(loaded[:2]), self._interleaved(loaded[2:])
            word = self._call("lone_word", ir.i32, word)
        a, b = (ir.vector(ir.i32, blocks) for blocks in factors)
        return self._call(f"{GENERIC}_{types}", self._sums, a, b, sums, word)

    def _either(
        self, usual: _Multiply, rare: _Multiply, sums: list[Ref], test: str, *arguments: Ref
    ) -> list[Ref]:
        """Choose by a function of the library, which gives the whole wave one answer.

        As two arms of one branch, the two would keep old and new sums in registers at once.
        """
        ir = self._ir
        for multiply in (rare, usual):
            is_usual = self._call(test, ir.i1, *arguments)
            likely = ir.intrinsic("llvm.expect", [ir.i1], is_usual, ir.constant(ir.i1, True))
            before, rest = self._end_block()
            branch = c.BuildCondBr(ir.ref, likely, rest, rest)
            ir.before(self._last)
            results = multiply(sums)
            arm, rest = self._end_block()
            c.BuildBr(ir.ref, rest)
            c.SetSuccessor(branch, int(multiply is usual), rest)
            ir.before(self._last)
            sums = [ir.phi(pair, [before, arm]) for pair in zip(sums, results, strict=True)]
        return sums
