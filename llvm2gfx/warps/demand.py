"""In which lanes a value matters. Most reductions keep only what lane 0 has at the end."""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.lanes import EVERY_LANE, Lanes

_MAX_DEPTH, _MOST_BRANCHES = 96, 8
_ARITHMETIC = frozenset(
    (
        *(Op.ADD, Op.FADD, Op.SUB, Op.FSUB, Op.MUL, Op.FMUL, Op.FDIV, Op.FNEG),
        *range(Op.SHL, Op.XOR + 1),
        *range(Op.TRUNC, Op.FPEXT + 1),
        *(Op.BITCAST, Op.ICMP, Op.FCMP, Op.SELECT, Op.FREEZE),
        *(Op.EXTRACT_ELEMENT, Op.INSERT_ELEMENT, Op.SHUFFLE_VECTOR),
    )
)
_ARITHMETIC_CALLS = tuple(
    f"llvm.{name}"
    for name in ("umin.", "umax.", "smin.", "smax.", "minimum", "maximum", "fma.", "fabs.")
)


def is_arithmetic(instruction: Ref) -> bool:
    """Whether it makes each lane's result of that lane's operands, and is harmless on any."""
    operation = c.GetInstructionOpcode(instruction)
    if operation == Op.CALL:
        return values.name(values.callee(instruction)).startswith(_ARITHMETIC_CALLS)
    return operation in _ARITHMETIC


def only_predecessor(block: Ref) -> Ref | None:
    """The block that alone leads to this one."""
    branches = values.users(c.BasicBlockAsValue(block))
    is_alone = len(branches) == 1 and c.IsAInstruction(branches[0])
    return c.GetInstructionParent(branches[0]) if is_alone else None


class Demand:
    """The analysis, which follows uses forwards."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self._needed: dict[Ref, frozenset[int]] = {}
        self._entering: dict[Ref, frozenset[int]] = {}

    def needed(self, value: Ref, depth: int = _MAX_DEPTH) -> frozenset[int]:
        """Other lanes could hold anything, and the program would do the same."""
        if value not in self._needed and depth:
            self._needed[value] = EVERY_LANE  # for a use that comes round a loop
            found = frozenset[int]()
            for user in values.users(value):
                found |= self._needed_by(user, value, depth - 1)
                if found == EVERY_LANE:
                    break
            self._needed[value] = found
        return self._needed.get(value, EVERY_LANE)

    def _needed_by(self, user: Ref, value: Ref, depth: int) -> frozenset[int]:
        if c.IsAPHINode(user):
            return self.needed(user, depth)
        if collectives.kind(user) == "shuffle":
            members, _, lane = values.arguments(user)
            if value in (members, lane) or not (sources := self.lanes.sources(user)):
                return EVERY_LANE
            return frozenset(sources[reader] for reader in self.needed(user, depth))
        if not is_arithmetic(user):
            # A call may read lanes that are not there, as `v_readlane` does.
            is_call = c.IsACallInst(user)
            return EVERY_LANE if is_call else self._may_enter(c.GetInstructionParent(user))
        needed = self.needed(user, depth)
        if c.GetInstructionOpcode(user) == Op.SELECT:
            condition, if_true, if_false = values.operands(user)
            if value != condition and if_true != if_false:
                return needed & self.lanes.where(condition, value == if_true)
        return needed

    def _may_enter(self, block: Ref, depth: int = _MOST_BRANCHES) -> frozenset[int]:
        if block not in self._entering:
            before = only_predecessor(block) if depth else None
            found = self._may_enter(before, depth - 1) if before else EVERY_LANE
            if before and c.GetInstructionOpcode(end := c.GetBasicBlockTerminator(before)) == Op.BR:
                if_true, if_false = values.successors(before)
                if if_true != if_false:
                    found &= self.lanes.where(c.GetCondition(end), block == if_true)
            self._entering[block] = found
        return self._entering[block]
