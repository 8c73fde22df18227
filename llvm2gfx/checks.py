"""Refuses what is left in an optimised module that no AMD GPU can run."""

import re
from collections import defaultdict

from kermes import names, primitives
from kermes.diagnostics import KermesError, Location
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Visibility
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from kermes.targets import Target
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
        and c.GetVisibility(value) != Visibility.PROTECTED  # or else another part defines it
        and rewriting.address_space(value) != primitives.SHARED
        and not re.match(rf"llvm\.(?!nvvm\.)|{primitives.PREFIX}", values.name(value))
    ]


def require_definitions(module: Module) -> None:
    """Report the first function or variable that is used and not defined."""
    for value in undefined(module):
        name = values.name(value)
        kind = diagnostics.NVVM_INTRINSIC if name.startswith("llvm.") else diagnostics.UNDEFINED
        raise kind.at(_first_use(value), name=names.demangle(name)[0])


def require_shared_memory(module: Module, target: Target, data_layout: Ref) -> None:
    """Report a kernel whose own shared variables outgrow the chip, at a use of the largest."""
    used: dict[Ref, dict[Ref, int]] = defaultdict(dict)
    for variable in module.variables():
        if rewriting.address_space(variable) == primitives.SHARED and not c.IsDeclaration(variable):
            size = c.ABISizeOfType(data_layout, c.GlobalGetValueType(variable))
            for function in map(values.function_of, values.instructions_using(variable)):
                used[function][variable] = size
    for function, sizes in used.items():
        if (needed := sum(sizes.values())) > target.lds_bytes:
            raise diagnostics.TOO_MUCH_SHARED_MEMORY.at(
                _first_use(max(sizes, key=sizes.__getitem__)),
                kernel=names.demangle(values.name(function))[0],
                needed=needed,
                target=target.name,
                limit=target.lds_bytes,
            )


def _first_use(value: Ref) -> Location | None:
    places = map(values.location, values.instructions_using(value))
    return min(filter(None, places), default=None)
