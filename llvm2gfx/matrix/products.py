"""Finds the matrix products of a block, and which of them can be done at once."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps.collectives import is_product

A, B, C = slice(0, 4), slice(4, 6), slice(6, None)
"""The arguments of a product."""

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


@dataclass
class Group:
    """Products that can all wait until the last of them, with the views of their results."""

    depths: dict[Ref, int] = field(default_factory=dict)
    """For each product, how many others of the group its C has gone through."""
    views: list[Ref] = field(default_factory=list)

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


def groups(block: Ref) -> Iterator[Group]:
    """Divide a block's products into groups."""
    group, results, views, has_loaded = Group(), set[Ref](), list[Ref](), False
    for instruction in values.block_instructions(block):
        operands = values.operands(instruction)
        multiplies = is_product(instruction)
        is_user = not results.isdisjoint(operands)
        if is_user and origin(instruction)[1] is not None:
            results.add(instruction)
            views.append(instruction)
            continue
        # To wait for the next step of k would keep the factors of both in registers.
        can_wait = multiplies and not has_loaded and results.isdisjoint(operands[: C.start])
        if is_user and not can_wait:
            yield group
            group, results, views = Group(), set(), []
        if multiplies:
            earlier = (group.depths.get(origin(each)[0], -1) for each in operands[C])
            group.depths[instruction] = 1 + max(earlier)
            group.views += views
            results.add(instruction)
            views, has_loaded = [], False
        has_loaded |= c.GetInstructionOpcode(instruction) in (Op.LOAD, Op.FENCE)
    if group.depths:
        yield group
