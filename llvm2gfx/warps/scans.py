"""Integer prefix scans, which may combine their terms in any order.

A scan by `__shfl_up_sync` crosses from one row of 16 lanes to the next in each of its five steps.
DPP scans each row in four instructions, and one more carries the first row's total over.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx.warps import moves
from llvm2gfx.warps.collectives import thawed
from llvm2gfx.warps.lanes import EVERY_LANE, LANES, Lanes

Operation = Op | str
"""An instruction, or the name of an intrinsic."""

_IDENTITIES: dict[Operation, int] = {
    **dict.fromkeys((Op.ADD, Op.OR, Op.XOR, "llvm.umax"), 0),
    **dict.fromkeys((Op.AND, "llvm.umin"), 0xFFFFFFFF),
    "llvm.smin": 0x7FFFFFFF,
    "llvm.smax": 0x80000000,
}
_COUNTS_TWICE = (Op.ADD, Op.XOR)
_ROW_DISTANCES, _ROW = (1, 2, 4, 8), 16
_SAME_LANE, _FROM_ROW_BELOW, _ODD_ROWS = 0xE4, 0x142, 0b1010  # DPP controls, and a mask
_LAST_OF_THE_OTHER_ROW = tuple(lane ^ _ROW | 15 for lane in LANES)


class _Step(NamedTuple):
    """Each lane combines its value with that of the lane `distance` below, within `width` lanes."""

    operation: Operation
    distance: int
    width: int
    instructions: list[Ref]
    """From the shuffle to the result."""


class Scan(NamedTuple):
    """All the steps of a warp's scan, or one step of a row's."""

    steps: list[_Step]

    @property
    def instructions(self) -> list[Ref]:
        """What `emit` replaces. Only the last has other uses."""
        return [instruction for step in self.steps for instruction in step.instructions]

    def emit(self, ir: Builder, target: Target) -> None:
        """Replace the instructions."""
        first, *_, last = self.instructions
        operation, value = self.steps[0].operation, c.GetOperand(first, 1)
        identity = ir.constant(ir.i32, _IDENTITIES[operation])
        ir.before(last)
        for step in self.steps:
            if step.distance < _ROW:
                below = moves.dpp(ir, value, identity, moves.SHIFT_RIGHT + step.distance)
            elif target.wave_size == 64:
                below = moves.dpp(ir, value, identity, _FROM_ROW_BELOW, rows=_ODD_ROWS)
            else:
                totals = moves.permlane(_LAST_OF_THE_OTHER_ROW, across=True).emit(ir, value, value)
                below = moves.dpp(ir, totals, identity, _SAME_LANE, rows=_ODD_ROWS)
            if isinstance(operation, str):
                value = ir.intrinsic(operation, [ir.i32], value, below)
            else:
                value = ir.binary(operation, value, below)
        c.ReplaceAllUsesWith(last, value)
        for instruction in reversed(self.instructions):
            c.InstructionEraseFromParent(instruction)


def find(shuffles: Iterable[Ref], lanes: Lanes) -> Iterator[Scan]:
    """The scans that some shuffles of one block make up."""
    steps = {shuffle: step for shuffle in shuffles if (step := _step(shuffle, lanes))}
    for step in steps.values():
        if step.width == _ROW:
            yield Scan([step])
        elif step.distance == 1:
            chain = [step]
            while following := _following(chain[-1], steps):
                chain.append(following)
            if chain[-1].distance == _ROW:
                yield Scan(chain)


def _following(step: _Step, steps: dict[Ref, _Step]) -> _Step | None:
    users = values.users(step.instructions[-1])
    wanted = (step.operation, 2 * step.distance, step.width)
    for following in filter(None, map(steps.get, users)):
        if following[:3] == wanted and set(users) <= set(following.instructions):
            return following
    return None


def _step(shuffle: Ref, lanes: Lanes) -> _Step | None:
    sources = lanes.sources(shuffle)
    if not sources or not (found := _combination(shuffle, lanes)):
        return None
    operation, combining, instructions = found
    if operation not in _COUNTS_TWICE:
        combining = frozenset(lane for lane in combining if sources[lane] != lane)
    distance = min(combining, default=0)
    if distance not in (*_ROW_DISTANCES, _ROW):
        return None
    for width in (len(LANES), _ROW):
        is_scan = combining == {lane for lane in LANES if lane % width >= distance}
        if is_scan and all(sources[lane] == lane - distance for lane in combining):
            return _Step(operation, distance, width, instructions)
    return None


def _combination(shuffle: Ref, lanes: Lanes) -> tuple[Operation, frozenset[int], list[Ref]] | None:
    """Match `v op (test ? shuffled : identity)`, `test ? v op shuffled : v` or `v op shuffled`.

    Gives the operation, the lanes that do it, and the instructions.
    """
    own, instructions = thawed(c.GetOperand(shuffle, 1)), _with_freezes(shuffle)
    combining, otherwise = EVERY_LANE, None
    if choice := _choice(instructions[-1], lanes):
        select, combining, otherwise = choice
        instructions += _with_freezes(select)
    user = _only_user(instructions[-1])
    if not user or (operation := _operation(user)) is None:
        return None
    if set(map(thawed, values.operands(user)[:2])) != {own, thawed(instructions[-1])}:
        return None
    instructions += _with_freezes(user)
    if otherwise:
        is_neutral = values.integer(otherwise) == _IDENTITIES[operation]
        return (operation, combining, instructions) if is_neutral else None
    if (choice := _choice(instructions[-1], lanes)) and thawed(choice[2]) == own:
        return operation, choice[1], instructions + _with_freezes(choice[0])
    return operation, combining, instructions


def _with_freezes(value: Ref) -> list[Ref]:
    user = _only_user(value)
    is_frozen = user and c.GetInstructionOpcode(user) == Op.FREEZE
    return [value, *_with_freezes(user)] if user and is_frozen else [value]


def _choice(value: Ref, lanes: Lanes) -> tuple[Ref, frozenset[int], Ref] | None:
    """A select by lane that is a value's only use, the lanes that take it, and the other arm."""
    user = _only_user(value)
    if not user or c.GetInstructionOpcode(user) != Op.SELECT:
        return None
    condition, if_true, if_false = values.operands(user)
    taking, leaving = (lanes.where(condition, value == arm) for arm in (if_true, if_false))
    return None if taking & leaving else (user, taking, if_false if value == if_true else if_true)


def _only_user(value: Ref) -> Ref | None:
    """Another block may be run by fewer lanes, so it does not count."""
    users = values.users(value)
    is_near = len(users) == 1 and c.GetInstructionParent(users[0]) == c.GetInstructionParent(value)
    return users[0] if is_near else None


def _operation(instruction: Ref) -> Operation | None:
    opcode = c.GetInstructionOpcode(instruction)
    if opcode == Op.CALL:
        name = values.name(values.callee(instruction)).rpartition(".")[0]
        return name if name in _IDENTITIES else None
    return Op(opcode) if opcode in _IDENTITIES else None
