"""`__managed__` variables live in host memory, so device code reaches them through a pointer."""

from kermes import names, primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.values import Ref
from llvm2gfx import diagnostics


def address_indirectly(ir: Builder) -> None:
    """Replace each managed variable by a pointer of its name, which the runtime fills."""
    for variable in list(ir.module.variables()):
        if c.GetSection(variable) == primitives.MANAGED.encode():
            _replace(ir, variable)


def _replace(ir: Builder, variable: Ref) -> None:
    name, kind = values.name(variable), c.TypeOf(variable)
    pointer = c.AddGlobalInAddressSpace(ir.module.ref, kind, b"", primitives.CONSTANT)
    c.SetInitializer(pointer, c.ConstNull(kind))
    c.SetExternallyInitialized(pointer, True)
    c.SetAlignment(pointer, 8)
    rewriting.localise(ir, variable, lambda function: ir.at_entry(function).load(kind, pointer, 8))
    if _initialises_another(variable):
        raise diagnostics.MANAGED_IN_INITIALISER(name=names.demangle(name)[0])
    c.ReplaceAllUsesWith(variable, c.GetPoison(kind))
    c.DeleteGlobal(variable)
    values.rename(pointer, name)


def _initialises_another(value: Ref) -> bool:
    users = values.users(value)
    return any(c.IsAGlobalVariable(user) or _initialises_another(user) for user in users)
