"""Attributes of functions, their parameters and calls."""

import functools
from ctypes import c_void_p

from kermes.llvm.api import c
from kermes.llvm.values import Ref, string

FUNCTION = 0xFFFFFFFF
"""The index of a function's own attributes. 0 is its result's, and parameters count from 1."""


@functools.cache
def kind(name: str) -> int:
    """The number of one of LLVM's built-in attributes, or 0 for a free-form one."""
    number: int = c.GetEnumAttributeKindForName(name.encode(), len(name))
    return number


def get(function: Ref, name: str, index: int = FUNCTION) -> Ref | None:
    """One attribute of a function."""
    found: Ref | None = (
        c.GetEnumAttributeAtIndex(function, index, kind(name))
        if kind(name)
        else c.GetStringAttributeAtIndex(function, index, name.encode(), len(name))
    )
    return found


def text(function: Ref, name: str) -> str | None:
    """The value of a free-form attribute."""
    found = get(function, name)
    return string(c.GetStringAttributeValue, found) if found else None


def add(function: Ref, name: str, value: str | int = "", index: int = FUNCTION) -> None:
    """Set an attribute of a function."""
    context = c.GetModuleContext(c.GetGlobalParent(function))
    if kind(name):
        attribute = c.CreateEnumAttribute(context, kind(name), value or 0)
    else:
        data = str(value).encode()
        attribute = c.CreateStringAttribute(context, name.encode(), len(name), data, len(data))
    c.AddAttributeAtIndex(function, index, attribute)


def remove(function: Ref, name: str, index: int = FUNCTION) -> None:
    """Drop an attribute of a function, if it has it."""
    if kind(name):
        c.RemoveEnumAttributeAtIndex(function, index, kind(name))
    else:
        c.RemoveStringAttributeAtIndex(function, index, name.encode(), len(name))


def every(function: Ref, index: int = FUNCTION) -> list[Ref]:
    """All the attributes at one index of a function."""
    found = (c_void_p * c.GetAttributeCountAtIndex(function, index))()
    c.GetAttributesAtIndex(function, index, found)
    return list(found)


def force_inline(function: Ref) -> None:
    """Have the `always-inline` pass inline a function, whatever its source asked for."""
    remove(function, "noinline")
    remove(function, "optnone")
    add(function, "alwaysinline")
