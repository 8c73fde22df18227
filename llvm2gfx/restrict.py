"""Keeps accesses through `__restrict__` pointers on their own side of barriers and fences.

To LLVM, no other thread touches what a `noalias` pointer does. CUDA programs hand data to each
other through such pointers all the same.
"""

from kermes.llvm import attributes
from kermes.llvm.api import c
from kermes.llvm.module import Module
from kermes.llvm.values import Ref

_UNSHARED = ("readonly", "readnone", "sret")


def weaken(module: Module) -> None:
    """Drop the promise from the pointers that a function writes through, if it may synchronise."""
    promised = [(f, index) for f in module.definitions() for index in _promised(f)]
    if promised:
        module.run_passes("cgscc(function-attrs)")
    for function, index in promised:
        if not (attributes.get(function, "nosync") or _is_unshared(function, index)):
            attributes.remove(function, "noalias", index)


def _promised(function: Ref) -> list[int]:
    indices = range(1, c.CountParams(function) + 1)
    restricted = (index for index in indices if attributes.get(function, "noalias", index))
    return [index for index in restricted if not _is_unshared(function, index)]


def _is_unshared(function: Ref, index: int) -> bool:
    return any(attributes.get(function, name, index) for name in _UNSHARED)
