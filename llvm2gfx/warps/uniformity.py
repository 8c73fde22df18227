"""Which branches may split a wave, and how finely."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import IntEnum
from typing import NamedTuple

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx.calls import is_kernel
from llvm2gfx.warps import collectives
from llvm2gfx.warps.block_set import BlockSet
from llvm2gfx.warps.flow import END, Flow


class Varies(IntEnum):
    """Between which lanes of a wave a value may differ."""

    NEVER = 0
    BY_WARP = 1
    BY_ROW = 2
    """With `threadIdx.x / 32`: by warp, unless the rows of a 2-D block cut across warps."""
    BY_LANE = 3


class Split(NamedTuple):
    """A branch that lanes of one wave may take differently."""

    block: Ref
    varies: Varies
    arms: list[BlockSet]
    """For each successor, the blocks that run before the paths meet again."""


_ALWAYS_VARYING = (Op.ALLOCA, Op.ATOMIC_RMW, Op.CMPXCHG)
_THREAD_X = "llvm.amdgcn.workitem.id.x"
_PER_LANE = tuple(
    f"llvm.amdgcn.{name}"
    for name in ("workitem", "mbcnt", "ds.", "update.dpp", "perml", "mfma", "wmma", "inverse")
)


class Uniformity:
    """The analysis of one function, which must be in LCSSA form.

    It looks only at what the branches and the `wanted` values are computed from. A whole warp must
    be together in the `aligned` blocks.
    """

    def __init__(
        self, function: Ref, flow: Flow, wanted: Iterable[Ref] = (), aligned: Iterable[Ref] = ()
    ) -> None:
        self._flow = flow
        self._next_aligned = flow.first_inevitable(aligned)
        self._levels: dict[Ref, Varies] = {}
        self._pending: list[Ref] = []
        self.splits: dict[Ref, Split] = {}
        self._operands: dict[Ref, list[Ref]] = {}
        self._users: dict[Ref, list[Ref]] = defaultdict(list)
        choices = (block for block, onward in flow.successors.items() if len(onward) > 1)
        self._trace([*map(c.GetBasicBlockTerminator, choices), *wanted])

        self._phis: dict[Ref, list[Ref]] = defaultdict(list)
        for phi in filter(c.IsAPHINode, self._operands):
            self._phis[c.GetInstructionParent(phi)].append(phi)
        self._with_lower_phis = dict.fromkeys(Varies, flow.set_of(self._phis))
        self._loop_exits = {
            loop.header: flow.set_of(to for _, to in flow.exits(loop)) for loop in flow.loops
        }
        if not is_kernel(function):
            for parameter in values.parameters(function):
                self._raise(parameter, Varies.BY_LANE)
        for instruction in self._operands:
            if c.GetInstructionOpcode(instruction) in (Op.CALL, *_ALWAYS_VARYING):
                self._visit(instruction)
        self._propagate()

    def _trace(self, pending: list[Ref]) -> None:
        while pending:
            value = pending.pop()
            if value not in self._operands and c.IsAInstruction(value):
                self._operands[value] = values.operands(value)
                pending += self._operands[value]
                for operand in self._operands[value]:
                    self._users[operand].append(value)

    def vary_loads(self, blocks: Collection[Ref]) -> bool:
        """Let the loads in some blocks differ by lane. Returns whether that is news."""
        for load in values.with_opcode(blocks, [Op.LOAD]):
            if rewriting.address_space(c.GetOperand(load, 0)) != primitives.CONSTANT:
                self._raise(load, Varies.BY_LANE)
        is_news = bool(self._pending)
        self._propagate()
        return is_news

    def _propagate(self) -> None:
        while self._pending:
            for user in self._users[self._pending.pop()]:
                self._visit(user)

    def __getitem__(self, value: Ref) -> Varies:
        return self._levels.get(value, Varies.NEVER)

    def _raise(self, value: Ref, level: Varies) -> None:
        if level > self[value]:
            self._levels[value] = level
            self._pending.append(value)

    def _visit(self, instruction: Ref) -> None:
        if self[instruction] == Varies.BY_LANE:
            return
        operation = c.GetInstructionOpcode(instruction)
        level = max(map(self.__getitem__, self._operands[instruction]), default=Varies.NEVER)
        if operation == Op.BR:
            self._split(c.GetInstructionParent(instruction), level)
        elif operation == Op.CALL:
            self._raise(instruction, self._of_call(instruction, level))
        elif operation in _ALWAYS_VARYING:
            self._raise(instruction, Varies.BY_LANE)
        elif not _ignores_low_bits(instruction, _is_warp_number, 1):  # or it picks whole waves
            picks_warp = _ignores_low_bits(instruction, is_thread_x, 5)
            self._raise(instruction, Varies.BY_ROW if picks_warp else level)

    def _of_call(self, call: Ref, from_operands: Varies) -> Varies:
        arguments = [self[argument] for argument in values.arguments(call)]
        match collectives.kind(call):
            case "active_mask" | "warpid":
                return Varies.BY_WARP
            case "ballot":
                return max(Varies.BY_WARP, arguments[0])
            case "shuffle":
                return min(arguments[1], max(Varies.BY_WARP, arguments[2]))
            case "barrier_count":
                return Varies.BY_WARP if collectives.is_counted(call) else Varies.NEVER
        name = values.name(values.callee(call))
        is_lane_wise = name.startswith("llvm.") and not name.startswith(_PER_LANE)
        return from_operands if is_lane_wise else Varies.BY_LANE

    def _split(self, block: Ref, level: Varies) -> None:
        flow, known = self._flow, self.splits.get(block)
        onward = flow.successors.get(block, [])
        if len(onward) < 2 or not level:
            return
        join = flow.join[block]
        arms = [flow.between(successor, join) for successor in onward]
        if any(self._next_aligned.get(onward[s], END) in arms[s] - arms[1 - s] for s in (0, 1)):
            level = Varies.BY_WARP  # as PTX demands of a condition for an aligned instruction
        if known and level <= known.varies:
            return
        self.splits[block] = Split(block, level, arms)
        between, end = arms[0] | arms[1], flow.set_of([join])
        # Lanes leave such a loop in different turns, with different values.
        left = (loop for loop in flow.loops_around[block] if not between | end <= loop.block_set)
        loop_exits = flow.union(self._loop_exits[loop.header] for loop in left)
        # Other paths may end at the same block, but these lanes cannot have come by them.
        sources = None if block in between else between | flow.set_of([block])
        for meeting in (arms[0] & arms[1] | end | loop_exits) & self._with_lower_phis[level]:
            phis = [phi for phi in self._phis[meeting] if self[phi] < level]
            for phi in phis:
                if not sources or meeting in loop_exits or _chooses(phi, sources):
                    self._raise(phi, level)
            if all(self[phi] >= level for phi in phis):
                self._with_lower_phis[level] -= flow.set_of([meeting])


def _chooses(phi: Ref, sources: BlockSet) -> bool:
    """Whether a phi's value depends on which of some blocks came before it."""
    return len({value for value, block in values.incoming(phi) if block in sources}) > 1


def _ignores_low_bits(instruction: Ref, is_index: Callable[[Ref], bool], bits: int) -> bool:
    """Whether this is arithmetic on an index that ignores so many of its lowest bits."""
    operation = c.GetInstructionOpcode(instruction)
    if operation not in (Op.LSHR, Op.AND, Op.ICMP):
        return False
    source, other = values.operands(instruction)
    number = values.integer(other)
    if number is None or not is_index(source):
        return False
    if operation != Op.ICMP:
        return number >= bits if operation == Op.LSHR else number % (1 << bits) == 0
    below = {
        Compare.ULT: number,
        Compare.SLT: number,
        Compare.UGT: number + 1,
        Compare.SGT: number + 1,
    }
    return below.get(c.GetICmpPredicate(instruction), 1) % (1 << bits) == 0


def is_thread_x(value: Ref) -> bool:
    """Whether a value is `threadIdx.x`."""
    return bool(c.IsACallInst(value)) and values.name(values.callee(value)) == _THREAD_X


def _is_warp_number(value: Ref) -> bool:
    return collectives.kind(collectives.thawed(value)) == "warpid"
