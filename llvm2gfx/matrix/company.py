"""Which lanes keep each other company, in a function with simplified loops in LCSSA form."""

import functools
from collections.abc import Iterable

from kermes.llvm.values import Ref
from llvm2gfx.warps.flow import Flow, Loop
from llvm2gfx.warps.uniformity import Split, Uniformity


class Company:
    """A snapshot. Of the values that no branch depends on, it knows only the `wanted`."""

    def __init__(self, function: Ref, wave_size: int, wanted: Iterable[Ref] = ()) -> None:
        self._function, self._wanted = function, list(wanted)
        self.has_two_warps = wave_size == 64
        self.flow = Flow(function)

    @functools.cached_property
    def uniformity(self) -> Uniformity:
        """How values and branches vary."""
        return Uniformity(self._function, self.flow, self._wanted)

    @functools.cached_property
    def splits(self) -> dict[Ref, Split]:
        """The branches that may part the two warps of a wave."""
        return self.uniformity.splits if self.has_two_warps else {}

    def loop(self, block: Ref) -> Loop | None:
        """The innermost one around a block."""
        loops = self.flow.loops_around.get(block, ())
        return min(loops, key=lambda loop: len(loop.blocks), default=None)

    def have_same_warps(self, first: Ref, second: Ref) -> bool:
        """Whether a warp's partner is with it in both blocks or in neither, if it runs both."""
        if first == second or not self.has_two_warps:
            return True
        if first not in self.flow.successors or second not in self.flow.successors:
            return False
        # An arm that leads back to its branch has fewer warps in later turns.
        return all(
            (first in arm) == (second in arm) and not (first in arm and split.block in arm)
            for split in self.splits.values()
            for arm in split.arms
        )
