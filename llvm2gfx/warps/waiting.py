"""Finds the loops that may wait for another thread, such as spin locks."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.flow import Flow, Loop

_EQUALITIES = {Compare.EQ: True, Compare.NE: False, Compare.FLOAT_EQ: True, Compare.FLOAT_NE: False}


def _body(blocks: set[Ref]) -> Iterator[Ref]:
    return (each for block in blocks for each in values.block_instructions(block))


def _may_see_others(instruction: Ref, *, after_fence: bool) -> bool:
    operation = c.GetInstructionOpcode(instruction)
    if operation != Op.LOAD:
        return operation in (Op.ATOMIC_RMW, Op.CMPXCHG)
    repeats = after_fence or c.GetVolatile(instruction) or c.IsAtomic(instruction)
    space = rewriting.address_space(c.GetOperand(instruction, 0))
    return bool(repeats) and space not in (primitives.LOCAL, primitives.CONSTANT)


def may_poll(function: Ref) -> bool:
    """A quick test that is true of every function with a waiting loop."""
    return any(
        _may_see_others(each, after_fence=False) or _is_users_fence(each)
        for each in values.instructions(function)
    )


def _is_users_fence(instruction: Ref) -> bool:
    """Whether plain loads are repeated because of this, and not because of a block's barrier."""
    is_fence = c.GetInstructionOpcode(instruction) == Op.FENCE
    return is_fence and not collectives.is_barrier_fence(instruction)


def polls(flow: Flow, loop: Loop, polling_calls: Collection[Ref] = ()) -> list[Ref]:
    """The reads that decide when a loop ends, and whose result another thread may change."""
    body = list(_body(loop.blocks))
    fenced = any(map(_is_users_fence, body))
    reads = {each for each in body if _may_see_others(each, after_fence=fenced)}
    reads.update(each for each in body if each in polling_calls)
    if not reads or _lets_everyone_run(flow, loop, body):
        return []
    deciding = [read for read in _decisive_values(flow, loop) if read in reads]
    # A plain load from an address that moves on is a walk over data.
    deciding = [r for r in deciding if not _is_plain_load(r) or is_fixed(r, loop)]
    return [] if _is_lock_free(flow, loop, deciding) else deciding


def _is_plain_load(read: Ref) -> bool:
    return bool(c.IsALoadInst(read)) and not _may_see_others(read, after_fence=False)


def is_passed_on(read: Ref, blocks: set[Ref]) -> bool:
    """Whether some blocks write what a loop has polled, as the holder of a ticket lock does."""
    polled = _shape(c.GetOperand(read, 0))
    for each in _body(blocks):
        operation = c.GetInstructionOpcode(each)
        if operation in (Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG):
            address = c.GetOperand(each, 1 if operation == Op.STORE else 0)
            if _shape(address) == polled:
                return True
    return False


def _shape(address: Ref, depth: int = 4) -> object:
    """A key that two computations of one address share."""
    if depth and c.GetInstructionOpcode(address) in (Op.GEP, Op.ADDRSPACECAST, Op.LOAD):
        return tuple(_shape(each, depth - 1) for each in values.operands(address))
    return address


def is_fixed(read: Ref, loop: Loop) -> bool:
    """Whether a read has the same address in every turn."""
    return not _is_inside(c.GetOperand(read, 0), loop)


def _is_inside(value: Ref, loop: Loop) -> bool:
    return bool(c.IsAInstruction(value)) and c.GetInstructionParent(value) in loop.blocks


def _in_every_turn(flow: Flow, loop: Loop, block: Ref) -> bool:
    return all(flow.dominates(block, latch) for latch in loop.latches)


def _lets_everyone_run(flow: Flow, loop: Loop, body: list[Ref]) -> bool:
    return any(
        collectives.kind(each) in collectives.BARRIERS
        and not collectives.is_counted(each)
        and _in_every_turn(flow, loop, c.GetInstructionParent(each))
        for each in body
    )


def _decisive_values(flow: Flow, loop: Loop) -> list[Ref]:
    """What the loop's exits depend on, by data or by control."""
    conditions = [condition for block in loop.blocks if (condition := flow.condition(block))]
    exiting = {block for block, _ in flow.exits(loop)}
    all_counted = not all(_in_every_turn(flow, loop, block) for block in exiting) or not exiting
    pending = list(conditions if all_counted else filter(None, map(flow.condition, exiting)))
    stores = defaultdict(list)
    for store in filter(c.IsAStoreInst, _body(loop.blocks)):
        stores[rewriting.underlying(c.GetOperand(store, 1))].append(store)
    found: dict[Ref, None] = {}
    while pending:
        value = pending.pop()
        if value in found or not _is_inside(value, loop):
            continue
        found[value] = None
        pending += values.operands(value)
        if c.IsALoadInst(value):  # what was polled may get here through an array
            pending += stores.pop(rewriting.underlying(c.GetOperand(value, 0)), [])
        if c.IsAPHINode(value) and not all_counted and _merges_paths(value, loop):
            pending += conditions
            all_counted = True
    return list(found)


def _merges_paths(phi: Ref, loop: Loop) -> bool:
    return len({value for value, block in values.incoming(phi) if block in loop.blocks}) > 1


def _is_lock_free(flow: Flow, loop: Loop, reads: list[Ref]) -> bool:
    """Whether the loop only retries a compare-and-swap with the value that it last saw.

    It then repeats only when another thread has got through, and never waits for one.
    """
    swaps = [read for read in reads if c.GetInstructionOpcode(read) == Op.CMPXCHG]
    if len(swaps) != 1 or not _in_every_turn(flow, loop, c.GetInstructionParent(swaps[0])):
        return False
    swap = swaps[0]
    expected = _origin(c.GetOperand(swap, 1))
    if c.IsAPHINode(expected) and c.GetInstructionParent(expected) == loop.header:
        fed_back = [value for value, block in values.incoming(expected) if block in loop.blocks]
    else:
        fed_back = [expected]
    seen = {_origin(value) for value in fed_back}
    address = c.GetOperand(swap, 0)
    if not all(read in reads and c.GetOperand(read, 0) == address for read in {*seen, *reads}):
        return False
    return any(_exits_on_success(flow, loop, block, swap) for block, _ in flow.exits(loop))


def _origin(value: Ref) -> Ref:
    while c.GetInstructionOpcode(value) in (Op.BITCAST, Op.FREEZE, Op.EXTRACT_VALUE):
        value = c.GetOperand(value, 0)
    return value


def _exits_on_success(flow: Flow, loop: Loop, block: Ref, swap: Ref) -> bool:
    leaves_if = flow.successors[block][0] not in loop.blocks
    condition = flow.condition(block)
    return (
        bool(condition)
        and _in_every_turn(flow, loop, block)
        and _forced(condition or 0, swap) == leaves_if
    )


def _forced(condition: Ref, swap: Ref) -> bool | None:
    """The value that a condition must have if the swap succeeded, if that is plain."""
    if _origin(condition) == swap:
        return True
    operation, operands = c.GetInstructionOpcode(condition), values.operands(condition)
    if operation == Op.FREEZE:
        return _forced(operands[0], swap)
    if operation in (Op.ICMP, Op.FCMP):
        if {*map(_origin, operands)} != {swap, _origin(c.GetOperand(swap, 1))}:
            return None
        predicate = (c.GetICmpPredicate if operation == Op.ICMP else c.GetFCmpPredicate)(condition)
        return _EQUALITIES.get(predicate)
    if operation == Op.SELECT:  # how LLVM writes && and ||
        fixed = {values.integer(operands[1]): Op.OR, values.integer(operands[2]): Op.AND}
        operation = Op.OR if fixed.get(1) == Op.OR else Op.AND if fixed.get(0) == Op.AND else 0
    if operation not in (Op.AND, Op.OR, Op.XOR):
        return None
    known = [_forced(each, swap) for each in operands if not c.IsAConstant(each)]
    if operation == Op.XOR:
        return not known[0] if known in ([True], [False]) else None
    return (operation == Op.OR) if (operation == Op.OR) in known else None
