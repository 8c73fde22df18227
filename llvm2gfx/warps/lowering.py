"""Lowers the collectives of an optimised module."""

from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx import diagnostics, library
from llvm2gfx.calls import is_kernel
from llvm2gfx.warps import collectives, scheduler, shuffles, waiting
from llvm2gfx.warps.flow import Flow
from llvm2gfx.warps.hazards import Hazards

_SYNCHRONISING = (*collectives.BARRIERS, *collectives.WARP_OPERATIONS)
_CLEAN_UP = (
    "always-inline,function(sroa,infer-address-spaces,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)),globaldce"
)


def lower(ir: Builder, target: Target, machine: Ref) -> None:
    """Schedule lanes where they may wait for each other, and define the collectives."""
    module = ir.module
    pollers = _inline_waiting_loops(ir)
    if pollers or collectives.calls(module, *collectives.OPAQUE):
        _lower_collectives(ir, target, machine, pollers)
    for function in module.definitions():
        _make_reducible(ir, function)


def _make_reducible(ir: Builder, function: Ref) -> None:
    """Give each cycle one way in, before the back end does.

    LLVM 22's `fix-irreducible` loses the phi values of a branch whose two targets are both ways
    into a cycle. No branch is like that once critical edges are split.
    """
    if c.CountBasicBlocks(function) > 2 and not Flow(function).is_reducible():
        ir.module.run_passes("lower-switch,break-crit-edges,fix-irreducible", on=function)


def _normalise(ir: Builder, function: Ref) -> None:
    """Put a function in the form that the analyses need."""
    _make_reducible(ir, function)
    ir.module.run_passes("unreachableblockelim,lower-switch,mergereturn,lcssa", on=function)


def _lower_collectives(ir: Builder, target: Target, machine: Ref, pollers: set[Ref]) -> None:
    module = ir.module
    _lower_exits(ir)
    hidden = collectives.Hidden(module)
    involved = pollers | {*map(values.function_of, collectives.calls(module, *_SYNCHRONISING))}
    scheduled = False
    for function in _own_functions(ir):
        if hidden or function in involved:
            scheduled |= _schedule_if_needed(ir, function, target, hidden)
    if scheduled:
        library.link(module, target)
        module.run_passes("always-inline,function(sroa,instsimplify)", machine)
    shuffles.use_fixed_patterns(ir, target)
    collectives.bind_to_library(module)
    library.link(module, target)
    module.run_passes(_CLEAN_UP, machine)


def _own_functions(ir: Builder) -> list[Ref]:
    return [f for f in ir.module.definitions() if not attributes.get(f, library.ATTRIBUTE)]


def _inline_waiting_loops(ir: Builder) -> set[Ref]:
    """Returns the functions that may then have such a loop."""

    def waits(function: Ref) -> bool:
        if c.CountBasicBlocks(function) == 1 or not waiting.may_poll(function):
            return False
        _normalise(ir, function)
        flow = Flow(function)
        return any(waiting.polls(flow, loop) for loop in flow.loops)

    # A loop may also poll through a call, which shows only once that is inlined.
    callees = [f for f in _own_functions(ir) if not is_kernel(f) and waiting.may_poll(f)]
    if callees:
        collectives.inline_into_kernels(callees)
        ir.module.run_passes("always-inline,globaldce,function(sroa,early-cse,simplifycfg)")
    return set(filter(waits, _own_functions(ir)))


def _lower_exits(ir: Builder) -> None:
    """Turn `exit` into a return, since ending the wave would take the other lanes with it."""
    for call in collectives.calls(ir.module, "exit"):
        if not is_kernel(values.function_of(call)):
            raise diagnostics.CANNOT_INLINE.at(values.location(call), what="a thread exits")
        c.BuildRetVoid(ir.at_end(rewriting.split_before(ir, call)).ref)
        c.InstructionEraseFromParent(call)


def _schedule_if_needed(
    ir: Builder, function: Ref, target: Target, hidden: collectives.Hidden
) -> bool:
    _normalise(ir, function)
    _give_collectives_own_blocks(ir, function)
    region = Hazards(function, target.wave_size, hidden).region()
    if region:
        scheduler.schedule(ir, function, region)
    return bool(region)


def _give_collectives_own_blocks(ir: Builder, function: Ref) -> None:
    """Also part the allocas from the first block, and the return from the last."""
    entry = list(values.block_instructions(c.GetEntryBasicBlock(function)))
    for alloca in reversed([each for each in entry if _is_static_alloca(each)]):
        c.InstructionRemoveFromParent(alloca)
        c.InsertIntoBuilder(ir.at_entry(function).ref, alloca)
    cuts = [next(each for each in entry if not _is_static_alloca(each))]
    for each in values.instructions(function):
        if collectives.kind(each) in _SYNCHRONISING or c.GetInstructionOpcode(each) == Op.RET:
            cuts.append(each)
    for instruction in cuts:
        rest = c.GetInstructionParent(instruction)
        c.BuildBr(ir.at_end(rewriting.split_before(ir, instruction)).ref, rest)


def _is_static_alloca(instruction: Ref) -> bool:
    return bool(c.IsAAllocaInst(instruction) and c.IsAConstantInt(c.GetOperand(instruction, 0)))
