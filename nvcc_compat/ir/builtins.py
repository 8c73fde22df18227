"""`threadIdx` and its kin, and the NVPTX builtins that clang emits unasked."""

from collections.abc import Callable

from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref

VARIABLES = {"threadIdx": "tid", "blockDim": "ntid", "blockIdx": "ctaid", "gridDim": "nctaid"}

Reader = Callable[[Builder, str, str], Ref]
"""Emits the reading of one axis of a special register."""


def read_primitive(ir: Builder, register: str, axis: str) -> Ref:
    """Read a special register in portable bitcode."""
    return ir.primitive(f"{register}_{axis}")


def read_nvvm(ir: Builder, register: str, axis: str) -> Ref:
    """Read a special register in code for LLVM's NVPTX back end."""
    return ir.intrinsic(f"llvm.nvvm.read.ptx.sreg.{register}.{axis}", [])


def resolve_variables(ir: Builder, read: Reader) -> None:
    """Give each function that uses a built-in variable its own copy, which SROA dissolves."""
    present = {name: found for name in VARIABLES if (found := ir.module.variable(name))}
    # A copy dies with its function, so a function that hands its address out is inlined first.
    inlined: set[Ref] = set()
    while leaking := {f for v in present.values() for f in _functions_leaking(v)} - inlined:
        inlined |= leaking
        for function in leaking:
            if values.calls_to(function):
                attributes.force_inline(function)
        ir.module.run_passes("always-inline,function(sroa)")

    for name, variable in present.items():

        def copy(function: Ref, register: str = VARIABLES[name]) -> Ref:
            slot = ir.at_entry(function).alloca(ir.bytes_type(12), 4)
            for index, axis in enumerate("xyz"):
                field = ir.offset(slot, ir.constant(ir.i64, 4 * index))
                ir.store(read(ir, register, axis), field, 4)
            return slot

        for generic in values.users(variable):
            if rewriting.opcode(generic) == Op.ADDRSPACECAST:
                rewriting.localise(ir, generic, copy)


def _functions_leaking(address: Ref) -> set[Ref]:
    found = set()
    for user in values.users(address):
        operation = rewriting.opcode(user)
        if operation in (Op.GEP, Op.ADDRSPACECAST):
            found |= _functions_leaking(user)
        elif c.IsAInstruction(user) and operation != Op.LOAD and not c.IsAMemIntrinsic(user):
            found.add(values.function_of(user))
    return found


def lower_intrinsics(ir: Builder) -> None:
    """`__syncthreads` and `__builtin_trap` are builtins, so no header can define them."""
    for call in values.calls_to(ir.module.function("llvm.nvvm.barrier.cta.sync.aligned.all")):
        ir.before(call).primitive("barrier", values.arguments(call)[0], ir.constant(ir.i32, 0))
        c.InstructionEraseFromParent(call)
    for call in values.calls_to(ir.module.function("llvm.trap")):
        ir.before(call).primitive("trap")
        c.InstructionEraseFromParent(call)
