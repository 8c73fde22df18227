"""Exchanges within a warp."""

import operator

from ptx2llvm.builder import Builder
from ptx2llvm.instructions.bits import lowest_set_bit
from ptx2llvm.instructions.logic import BOOLEAN
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import B32, PRED, S32, U32
from ptx2llvm.values import Value

_SHUFFLE = "{mode:up|down|bfly|idx}.b32 d|p, a, b:s32, c:s32"
_GROUP_SIZES = (1, 2, 4, 8, 16)
_REDUCTIONS = BOOLEAN | {"add": operator.add, "min": Value.min, "max": Value.max}


def _or_active(ir: Builder, members: Value | None) -> Value:
    """The forms without `.sync`, from before sm_70, involve whichever lanes are active."""
    return ir.primitive("active_mask") if members is None else members


def _present(ir: Builder, members: Value) -> Value:
    """The members that exist and have not exited."""
    return ir.primitive("ballot", members, True)


def _from_lane(ir: Builder, members: Value, a: Value, lane: Value) -> Value:
    words = [a.field(B32, index) for index in range(a.type.bits // 32)]
    return ir.concatenate([ir.primitive("shuffle", members, word, lane) for word in words])


@instruction("activemask.b32 d")
def activemask(ir: Builder, form: Form) -> Value:
    """The lanes that are executing this instruction together."""
    return ir.primitive("active_mask")


@instruction("elect.sync d:u32|p, members:b32")
def elect(ir: Builder, form: Form, members: Value) -> tuple[Value, Value]:
    """Choose one member, the lowest. `d` is its lane, and `p` is true there alone."""
    leader = lowest_set_bit(_present(ir, members))
    return leader, leader.eq(ir.primitive("laneid"))


@instruction(f"shfl.sync.{_SHUFFLE}, members:b32", f"shfl.{_SHUFFLE}")
def shfl(
    ir: Builder, form: Form, a: Value, b: Value, c: Value, members: Value | None = None
) -> tuple[Value, Value]:
    """Read another lane's value. `p` tells whether that lane was in range."""
    lane = ir.primitive("laneid").bitcast(S32)
    b, segment = b & 31, c >> 8 & 31
    first = lane & segment
    bound = first | c & 31 & ~segment
    if form.mode == "idx":
        source = first | b & ~segment
    else:
        source = {"up": operator.sub, "down": operator.add, "bfly": operator.xor}[form.mode](
            lane, b
        )
    in_range = source >= bound if form.mode == "up" else source <= bound
    return _from_lane(ir, _or_active(ir, members), a, in_range.select(source, lane)), in_range


@instruction("vote.sync.ballot.b32 d, a:pred, members:b32", "vote.ballot.b32 d, a:pred")
def ballot(ir: Builder, form: Form, a: Value, members: Value | None = None) -> Value:
    """Gather one predicate from each lane."""
    return ir.primitive("ballot", _or_active(ir, members), a)


@instruction(
    "vote.sync.{mode:all|any|uni}.pred p, a, members:b32", "vote.{mode:all|any|uni}.pred p, a"
)
def vote(ir: Builder, form: Form, a: Value, members: Value | None = None) -> Value:
    """Whether a predicate holds in all lanes, holds in any, or is the same in all."""
    if form.mode == "any":
        return ballot(ir, form, a, members).ne(0)
    in_all = ballot(ir, form, ~a, members).eq(0)
    return in_all if form.mode == "all" else in_all | ballot(ir, form, a, members).eq(0)


@instruction("match.all.sync.{type:b32|b64} d:b32|p, a, members:b32")
def match_all(ir: Builder, form: Form, a: Value, members: Value) -> tuple[Value, Value]:
    """The members if they all have the same value, and otherwise zero."""
    present = _present(ir, members)
    first = _from_lane(ir, members, a, lowest_set_bit(present) & 31)
    agree = ir.primitive("ballot", members, a.ne(first)).eq(0)
    return agree.select(present, 0), agree


@instruction("match.any.sync.{type:b32|b64} d:b32, a, members:b32")
def match_any(ir: Builder, form: Form, a: Value, members: Value) -> Value:
    """The members that have the same value as this lane."""
    # Each turn settles one value. All members take every turn, so they stay together.
    unsettled, peers, turn = ir.register(U32), ir.register(U32), ir.new_block()
    unsettled.write(_present(ir, members))
    ir.jump(turn, then=turn)
    is_same = a.eq(_from_lane(ir, members, a, lowest_set_bit(unsettled.read()) & 31))
    same = ir.primitive("ballot", members, is_same)
    peers.write(is_same.select(same, peers.read()))
    # Dropping the lowest lane as well ends the loop even if the mask breaks PTX's rules.
    unsettled.write(unsettled.read() & unsettled.read() - 1 & ~same)
    with ir.only_if(unsettled.read().ne(0)):
        ir.jump(turn)
    return peers.read()


@instruction(
    "redux.sync.{operation:add|min|max}.{type:u32|s32} d, a, members:b32",
    "redux.sync.{operation:and|or|xor}.b32 d, a, members:b32",
)
def redux(ir: Builder, form: Form, a: Value, members: Value) -> Value:
    """Combine the values of all members."""
    combine, result = _REDUCTIONS[form.operation], ir.register(a.type)
    lane, present = ir.primitive("laneid"), _present(ir, members)
    # A mask that is not constant would make this a branch that may split the warp.
    is_whole = ir.intrinsic("is.constant", members, result=PRED) & members.eq(-1) & present.eq(-1)
    with ir.only_if(is_whole):
        total = a
        for size in _GROUP_SIZES:
            total = combine(total, _from_lane(ir, members, total, lane ^ size).bitcast(a.type))
        result.write(total)
    with ir.only_if(~is_whole):
        # After each step, every member of an aligned group of lanes holds that group's result,
        # so the next step may ask any member of the neighbouring group.
        for size in _GROUP_SIZES:
            neighbours = present & lane.like((1 << size) - 1) << (lane & -size ^ size)
            source = lowest_set_bit(neighbours).unless(neighbours.eq(0), lane)
            other = _from_lane(ir, members, a, source).bitcast(a.type)
            a = a.unless(neighbours.ne(0), combine(a, other))
        result.write(a)
    return result.read()
