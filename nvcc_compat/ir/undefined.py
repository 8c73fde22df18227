"""Refuses constants such as `1 / 0`, which nvcc compiles and clang folds to poison."""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from nvcc_compat import diagnostics


def refuse_constants(ir: Builder) -> None:
    """Make each use of such a number an error, unless it turns out to be dead code."""
    kinds = [ir.int_type(width) for width in (1, 8, 16, 32, 64, 128)]
    kinds += [c.FloatTypeInContext(ir.context), c.DoubleTypeInContext(ir.context)]
    poisons = {c.GetPoison(kind) for kind in kinds}
    for function in ir.module.definitions():
        for instruction in list(values.instructions(function)):
            if poisons.isdisjoint(values.operands(instruction)):
                continue
            if c.GetInstructionOpcode(instruction) != Op.PHI:
                _fail_before(ir, instruction)
                continue
            for value, block in values.incoming(instruction):
                if value in poisons:
                    _fail_before(ir, c.GetBasicBlockTerminator(block))


def _fail_before(ir: Builder, instruction: Ref) -> None:
    ir.before(instruction).fail_if_live(
        diagnostics.UNDEFINED_CONSTANT.at(values.location(instruction))
    )
