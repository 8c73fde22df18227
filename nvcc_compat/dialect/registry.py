"""How a repair is declared."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from clang.cindex import Diagnostic

from nvcc_compat.dialect.sources import Edit, Parse

Mend = Callable[[Parse, Diagnostic], Iterable[Edit]]


class Repair(NamedTuple):
    """One difference between the dialects. `mend` yields nothing if it does not apply after all."""

    trigger: re.Pattern[str]
    doc: str
    mend: Mend


REPAIRS: list[Repair] = []


def repair(trigger: str) -> Callable[[Mend], Mend]:
    """Declare a repair for the errors whose text this expression matches.

    A repair must never change what a valid program computes, nor the number of any line.
    """

    def register(mend: Mend) -> Mend:
        assert mend.__doc__, f"{mend.__name__} has no documentation"
        REPAIRS.append(Repair(re.compile(trigger), mend.__doc__, mend))
        return mend

    return register
