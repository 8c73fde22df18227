"""Which registers hold a value that is still needed, in a function that `reg2mem` has been over."""

from collections import defaultdict

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.warps.flow import END, Flow, reachable


class Liveness:
    """A snapshot of the accesses to some allocas."""

    def __init__(self, flow: Flow, registers: list[Ref]) -> None:
        self._flow = flow
        self._numbers = {register: number for number, register in enumerate(registers)}
        self._read_first: dict[Ref, set[Ref]] = defaultdict(set)
        self._written: dict[Ref, set[Ref]] = defaultdict(set)
        self._set_by: dict[Ref, set[Ref]] = defaultdict(set)
        self._ranges: dict[Ref, set[Ref]] = {}
        for block in flow.successors.keys() - {END}:
            for access in values.with_opcode([block], (Op.LOAD, Op.STORE)):
                if c.IsAStoreInst(access):
                    self._written[register := c.GetOperand(access, 1)].add(block)
                    self._set_by[block].add(register)
                elif block not in self._written[register := c.GetOperand(access, 0)]:
                    self._read_first[register].add(block)

    def of_region(self, blocks: list[Ref], exit: Ref) -> dict[Ref, list[Ref]]:
        """For its blocks and its exit, the registers that a region sets and that are read later."""
        written = {each for block in blocks for each in self._set_by[block]} & self._numbers.keys()
        live: dict[Ref, list[Ref]] = {block: [] for block in (*blocks, exit)}
        for register in sorted(written, key=self._numbers.__getitem__):
            for block in live.keys() & self._range(register):
                live[block].append(register)
        return live

    def _range(self, register: Ref) -> set[Ref]:
        """The blocks at whose start a register is live."""
        if register not in self._ranges:
            before, readers = self._flow.predecessors, self._read_first[register]
            earlier = (source for block in readers for source in before[block])
            self._ranges[register] = readers | reachable(earlier, before, self._written[register])
        return self._ranges[register]
