"""A function's control-flow graph, with its dominators and loops."""

import functools
import operator
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps.block_set import BlockSet, Numbering

END = 0
"""The block after the function has returned."""

Edges = Mapping[Ref, list[Ref]]


class Loop(NamedTuple):
    """A natural loop."""

    header: Ref
    latches: list[Ref]
    blocks: set[Ref]
    block_set: BlockSet


class Flow:
    """A snapshot of a function's blocks. Paths that can only end in a trap are left out."""

    def __init__(self, function: Ref) -> None:
        self.entry: Ref = c.GetEntryBasicBlock(function)
        self.successors: dict[Ref, list[Ref]] = {END: []}
        every = {block: values.successors(block) for block in values.blocks(function)}
        doomed: set[Ref] = set()
        for block in _postorder(self.entry, every):
            returns = c.GetInstructionOpcode(c.GetBasicBlockTerminator(block)) == Op.RET
            onward = (
                [END] if returns else [b for b in dict.fromkeys(every[block]) if b not in doomed]
            )
            if onward or block == self.entry:
                self.successors[block] = onward
            else:
                doomed.add(block)
        self.predecessors: dict[Ref, list[Ref]] = {block: [] for block in self.successors}
        for block, onward in self.successors.items():
            for successor in onward:
                self.predecessors[successor].append(block)
        self.set_of = Numbering(self.successors).set_of
        self._before: dict[Ref, dict[Ref, BlockSet]] = {}

    @functools.cached_property
    def dominator(self) -> dict[Ref, Ref]:
        """Each block's immediate dominator. The entry has none."""
        return _immediate_dominators(self.entry, self.successors, self.predecessors)

    @functools.cached_property
    def join(self) -> dict[Ref, Ref]:
        """Each block's immediate post-dominator: where the paths from it meet again."""
        found = _immediate_dominators(END, self.predecessors, self.successors)
        return {block: found.get(block, END) for block in self.successors if block != END}

    def first_inevitable(self, blocks: Iterable[Ref]) -> dict[Ref, Ref]:
        """For each block, the first of some that every path from it passes, if there is one."""
        found = {block: block for block in blocks}
        order = _postorder(END, self.predecessors) if found else []
        if len(order) < len(self.successors):  # `join` leaves out the paths that never end
            return {}
        for block in reversed(order[:-1]):
            if block not in found and self.join[block] in found:
                found[block] = found[self.join[block]]
        return found

    @functools.cached_property
    def dominator_tree(self) -> "Tree":
        """Each block is under those that every path to it passes."""
        return Tree(self.entry, self.dominator)

    @functools.cached_property
    def join_tree(self) -> "Tree":
        """Each block is under those that every path from it passes."""
        return Tree(END, self.join)

    def dominates(self, above: Ref, below: Ref) -> bool:
        """Whether every path to `below` passes through `above`."""
        return self.dominator_tree.is_above(above, below)

    def is_reducible(self) -> bool:
        """Whether every cycle has one way in."""
        number = {block: n for n, block in enumerate(_postorder(self.entry, self.successors))}
        edges = ((block, to) for block in number for to in self.successors[block])
        return all(self.dominates(to, block) for block, to in edges if number[to] >= number[block])

    @functools.cached_property
    def loops(self) -> list[Loop]:
        """Every loop. The function must be reducible."""
        found = []
        for header, sources in self.predecessors.items():
            if latches := [source for source in sources if self.dominates(header, source)]:
                body = reachable(latches, self.predecessors, stop={header}) | {header}
                found.append(Loop(header, latches, body, self.set_of(body)))
        return found

    @functools.cached_property
    def loops_around(self) -> Mapping[Ref, list[Loop]]:
        """The loops that each block is in."""
        found = defaultdict(list)
        for loop in self.loops:
            for block in loop.blocks:
                found[block].append(loop)
        return found

    def after(self, starts: Iterable[Ref], stop: Collection[Ref] = ()) -> set[Ref]:
        """The blocks that control can reach from `starts`, before any of `stop`."""
        return reachable(starts, self.successors, stop) - {END}

    def exits(self, loop: Loop) -> list[tuple[Ref, Ref]]:
        """The edges that leave a loop."""
        edges = ((block, to) for block in loop.blocks for to in self.successors[block])
        return [(block, to) for block, to in edges if to not in loop.blocks]

    def between(self, start: Ref, stop: Ref) -> BlockSet:
        """`after` for one start and one stop. Questions with the same stop share their work."""
        nothing = self.set_of([])
        known = self._before.setdefault(stop, {stop: nothing, END: nothing})
        fresh = [] if start in known else _postorder(start, self.successors, known)
        known.update((block, self.set_of([block])) for block in fresh)
        changed = True
        while changed:
            changed = False
            for block in fresh:
                for onward in map(known.__getitem__, self.successors[block]):
                    if not onward <= known[block]:
                        known[block] |= onward
                        changed = True
        return known[start]

    def union(self, sets: Iterable[BlockSet]) -> BlockSet:
        """The blocks that are in any of some sets."""
        return functools.reduce(operator.or_, sets, self.set_of([]))

    def condition(self, block: Ref) -> Ref | None:
        """What a block branches on, if it has a choice."""
        has_choice = len(self.successors[block]) > 1
        return c.GetCondition(c.GetBasicBlockTerminator(block)) if has_choice else None


class Tree:
    """A tree of blocks, numbered so that each subtree is a range."""

    def __init__(self, root: Ref, parent: Mapping[Ref, Ref]) -> None:
        self._parent = parent
        children = defaultdict(list)
        for block, above in parent.items():
            children[above].append(block)
        self._spans = spans = {END: (-1, -1)}
        for number, block in enumerate(_postorder(root, children)):
            first = spans[children[block][0]][0] if children[block] else number
            spans[block] = first, number

    def is_above(self, above: Ref, below: Ref) -> bool:
        """Whether a block is another, or one of its ancestors."""
        first, last = self._spans[above]
        return first <= self._spans[below][1] <= last

    def above_all(self, blocks: Iterable[Ref]) -> Iterator[Ref]:
        """The blocks that are above each of some, from the lowest to the root."""
        lowest, *others = blocks
        for block in others:
            while not self.is_above(lowest, block):
                lowest = self._parent[lowest]
        return ancestors(lowest, self._parent)


def reachable(starts: Iterable[Ref], edges: Edges, stop: Collection[Ref] = ()) -> set[Ref]:
    """The blocks that `edges` lead to from `starts`, those included, without entering `stop`."""
    found, pending = set(), list(starts)
    while pending:
        block = pending.pop()
        if block not in found and block not in stop:
            found.add(block)
            pending += edges[block]
    return found


def ancestors(block: Ref, parent: Mapping[Ref, Ref]) -> Iterator[Ref]:
    """A block, then its parents in a dominator tree up to the root."""
    yield block
    while block in parent:
        block = parent[block]
        yield block


def _postorder(root: Ref, edges: Edges, stop: Container[Ref] = ()) -> list[Ref]:
    order, seen, path = [], {root}, [(root, iter(edges[root]))]
    while path:
        onward = path[-1][1]
        child = next((each for each in onward if each not in seen and each not in stop), None)
        if child is None:
            order.append(path.pop()[0])
        else:
            seen.add(child)
            path.append((child, iter(edges[child])))
    return order


def _immediate_dominators(root: Ref, forward: Edges, backward: Edges) -> dict[Ref, Ref]:
    """By the iteration of Cooper, Harvey and Kennedy."""
    order = _postorder(root, forward)
    number = {block: index for index, block in enumerate(order)}
    parent = {root: root}

    def common(left: Ref, right: Ref) -> Ref:
        while left != right:
            if number[left] < number[right]:
                left = parent[left]
            else:
                right = parent[right]
        return left

    # With the deepest first, a block that many lead to costs one climb of the tree in all.
    sources = {
        block: sorted(filter(number.__contains__, backward[block]), key=number.__getitem__)
        for block in order
    }
    changed = True
    while changed:
        changed = False
        for block in reversed(order[:-1]):
            best = functools.reduce(common, (b for b in sources[block] if b in parent))
            changed |= parent.get(block) != best
            parent[block] = best
    del parent[root]
    return parent
