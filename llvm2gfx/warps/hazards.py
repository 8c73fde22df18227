"""Decides what part of a function, if any, needs its lanes scheduled in software.

A wave runs one side of a branch to its end, then the other. That is right unless a lane on one
side waits for a lane on the other: at a barrier, in a warp operation or in a loop. On a 64-lane
wave, the two may even be in different warps.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx import diagnostics
from llvm2gfx.calls import is_kernel
from llvm2gfx.warps import collectives, waiting
from llvm2gfx.warps.block_set import BlockSet
from llvm2gfx.warps.flow import END, Flow, Loop, reachable
from llvm2gfx.warps.guards import Guard, Guards, meeting_places
from llvm2gfx.warps.uniformity import Split, Uniformity, Varies, is_thread_x

_TRIES = 6
"""How many entries and exits are tried for a small region, before the whole function is taken."""
_OPPOSITES = {Compare.NE: Compare.EQ, Compare.UGE: Compare.ULT, Compare.SGE: Compare.SLT}


class Region(NamedTuple):
    """Blocks that the whole wave enters at `entry`, and leaves together for `exit`."""

    entry: Ref
    exit: Ref
    blocks: set[Ref]
    waiting_loops: list[Loop]
    counted_barriers: bool


class Hazards:
    """The analysis of a function whose collectives each start a block.

    `calls` has those, with their names.
    """

    def __init__(
        self,
        function: Ref,
        calls: Mapping[Ref, str],
        wave_size: int,
        hidden: collectives.Hidden,
        polling_calls: set[Ref],
    ) -> None:
        self._function = function
        self.flow = flow = Flow(function)
        self._whole_wave = Varies.BY_WARP if wave_size == 32 else Varies.NEVER
        polls = ((loop, waiting.polls(flow, loop, polling_calls)) for loop in flow.loops)
        self._polls = [(loop, reads) for loop, reads in polls if reads]
        self._polling_loops = {loop.header: loop for loop, _ in self._polls}

        self._barriers = self._by_block(calls, collectives.BARRIERS)
        self._warp_operations = self._by_block(calls, collectives.WARP_OPERATIONS)
        self._aligned = flow.set_of(self._by_block(calls, collectives.ALIGNED))
        self._meeting_places = meeting_places(flow, self._warp_operations)
        blocks = flow.successors.keys() - {END}
        every_call = values.with_opcode(blocks, [Op.CALL]) if hidden else []
        opaque = {call: kinds for call in every_call if (kinds := hidden.behind(call))}
        self._uniformity = Uniformity(function, flow, map(values.callee, opaque), self._aligned)
        self._opaque: dict[Ref, Ref] = {}
        for call, kinds in opaque.items():
            self._add_opaque(call, kinds)
        self._barrier_blocks = flow.set_of(self._barriers)
        self._matters = self._blocks_that_matter()
        self._has_rows = _expects_rows(function)
        self._find_splits()

    def _by_block(self, calls: Mapping[Ref, str], names: tuple[str, ...]) -> dict[Ref, Ref]:
        found = {c.GetInstructionParent(call): call for call in calls if calls[call] in names}
        return {block: found[block] for block in found if block in self.flow.successors}

    def _add_opaque(self, call: Ref, kinds: set[str]) -> None:
        block = c.GetInstructionParent(call)
        self._opaque[block] = call
        if kinds.intersection(collectives.BARRIERS):
            self._barriers.setdefault(block, call)
            if self._uniformity[values.callee(call)] > self._whole_wave:
                raise _cannot_inline(call, "threads may part before a barrier")

    def _blocks_that_matter(self) -> set[Ref]:
        """A thread that can only exit, with nothing to show for it, holds nobody up."""
        before = self.flow.predecessors
        if not is_kernel(self._function):
            return reachable([END], before)
        waits = [*self._barriers, *self._warp_operations, *self._polling_loops]
        found = reachable(waits, before)
        for block in self.flow.successors:
            if block != END and block not in found and _writes(block):
                found |= reachable([block], before, stop=found)
        return found

    def _find_splits(self) -> None:
        flow = self.flow
        self._splits = [s for s in self._uniformity.splits.values() if s.varies > self._whole_wave]
        self._single_warp = flow.union([] if self._has_rows else self._single_warp_blocks())
        within_warp = Varies.BY_ROW if self._has_rows else Varies.BY_LANE
        self._warp_splits = [split for split in self._splits if split.varies >= within_warp]
        stops = {*self._barriers, *self._aligned}
        finder = Guards(flow, self._uniformity, self._warp_operations, stops)
        self.guards = finder.find(self._warp_splits)
        """What is needed if there is no region."""
        self._divided = self._arms(self._splits)
        guarded = {guard.block for guard in self.guards}
        self._parted = self._arms(s for s in self._warp_splits if s.block not in guarded)
        self._never_copied = flow.set_of([*self._opaque, *self._polling_loops])

    def _arms(self, splits: Iterable[Split]) -> BlockSet:
        """The blocks that some lanes may run while others have work left elsewhere."""
        return self.flow.union(arm for s in splits if not self._is_early_exit(s) for arm in s.arms)

    def _is_early_exit(self, split: Split) -> bool:
        return not self._matters.issuperset(self.flow.successors[split.block])

    def regions(self) -> list[Region]:
        """What must be scheduled. Raises an error if that cannot be done."""
        counted = [call for call in self._barriers.values() if collectives.is_counted(call)]
        if counted and not is_kernel(self._function):
            raise _cannot_inline(counted[0], "a barrier has a thread count")
        for loop, reads in self._polls:
            self._require_release(loop, reads)
        while regions := self._smallest_regions(counted=bool(counted)):
            # Lanes that take turns read memory at different times, so they may part again.
            if not self._uniformity.vary_loads(set().union(*map(self._out_of_step, regions))):
                for block in set().union(*(each.blocks for each in regions)) & self._opaque.keys():
                    raise _cannot_inline(self._opaque[block], "threads that have parted must meet")
                break
            self._find_splits()
        return regions

    def _smallest_regions(self, *, counted: bool) -> list[Region]:
        at_barriers = [split.block for split in self._splits if self._parts_barriers(split)]
        seeds = {*at_barriers, *self._parting_warps()}
        seeds.update(self._holding_loops())
        if not seeds and not counted and all(map(self._can_copy, self.guards)):
            return []
        seeds.update(guard.block for guard in self.guards)
        if at_barriers or counted:
            return [self._region(seeds, to_the_end=True, counted=counted)]

        # One region for all would take in the code between them, and most of a large kernel.
        regions, covered = [], set[Ref]()
        for seed in filter(seeds.__contains__, values.blocks(self._function)):
            if seed not in covered:
                regions.append(self._region({seed}))
                covered |= regions[-1].blocks
        while len(groups := _touching(regions)) < len(regions):
            regions = [
                self._region(seeds & set().union(*(each.blocks for each in group)))
                if len(group) > 1
                else group[0]
                for group in groups
            ]
        return regions

    def _region(
        self, seeds: set[Ref], *, to_the_end: bool = False, counted: bool = False
    ) -> Region:
        exits = self.flow.predecessors[END] or [END]
        if not to_the_end:
            exits = [*self._exits(seeds), *exits]
        entries = [] if counted else self._entries(seeds)
        start = self.flow.successors[self.flow.entry][0]
        for exit, entry in itertools.product(exits, [*entries, start]):
            blocks = self.flow.after([entry], stop={exit})
            if seeds <= blocks and self._is_sealed(entry, blocks):
                break
        # In a region, even a loop that no branch divides may be reached by part of the wave.
        loops = [self._polling_loops[header] for header in self._polling_loops.keys() & blocks]
        return Region(entry, exit, blocks, loops, counted)

    def _holding_loops(self) -> Iterable[Ref]:
        """The headers of loops whose wait could be ended by lanes that stand still meanwhile.

        Those cannot if they do nothing before a barrier, which needs the polling lanes too.
        """
        if not (self._polls and is_kernel(self._function)):
            return self._polling_loops
        flow = self.flow
        busy = [*self._warp_operations, *filter(_writes, flow.successors.keys() - {END})]
        before_work = reachable(
            busy, flow.predecessors, self._barriers.keys() - self._opaque.keys()
        )
        holding = flow.union(
            split.arms[side]
            for split in self._splits
            for side in (0, 1)
            if flow.successors[split.block][1 - side] in before_work
            and not (split.varies == Varies.BY_WARP and split.block in self._single_warp)
        )
        return filter(holding.__contains__, self._polling_loops)

    def _single_warp_blocks(self) -> Iterable[BlockSet]:
        """The blocks that only one warp runs, so that it is alone even in a 64-lane wave."""
        for split in self._splits:
            key, negated = _canonical(self.flow.condition(split.block) or 0)
            if _selects_one_warp(key):
                inside, outside = split.arms[::-1] if negated else split.arms
                yield inside - outside

    def _can_copy(self, guard: Guard) -> bool:
        """Whether lanes can run a copy of the code while the rest of their wave stands still."""
        waits = self._never_copied
        if guard.block in self._divided:
            waits |= self._barrier_blocks
        if guard.block in self._parted:
            waits |= self._aligned
        return not self.flow.between(guard.block, guard.exit) & waits

    def _out_of_step(self, region: Region) -> set[Ref]:
        """The blocks that some lanes may run while others still poll."""
        return self.flow.after((loop.header for loop in region.waiting_loops), stop=self._barriers)

    def _require_release(self, loop: Loop, reads: list[Ref]) -> None:
        """No lane leaves a function before the others, so a wait must be ended inside it."""
        if is_kernel(self._function) or not all(waiting.is_fixed(r, loop) for r in reads):
            return
        polled = {read for _, others in self._polls for read in others}
        if not any(waiting.is_passed_on(self.flow, loop, read, polled) for read in reads):
            raise _cannot_inline(reads[0], "a loop waits for another thread")

    def _parts_barriers(self, split: Split) -> bool:
        if self._is_early_exit(split):
            return False
        return bool(self._barrier_blocks & self.flow.union([*split.arms, self._overtaken(split)]))

    def _overtaken(self, split: Split) -> BlockSet:
        """Loops that some lanes leave and re-enter, while the others go round without them."""
        flow = self.flow
        join = flow.join[split.block]
        visited = flow.union([flow.set_of(flow.successors[split.block]), *split.arms])
        around = (loop.block_set for loop in flow.loops_around[split.block] if join in loop.blocks)
        return flow.union(blocks for blocks in around if not visited <= blocks)

    def _parting_warps(self) -> Iterable[Ref]:
        """Branches after which lanes of one warp may have to meet at two different operations."""
        by_condition = defaultdict(list)
        for split in self._warp_splits:
            condition, negated = _canonical(self.flow.condition(split.block) or 0)
            first, second = split.arms[::-1] if negated else split.arms
            by_condition[condition].append((split.block, first - second, second - first))
            overtaken = self._overtaken(split)
            if self._meetings(overtaken) or overtaken & self._aligned:
                yield split.block
        for branches in by_condition.values():
            blocks, firsts, seconds = zip(*branches, strict=True)
            one, other = (self._meetings(self.flow.union(side)) for side in (firsts, seconds))
            if any(collectives.may_meet(*pair) for pair in itertools.product(one, other)):
                yield from blocks

    def _meetings(self, blocks: BlockSet) -> list[collectives.Meeting]:
        return [meeting for meeting, places in self._meeting_places.items() if places & blocks]

    def _entries(self, seeds: set[Ref]) -> list[Ref]:
        common = self.flow.dominator_tree.above_all(seeds)
        usable = (b for b in common if b not in self._divided and b != self.flow.entry)
        return list(itertools.islice(usable, _TRIES))

    def _exits(self, seeds: set[Ref]) -> list[Ref]:
        """A waiting lane may need anything that others do before their next barrier."""
        common = self.flow.join_tree.above_all(self.flow.join[seed] for seed in seeds)
        barriers = filter(self._barriers.__contains__, common)
        usable = (b for b in barriers if b not in self._divided and b not in self._opaque)
        return list(itertools.islice(usable, _TRIES))

    def _is_sealed(self, entry: Ref, blocks: set[Ref]) -> bool:
        before = self.flow.predecessors
        return (
            blocks.isdisjoint(before[entry])
            and blocks.isdisjoint(before[END])
            and all(blocks.issuperset(before[block]) for block in blocks - {entry})
        )


def _writes(block: Ref) -> bool:
    """Whether a block may do something that another thread can see."""
    for each in values.with_opcode([block], (Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG, Op.CALL)):
        if c.IsAStoreInst(each):
            if rewriting.address_space(c.GetOperand(each, 1)) != primitives.LOCAL:
                return True
        elif c.IsAMemIntrinsic(each) or not (c.IsAIntrinsicInst(each) or collectives.kind(each)):
            return True
    return False


def _touching(regions: list[Region]) -> list[list[Region]]:
    """Groups of regions that overlap, or of which one leads straight into another."""
    owners = {block: number for number, region in enumerate(regions) for block in region.blocks}
    neighbours: dict[int, list[int]] = defaultdict(list)
    for number, region in enumerate(regions):
        for other in {owners.get(block, number) for block in (*region.blocks, region.exit)}:
            neighbours[number].append(other)
            neighbours[other].append(number)
    groups, seen = [], set[int]()
    for number in range(len(regions)):
        if group := reachable([number], neighbours, stop=seen):
            groups.append([regions[each] for each in sorted(group)])
            seen |= group
    return groups


def _selects_one_warp(condition: object) -> bool:
    """Whether a canonical condition is `threadIdx.x < 32` or `threadIdx.x / 32 == constant`."""
    match condition:
        case (Compare.ULT | Compare.SLT, int(thread), 32, _):
            return is_thread_x(thread)
        case (Compare.EQ, int(warp), int(), _) if c.GetInstructionOpcode(warp) == Op.LSHR:
            thread, shift = values.operands(warp)
            return is_thread_x(thread) and values.integer(shift) == 5
    return False


def _expects_rows(function: Ref) -> bool:
    """Whether a function is written for 2-D or 3-D blocks, whose rows may cut across warps."""
    module = c.GetGlobalParent(function)
    readers = (c.GetNamedFunction(module, b"llvm.amdgcn.workitem.id.%c" % axis) for axis in b"yz")
    calls = (call for reader in readers for call in values.calls_to(reader))
    return function in map(values.function_of, calls)


def _canonical(condition: Ref) -> tuple[object, bool]:
    """A key that a condition shares with its opposite, and whether it is that opposite."""
    operation, operands = c.GetInstructionOpcode(condition), values.operands(condition)
    if operation == Op.XOR and values.integer(operands[1]) == 1:
        key, negated = _canonical(operands[0])
        return key, not negated
    if operation != Op.ICMP:
        return condition, False
    predicate, bound = c.GetICmpPredicate(condition), values.integer(operands[1])
    if bound is not None and predicate in (Compare.UGT, Compare.SGT):
        predicate, bound = predicate + 1, bound + 1  # to UGE or SGE
    key = _OPPOSITES.get(predicate, predicate), operands[0], bound, bound is None and operands[1]
    return key, predicate in _OPPOSITES


def _cannot_inline(instruction: Ref, what: str) -> Exception:
    return diagnostics.CANNOT_INLINE.at(values.location(instruction), what=what)
