"""Keeps 64-bit integer division exact.

When LLVM 23's instruction selection finds that both operands have at most 24 bits, it divides by a
`float` reciprocal, which past 22 bits may be one out. Narrower types never get that far: an earlier
pass expands them, and has the right limit.
"""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.conversions import is_vector

_DIVISIONS = (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)


def hide_narrow_dividends(ir: Builder) -> None:
    """Run last. This hides only a dividend's low 30 bits, so 64 bits can still narrow to 32."""
    for function in ir.module.definitions():
        divisions = values.with_opcode(values.blocks(function), _DIVISIONS)
        for division in list(filter(_is_wide, divisions)):
            dividend = c.GetOperand(division, 0)
            zero = _unknown_zero(ir.before(division), c.TypeOf(dividend))
            c.SetOperand(division, 0, ir.binary(Op.XOR, dividend, zero))


def _is_wide(instruction: Ref) -> bool:
    kind = c.TypeOf(instruction)
    return bool(c.GetIntTypeWidth(c.GetElementType(kind) if is_vector(kind) else kind) > 32)


def _unknown_zero(ir: Builder, kind: Ref) -> Ref:
    def shaped(element: Ref) -> Ref:
        return c.VectorType(element, c.GetVectorSize(kind)) if is_vector(kind) else element

    real = shaped(c.FloatTypeInContext(ir.context))
    # The low 30 bits of 2.0 are zeros. LLVM would see through the fence if all were.
    fenced = ir.intrinsic("llvm.arithmetic.fence", [real], c.ConstReal(real, 2.0))
    bits = ir.cast(Op.BITCAST, fenced, shaped(ir.i32))
    return ir.resize(ir.resize(bits, shaped(ir.int_type(30))), kind)
