"""Keeps sums in the native layout from one product to the next, and around loops.

A change of layout moves values between lanes, so it may only be put where whole warps run it.
PTX promises that of a product. It follows for the way into a loop, and for its only way out, if
every turn of the loop runs a product.

On a 64-lane wave the layout also depends on whether both warps are there. So sums stay in it only
between places that the same warps reach together.
"""

from collections import deque

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX
from llvm2gfx.matrix.company import Company
from llvm2gfx.matrix.products import called, origin, uncast
from llvm2gfx.warps.flow import Loop, ancestors


def _leave_behind(enter: Ref, registers: list[Ref]) -> Ref | None:
    """The call of `leave` that gives just these registers, which are for a call of `enter`."""
    wanted = [(origin(each), i) for i, each in enumerate(registers) if not c.IsAUndefValue(each)]
    sources = {source if index == place else 0 for (source, index), place in wanted}
    source = sources.pop() if len(sources) == 1 else 0
    inverse = called(enter).replace("_enter", "_leave")
    return source if source and called(source) == inverse else None


class Residence:
    """Removes changes of layout from a function, whose loops are simplified and in LCSSA form."""

    def __init__(self, ir: Builder, company: Company, layout: str) -> None:
        self._ir, self._has_two_warps = ir, company.has_two_warps
        self._flow, self._splits, self._loop = company.flow, company.splits, company.loop
        function = c.GetBasicBlockParent(company.flow.entry)
        name = f"{PREFIX}{layout}_enter"
        calls = values.with_opcode(values.blocks(function), [Op.CALL])
        self._pending = deque(call for call in calls if called(call).startswith(name))

    def run(self) -> None:
        """Replace each `enter` whose result is at hand. The `leave` before it is then dead."""
        while self._pending:
            enter = self._pending.popleft()
            if native := self._constant(enter) or self._earlier(enter) or self._carried(enter):
                values.replace(enter, native)

    def _constant(self, enter: Ref) -> Ref | None:
        """Zeros are the same in every layout."""
        registers = values.arguments(enter)
        is_zero = all(c.IsAUndefValue(each) or values.integer(each) == 0 for each in registers)
        return c.ConstNull(c.TypeOf(enter)) if is_zero else None

    def _earlier(self, enter: Ref) -> Ref | None:
        leave = _leave_behind(enter, values.arguments(enter))
        if not leave or not self._have_same_warps(*map(c.GetInstructionParent, (leave, enter))):
            return None
        return Ref(c.GetOperand(leave, 0))

    def _have_same_warps(self, first: Ref, second: Ref) -> bool:
        """Whether the warps that run a block all go on to one that it dominates, just once."""
        flow = self._flow
        if first == second or not self._has_two_warps:
            return True
        return (
            self._loop(first) is self._loop(second)
            and second in ancestors(first, flow.join)
            and first not in flow.after(flow.successors[first], stop={second})
        )

    def _carried(self, enter: Ref) -> Ref | None:
        """A phi for sums that the last turn of a loop left."""
        ir, flow, block = self._ir, self._flow, c.GetInstructionParent(enter)
        loop = self._loop(block)
        if not loop or not self._runs_in_every_turn(block, loop):
            return None
        (latch,) = loop.latches
        (preheader,) = set(flow.predecessors[loop.header]) - {latch}
        initial, repeated = [], []
        for register in map(uncast, values.arguments(enter)):
            if c.IsAUndefValue(register):
                sources = {preheader: register, latch: register}
            elif c.IsAPHINode(register) and c.GetInstructionParent(register) == loop.header:
                sources = {source: value for value, source in values.incoming(register)}
            else:
                return None
            initial.append(sources[preheader])
            repeated.append(sources[latch])
        leave = _leave_behind(enter, repeated)
        if not leave or self._loop(c.GetInstructionParent(leave)) is not loop:
            return None

        ir.before(c.GetBasicBlockTerminator(preheader))
        first = ir.call(values.callee(enter), *(ir.cast(Op.BITCAST, v, ir.i32) for v in initial))
        self._pending.append(first)
        self._sink(leave, loop)
        ir.before(c.GetFirstInstruction(loop.header))
        return ir.phi([first, c.GetOperand(leave, 0)], [preheader, latch])

    def _runs_in_every_turn(self, block: Ref, loop: Loop) -> bool:
        """Also whether the loop has one way in, round and out, which no warp takes alone."""
        flow, exits = self._flow, list(self._flow.exits(loop))
        if len(exits) != 1 or len(loop.latches) != 1 or len(flow.predecessors[loop.header]) != 2:
            return False
        exiting, after = exits[0]
        (preheader,) = set(flow.predecessors[loop.header]) - loop.blocks
        return (
            len(flow.successors[preheader]) == len(flow.predecessors[after]) == 1
            and exiting not in self._splits
            and self._loop(exiting) is loop
            and flow.dominates(block, exiting)
            and flow.dominates(exiting, loop.latches[0])
        )

    def _sink(self, leave: Ref, loop: Loop) -> None:
        """Give what follows a loop its own copy of a `leave` in it."""
        ir = self._ir
        ((exiting, after),) = self._flow.exits(loop)
        instructions = list(values.block_instructions(after))
        phis = [each for each in instructions if c.IsAPHINode(each)]
        sources = {phi: origin(c.GetOperand(phi, 0)) for phi in phis}
        taken = {
            phi: i for phi, (source, i) in sources.items() if source == leave and i is not None
        }
        if taken:
            ir.before(instructions[len(phis)])
            copy = ir.call(values.callee(leave), ir.phi([c.GetOperand(leave, 0)], [exiting]))
            for phi, index in taken.items():
                values.replace(phi, ir.cast(Op.BITCAST, ir.element(copy, index), c.TypeOf(phi)))
