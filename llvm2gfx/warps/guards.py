"""Finds the branches that need scheduling only if they really part a warp.

In `if (test) shuffle(); shuffle();` the lanes that fail the test must meet the others' first call
with their second. Nearly always, though, whole warps agree on such a test. So the code stays as it
is, and a guard at the branch sends a warp that does part to a scheduled copy.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.block_set import BlockSet
from llvm2gfx.warps.flow import Flow, ancestors, reachable
from llvm2gfx.warps.uniformity import Split, Uniformity, Varies

WHOLE_WARP = None
"""Stands for a mask that is not known at the branch."""


class Guard(NamedTuple):
    """A branch, from which a scheduled copy of the code must run as far as `exit`."""

    block: Ref
    masks: list[list[Ref | None]]
    """For each successor, the mask, if any, that must name no lane that takes the other."""
    exit: Ref


def meeting_places(
    flow: Flow, operations: Mapping[Ref, Ref]
) -> dict[collectives.Meeting, BlockSet]:
    """The blocks at which lanes may wait for each thing."""
    found = defaultdict(list)
    for block, call in operations.items():
        if meeting := collectives.meeting(call):
            found[meeting].append(block)
    return {meeting: flow.set_of(blocks) for meeting, blocks in found.items()}


class Guards:
    """The analysis of a function, given its warp operations by block.

    No lane gets past one of `stops` before the rest of its warp, so no calls pair across those.
    """

    def __init__(
        self,
        flow: Flow,
        uniformity: Uniformity,
        operations: Mapping[Ref, Ref],
        stops: Collection[Ref],
    ) -> None:
        self._flow, self._uniformity, self._operations = flow, uniformity, operations
        self._latches = {loop.header: loop.latches for loop in flow.loops}
        self._before_operations = reachable(operations, flow.predecessors, stops)
        self._before_meetings = {
            meeting: reachable(blocks, flow.predecessors, stops)
            for meeting, blocks in meeting_places(flow, operations).items()
        }
        self._operation_blocks = flow.set_of(operations)
        alike = defaultdict(list)
        for block, call in operations.items():
            alike[collectives.kind(call), collectives.members(call)].append(block)
        self._alike = {key: flow.set_of(blocks) for key, blocks in alike.items()}
        self._exits: dict[Ref, Ref] = {}

    def find(self, splits: Iterable[Split]) -> list[Guard]:
        """The guards that some branches need."""
        # Lanes with no operation ahead of them have nothing to pair.
        candidates = [
            split
            for split in splits
            if self._before_operations.issuperset(self._flow.successors[split.block])
        ]
        masks = {split.block: [self._masks(split, side) for side in (0, 1)] for split in candidates}
        guarded = self._flow.set_of(block for block in masks if any(masks[block]))
        found = []
        for split in candidates:
            # A warp must be whole when it leaves for the copy, so it may not part on the way there.
            if guarded & (split.arms[0] | split.arms[1]):
                masks[split.block] = [[WHOLE_WARP], []]
            if any(masks[split.block]):
                found.append(Guard(split.block, masks[split.block], self._exit(split.block)))
        return found

    def _exit(self, block: Ref) -> Ref:
        passed = []
        for each in ancestors(self._flow.join[block], self._flow.join):
            if each in self._exits or each not in self._before_operations:
                break
            passed.append(each)
        exit = self._exits.get(each, each)
        self._exits.update(dict.fromkeys(passed, exit))
        return exit

    def _masks(self, split: Split, side: int) -> list[Ref | None]:
        """The masks of one side's operations that a later one of the other side could meet."""
        own = (split.arms[side] - split.arms[1 - side]) & self._operation_blocks
        other = self._flow.successors[split.block][1 - side]
        later = [meeting for meeting, blocks in self._before_meetings.items() if other in blocks]
        found: set[Ref | None] = set()
        while own and len(found) < 2:
            call = self._operations[next(iter(own))]
            mask, meeting = collectives.members(call), collectives.meeting(call)
            own -= self._alike[collectives.kind(call), mask]
            if not (meeting and any(collectives.may_meet(meeting, each) for each in later)):
                continue
            if not (self._is_made_in(mask, split, side) or self._stays_together(mask, split, side)):
                found.add(mask if self._is_known(mask, split) else WHOLE_WARP)
        return list(found) if len(found) < 2 else [WHOLE_WARP]

    def _is_known(self, mask: Ref, split: Split) -> bool:
        if not c.IsAInstruction(mask):
            return True
        home = c.GetInstructionParent(mask)
        return self._flow.dominates(home, split.block) and all(home not in a for a in split.arms)

    def _is_made_in(self, mask: Ref, split: Split, side: int) -> bool:
        """Whether a mask is cut from lanes that were found on one side of a branch, after it."""
        verdicts: dict[Ref, bool] = {}

        def is_local(value: Ref) -> bool:
            if not c.IsAInstruction(value):
                return bool(c.IsAUndefValue(value)) or values.integer(value) == 0
            home, operation = c.GetInstructionParent(value), c.GetInstructionOpcode(value)
            if home not in split.arms[side] or self._flow.dominates(home, split.block):
                return False
            if operation == Op.AND:
                return any(map(has_local_sources, values.operands(value)))
            return collectives.kind(value) in ("active_mask", "ballot")

        def has_local_sources(value: Ref) -> bool:
            if value not in verdicts:
                verdicts[value] = False  # for a cycle through an `and`
                verdicts[value] = all(map(is_local, self._alternatives(value, split)))
            return verdicts[value]

        return has_local_sources(mask)

    def _alternatives(self, mask: Ref, split: Split) -> set[Ref]:
        """Masks that between them have all the lanes of one that is put together after a branch."""
        parts: dict[Ref, list[Ref]] = {}
        pending = [mask]
        while pending:
            value = pending.pop()
            if value in parts:
                continue
            operation, parts[value] = c.GetInstructionOpcode(value), []
            merges = operation in (Op.PHI, Op.FREEZE, Op.OR, Op.XOR, Op.SELECT)
            if merges and not self._flow.dominates(c.GetInstructionParent(value), split.block):
                parts[value] = values.operands(value)[operation == Op.SELECT :]
                pending += parts[value]
        return {value for value in parts if not parts[value]}

    def _stays_together(self, mask: Ref, split: Split, side: int) -> bool:
        """Whether all the lanes of a mask plainly take one side of a branch."""
        condition = collectives.thawed(self._flow.condition(split.block) or 0)
        if collectives.kind(mask) == "ballot":
            is_taken_there = c.GetInstructionParent(mask) in split.arms[side]
            is_vote_on_it = collectives.thawed(c.GetOperand(mask, 1)) == condition
            if is_taken_there or (side == 0 and is_vote_on_it):
                return True
        pending, seen = [condition], {mask}
        while pending:
            value = pending.pop()
            if value in seen or self._uniformity[value] <= Varies.BY_WARP:
                continue
            seen.add(value)
            if (sources := self._sources(value, mask)) is None:
                return False
            pending += sources
        return True

    def _sources(self, value: Ref, mask: Ref) -> list[Ref] | None:
        """What a mask's lanes must agree on to agree on a value. None if they may still differ."""
        operation, kind = c.GetInstructionOpcode(value), collectives.kind(value)
        if kind in ("ballot", "shuffle"):
            return values.arguments(value)[2:] if collectives.members(value) == mask else None
        if operation == Op.PHI:
            is_carried = len(self._latches.get(c.GetInstructionParent(value), ())) == 1
            operands = values.operands(value)
            return operands if is_carried and len(operands) == 2 else None
        if operation == Op.CALL:
            is_pure = values.name(values.callee(value)).startswith(("llvm.ct", "llvm.bitreverse"))
            return values.arguments(value) if is_pure else None
        is_pure = Op.ADD <= operation <= Op.XOR or Op.TRUNC <= operation <= Op.SEXT
        if is_pure or operation in (Op.ICMP, Op.SELECT, Op.FREEZE):
            return values.operands(value)
        return None
