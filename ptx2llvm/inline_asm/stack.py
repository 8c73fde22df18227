"""Gives asm statements stack memory in the frame of the function that they stand in."""

from kermes.llvm import attributes, builder, values
from kermes.llvm.api import c
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from ptx2llvm.variables import DYNAMIC, STATIC


def allocate(module: Module, statements: list[Ref]) -> None:
    """Inline the functions that the statements became, and replace their requests for memory."""
    requests = [name for name in (STATIC, DYNAMIC) if module.function(name)]
    if not requests:
        return
    # The user's own functions must free their memory on return, so they are inlined only later.
    postponed = [
        function
        for function in {*module.definitions()}.difference(statements)
        if attributes.get(function, "alwaysinline")
    ]
    for function in postponed:
        attributes.remove(function, "alwaysinline")
    for function in module.definitions():
        for name in ("target-cpu", "target-features"):  # LLVM inlines only where these agree
            attributes.remove(function, name)
    module.run_passes("always-inline")
    for function in postponed:
        attributes.force_inline(function)

    ir = builder.Builder(module)
    for name in requests:
        for call in values.calls_to(module.function(name)):
            size, alignment = values.arguments(call)
            if name == STATIC:
                ir.at_entry(values.function_of(call))
            else:
                ir.before(call)
            values.replace(call, ir.alloca(ir.int_type(8), values.integer(alignment) or 0, size))
        c.DeleteFunction(module.function(name))
