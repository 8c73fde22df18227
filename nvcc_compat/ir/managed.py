"""`__managed__` variables, which clang takes for `__device__` ones with an annotation.

The host's copy becomes the only one: it gets the initial value and pages of its own, which the
runtime maps for the GPU. Host code therefore needs no change, even before `main`.
"""

import mmap

from kermes import names, primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from nvcc_compat import diagnostics

_SECTION = primitives.MANAGED.encode()


def mark_device_variables(device: Module) -> None:
    """Turn annotations into the section of portable bitcode, for variables that the host sees."""
    annotations = device.variable("llvm.global.annotations")
    if not annotations:
        return
    for entry in values.operands(c.GetInitializer(annotations)):
        variable, text = map(rewriting.underlying, values.operands(entry)[:2])
        if values.text_of(text) == primitives.MANAGED and not rewriting.is_private(variable):
            c.SetSection(variable, _SECTION)
    c.DeleteGlobal(annotations)


def initial_values(device: Module) -> dict[str, Ref]:
    """The initial value of each managed variable that a module defines."""
    marked = [variable for variable in device.variables() if c.GetSection(variable) == _SECTION]
    return {values.name(variable): c.GetInitializer(variable) for variable in marked}


def give_host_storage(ir: Builder, initial: dict[str, Ref]) -> None:
    """Rewrite a host module of the same context as the values."""
    for call in values.calls_to(ir.module.function("__cudaRegisterVar")):
        handle, shadow, name_pointer, _, _, size, *_ = values.arguments(call)
        name = values.text_of(name_pointer)
        if name not in initial:
            continue
        if holds_address(initial[name]):
            raise diagnostics.MANAGED_ADDRESS(name=names.demangle(name)[0])
        padding = c.ConstNull(ir.bytes_type(-(values.integer(size) or 0) % mmap.PAGESIZE))
        padded = c.ConstStructInContext(ir.context, *values.array([initial[name], padding]), True)
        storage = rewriting.replace_variable(ir.module, shadow, c.TypeOf(padded), 0, padded)
        c.SetAlignment(storage, mmap.PAGESIZE)
        c.SetGlobalConstant(storage, False)
        parameters = [ir.ptr, ir.ptr, ir.ptr, ir.i64]
        register = ir.declare("__kermesRegisterManagedVar", ir.void, parameters)
        ir.before(call).call(register, handle, storage, name_pointer, size)
        c.InstructionEraseFromParent(call)


def holds_address(constant: Ref) -> bool:
    """Whether a constant means nothing outside its own module."""
    return bool(c.IsAGlobalValue(constant)) or any(map(holds_address, values.operands(constant)))
