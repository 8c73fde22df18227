"""Refuses what is left in an optimised module that no AMD GPU can run."""

import re

from kermes import names, primitives
from kermes.diagnostics import KermesError, Location
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from llvm2gfx import diagnostics


def raise_deferred_errors(module: Module) -> None:
    """Report the errors that earlier stages left in code that turned out to be live."""
    calls = values.calls_to(module.function(primitives.PRIMITIVES["error"].symbol))
    texts = [values.text_of(rewriting.underlying(c.GetOperand(call, 0))) for call in calls]
    if texts:
        raise KermesError("\n".join(sorted(set(texts))))


def undefined(module: Module) -> list[Ref]:
    """The functions and variables that are used, and that no later stage defines."""
    return [
        value
        for value in (*module.functions(), *module.variables())
        if c.IsDeclaration(value)
        and c.GetFirstUse(value)
        and rewriting.address_space(value) != primitives.SHARED
        and not re.match(rf"llvm\.(?!nvvm\.)|{primitives.PREFIX}", values.name(value))
    ]


def require_definitions(module: Module) -> None:
    """Report the first function or variable that is used and not defined."""
    for value in undefined(module):
        name = values.name(value)
        kind = diagnostics.NVVM_INTRINSIC if name.startswith("llvm.") else diagnostics.UNDEFINED
        raise kind.at(_first_use(value), name=names.demangle(name)[0])


def _first_use(value: Ref) -> Location | None:
    places = map(values.location, values.instructions_using(value))
    return min(filter(None, places), default=None)
