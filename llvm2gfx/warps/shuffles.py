"""Shuffles whose source lane depends on nothing but the lane's own number.

`ds_bpermute` takes any pattern, but goes through the LDS unit and needs an address. A fixed
pattern has cheaper forms, and more so if only some lanes need the result.
"""

from collections.abc import Sequence

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx.warps import collectives, moves, scans, whole_rows
from llvm2gfx.warps.demand import Demand
from llvm2gfx.warps.lanes import EVERY_LANE, Lanes

_CHEAPEST = 1
_WORTH_A_TEST = 8
"""The least saving, in the costs of `moves`, that pays for testing the block's width."""

Plans = dict[Ref, moves.Plan | None]
"""By shuffle. One that has none stays as it is."""


def use_fixed_patterns(ir: Builder, target: Target, machine: Ref) -> None:
    """Replace each shuffle that has a cheaper form."""
    users = collectives.calls_by_function(ir.module, "shuffle")
    for function in filter(users.__contains__, ir.module.definitions()):
        ir.module.run_passes("simplifycfg", machine, on=function)
    lanes = Lanes(ir, whole_rows=False)
    for scan in list(scans.find(collectives.calls(ir.module, "shuffle"), lanes)):
        scan.emit(ir, target)

    calls = collectives.calls(ir.module, "shuffle")
    plans = _plans(calls, Demand(Lanes(ir, whole_rows=False)), target)
    # All is decided before anything changes, since the analyses remember instructions.
    assuming = Demand(Lanes(ir, whole_rows=True))
    costly = (call for call in calls if _cost(plans[call]) > _CHEAPEST)
    blocks = dict.fromkeys(map(c.GetInstructionParent, costly))
    runs = [run for block in blocks for run in whole_rows.runs(block)]
    gains = [(run, *_gains(run, plans, assuming, target)) for run in runs]
    for run, better, found in gains:
        if changed := {*better, *(each for scan in found for each in scan.instructions)}:
            copies = whole_rows.add_fallback(ir, whole_rows.affected(run, changed))
            plans |= {copy: plans[each] for each, copy in copies.items() if each in plans}
            plans |= better
        for scan in found:
            for instruction in scan.instructions:
                plans.pop(instruction, None)
            scan.emit(ir, target)
    for call, plan in plans.items():
        if plan is not None:
            values.replace(call, plan.emit(ir.before(call), c.GetOperand(call, 1), target))


def _plans(calls: Sequence[Ref], demand: Demand, target: Target) -> Plans:
    def plan_for(call: Ref) -> moves.Plan | None:
        if not (sources := demand.lanes.sources(call)):
            return None
        for_all = moves.plan(sources, EVERY_LANE, target)
        if _cost(for_all) <= _CHEAPEST:
            return for_all
        return moves.plan(sources, demand.needed(call), target)

    return {call: plan_for(call) for call in calls}


def _cost(plan: moves.Plan | None) -> int:
    return moves.PERMUTE_COST if plan is None else plan.cost


def _gains(
    run: list[Ref], plans: Plans, assuming: Demand, target: Target
) -> tuple[Plans, list[scans.Scan]]:
    """The plans and the scans that whole rows allow, if they save enough."""
    calls, members = [each for each in run if each in plans], set(run)
    found = [s for s in scans.find(calls, assuming.lanes) if members.issuperset(s.instructions)]
    scanning = {instruction for scan in found for instruction in scan.instructions}
    others = _plans([call for call in calls if call not in scanning], assuming, target)
    better = {call: plan for call, plan in others.items() if _cost(plan) < _cost(plans[call])}
    saving = sum(_cost(plans[call]) - _cost(plan) for call, plan in better.items())
    saving += sum(_cost(plans[call]) + 1 for call in calls if call in scanning)
    return (better, found) if saving >= _WORTH_A_TEST else ({}, [])
