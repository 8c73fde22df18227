"""Divides a large module into parts that are compiled at the same time, and linked again.

A part is some of `pieces.py`'s pieces. The division depends on the module alone, so that the code
is the same on any number of cores.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Context, Module
from llvm2gfx import library, pieces

_BYTES_OF_A_PART, _MOST_PARTS = 24 << 10, 16


class Part(NamedTuple):
    """Some roots of a module, or with none, all of it."""

    bitcode: bytes
    roots: frozenset[str] = frozenset()
    foreign: frozenset[str] = frozenset()
    """The exported variables that other parts define."""

    def read(self, context: Context) -> Module:
        """The part's portable module, which still defines the foreign variables that it uses."""
        if not self.roots:
            return context.read_bitcode(self.bitcode)
        module = pieces.link_from(context.read_bitcode(self.bitcode, lazily=True), self.roots)
        for variable in self._foreign_in(module):
            c.SetLinkage(variable, Linkage.EXTERNAL)
        return module

    def disown_variables(self, module: Module) -> None:
        """Run after retargeting. The optimiser may still read a foreign constant's value."""
        for variable in self._foreign_in(module):
            c.SetLinkage(variable, Linkage.AVAILABLE_EXTERNALLY)

    def share_runtime_links(self, module: Module) -> None:
        """Run last. Any part may define these, and the linker keeps one of each."""
        for name in library.RUNTIME_LINKS if self.roots else ():
            if variable := module.variable(name):
                c.SetComdat(variable, c.GetOrInsertComdat(module.ref, name.encode()))

    def _foreign_in(self, module: Module) -> list[values.Ref]:
        return [each for each in module.variables() if values.name(each) in self.foreign]


def divide(bitcode: bytes) -> Sequence[Part]:
    """The parts of a whole program."""
    wanted = min(len(bitcode) // _BYTES_OF_A_PART, _MOST_PARTS)
    if wanted < 2:
        return [Part(bitcode)]
    with Context() as context:
        module = context.read_bitcode(bitcode)
        groups = pieces.plan_in(module, linked=True)
        variables = {name for group in groups for name in group if not module.function(name)}
    with_kernels = [group for group in groups if not variables.issuperset(group)]
    count = min(wanted, len(with_kernels))
    if count < 2:
        return [Part(bitcode)]
    shares = [set().union(*with_kernels[first::count]) for first in range(count)]
    shares[0] |= variables.difference(*shares)
    return [Part(bitcode, frozenset(own), frozenset(variables - own)) for own in shares]
