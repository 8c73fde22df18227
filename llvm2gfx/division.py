"""Keeps integer division exact.

LLVM 22 divides by a `float` reciprocal when it can tell that both operands have at most 24 bits, as
in `(random >> 8) % (n & 255)`. Past 22 bits that may be one out, and it gets -128 / -1 wrong.
"""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.values import Ref

_DIVISIONS = (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)


def hide_narrow_dividends(ir: Builder) -> None:
    """Run last. This hides only a dividend's low 30 bits, so 64 bits can still narrow to 32."""
    for function in ir.module.definitions():
        divisions = values.with_opcode(values.blocks(function), _DIVISIONS)
        for division in list(filter(_may_use_floats, divisions)):
            dividend = c.GetOperand(division, 0)
            zero = _unknown_zero(ir.before(division), c.TypeOf(dividend))
            c.SetOperand(division, 0, ir.binary(Op.XOR, dividend, zero))


def _may_use_floats(instruction: Ref) -> bool:
    """Up to 32 bits, a constant divisor becomes a multiplication."""
    kind = c.TypeOf(instruction)
    width = c.GetIntTypeWidth(c.GetElementType(kind) if _is_vector(kind) else kind)
    if c.IsAConstantInt(c.GetOperand(instruction, 1)):
        return bool(width > 32)
    return width > 16 or c.GetInstructionOpcode(instruction) in (Op.SDIV, Op.SREM)


def _is_vector(kind: Ref) -> bool:
    return bool(c.GetTypeKind(kind) == TypeKind.VECTOR)


def _unknown_zero(ir: Builder, kind: Ref) -> Ref:
    def shaped(element: Ref) -> Ref:
        return c.VectorType(element, c.GetVectorSize(kind)) if _is_vector(kind) else element

    real = shaped(c.FloatTypeInContext(ir.context))
    # The low 30 bits of 2.0 are zeros. LLVM would see through the fence if all were.
    fenced = ir.intrinsic("llvm.arithmetic.fence", [real], c.ConstReal(real, 2.0))
    bits = ir.cast(Op.BITCAST, fenced, shaped(ir.i32))
    return ir.resize(ir.resize(bits, shaped(ir.int_type(30))), kind)
