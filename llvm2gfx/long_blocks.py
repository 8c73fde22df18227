"""Keeps very long basic blocks from the passes whose time is quadratic in their length."""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref

SLOW_ON_CHAINS = ("-opt-disable=slsr,nary-reassociate", "-opt-bisect-verbose=false")
"""The options that leave out the passes that compare all the sums of a chain with each other."""
_REGION, _LONGEST_CHAIN = 1000, 200


def divide(ir: Builder) -> None:
    """Put a scheduling barrier, which emits no code, at intervals in very long basic blocks."""
    for function in ir.module.definitions():
        for block in values.blocks(function):
            for cut in list(values.block_instructions(block))[_REGION:-2:_REGION]:
                if not (c.IsAPHINode(cut) or c.IsAAllocaInst(cut)):
                    nothing_crosses = ir.constant(ir.int_type(32), 0)
                    ir.before(cut).intrinsic("llvm.amdgcn.sched.barrier", [], nothing_crosses)


def has_long_chain(module: Module) -> bool:
    """Whether a block adds to one integer hundreds of times, as an unrolled hash does."""
    blocks = (block for function in module.definitions() for block in values.blocks(function))
    for block in blocks:
        sums = values.with_opcode([block], (Op.ADD,))
        lengths: dict[Ref, int] = {}
        for total in sums if len(sums) > _LONGEST_CHAIN else ():
            lengths[total] = 1 + max(lengths.get(term, 0) for term in values.operands(total))
            if lengths[total] > _LONGEST_CHAIN:
                return True
    return False
