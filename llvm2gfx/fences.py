"""Keeps the waits that fences need.

LLVM 22 drops a fence's wait for a counter on which nothing is pending when it first visits the
block, which is before it has seen the loop's back edge. A store at the end of one turn can then
still be pending at the next turn's barrier. It also takes `buffer_wbl2`, which writes the L2 cache
back, for nothing pending, so a flag could overtake its data. LLVM never drops a wait that the code
asks for itself, and merges it with the fence's own.
"""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx import atomic_marks
from llvm2gfx.warps.flow import reachable

_RELAXED, _ACQUIRE, _RELEASE, _SEQUENTIAL = 2, 4, 5, 7
"""Of LLVM's orderings. Those that release have the highest numbers."""
_MAY_ORDER = (Op.FENCE, Op.LOAD, Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG)
_WITHIN_A_WAVE = ("singlethread", "wavefront")
# Operands of s_waitcnt that leave expcnt alone.
_LGKM_ON_GFX9, _VM_AND_LGKM, _VM_AND_LGKM_ON_GFX11 = 0xC07F, 0x70, 0x7


def keep_waits(ir: Builder, target: Target) -> None:
    """Run after the optimiser."""
    within_a_wave, within_a_block = _scopes(ir, *_WITHIN_A_WAVE), _scopes(ir, "workgroup")
    has_write_back = (9, 0, 10) <= target.version < (10,)
    for function in ir.module.definitions():
        after_loops = _in_or_after_loops(function)
        accesses = values.with_opcode(values.blocks(function), _MAY_ORDER)
        for fence in list(filter(_orders_earlier_accesses, accesses)):
            scope = c.GetAtomicSyncScopeID(fence)
            if scope in within_a_wave:
                continue
            releases = _ordering(fence) >= _RELEASE and not c.IsALoadInst(fence)
            if has_write_back and releases and scope not in within_a_block:
                _release_apart(ir, target, fence)
            elif c.GetInstructionParent(fence) in after_loops:
                _wait(ir.before(fence), target, scope in within_a_block)


def _release_apart(ir: Builder, target: Target, operation: Ref) -> None:
    """Write back, wait, and only then do what else the operation does."""
    c.BuildFenceSyncScope(
        ir.before(operation).ref, _RELEASE, c.GetAtomicSyncScopeID(operation), b""
    )
    _wait(ir, target, within_a_block=False)
    acquires = _ordering(operation) > _RELEASE and not c.IsAStoreInst(operation)
    opcode = c.GetInstructionOpcode(operation)
    if opcode == Op.FENCE and not acquires:
        c.InstructionEraseFromParent(operation)
    else:
        reorder = c.SetCmpXchgSuccessOrdering if opcode == Op.CMPXCHG else c.SetOrdering
        reorder(operation, _ACQUIRE if acquires else _RELAXED)


def _scopes(ir: Builder, *names: str) -> set[int]:
    spellings = (f"{name}{suffix}".encode() for name in names for suffix in ("", "-one-as"))
    return {c.GetSyncScopeID(ir.context, each, len(each)) for each in spellings}


def _in_or_after_loops(function: Ref) -> set[Ref]:
    """Every cycle has an edge that goes back in the function's list of blocks."""
    edges = {block: values.successors(block) for block in values.blocks(function)}
    place = {block: number for number, block in enumerate(edges)}
    heads = {end for start in edges for end in edges[start] if place[end] <= place[start]}
    return reachable(heads, edges)


def _ordering(operation: Ref) -> int:
    is_swap = c.GetInstructionOpcode(operation) == Op.CMPXCHG
    return int((c.GetCmpXchgSuccessOrdering if is_swap else c.GetOrdering)(operation))


def _orders_earlier_accesses(instruction: Ref) -> bool:
    opcode = c.GetInstructionOpcode(instruction)
    if opcode == Op.FENCE:
        return _ordering(instruction) >= _RELEASE or not _follows_barrier(instruction)
    if opcode == Op.LOAD:
        return _ordering(instruction) == _SEQUENTIAL
    return opcode in (Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG) and _ordering(instruction) >= _RELEASE


def _follows_barrier(fence: Ref) -> bool:
    before = c.GetPreviousInstruction(fence)
    is_call = before and c.IsACallInst(before)
    return bool(is_call) and values.name(values.callee(before)) == "llvm.amdgcn.s.barrier"


def _wait(ir: Builder, target: Target, within_a_block: bool) -> None:
    """What "Memory Model" in LLVM's AMDGPUUsage asks for before a release."""

    def call(name: str, bits: int, operand: int) -> None:
        count = ir.constant(ir.int_type(bits), operand)
        atomic_marks.spare_memory(ir, ir.intrinsic(f"llvm.amdgcn.s.{name}", [], count))

    major = target.version[0]
    if major >= 12:
        for counter in ("loadcnt", "storecnt", "dscnt"):
            call(f"wait.{counter}", 16, 0)
    elif major >= 10:
        call("waitcnt", 32, _VM_AND_LGKM_ON_GFX11 if major == 11 else _VM_AND_LGKM)
        atomic_marks.assemble(ir, "s_waitcnt_vscnt null, 0")  # which has no intrinsic
    else:  # a block's waves share a cache, which keeps their global accesses in order
        call("waitcnt", 32, _LGKM_ON_GFX9 if within_a_block else _VM_AND_LGKM)
