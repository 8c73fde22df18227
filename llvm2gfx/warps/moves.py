"""Builds a fixed pattern of lanes from DPP, permlane, readlane or swizzle: one or two of them."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx.warps.lanes import LANES

Pattern = tuple[int | None, ...]
"""For each lane, the lane whose value it gets. None leaves it with what it had."""

_QUAD, _SHIFT_LEFT, SHIFT_RIGHT, _ROTATE_RIGHT = 0, 0x100, 0x110, 0x120  # DPP controls
_MIRROR, _HALF_MIRROR, _SHARE, _XOR = 0x140, 0x141, 0x150, 0x160
_SWIZZLE_ROTATE = 0xC000
_VALU, _LDS = 2, 5  # relative costs; a select with its mask costs as much as a VALU move
PERMUTE_COST = 8
"""Of `ds_bpermute` and its address."""
_SPOILT = -1
"""In a pattern, a lane that gets no lane's value."""


class Move(NamedTuple):
    """One instruction that moves values between lanes."""

    pattern: Pattern
    cost: int
    emit: Callable[[Builder, Ref, Ref], Ref]
    """Takes the values to move, and those that the lanes with None keep."""


class Plan(NamedTuple):
    """Moves, each with the lanes that are right already and that it would spoil."""

    steps: tuple[tuple[Move, list[int]], ...]

    @property
    def cost(self) -> int:
        """Relative to other plans'."""
        return sum(move.cost + _VALU * bool(spared) for move, spared in self.steps)

    def emit(self, ir: Builder, value: Ref, target: Target) -> Ref:
        """Move the lanes of an `i32`."""
        result, mask_type = value, ir.int_type(target.wave_size)
        for move, spared in self.steps:
            moved = move.emit(ir, value, result)
            if spared:
                mask = sum(1 << lane for lane in range(target.wave_size) if lane % 32 in spared)
                keeps = ir.intrinsic(
                    "llvm.amdgcn.inverse.ballot", [mask_type], ir.constant(mask_type, mask)
                )
                moved = ir.select(keeps, result, moved)
            result = moved
        return result


@functools.cache
def plan(sources: tuple[int, ...], needed: frozenset[int], target: Target) -> Plan | None:
    """The cheapest moves that between them give each `needed` lane the value of its source."""
    moving = {lane for lane in needed if sources[lane] != lane}
    if not moving:
        return Plan(())
    serves = {
        move: served
        for move in _moves(sources, target)
        if (served := {lane for lane in moving if move.pattern[lane] == sources[lane]})
    }
    options: list[tuple[Move, ...]] = [(move,) for move in serves if serves[move] == moving]
    plans = [_in_order(moves, sources, needed) for moves in options]
    if not any(each.cost <= _VALU for each in plans):
        pairs = ((a, b) for a in serves for b in serves if a != b)
        options = [(a, b) for a, b in pairs if serves[a] | serves[b] == moving]
        plans += [_in_order(moves, sources, needed) for moves in options]
    return min(plans, key=lambda each: each.cost, default=None)


def _in_order(moves: tuple[Move, ...], sources: tuple[int, ...], needed: frozenset[int]) -> Plan:
    held, steps = list(LANES), []
    for move in moves:
        spared = [
            lane
            for lane in needed
            if held[lane] == sources[lane] and move.pattern[lane] not in (None, sources[lane])
        ]
        steps.append((move, spared))
        for lane, source in enumerate(move.pattern):
            if source is not None and lane not in spared:
                held[lane] = source
    return Plan(tuple(steps))


def _moves(sources: tuple[int, ...], target: Target) -> Iterator[Move]:
    """The instructions worth trying for a pattern."""
    is_rdna = target.wave_size == 32
    quad = sum(source % 4 << 2 * lane for lane, source in enumerate(sources[:4]))
    yield _dpp(_QUAD + quad, lambda i: i & ~3 | quad >> 2 * (i % 4) & 3)
    yield _dpp(_MIRROR, lambda i: 15 - i)
    yield _dpp(_HALF_MIRROR, lambda i: i ^ 7)
    for step in {(source - lane) % 16 for lane, source in enumerate(sources)} - {0}:
        yield _dpp(_ROTATE_RIGHT + 16 - step, lambda i, step=step: (i + step) % 16)
        yield _dpp(_SHIFT_LEFT + step, lambda i, step=step: i + step, keeps=False)
        yield _dpp(SHIFT_RIGHT + 16 - step, lambda i, step=step: i + step - 16, keeps=False)
        for banks in (0b1111, 0b0101, 0b1010, 0b0011, 0b1100, 0b0111, 0b1110):
            yield _dpp(_SHIFT_LEFT + step, lambda i, step=step: i + step, banks)
            yield _dpp(SHIFT_RIGHT + 16 - step, lambda i, step=step: i + step - 16, banks)
    if is_rdna:
        yield _dpp(_SHARE + sources[0] % 16, lambda i: sources[0] % 16)
        yield _dpp(_XOR + sources[0] % 16, lambda i: i ^ sources[0] % 16)
        yield permlane(sources, across=False)
        yield permlane(sources, across=True)
    # This would read a lane that has exited, where the others give 0.
    if is_rdna and len(set(sources)) == 1:
        yield _readlane(sources[0])

    flipped = sources[0]
    kept = sum(bit for bit in (1, 2, 4, 8, 16) if (sources[bit] ^ flipped) & bit)
    yield _swizzle(kept | flipped << 10, lambda lane: lane & kept ^ flipped)
    for step in {(source - lane) % 32 for lane, source in enumerate(sources)} - {0}:
        yield _swizzle(_SWIZZLE_ROTATE | step << 5, lambda lane, step=step: (lane + step) % 32)


def dpp(
    ir: Builder, value: Ref, kept: Ref | None, control: int, *, rows: int = 15, banks: int = 15
) -> Ref:
    """A DPP move. Lanes that have no source, or are masked, get `kept`, or without that, 0."""
    fields = (ir.constant(ir.i32, field) for field in (control, rows, banks))
    old, gives_zero = kept or c.GetPoison(ir.i32), ir.constant(ir.i1, not kept)
    return ir.intrinsic("llvm.amdgcn.update.dpp", [ir.i32], old, value, *fields, gives_zero)


def _dpp(
    control: int, source_in_row: Callable[..., int], banks: int = 15, *, keeps: bool = True
) -> Move:
    row = [source_in_row(i) if banks >> i // 4 & 1 else -1 for i in range(16)]
    otherwise = None if keeps else _SPOILT
    pattern = tuple(
        lane & 16 | row[lane % 16] if 0 <= row[lane % 16] < 16 else otherwise for lane in LANES
    )
    # With no lane to keep, LLVM can fold the move into the instruction that uses it.
    is_total = None not in pattern

    def emit(ir: Builder, value: Ref, kept: Ref) -> Ref:
        return dpp(ir, value, None if is_total else kept, control, banks=banks)

    return Move(pattern, _VALU - is_total, emit)


def permlane(sources: tuple[int, ...], *, across: bool) -> Move:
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
