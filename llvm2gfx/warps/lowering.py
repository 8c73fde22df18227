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

_SYNCHRONISING = (*collectives.BARRIERS, *collectives.WARP_OPERATIONS, *collectives.ALIGNED)
# Blocks are joined first, or instcombine would sink arithmetic across the cuts and cause spills.
_CLEAN_UP = (
    "always-inline,function(sroa,simplifycfg,infer-address-spaces,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)),globaldce"
)


def lower(ir: Builder, target: Target, machine: Ref) -> None:
    """Schedule lanes where they may wait for each other, and define the collectives."""
    module = ir.module
    _inline_polling_functions(ir)
    polling_calls = _polling_calls(ir)
    pollers = {f for f in _own_functions(ir) if _waits(ir, f, polling_calls)}
    if pollers or collectives.calls(module, *collectives.OPAQUE, *collectives.ALIGNED):
        _lower_collectives(ir, target, machine, pollers, polling_calls)
    for function in module.definitions():
        _make_reducible(ir, function)


def _make_reducible(ir: Builder, function: Ref) -> None:
    """Give each cycle one way in, before the back end does.

    LLVM 23's `fix-irreducible` loses the phi values of a branch whose two targets are both ways
    into a cycle. No branch is like that once critical edges are split.
    """
    if c.CountBasicBlocks(function) > 2 and not Flow(function).is_reducible():
        ir.module.run_passes("lower-switch,break-crit-edges,fix-irreducible", on=function)


def _normalise(ir: Builder, function: Ref) -> None:
    """Put a function in the form that the analyses need."""
    _make_reducible(ir, function)
    rewriting.merge_returns(ir, function)
    ir.module.run_passes("unreachableblockelim,lower-switch,lcssa", on=function)


def _lower_collectives(
    ir: Builder, target: Target, machine: Ref, pollers: set[Ref], polling_calls: set[Ref]
) -> None:
    module = ir.module
    _lower_exits(ir)
    hidden = collectives.Hidden(module)
    involved = pollers | {*map(values.function_of, collectives.calls(module, *_SYNCHRONISING))}
    functions = [function for function in _own_functions(ir) if hidden or function in involved]
    for function in functions:
        _normalise(ir, function)
    calls = collectives.calls_by_function(module, *_SYNCHRONISING)
    scheduled = False
    for function in functions:
        _give_collectives_own_blocks(ir, function, calls[function])
        hazards = Hazards(function, calls[function], target.wave_size, hidden, polling_calls)
        if regions := hazards.regions():
            scheduler.schedule(ir, function, regions)
        elif hazards.guards:
            scheduler.schedule_copies(ir, function, hazards.guards)
        scheduled |= bool(regions or hazards.guards)
    collectives.forget_alignment(module)
    if scheduled:
        library.link(module, target)
        module.run_passes("always-inline,function(lower-expect,sroa,instsimplify)", machine)
    shuffles.use_fixed_patterns(ir, target, machine)
    collectives.bind_to_library(module)
    library.link(module, target)
    module.run_passes(_CLEAN_UP, machine)


def _own_functions(ir: Builder) -> list[Ref]:
    return [f for f in ir.module.definitions() if not attributes.get(f, library.ATTRIBUTE)]


def _polling_functions(ir: Builder) -> list[Ref]:
    return [f for f in _own_functions(ir) if not is_kernel(f) and waiting.may_poll(f)]


def _inline_polling_functions(ir: Builder) -> None:
    if callees := _polling_functions(ir):
        collectives.inline_into_kernels(callees)
        callers = collectives.with_callers(callees)
        ir.module.run_passes("always-inline,globaldce")
        for function in filter(callers.__contains__, ir.module.definitions()):
            ir.module.run_passes("sroa,early-cse,simplifycfg", on=function)


def _polling_calls(ir: Builder) -> set[Ref]:
    """The calls in kernels that could not be inlined, and whose result may be a polled value."""
    callees = {f for f in collectives.with_callers(_polling_functions(ir)) if not is_kernel(f)}
    if not callees:
        return set()
    by_pointer = any(map(collectives.is_pointed_to, callees))
    kernels = filter(is_kernel, _own_functions(ir))
    return {
        call
        for kernel in kernels
        for call in filter(c.IsACallInst, values.instructions(kernel))
        if values.callee(call) in callees or (by_pointer and not c.IsAFunction(values.callee(call)))
    }


def _waits(ir: Builder, function: Ref, polling_calls: set[Ref]) -> bool:
    if c.CountBasicBlocks(function) == 1 or not (polling_calls or waiting.may_poll(function)):
        return False
    _normalise(ir, function)
    flow = Flow(function)
    return any(waiting.polls(flow, loop, polling_calls) for loop in flow.loops)


def _lower_exits(ir: Builder) -> None:
    """Turn `exit` into a return, since ending the wave would take the other lanes with it."""
    for call in collectives.calls(ir.module, "exit"):
        if not is_kernel(values.function_of(call)):
            raise diagnostics.CANNOT_INLINE.at(values.location(call), what="a thread exits")
        c.BuildRetVoid(ir.at_end(rewriting.split_before(ir, call)).ref)
        c.InstructionEraseFromParent(call)


def _give_collectives_own_blocks(ir: Builder, function: Ref, calls: dict[Ref, str]) -> None:
    """Also part the allocas from the first block, and the return from the last."""
    entry = list(values.block_instructions(c.GetEntryBasicBlock(function)))
    for alloca in reversed([each for each in entry if _is_static_alloca(each)]):
        c.InstructionRemoveFromParent(alloca)
        c.InsertIntoBuilder(ir.at_entry(function).ref, alloca)
    cuts = [next(each for each in entry if not _is_static_alloca(each))]
    with_calls = set(map(c.GetInstructionParent, calls))
    for block in values.blocks(function):
        cuts += _cuts_for_calls(block, calls) if block in with_calls else []
        if c.GetInstructionOpcode(last := c.GetBasicBlockTerminator(block)) == Op.RET:
            cuts.append(last)
    for instruction in cuts:
        rest = c.GetInstructionParent(instruction)
        c.BuildBr(ir.at_end(rewriting.split_before(ir, instruction)).ref, rest)


def _cuts_for_calls(block: Ref, calls: dict[Ref, str]) -> list[Ref]:
    """A warp that is together for one aligned operation is so for those that follow it."""
    cuts, is_together = [], False
    for call in filter(calls.__contains__, values.with_opcode([block], [Op.CALL])):
        is_aligned = calls[call] in collectives.ALIGNED
        if not (is_aligned and is_together):
            before = c.GetPreviousInstruction(call)
            is_fenced = calls[call] in ("aligned_sync", *collectives.MATRIX_LOADS)
            has_fence = is_fenced and before and _is_fence(before)
            cuts.append(before if has_fence else call)  # `is_implied_fence` needs the two together
        is_together = is_aligned
    return cuts


def _is_fence(instruction: Ref) -> bool:
    return bool(c.GetInstructionOpcode(instruction) == Op.FENCE)


def _is_static_alloca(instruction: Ref) -> bool:
    return bool(c.IsAAllocaInst(instruction) and c.IsAConstantInt(c.GetOperand(instruction, 0)))
