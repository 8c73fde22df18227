"""Gives volatile accesses the instructions of their own address space.

LLVM leaves their pointers generic. A `flat_` access to shared memory needs a 64-bit address, and
is followed by a wait for global memory.
"""

from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.values import Ref

_ADDRESS_OPERAND: dict[int, int] = {Op.LOAD: 0, Op.STORE: 1}


def narrow_addresses(ir: Builder, machine: Ref) -> None:
    """Run after the optimiser. The accesses are plain during one pass, which only sets operands."""
    for function in ir.module.definitions():
        accesses = values.with_opcode(values.blocks(function), _ADDRESS_OPERAND)
        if generic := list(filter(_is_generic, filter(c.GetVolatile, accesses))):
            for access in generic:
                c.SetVolatile(access, False)
            ir.module.run_passes("infer-address-spaces", machine, on=function)
            for access in generic:
                c.SetVolatile(access, True)


def _is_generic(access: Ref) -> bool:
    """A load of a pointer is left out: the pass reasons about those, and may delete one."""
    address = c.GetOperand(access, _ADDRESS_OPERAND[c.GetInstructionOpcode(access)])
    loads_pointer = c.GetTypeKind(c.TypeOf(access)) == TypeKind.POINTER
    return not (rewriting.address_space(address) or loads_pointer)
