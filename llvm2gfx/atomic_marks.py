"""Lists the volatile and atomic loads and stores of a code object, for the race check.

In shared memory they become the same instructions as plain ones, so a polled flag would look like a
race. Each gets a label on either side. A section that is never loaded holds the pairs of addresses.
It is there even if empty: the software GPU knows kermes's own code by it.
"""

from kermes import primitives
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref

# `!pcsections` is meant for this, but instruction selection loses about half of those.
_BEFORE = "1:"
_SECTION = '.pushsection .kermes.atomics,"",@progbits'
_AFTER = f"2: {_SECTION}\n.long 1b, 2b\n.popsection"
_EMPTY_LIST = f"{_SECTION}\n.popsection".encode()
_POINTER_OPERAND: dict[int, int] = {Op.LOAD: 0, Op.STORE: 1}
ONLY_INACCESSIBLE_MEMORY = 0b1100
_OR, _ACQUIRE = 5, 4  # of LLVM's atomic operations, and of its orderings


def mark(ir: Builder) -> None:
    """Run last. The labels emit no code, and what they enclose is already kept in order."""
    c.AppendModuleInlineAsm(ir.module.ref, _EMPTY_LIST, len(_EMPTY_LIST))
    for function in ir.module.definitions():
        accesses = values.with_opcode(values.blocks(function), (*_POINTER_OPERAND, Op.ATOMIC_RMW))
        accesses = [_replace_with_load(ir, a) if _only_reads(a) else a for a in accesses]
        for access in filter(_may_synchronise, accesses):
            assemble(ir.before(access), _BEFORE)
            assemble(ir.after(access), _AFTER)


def _may_synchronise(instruction: Ref) -> bool:
    operand = _POINTER_OPERAND.get(c.GetInstructionOpcode(instruction))
    if operand is None or not (c.GetVolatile(instruction) or c.GetOrdering(instruction)):
        return False
    space = rewriting.address_space(c.GetOperand(instruction, operand))
    return space not in (primitives.LOCAL, primitives.CONSTANT)


def _only_reads(update: Ref) -> bool:
    """Whether it is such as `atomicAdd(p, 0)`. The optimiser spells all of those with `or 0`."""
    return (
        c.GetInstructionOpcode(update) == Op.ATOMIC_RMW
        and c.GetAtomicRMWBinOp(update) == _OR
        and values.integer(c.GetOperand(update, 1)) == 0
        and c.GetOrdering(update) <= _ACQUIRE
    )


def _replace_with_load(ir: Builder, update: Ref) -> Ref:
    """The back end would do the same, too late for the load to get its labels."""
    load = ir.before(update).load(c.TypeOf(update), c.GetOperand(update, 0), c.GetAlignment(update))
    c.SetOrdering(load, c.GetOrdering(update))
    c.SetAtomicSyncScopeID(load, c.GetAtomicSyncScopeID(update))
    values.replace(update, load)
    return load


def assemble(ir: Builder, text: str) -> None:
    """Add assembly that has no operands, and keeps its place."""
    signature = c.FunctionType(c.VoidTypeInContext(ir.context), None, 0, False)
    has_side_effects = True
    assembly = c.GetInlineAsm(
        signature, text.encode(), len(text), b"", 0, has_side_effects, False, 0, False
    )
    spare_memory(ir, c.BuildCall2(ir.ref, signature, assembly, None, 0, b""))


def spare_memory(ir: Builder, call: Ref) -> None:
    """Say that a call writes none of the program's memory, so that later loads can be scalar."""
    memory = c.CreateEnumAttribute(ir.context, attributes.kind("memory"), ONLY_INACCESSIBLE_MEMORY)
    c.AddCallSiteAttribute(call, attributes.FUNCTION, memory)
