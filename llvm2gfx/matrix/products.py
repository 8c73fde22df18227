"""Finds the matrix products of a block, and which of them can be done at once."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps.collectives import is_product

A, B, C = slice(0, 4), slice(4, 6), slice(6, None)
"""The arguments of a product."""

_MAX_WAITING = 16  # of products whose results are in use, and would otherwise leave their registers
_ARITHMETIC = {
    *range(Op.ADD, Op.XOR + 1),
    *range(Op.TRUNC, Op.FCMP + 1),
    *(Op.SELECT, Op.FNEG, Op.FREEZE, Op.EXTRACT_ELEMENT, Op.INSERT_ELEMENT, Op.SHUFFLE_VECTOR),
}

Tile = list[Ref]
"""One m16n8 product, or two that share A and so make one of 16 by 16."""


def called(value: Ref) -> str:
    """The name of the function that a value is a call of, if it is one."""
    return values.name(values.callee(value)) if c.IsACallInst(value) else ""


def types(product: Ref) -> str:
    """The end of a product's name, such as `f16` or `s8_u8`."""
    return values.name(values.callee(product)).partition("mma_")[2]


def uncast(value: Ref) -> Ref:
    """A register, less any `freeze` or change of its type."""
    while c.GetInstructionOpcode(value) in (Op.BITCAST, Op.FREEZE):
        value = c.GetOperand(value, 0)
    return value


def origin(value: Ref) -> tuple[Ref, int | None]:
    """The vector that a register was taken from and its index there, or else itself and None."""
    value = uncast(value)
    if c.GetInstructionOpcode(value) == Op.EXTRACT_ELEMENT:
        vector, index = values.operands(value)
        if c.IsAConstantInt(index):
            return vector, values.integer(index)
    return value, None


def used_registers(call: Ref) -> Sequence[int | None]:
    """Those of a call's result that something reads."""
    indices = [origin(user)[1] for user in values.users(call)]
    return range(4) if None in indices else indices


def factors(tile: Tile) -> tuple[list[Ref], list[Ref]]:
    """The blocks of A and of B. With no partner, a product gives its columns twice."""
    left, right = values.arguments(tile[0]), values.arguments(tile[-1])[B]
    return left[A], [left[B][0], right[0], left[B][1], right[1]]


class Group:
    """Products that can all wait until the last of them."""

    def __init__(self) -> None:
        self.depths: dict[Ref, int] = {}
        """For each product, how many others of the group its C has gone through."""
        self.users: list[Ref] = []
        """What reads their results before the last, and must wait too."""

    @functools.cached_property
    def steps(self) -> list[list[Tile]]:
        """The tiles, in batches that each have one type and need only earlier batches."""
        batches: dict[tuple[int, str], list[Tile]] = defaultdict(list)
        unpaired: dict[object, Tile] = {}
        for product, depth in self.depths.items():
            batch = depth, types(product)
            key = batch, *map(uncast, values.arguments(product)[A])
            if tile := unpaired.pop(key, None):
                tile.append(product)
            else:
                unpaired[key] = [product]
                batches[batch].append(unpaired[key])
        return [batches[batch] for batch in sorted(batches)]


def groups(block: Ref, *, delay_arithmetic: bool) -> Iterator[Group]:
    """Divide a block's products into groups. To delay what uses them makes those larger."""
    group, results, computed, waiting, has_loaded = Group(), set[Ref](), set[Ref](), [], False
    for instruction in values.block_instructions(block):
        operands, multiplies = values.operands(instruction), is_product(instruction)
        takes_results, is_computed = (not own.isdisjoint(operands) for own in (results, computed))
        is_user = takes_results or is_computed
        is_view = takes_results and not is_computed and origin(instruction)[1] is not None
        if is_view or (is_user and delay_arithmetic and _is_arithmetic(instruction)):
            (results if is_view else computed).add(instruction)
            waiting.append(instruction)
            continue
        # To wait for the next step of k would keep the factors of both in registers.
        is_chained = multiplies and not has_loaded and results.isdisjoint(operands[: C.start])
        is_full = multiplies and computed and len(group.depths) >= _MAX_WAITING
        if is_computed or is_full or (takes_results and not is_chained):
            yield group
            group, results, computed, waiting = Group(), set(), set(), []
        if multiplies:
            earlier = (group.depths.get(origin(each)[0], -1) for each in operands[C])
            group.depths[instruction] = 1 + max(earlier)
            group.users += waiting
            results.add(instruction)
            waiting, has_loaded = [], False
        has_loaded |= c.GetInstructionOpcode(instruction) in (Op.LOAD, Op.FENCE)
    if group.depths:
        yield group


def _is_arithmetic(instruction: Ref) -> bool:
    operation = c.GetInstructionOpcode(instruction)
    if operation == Op.CALL:
        return called(instruction).startswith(("llvm.fma.", "llvm.fmuladd."))
    return operation in _ARITHMETIC
