"""Lowers the matrix products of a module whose other collectives have been lowered."""

import os

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from kermes.primitives import PREFIX, PRIMITIVES
from kermes.targets import MatrixUnit, Target
from llvm2gfx import library
from llvm2gfx.matrix import loads, products, tiles
from llvm2gfx.matrix.addresses import Addresses
from llvm2gfx.matrix.company import Company
from llvm2gfx.matrix.factors import Factors
from llvm2gfx.matrix.residence import Residence
from llvm2gfx.warps import collectives

# Sums may have been packed into wider phis, where they could not be followed.
_TO_REGISTERS = "scalarizer<min-bits=32>,instsimplify"
_TO_SIMPLE_LOOPS = "early-cse,adce,lower-switch,loop-simplify,lcssa"
_LOADS = collectives.MATRIX_LOADS
_NO_VECTORS = "noimplicitfloat"
_COMBINE = "instcombine<no-verify-fixpoint>"
_UNROLL = (
    f"lower-expect,sroa,{_COMBINE},simplifycfg,loop(loop-rotate,loop-unroll-full),"
    f"sroa,early-cse,{_COMBINE},simplifycfg,{_COMBINE}"
)
_CLEAN_UP = f"lower-expect,simplifycfg,early-cse,{_COMBINE},adce,simplifycfg,loop-mssa(licm)"


def prepare(module: Module) -> None:
    """Keep the vectoriser away from products until they are lowered.

    It would gather the uses of many results in one place, and those would then spill.
    """
    for function in collectives.calls_by_function(module, *collectives.PRODUCTS):
        attributes.add(function, _NO_VECTORS)  # which inlining passes on


def lower(ir: Builder, target: Target, machine: Ref) -> None:
    """Use the target's matrix instructions where they serve, unless KERMES_MATRIX is `generic`."""
    module = ir.module
    for function in module.definitions():
        attributes.remove(function, _NO_VECTORS)
    callers = collectives.calls_by_function(module, *collectives.PRODUCTS, *_LOADS)
    users = [function for function in module.definitions() if function in callers]
    if not users:
        return
    unit = None if os.environ.get("KERMES_MATRIX") == tiles.GENERIC else target.matrix_unit
    # f64 has a shape of its own, and the library does all of it.
    if doubles := module.function(PRIMITIVES["mma_f64"].symbol):
        values.rename(doubles, f"{PREFIX}{tiles.layout_for('f64', unit)}_f64")
    for function in users:
        _lower_function(ir, function, unit, target.wave_size, machine)
    _inline_library(ir, target, machine)
    for function in users:
        module.run_passes(_CLEAN_UP, machine, on=function)
        if unit and target.wave_size == 64:
            _keep_sums_whole(ir, function)


def _lower_function(
    ir: Builder, function: Ref, unit: MatrixUnit | None, wave_size: int, machine: Ref
) -> None:
    module = ir.module
    module.run_passes(f"{_TO_REGISTERS},{_TO_SIMPLE_LOOPS}", machine, on=function)
    calls = values.with_opcode(values.blocks(function), [Op.CALL])
    is_load = {PRIMITIVES[name].symbol for name in _LOADS}.__contains__
    ldmatrix = [call for call in calls if is_load(products.called(call))]
    blocks = dict.fromkeys(map(c.GetInstructionParent, filter(collectives.is_product, calls)))
    # On CDNA each group has code for a lone warp too. Elsewhere, large ones only cost registers.
    delay = bool(unit) and wave_size == 64
    groups = [each for block in blocks for each in products.groups(block, delay_arithmetic=delay)]

    def company() -> Company:
        return Company(function, wave_size, (c.GetOperand(call, 0) for call in ldmatrix))

    loaded: tiles.Loaded = {}
    if unit and ldmatrix:
        every_tile = [tile for group in groups for step in group.steps for tile in step]
        loaded = Factors(ir, unit, company(), ldmatrix).load(every_tile)
    for group in groups:
        tiles.Emitter(ir, group, unit, wave_size, loaded).run()
    module.run_passes(_TO_SIMPLE_LOOPS, machine, on=function)
    emitted = company()
    residence = Residence(ir, emitted, unit.layout) if unit else None  # while its analysis holds
    if ldmatrix:
        loads.lower(ir, Addresses(ir, emitted), ldmatrix)
    if residence:
        residence.run()
    module.run_passes("adce", on=function)


def _keep_sums_whole(ir: Builder, function: Ref) -> None:
    """Hide from the back end that the sums in phis were put together from parts.

    It would split such phis, and then take minutes to coalesce the registers of a large GEMM.
    """
    sums = c.VectorType(ir.i32, 8)
    for phi in values.with_opcode(values.blocks(function), [Op.PHI]):
        for value in dict.fromkeys(values.operands(phi)) if c.TypeOf(phi) == sums else ():
            if c.GetInstructionOpcode(value) in (Op.INSERT_ELEMENT, Op.SHUFFLE_VECTOR):
                frozen = ir.after(value).freeze(value)
                c.ReplaceAllUsesWith(value, frozen)
                c.SetOperand(frozen, 0, value)


def _inline_library(ir: Builder, target: Target, machine: Ref) -> None:
    """The library comes unoptimised. Each function is put in shape once, before it is copied."""
    module = ir.module
    names = [values.name(f) for f in module.functions() if c.IsDeclaration(f) and c.GetFirstUse(f)]
    library.link(module, target)
    called = [f for f in module.definitions() if values.name(f) in names]
    for function in called:
        attributes.remove(function, "alwaysinline")
    module.run_passes("always-inline")
    for function in called:
        module.run_passes(_UNROLL, machine, on=function)
        attributes.force_inline(function)
    module.run_passes("always-inline,globaldce")
