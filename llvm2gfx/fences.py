"""Keeps the waits that fences need.

LLVM 23 drops a fence's wait for a counter on which nothing is pending when it first visits the
block, which is before it has seen the loop's back edge. A store at the end of one turn can then
still be pending at the next turn's barrier. LLVM never drops a wait that the code asks for itself,
and merges it with the fence's own.
"""

from kermes import primitives
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx import atomic_marks
from llvm2gfx.warps.flow import reachable

_RELEASE, _SEQUENTIAL = 5, 7
"""Of LLVM's orderings. Those that release have the highest numbers."""
_MAY_ORDER = (Op.FENCE, Op.LOAD, Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG)
_MAY_STORE = (Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG, Op.CALL)
_BARRIERS = ("llvm.amdgcn.s.barrier", "llvm.amdgcn.wave.barrier")
_WITHIN_A_WAVE = ("singlethread", "wavefront")
# Operands of s_waitcnt that leave expcnt alone.
_LGKM_ON_GFX9, _VM_AND_LGKM, _VM_AND_LGKM_ON_GFX11 = 0xC07F, 0x70, 0x7


def keep_waits(ir: Builder, target: Target) -> None:
    """Run after the optimiser."""
    within_a_wave, within_a_block = _scopes(ir, *_WITHIN_A_WAVE), _scopes(ir, "workgroup")
    for function in ir.module.definitions():
        after_loops, in_loops = _loop_blocks(function)
        ordering = filter(_orders_earlier_accesses, values.with_opcode(after_loops, _MAY_ORDER))
        fences = [each for each in ordering if c.GetAtomicSyncScopeID(each) not in within_a_wave]
        stores = bool(fences) and any(map(_may_store, values.with_opcode(in_loops, _MAY_STORE)))
        for fence in fences:
            _wait(ir.before(fence), target, c.GetAtomicSyncScopeID(fence) in within_a_block, stores)


def _scopes(ir: Builder, *names: str) -> set[int]:
    spellings = (f"{name}{suffix}".encode() for name in names for suffix in ("", "-one-as"))
    return {c.GetSyncScopeID(ir.context, each, len(each)) for each in spellings}


def _loop_blocks(function: Ref) -> tuple[list[Ref], list[Ref]]:
    """The blocks that are in or after a loop, and those that are in one or between two.

    Every cycle has an edge that goes back in the function's list of blocks.
    """
    edges = {block: values.successors(block) for block in values.blocks(function)}
    place = {block: number for number, block in enumerate(edges)}
    heads = {end for start in edges for end in edges[start] if place[end] <= place[start]}
    backwards: dict[Ref, list[Ref]] = {block: [] for block in edges}
    for start, ends in edges.items():
        for end in ends:
            backwards[end].append(start)
    after, before = reachable(heads, edges), reachable(heads, backwards)
    return [block for block in edges if block in after], list(after & before)


def _may_store(instruction: Ref) -> bool:
    """Whether it may write anywhere but to shared memory."""
    if c.IsACallInst(instruction):
        callee = values.callee(instruction)
        if not c.IsAIntrinsicInst(instruction):
            return True
        memory = attributes.get(callee, "memory")
        effects = c.GetEnumAttributeValue(memory) if memory else None
        return not (
            effects in (0, atomic_marks.ONLY_INACCESSIBLE_MEMORY)
            or values.name(callee) in _BARRIERS
        )
    address = c.GetOperand(instruction, int(bool(c.IsAStoreInst(instruction))))
    return rewriting.address_space(address) != primitives.SHARED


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


def _wait(ir: Builder, target: Target, within_a_block: bool, stores: bool) -> None:
    """What "Memory Model" in LLVM's AMDGPUUsage asks for before a release.

    RDNA counts global stores apart. Unless `stores` says that a loop has one, LLVM sees them all.
    """

    def call(name: str, bits: int, operand: int) -> None:
        count = ir.constant(ir.int_type(bits), operand)
        atomic_marks.spare_memory(ir, ir.intrinsic(f"llvm.amdgcn.s.{name}", [], count))

    major = target.version[0]
    if major >= 12:
        for counter in ("loadcnt", "storecnt", "dscnt") if stores else ("loadcnt", "dscnt"):
            call(f"wait.{counter}", 16, 0)
    elif major >= 10:
        call("waitcnt", 32, _VM_AND_LGKM_ON_GFX11 if major == 11 else _VM_AND_LGKM)
        if stores:
            atomic_marks.assemble(ir, "s_waitcnt_vscnt null, 0")  # which has no intrinsic
    else:  # a block's waves share a cache, which keeps their global accesses in order
        call("waitcnt", 32, _LGKM_ON_GFX9 if within_a_block else _VM_AND_LGKM)
