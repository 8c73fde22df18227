"""Stops a program that calls a host function on the device, or a device function on the host."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from kermes.diagnostics import Location
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Linkage
from kermes.llvm.values import Ref
from kermes.names import demangle


class Crossing(NamedTuple):
    """A `__host__ __device__` function's use of a function that this side lacks."""

    place: Location
    space: str
    """The side that has the function: "host" or "device"."""
    name: str
    symbol: str | None
    """None for a template, whose instances are known by their name and line."""
    line: int
    """Where the function is defined."""
    is_expected: bool
    """Whether the program has asked for no warning."""

    def __str__(self) -> str:
        side = "device" if self.space == "host" else "host"
        return f"{side} code calls the __{self.space}__ function '{self.name}'"


def trap(ir: Builder, crossings: Sequence[Crossing]) -> None:
    """Replace the functions behind `crossings` by failed assertions."""
    if not crossings:
        return
    # The variants of a constructor or a destructor differ only until they are demangled.
    plain = [crossing for crossing in crossings if crossing.symbol]
    by_name = dict(zip(demangle(*(str(each.symbol) for each in plain)), plain, strict=True))
    templates = {(each.name, each.line): each for each in crossings if not each.symbol}
    functions = list(ir.module.functions())
    for function, name in zip(functions, demangle(*map(values.name, functions)), strict=True):
        instances = (each for each in templates.values() if _is_instance(function, name, each))
        if crossing := by_name.get(name) or next(instances, None):
            _replace(ir, function, crossing)


def _is_instance(function: Ref, name: str, crossing: Crossing) -> bool:
    if subprogram := c.GetSubprogram(function):
        if c.DISubprogramGetLine(subprogram) != crossing.line:
            return False
    elif not c.IsDeclaration(function):
        return False
    stem = re.sub(r"^(operator(?:<=>|<<?=?)|.+?)(<.*>)?$", r"\1", crossing.name)
    return bool(re.search(rf"(^|[ :]){re.escape(stem)}([<(\[]|$)", name))


def _replace(ir: Builder, function: Ref, crossing: Crossing) -> None:
    for call in values.calls_to(function):
        _fail(ir.before(call), crossing, values.location(call) or crossing.place)
    stub = c.AddFunction(ir.module.ref, b"crossing", c.GlobalGetValueType(function))
    c.SetLinkage(stub, Linkage.INTERNAL)
    ir.at_end(c.AppendBasicBlockInContext(ir.context, stub, b""))
    c.SetCurrentDebugLocation2(ir.ref, None)
    _fail(ir, crossing, crossing.place)
    ir.intrinsic("llvm.trap", [])
    c.BuildUnreachable(ir.ref)
    c.ReplaceAllUsesWith(function, stub)
    c.DeleteFunction(function)


def _fail(ir: Builder, crossing: Crossing, place: Location) -> None:
    message, file, function = map(ir.text, map(os.fsencode, (str(crossing), place[0], "")))
    arguments = [message, file, ir.constant(ir.i32, place.line), function]
    name = "__assert_fail"
    if crossing.space == "host":
        name, arguments = "__assertfail", [*arguments, ir.constant(ir.i64, 1)]
    ir.call(ir.declare(name, ir.void, [*map(c.TypeOf, arguments)]), *arguments)
