"""Finds the loops that may wait for another thread, such as spin locks."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Compare, Op, TypeKind
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.flow import END, Flow, Loop, reachable

_EQUALITIES = {Compare.EQ: True, Compare.NE: False, Compare.FLOAT_EQ: True, Compare.FLOAT_NE: False}
_DEPTH = 8
"""How far the computation of an address is followed."""
_UNREPEATABLE = (Op.PHI, Op.CALL, Op.ALLOCA, Op.ATOMIC_RMW, Op.CMPXCHG)
_KEEP_WALKING = (Op.LOAD, Op.GEP, Op.ADD, Op.ZEXT, Op.SEXT, Op.TRUNC, Op.FREEZE, Op.ADDRSPACECAST)
_READS = (Op.LOAD, Op.ATOMIC_RMW, Op.CMPXCHG)
_COUNTING = (1, 2, 15, 16)  # LLVMAtomicRMWBinOp: add, sub, and the two that wrap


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
        for each in values.with_opcode(values.blocks(function), (*_READS, Op.FENCE))
    )


def _is_users_fence(instruction: Ref) -> bool:
    """Whether plain loads are repeated because of this. A barrier's or a matrix's do not count."""
    is_fence = c.GetInstructionOpcode(instruction) == Op.FENCE
    return is_fence and not collectives.is_implied_fence(instruction)


def polls(flow: Flow, loop: Loop, polling_calls: Collection[Ref] = ()) -> list[Ref]:
    """The reads that decide when a loop ends, and whose result another thread may change."""
    reads = [
        each
        for each in _decisive_values(flow, loop)
        if each in polling_calls or _may_see_others(each, after_fence=True)
    ]
    if not reads or _lets_everyone_run(flow, loop):
        return []
    fenced = any(map(_is_users_fence, values.with_opcode(loop.blocks, [Op.FENCE])))
    deciding = [r for r in reads if r in polling_calls or _may_see_others(r, after_fence=fenced)]
    deciding = [r for r in deciding if not (_is_plain_load(r) and _walks(r, loop))]
    return [] if _is_lock_free(flow, loop, deciding) else deciding


def _is_plain_load(read: Ref) -> bool:
    return bool(c.IsALoadInst(read)) and not _may_see_others(read, after_fence=False)


def _walks(value: Ref, loop: Loop, depth: int = _DEPTH) -> bool:
    """Whether a value moves on in every turn and never comes back, or is read from such a place."""
    if not depth or not _is_inside(value, loop):
        return False
    operation, operands = c.GetInstructionOpcode(value), values.operands(value)
    if operation == Op.PHI and c.GetInstructionParent(value) == loop.header:
        fed_back = (each for each, block in values.incoming(value) if block in loop.blocks)
        return not _is_narrow(value) and all(_is_step(each, value, loop) for each in fed_back)
    if operation in (Op.SUB, Op.MUL, Op.SHL):
        operands = [a for a, b in (operands, operands[::-1]) if not _is_inside(b, loop)]
    elif operation not in _KEEP_WALKING or (operation == Op.TRUNC and _is_narrow(value)):
        return False
    return any(_walks(each, loop, depth - 1) for each in operands)


def _is_narrow(value: Ref) -> bool:
    kind = c.TypeOf(value)
    return bool(c.GetTypeKind(kind) == TypeKind.INTEGER and c.GetIntTypeWidth(kind) < 32)


def _is_step(value: Ref, counter: Ref, loop: Loop) -> bool:
    if c.GetInstructionOpcode(value) not in (Op.ADD, Op.SUB, Op.GEP):
        return False
    operands = values.operands(value)
    if c.GetInstructionOpcode(value) == Op.SUB and operands[0] != counter:
        return False
    return [each for each in operands if not _is_invariant(each, loop)] == [counter]


def is_passed_on(flow: Flow, loop: Loop, read: Ref, polled: Collection[Ref]) -> bool:
    """Whether a lane that leaves a loop always writes what it has polled before it returns.

    The holder of a lock does, and so does a lane that takes numbered jobs from a counter.
    """
    shape = _shape(c.GetOperand(read, 0))
    writes = [
        each
        for each in _body(flow.after([loop.header]))
        if each not in polled and (address := _written(each)) and _shape(address) == shape
    ]
    inside = [each for each in writes if _is_inside(each, loop)]
    does_work = any(each != read and _may_write(each) for each in _body(loop.blocks))
    if _counts(read) and does_work and not inside:
        return True
    # A loop may hold the whole critical section. To undo a failed try is no release, though.
    if inside and not _counts(read):
        return True
    releases = set(map(c.GetInstructionParent, writes))
    return END not in reachable((to for _, to in flow.exits(loop)), flow.successors, releases)


def _may_write(instruction: Ref) -> bool:
    is_call = c.IsACallInst(instruction) and not c.IsAIntrinsicInst(instruction)
    return bool(is_call or _written(instruction))


def _written(instruction: Ref) -> Ref | None:
    index = {Op.STORE: 1, Op.ATOMIC_RMW: 0, Op.CMPXCHG: 0}.get(c.GetInstructionOpcode(instruction))
    return None if index is None else c.GetOperand(instruction, index)


def _counts(read: Ref) -> bool:
    if c.GetInstructionOpcode(read) != Op.ATOMIC_RMW:
        return False
    return c.GetAtomicRMWBinOp(read) in _COUNTING and values.integer(c.GetOperand(read, 1)) != 0


def _shape(address: Ref, depth: int = _DEPTH) -> object:
    """A key that two computations of one address share."""
    operation = c.GetInstructionOpcode(address)
    if not depth or not operation:
        return address
    operands = values.operands(address)
    if operation == Op.ADDRSPACECAST or (operation == Op.PHI and len(operands) == 1):
        return _shape(operands[0], depth)
    if operation in _UNREPEATABLE:
        return address
    return operation, *(_shape(each, depth - 1) for each in operands)


def is_fixed(read: Ref, loop: Loop) -> bool:
    """Whether a read has the same address in every turn."""
    return _is_invariant(c.GetOperand(read, 0), loop)


def _is_invariant(value: Ref, loop: Loop, depth: int = _DEPTH) -> bool:
    """LLVM cannot hoist a pointer's load over an atomic or a fence, so look through plain loads."""
    if not _is_inside(value, loop):
        return True
    if not depth or c.GetInstructionOpcode(value) in _UNREPEATABLE:
        return False
    return not _may_see_others(value, after_fence=False) and all(
        _is_invariant(each, loop, depth - 1) for each in values.operands(value)
    )


def _is_inside(value: Ref, loop: Loop) -> bool:
    return bool(c.IsAInstruction(value)) and c.GetInstructionParent(value) in loop.blocks


def _in_every_turn(flow: Flow, loop: Loop, block: Ref) -> bool:
    return all(flow.dominates(block, latch) for latch in loop.latches)


def _lets_everyone_run(flow: Flow, loop: Loop) -> bool:
    return any(
        collectives.kind(each) in collectives.BARRIERS
        and not collectives.is_counted(each)
        and _in_every_turn(flow, loop, c.GetInstructionParent(each))
        for each in values.with_opcode(loop.blocks, [Op.CALL])
    )


def _decisive_values(flow: Flow, loop: Loop) -> list[Ref]:
    """What the loop's exits depend on, by data or by control."""
    conditions = [condition for block in loop.blocks if (condition := flow.condition(block))]
    exiting = {block for block, _ in flow.exits(loop)}
    all_counted = not all(_in_every_turn(flow, loop, block) for block in exiting) or not exiting
    pending = list(conditions if all_counted else filter(None, map(flow.condition, exiting)))
    stores = None
    found: dict[Ref, None] = {}
    while pending:
        value = pending.pop()
        if value in found or not _is_inside(value, loop):
            continue
        found[value] = None
        pending += values.operands(value)
        if c.IsALoadInst(value):  # what was polled may get here through an array
            stores = _stores(loop) if stores is None else stores
            pending += stores.pop(rewriting.underlying(c.GetOperand(value, 0)), [])
        if c.IsAPHINode(value) and not all_counted and _merges_paths(value, loop):
            pending += conditions
            all_counted = True
    return list(found)


def _stores(loop: Loop) -> dict[Ref, list[Ref]]:
    """A loop's stores, by what their addresses are made from."""
    found = defaultdict(list)
    for store in values.with_opcode(loop.blocks, [Op.STORE]):
        found[rewriting.underlying(c.GetOperand(store, 1))].append(store)
    return found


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
