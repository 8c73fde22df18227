"""Turns a region of a function into a loop that takes its lanes in turns.

Wherever a lane would wait, it notes where to resume and goes to the end of the turn. There the
whole wave is together, and `device/scheduler.cpp` decides who goes on:

    turn:  switch (thread.resume) { 0: the region's entry;  n: after its nth wait }
    ...    each wait, and each way out of the region, jumps to `meet`
    meet:  if (schedule(thread)) goto turn; else leave
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX
from llvm2gfx.warps import collectives
from llvm2gfx.warps.flow import END, Flow
from llvm2gfx.warps.guards import Guard
from llvm2gfx.warps.hazards import Region
from llvm2gfx.warps.liveness import Liveness
from llvm2gfx.warps.uniformity import Uniformity, Varies

_THREAD_BYTES = 48  # room for scheduler.cpp's Thread


def schedule(ir: Builder, function: Ref, regions: list[Region]) -> None:
    """Rewrite regions that do not touch. Their values are left in allocas, for SROA."""
    parting = _parting_branches(function)
    # Only the entry's branch belongs in the region. What comes before it is then computed once,
    # by the whole wave, and need not be carried from turn to turn.
    for region in regions:
        _isolate_branch(ir, region.entry)
    registers = _demote(ir, function)
    back_edges = _paced_edges(Flow(function), parting)
    _rewrite(ir, function, [(region, []) for region in regions], registers, back_edges)


def schedule_copies(ir: Builder, function: Ref, guards: list[Guard]) -> None:
    """Have each guard send a warp that parts to a scheduled copy of what follows."""
    parting = _parting_branches(function)
    position = {block: index for index, block in enumerate(values.blocks(function))}
    guards = sorted(guards, key=lambda guard: position[guard.block])
    tests = [_test(ir, guard) for guard in guards]
    heads = {guard.block: _isolate_branch(ir, guard.block) for guard in guards}
    verdict = ir.at_entry(function).alloca(ir.i1)
    for guard, test in zip(guards, tests, strict=True):
        ir.before(c.GetBasicBlockTerminator(heads[guard.block])).store(test, verdict)
    registers = _demote(ir, function)

    flow, regions, gates = Flow(function), [], dict[Ref, Ref]()
    paced, back_edges = _paced_edges(flow, parting), list[tuple[Ref, Ref]]()
    in_order, by_exit = _block_sorter(function), defaultdict(list)
    for guard in guards:
        # A block that ends with a guard now begins at its head, which has that guard's test.
        by_exit[heads.get(guard.exit, guard.exit)].append(guard.block)
    for exit, starts in by_exit.items():
        copies = _copy(ir, function, in_order(flow.after(starts, stop={exit})))
        back_edges += [(copies[a], copies[b]) for a, b in paced if a in copies and b in copies]
        for start in starts:
            gates[start] = _new_block(ir, function)
            c.BuildBr(ir.at_end(gates[start]).ref, copies[start])
        region = Region(copies[starts[0]], exit, set(copies.values()), [], counted_barriers=False)
        regions.append((region, [gates[start] for start in starts]))
    for start, gate in gates.items():
        c.InstructionEraseFromParent(c.GetBasicBlockTerminator(heads[start]))
        parts = ir.at_end(heads[start]).load(ir.i1, verdict)
        rarely = ir.intrinsic("llvm.expect", [ir.i1], parts, ir.constant(ir.i1, False))
        c.BuildCondBr(ir.ref, rarely, gate, start)
    _rewrite(ir, function, regions, registers, back_edges)


def _rewrite(
    ir: Builder,
    function: Ref,
    regions: list[tuple[Region, list[Ref]]],
    registers: list[Ref],
    paced_edges: list[tuple[Ref, Ref]],
) -> None:
    """Each region comes with its gates: empty blocks that lead into a copy, in place of an entry.

    Rewriting one changes neither the others nor what is live in them.
    """
    flow, in_order = Flow(function), _block_sorter(function)
    liveness = Liveness(flow, registers)
    for region, gates in regions:
        # reg2mem has put blocks on some edges.
        blocks = in_order(flow.after(gates or [region.entry], stop={region.exit}) - {*gates})
        live = liveness.of_region(blocks, region.exit)
        _Rewriter(ir, flow, region, blocks, live).run(gates, paced_edges)


def _block_sorter(function: Ref) -> Callable[[Iterable[Ref]], list[Ref]]:
    """What puts some of a function's present blocks in its order."""
    position = {block: index for index, block in enumerate(values.blocks(function))}
    return functools.partial(sorted, key=position.__getitem__)


def _parting_branches(function: Ref) -> set[Ref]:
    """The branches that may part a warp, in a function that asks which lanes are active."""
    if "active_mask" not in map(
        collectives.kind, values.with_opcode(values.blocks(function), [Op.CALL])
    ):
        return set()
    splits = Uniformity(function, Flow(function)).splits.values()
    return {c.GetBasicBlockTerminator(s.block) for s in splits if s.varies > Varies.BY_WARP}


def _paced_edges(flow: Flow, parting: set[Ref]) -> list[tuple[Ref, Ref]]:
    """The back edges at which lanes end their turn, so that they go round a loop together.

    To resume inside a loop breaks it up. Lanes that skip its body would then run ahead, and
    `activemask` would find them together with lanes that are in an earlier turn of the loop.
    """
    edges = []
    for loop in flow.loops if parting else ():
        # Lanes that left a paced loop early would not wait for the others after it.
        if any(c.GetBasicBlockTerminator(block) in parting for block, _ in flow.exits(loop)):
            continue
        calls = values.with_opcode(loop.blocks, [Op.CALL])
        kinds = set(map(collectives.kind, calls))
        waits = kinds.intersection(collectives.WARP_OPERATIONS)
        if "active_mask" in kinds and (waits or any(map(collectives.is_aligned, calls))):
            edges += [(latch, loop.header) for latch in loop.latches]
    return edges


def _test(ir: Builder, guard: Guard) -> Ref:
    branch = c.GetBasicBlockTerminator(guard.block)
    ir.before(branch)
    condition, none = c.GetCondition(branch), ir.constant(ir.i32, 0)
    masks = [side[0] if side else none for side in guard.masks]
    if any(mask is None or values.integer(mask) == 0xFFFFFFFF for mask in masks):
        return ir.call(ir.declare(f"{PREFIX}warp_parts", ir.i1, [ir.i1]), condition)
    function = ir.declare(f"{PREFIX}mask_parts", ir.i1, [ir.i1, ir.i32, ir.i32])
    return ir.call(function, condition, *map(ir.freeze, filter(None, masks)))


def _isolate_branch(ir: Builder, block: Ref) -> Ref:
    """Leave only its branch in a block. Returns the new one before it, which has the rest."""
    head = rewriting.split_before(ir, c.GetBasicBlockTerminator(block))
    c.BuildBr(ir.at_end(head).ref, block)
    return head


def _demote(ir: Builder, function: Ref) -> list[Ref]:
    """Put each value that leaves its block in an alloca. Returns those."""
    ir.module.run_passes("early-cse", on=function)
    own_allocas = set(values.with_opcode(values.blocks(function), [Op.ALLOCA]))
    ir.module.run_passes("reg2mem", on=function)
    allocas = values.with_opcode([c.GetEntryBasicBlock(function)], [Op.ALLOCA])
    return [alloca for alloca in allocas if alloca not in own_allocas]


def _new_block(ir: Builder, function: Ref) -> Ref:
    return Ref(c.AppendBasicBlockInContext(ir.context, function, b""))


def _copy(ir: Builder, function: Ref, ordered: list[Ref]) -> dict[Ref, Ref]:
    """Copy blocks whose values have been demoted. Returns each one's copy."""
    copies = {block: _new_block(ir, function) for block in ordered}
    renamed = dict(copies)  # a block and its value have one address
    for block in ordered:
        ir.at_end(copies[block])
        for instruction in values.block_instructions(block):
            renamed[instruction] = copy = c.InstructionClone(instruction)
            c.SetCurrentDebugLocation2(ir.ref, c.InstructionGetDebugLoc(instruction))
            c.InsertIntoBuilder(ir.ref, copy)
            for index, operand in enumerate(values.operands(copy)):
                if operand in renamed:
                    c.SetOperand(copy, index, renamed[operand])
    return copies


class _Rewriter:
    def __init__(
        self,
        ir: Builder,
        flow: Flow,
        region: Region,
        blocks: list[Ref],
        live: Mapping[Ref, list[Ref]],
    ) -> None:
        self._ir, self._flow, self._region, self._live = ir, flow, region, live
        self._function = function = c.GetBasicBlockParent(region.entry)
        self._ordered, self._blocks = blocks, set(blocks)
        self._slots: dict[tuple[Ref, int], Ref] = {}
        self._thread = ir.at_entry(function).alloca(ir.bytes_type(_THREAD_BYTES), 8)
        self._turn, self._meet = self._new_block(), self._new_block()
        self._resumes: list[Ref] = []

    def _new_block(self) -> Ref:
        return _new_block(self._ir, self._function)

    def _call(self, name: str, result: Ref, *arguments: Ref) -> Ref:
        ir, arguments = self._ir, (self._thread, *arguments)
        function = ir.declare(f"{PREFIX}thread_{name}", result, [*map(c.TypeOf, arguments)])
        return ir.call(function, *arguments)

    def run(self, gates: list[Ref], paced_edges: list[tuple[Ref, Ref]]) -> None:
        ir, region, flow, ordered = self._ir, self._region, self._flow, self._ordered
        for block in ordered:
            # Lanes that take turns may come to an aligned operation apart.
            if any(map(collectives.is_aligned, values.with_opcode([block], [Op.CALL]))):
                ir.before(c.GetFirstInstruction(block))
                ir.primitive("sync_warp", ir.constant(ir.i32, -1))
        operations = [
            (call, self._live[block])
            for block in ordered
            for call in values.with_opcode([block], [Op.CALL])
            if collectives.kind(call) in (*collectives.BARRIERS, *collectives.WARP_OPERATIONS)
        ]
        kinds = {collectives.kind(call) for call, _ in operations}

        self._enter(gates)
        headers = {loop.header for loop in region.waiting_loops}
        for header in filter(headers.__contains__, ordered):
            latches = [b for b in flow.predecessors[header] if flow.dominates(header, b)]
            pause = self._pause(header, self._live[header])
            for latch in latches:
                rewriting.redirect(latch, header, pause)
        for latch, header in paced_edges:
            if header not in headers and self._blocks.issuperset((latch, header)):
                rewriting.redirect(latch, header, self._pause(header, self._live[header]))
        leave = self._leave()
        for call, live in operations:
            self._wait_at(call, live)

        ir.at_end(self._turn)
        switch = c.BuildSwitch(ir.ref, self._call("next", ir.i32), self._meet, 0)
        for number, block in enumerate([region.entry, *self._resumes]):
            if number or not gates:
                c.AddCase(switch, ir.constant(ir.i32, number), block)
        ir.at_end(self._meet)
        present = (
            not kinds.isdisjoint(group)
            for group in (collectives.WARP_OPERATIONS, collectives.BARRIERS, ["barrier_count"])
        )
        more = self._call("schedule", ir.i1, *(ir.constant(ir.i1, flag) for flag in present))
        c.BuildCondBr(ir.ref, more, self._turn, leave)

    def _enter(self, gates: list[Ref]) -> None:
        """Send the ways into the region to the first turn."""
        ir, entry, start = self._ir, self._region.entry, self._new_block()
        ir.at_end(start)
        self._call("start", ir.void, ir.constant(ir.i1, self._region.counted_barriers))
        if gates:
            # A lane comes in as if it resumed, or else every gate's registers would be live at all.
            choice = ir.at_entry(self._function).alloca(ir.i32)
            self._call("pause", ir.void, ir.at_end(start).load(ir.i32, choice))
            for gate in gates:
                (then,) = self._flow.successors[gate]
                self._resumes.append(resume := self._new_block())
                c.InstructionEraseFromParent(c.GetBasicBlockTerminator(gate))
                ir.at_end(gate).store(ir.constant(ir.i32, len(self._resumes)), choice)
                self._carry(self._live[then], gate, resume, then, by_way_of=start)
        else:
            for block in self._flow.predecessors[entry]:
                rewriting.redirect(block, entry, start)
        c.BuildBr(ir.at_end(start).ref, self._turn)

    def _pause(self, then: Ref, live: list[Ref]) -> Ref:
        """A block that ends the lane's turn. Its next one starts at `then`."""
        ir, pause, resume = self._ir, self._new_block(), self._new_block()
        self._resumes.append(resume)
        ir.at_end(pause)
        self._call("pause", ir.void, ir.constant(ir.i32, len(self._resumes)))
        self._carry(live, pause, resume, then, by_way_of=self._meet)
        return pause

    def _leave(self) -> Ref:
        """Send the ways out of the region to `meet`. Returns where the wave goes on."""
        ir, exit = self._ir, self._region.exit
        finish, leave = self._new_block(), self._new_block()
        if exit == END:  # the function never returns
            c.DeleteBasicBlock(finish)
            c.BuildUnreachable(ir.at_end(leave).ref)
            return leave
        for block in filter(self._blocks.__contains__, self._flow.predecessors[exit]):
            rewriting.redirect(block, exit, finish)
        ir.at_end(finish)
        self._call("finish", ir.void)
        self._carry(self._live[exit], finish, leave, exit, by_way_of=self._meet)
        return leave

    def _carry(self, live: list[Ref], pause: Ref, resume: Ref, then: Ref, by_way_of: Ref) -> None:
        """Pass registers from one block to another through slots that all pauses share.

        Otherwise every value that is live at any pause would occupy a register at all of them.
        """
        ir, used = self._ir, Counter[Ref]()
        for register in live:
            kind = c.GetAllocatedType(register)
            key = kind, used[kind]
            used[kind] += 1
            if key not in self._slots:
                self._slots[key] = ir.at_entry(self._function).alloca(kind)
            ir.store(ir.at_end(pause).load(kind, register), self._slots[key])
            ir.store(ir.at_end(resume).load(kind, self._slots[key]), register)
        c.BuildBr(ir.at_end(pause).ref, by_way_of)
        c.BuildBr(ir.at_end(resume).ref, then)

    def _wait_at(self, call: Ref, live: list[Ref]) -> None:
        """Do the operation at once if everyone is here, and otherwise leave it to the scheduler."""
        ir, rest = self._ir, c.GetInstructionParent(call)
        attempt = rewriting.split_before(ir, call)
        pause = self._pause(rest, live)
        ir.at_end(attempt)
        c.SetCurrentDebugLocation2(ir.ref, c.InstructionGetDebugLoc(call))
        done = self._call(collectives.kind(call) or "", ir.i1, *values.arguments(call))
        c.BuildCondBr(ir.ref, done, rest, pause)
        if c.TypeOf(call) != ir.void:
            ir.before(call)
            c.ReplaceAllUsesWith(call, self._call("result", ir.i32))
        c.InstructionEraseFromParent(call)
