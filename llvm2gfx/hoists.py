"""Finds and prevents a hoist by LLVM's structurizer that can lose a value.

Where an else block gives a phi a value that costs nothing, such as a truncation, the structurizer
computes it before the branch. It then rewires the phi as if there were one branch, which is wrong
for `if (a && b && c)`. The back end's own passes make such values, and no option turns the hoist
off. So such code is generated again, with a `freeze` put in just before the structurizer.
"""

import itertools
from collections.abc import Iterator

from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref

PASS = "amdgpu-unify-divergent-exit-nodes"
"""The last pass before the structurizer that clang knows by name."""
_UP_TO_THE_HOIST = "fix-irreducible,unify-loop-exits,structurizecfg"

_NEVER_FREE = {
    *(op for op in Op if Op.ADD <= op <= Op.XOR),
    *(Op.LOAD, Op.STORE, Op.FENCE, Op.CMPXCHG, Op.ATOMIC_RMW),
    *(Op.ICMP, Op.FCMP, Op.SELECT, Op.PHI),
}
_MASK_INTRINSICS = tuple(f"llvm.amdgcn.{name}." for name in ("if", "else", "loop", "end.cf"))


def may_have_happened(compiled: Module) -> bool:
    """Whether a module that the back end has worked on has what a harmful hoist leaves behind."""
    return any(
        _crosses_branches(value)
        for function in compiled.definitions()
        for block in values.blocks(function)
        for value in _free_at_end(block)
    )


def _free_at_end(block: Ref) -> Iterator[Ref]:
    branch = c.GetBasicBlockTerminator(block)
    for value in values.chain(c.GetPreviousInstruction(branch), c.GetPreviousInstruction):
        if _serves_the_branch(value):
            continue
        if rewriting.opcode(value) in _NEVER_FREE:
            return
        yield value


def _crosses_branches(value: Ref) -> bool:
    """Whether a phi takes a value neither straight from its block, nor around a single block."""
    home = c.GetInstructionParent(value)
    for phi in filter(c.IsAPHINode, values.users(value)):
        merge = c.GetInstructionParent(phi)
        for source in (block for taken, block in values.incoming(phi) if taken == value):
            skipped = [block for block in values.successors(source) if block != merge]
            if not (_leads_only_to(skipped[0], merge) if skipped else source == home):
                return True
    return False


def _leads_only_to(block: Ref, merge: Ref) -> bool:
    has_one_way_in = len(values.users(c.BasicBlockAsValue(block))) == 1
    return has_one_way_in and values.successors(block) == [merge]


def _serves_the_branch(value: Ref) -> bool:
    """Whether the structurizer, or the pass that adds EXEC masks after it, may have made this."""
    if rewriting.opcode(value) == Op.EXTRACT_VALUE:
        value = c.GetOperand(value, 0)
    if c.IsACallInst(value):
        return values.name(values.callee(value)).startswith(_MASK_INTRINSICS)
    return rewriting.opcode(value) == Op.XOR


def happens(module: Module, machine: Ref) -> bool:
    """Structurize a module that is ready for it, and tell whether a hoist may do harm."""
    for function in module.definitions():
        homes = {value: block for _, _, value, block in _exposed(function)}
        if homes:
            module.run_passes(_UP_TO_THE_HOIST, machine, on=function)
        hoisted = (value for value in homes if c.GetInstructionParent(value) != homes[value])
        if any(map(_crosses_branches, hoisted)):
            return True
    return False


def prevent(ir: Builder) -> None:
    """Freeze what could be hoisted. An instruction stays in the block that makes its operand."""
    for function in ir.module.definitions():
        frozen: dict[Ref, Ref] = {}
        for phi, edge, value, block in _exposed(function):
            if value not in frozen:
                frozen[value] = ir.before(c.GetBasicBlockTerminator(block)).freeze(value)
            c.SetOperand(phi, edge, frozen[value])


def _exposed(function: Ref) -> list[tuple[Ref, int, Ref, Ref]]:
    """Each phi and edge whose value may be free and is made in the edge's block, with those two."""
    return [
        (phi, edge, value, block)
        for successor in values.blocks(function)
        for phi in itertools.takewhile(c.IsAPHINode, values.block_instructions(successor))
        for edge, (value, block) in enumerate(values.incoming(phi))
        if c.IsAInstruction(value)
        and c.GetInstructionParent(value) == block
        and rewriting.opcode(value) not in _NEVER_FREE
    ]
