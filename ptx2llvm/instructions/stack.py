"""The stack."""

from llvmlite import ir as llvm

from ptx2llvm import variables
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.operands import BadOperand
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.syntax.declarations import is_alignment
from ptx2llvm.values import Value

_TYPE = "{type:u32|u64}"
_LEAST_ALIGNMENT = 8


@instruction(f"alloca.{_TYPE} d, size, #alignment?")
def alloca(ir: Builder, form: Form, size: Value, alignment: int | None) -> Value:
    """Take local memory until the function returns."""
    if alignment is not None and not is_alignment(alignment):
        raise BadOperand("the alignment must be a power of two, up to 2^23")
    alignment = max(alignment or 0, _LEAST_ALIGNMENT)
    memory = variables.on_stack(ir, variables.DYNAMIC, size, alignment)
    return ir.address(memory, "local").to(form.type)


@instruction(f"stacksave.{_TYPE} d")
def stacksave(ir: Builder, form: Form) -> Value:
    """Read the stack pointer, as an opaque value."""
    mark = ir.call("llvm.stacksave.p0", llvm.PointerType(), [])
    return ir.address(Pointer(mark, ""), "local").to(form.type)


@instruction(f"stackrestore.{_TYPE} a")
def stackrestore(ir: Builder, form: Form, a: Value) -> None:
    """Free what was taken since a `stacksave`."""
    mark = ir.llvm.addrspacecast(ir.pointer(a, "local").raw, llvm.PointerType())
    ir.call("llvm.stackrestore.p0", llvm.VoidType(), [mark])
