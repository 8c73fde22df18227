"""Memory for the variables that PTX declares."""

from llvmlite import ir as llvm

from ptx2llvm.builder import SPACES, Builder, Pointer
from ptx2llvm.operands import immediate
from ptx2llvm.syntax.nodes import Storage
from ptx2llvm.types import F32, U32, U64
from ptx2llvm.values import Value, llvm_type

# Stack memory must outlive the function that an asm statement becomes. So that function calls
# these, with a size and an alignment, and `inline_asm.stack` replaces them once it is inlined.
STATIC, DYNAMIC = "ptx.local", "ptx.alloca"


def on_stack(ir: Builder, lifetime: str, size: Value, alignment: int) -> Pointer:
    """Local memory of the function that the statement stands in."""
    arguments = [size.to(U64).raw, ir.constant(U32, alignment).raw]
    return Pointer(ir.call(lifetime, llvm.PointerType(), arguments), "")


def allocate(ir: Builder, storage: Storage) -> Value:
    """The generic address of a new variable."""
    if storage.space in ("local", "param"):
        memory = on_stack(ir, STATIC, ir.constant(U64, storage.size), storage.alignment)
        return ir.address(memory, "")
    module, element = ir.function.module, llvm_type(storage.element.untyped)
    count = storage.size * 8 // storage.element.bits
    given = [element(_encoding(ir, storage, index)) for index in range(len(storage.initial))]
    head, tail = llvm.ArrayType(element, len(given)), llvm.ArrayType(element, count - len(given))
    kind = llvm.LiteralStructType([head, tail])
    name = module.get_unique_name("ptx.variable")
    variable = llvm.GlobalVariable(module, kind, name, SPACES[storage.space])
    variable.type = llvm.PointerType(None, SPACES[storage.space])
    variable.linkage, variable.align = "internal", storage.alignment
    if storage.space != "shared":
        variable.initializer = kind([head(given or None), tail(None)])
    return ir.address(Pointer(variable, storage.space), "")


def _encoding(ir: Builder, storage: Storage, index: int) -> int:
    constant, kind = storage.initial[index], storage.element
    immediate(ir, constant, kind)  # checks that the two fit
    if constant.is_integer:
        return int(constant.value) % (1 << kind.bits)
    return constant.encoding(single=kind.bits == F32.bits)
