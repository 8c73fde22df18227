"""Shuffles whose source lane depends on nothing but the lane's own number.

`ds_bpermute` takes any pattern, but goes through the LDS unit and needs an address. A fixed
pattern is built from DPP, permlane, readlane or swizzle instead, where one or two of them do.
"""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx.warps import collectives

LANES = range(32)
Pattern = tuple[int | None, ...]
"""For each lane, the lane whose value it gets. None leaves it with what it had."""

_MAX_DEPTH = 24
_QUAD, _SHIFT_LEFT, _SHIFT_RIGHT, _ROTATE_RIGHT = 0, 0x100, 0x110, 0x120  # DPP controls
_MIRROR, _HALF_MIRROR, _SHARE, _XOR = 0x140, 0x141, 0x150, 0x160
_SWIZZLE_ROTATE = 0xC000
_VALU, _LDS = 2, 5  # relative costs; a select with its mask costs as much as a VALU move


class Move(NamedTuple):
    """One instruction that moves values between lanes."""

    pattern: Pattern
    cost: int
    emit: Callable[[Builder, Ref, Ref], Ref]
    """Takes the values to move, and those that the lanes with None keep."""


def use_fixed_patterns(ir: Builder, target: Target) -> None:
    """Replace each shuffle that has a cheaper form."""
    tables: dict[Ref, list[Ref] | None] = {}
    for call in collectives.calls(ir.module, "shuffle"):
        _, value, lane = values.arguments(call)
        table = _for_each_lane(ir.before(call), lane, tables, _MAX_DEPTH)
        wanted = tuple(map(values.integer, table)) if table else (None,)
        moves = _plan(wanted, target) if set(wanted) <= set(LANES) else None
        if moves is not None:
            values.replace(call, _emit(ir, moves, wanted, value, target))


def _for_each_lane(
    ir: Builder, value: Ref, known: dict[Ref, list[Ref] | None], depth: int
) -> list[Ref] | None:
    """The constant that a value is in each lane, folded by LLVM, if it is one."""
    if value not in known:
        if c.IsAConstantInt(value):
            known[value] = [value] * len(LANES)
        elif collectives.kind(value) == "laneid":
            known[value] = [ir.constant(ir.i32, lane) for lane in LANES]
        elif depth and (fold := _folder(ir, value)):
            inputs = values.arguments(value) if c.IsACallInst(value) else values.operands(value)
            columns = [_for_each_lane(ir, each, known, depth - 1) for each in inputs]
            rows = zip(*filter(None, columns), strict=True)
            known[value] = [fold(*row) for row in rows] if all(columns) else None
    return known.setdefault(value, None)


_EXTREMES = {
    "llvm.umin": Compare.ULT,
    "llvm.umax": Compare.UGT,
    "llvm.smin": Compare.SLT,
    "llvm.smax": Compare.SGT,
}


def _folder(ir: Builder, value: Ref) -> Callable[..., Ref] | None:
    """What computes an instruction. On constants, the builder folds and emits nothing."""
    operation = c.GetInstructionOpcode(value)
    if operation in (Op.ADD, Op.SUB, Op.MUL) or Op.SHL <= operation <= Op.XOR:
        return functools.partial(ir.binary, operation)
    if Op.TRUNC <= operation <= Op.SEXT:
        return lambda source: ir.cast(operation, source, c.TypeOf(value))
    if operation == Op.ICMP:
        return functools.partial(ir.compare, c.GetICmpPredicate(value))
    if operation == Op.CALL and (order := _EXTREMES.get(values.name(values.callee(value))[:9])):
        return lambda left, right: ir.select(ir.compare(order, left, right), left, right)
    if operation == Op.CALL and values.name(values.callee(value)).startswith("llvm.usub.sat"):
        return lambda a, b: ir.binary(Op.SUB, a, ir.select(ir.compare(Compare.ULT, a, b), a, b))
    folders: dict[int, Callable[..., Ref]] = {Op.SELECT: ir.select, Op.FREEZE: lambda same: same}
    return folders.get(operation)


@functools.cache
def _plan(wanted: Pattern, target: Target) -> tuple[Move, ...] | None:
    """The cheapest moves that between them give every lane what it wants."""
    moving = frozenset(lane for lane in LANES if wanted[lane] != lane)
    if not moving:
        return ()
    serves = {
        move: served
        for move in _moves(wanted, target)
        if (served := {lane for lane in moving if move.pattern[lane] == wanted[lane]})
    }
    plans: list[tuple[Move, ...]] = [(move,) for move in serves if serves[move] == moving]
    plans += [(a, b) for a in serves for b in serves if a != b and serves[a] | serves[b] == moving]

    def cost(plan: tuple[Move, ...]) -> int:
        steps = zip(plan, _lanes_to_spare(plan, wanted), strict=True)
        return sum(move.cost + _VALU * bool(spared) for move, spared in steps)

    return min(plans, key=cost, default=None)


def _lanes_to_spare(plan: tuple[Move, ...], wanted: Pattern) -> Iterator[list[int]]:
    """For each move, the lanes that are right already and that it would spoil."""
    held: list[int | None] = list(LANES)
    for move in plan:
        spared = [
            lane
            for lane, source in enumerate(move.pattern)
            if held[lane] == wanted[lane] and source not in (None, wanted[lane])
        ]
        yield spared
        for lane, source in enumerate(move.pattern):
            if source is not None and lane not in spared:
                held[lane] = source


def _emit(ir: Builder, plan: tuple[Move, ...], wanted: Pattern, value: Ref, target: Target) -> Ref:
    result, mask_type = value, ir.int_type(target.wave_size)
    for move, spared in zip(plan, _lanes_to_spare(plan, wanted), strict=True):
        moved = move.emit(ir, value, result)
        if spared:
            mask = sum(1 << lane for lane in range(target.wave_size) if lane % 32 in spared)
            keeps = ir.intrinsic(
                "llvm.amdgcn.inverse.ballot", [mask_type], ir.constant(mask_type, mask)
            )
            moved = ir.select(keeps, result, moved)
        result = moved
    return result


def _moves(wanted: Pattern, target: Target) -> Iterator[Move]:
    """The instructions worth trying for a pattern."""
    sources = [source or 0 for source in wanted]
    is_rdna = target.wave_size == 32
    quad = sum(source % 4 << 2 * lane for lane, source in enumerate(sources[:4]))
    yield _dpp(_QUAD + quad, lambda i: i & ~3 | quad >> 2 * (i % 4) & 3)
    yield _dpp(_MIRROR, lambda i: 15 - i)
    yield _dpp(_HALF_MIRROR, lambda i: i ^ 7)
    for step in {(source - lane) % 16 for lane, source in enumerate(sources)} - {0}:
        yield _dpp(_ROTATE_RIGHT + 16 - step, lambda i, step=step: (i + step) % 16)
        for banks in (0b1111, 0b0101, 0b1010, 0b0011, 0b1100, 0b0111, 0b1110):
            yield _dpp(_SHIFT_LEFT + step, lambda i, step=step: i + step, banks)
            yield _dpp(_SHIFT_RIGHT + 16 - step, lambda i, step=step: i + step - 16, banks)
    if is_rdna:
        yield _dpp(_SHARE + sources[0] % 16, lambda i: sources[0] % 16)
        yield _dpp(_XOR + sources[0] % 16, lambda i: i ^ sources[0] % 16)
        yield _permlane(sources, across=False)
        yield _permlane(sources, across=True)
        yield _readlane(sources[0])

    flipped = sources[0]
    kept = sum(bit for bit in (1, 2, 4, 8, 16) if (sources[bit] ^ flipped) & bit)
    yield _swizzle(kept | flipped << 10, lambda lane: lane & kept ^ flipped)
    for step in {(source - lane) % 32 for lane, source in enumerate(sources)} - {0}:
        yield _swizzle(_SWIZZLE_ROTATE | step << 5, lambda lane, step=step: (lane + step) % 32)


def _dpp(control: int, source_in_row: Callable[..., int], banks: int = 0b1111) -> Move:
    row = [source_in_row(i) if banks >> i // 4 & 1 else -1 for i in range(16)]
    pattern = tuple(
        lane & 16 | row[lane % 16] if 0 <= row[lane % 16] < 16 else None for lane in LANES
    )
    is_total = None not in pattern

    def emit(ir: Builder, value: Ref, kept: Ref) -> Ref:
        # With no lane to keep, LLVM can fold the move into the instruction that uses it.
        old = c.GetPoison(ir.i32) if is_total else kept
        fields = (ir.constant(ir.i32, field) for field in (control, 0b1111, banks))
        return ir.intrinsic(
            "llvm.amdgcn.update.dpp", [ir.i32], old, value, *fields, ir.constant(ir.i1, is_total)
        )

    return Move(pattern, _VALU - is_total, emit)


def _permlane(sources: list[int], *, across: bool) -> Move:
    """Each lane reads any lane of its own row of 16, or of the other. Both rows choose alike."""
    choices = [0] * 16
    for lane, source in enumerate(sources):
        if source != lane and bool((source ^ lane) & 16) == across:
            choices[lane % 16] = source % 16
    selectors = sum(choice << 4 * index for index, choice in enumerate(choices))

    def emit(ir: Builder, value: Ref, _: Ref) -> Ref:
        name = "llvm.amdgcn.permlanex16" if across else "llvm.amdgcn.permlane16"
        halves = (ir.constant(ir.i32, selectors >> shift & 0xFFFFFFFF) for shift in (0, 32))
        flags = ir.constant(ir.i1, False), ir.constant(ir.i1, True)
        return ir.intrinsic(name, [ir.i32], c.GetPoison(ir.i32), value, *halves, *flags)

    pattern = tuple((lane & 16) ^ (16 * across) | choices[lane % 16] for lane in LANES)
    return Move(pattern, _VALU + 1, emit)


def _readlane(source: int) -> Move:
    def emit(ir: Builder, value: Ref, _: Ref) -> Ref:
        return ir.intrinsic("llvm.amdgcn.readlane", [ir.i32], value, ir.constant(ir.i32, source))

    return Move((source,) * len(LANES), 1, emit)


def _swizzle(control: int, source_of: Callable[..., int]) -> Move:
    def emit(ir: Builder, value: Ref, _: Ref) -> Ref:
        return ir.intrinsic("llvm.amdgcn.ds.swizzle", [], value, ir.constant(ir.i32, control))

    return Move(tuple(map(source_of, LANES)), _LDS, emit)
