"""Keeps signalling NaNs out of floating-point minima and maxima.

LLVM quietens the operands of a single one, but not of two that it merges into v_min3, v_max3 or
v_minmax. There a signalling NaN would make the other operand of the inner one lose too.
"""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder

_EXTREMES = ("llvm.minimumnum.", "llvm.maximumnum.")


def quieten_operands(ir: Builder) -> None:
    """Run after inlining. One's result goes straight into the next, so that they still merge."""
    functions = [f for f in ir.module.functions() if values.name(f).startswith(_EXTREMES)]
    calls = dict.fromkeys(call for function in functions for call in values.calls_to(function))
    for call in calls:
        for index, operand in enumerate(values.arguments(call)):
            if operand not in calls:
                quiet = ir.before(call).intrinsic("llvm.canonicalize", [c.TypeOf(call)], operand)
                c.SetOperand(call, index, quiet)
