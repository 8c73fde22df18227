"""Steers the code generator's choice of instructions for conversions."""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.values import Ref

_TO_NEAREST = b"round.tonearest"
_SATURATING = {
    f"llvm.{name}.sat.i32.{source}": op
    for name, op in (("fptosi", Op.FPTOSI), ("fptoui", Op.FPTOUI))
    for source in ("f32", "f64")
}


def use_native(ir: Builder) -> None:
    """Use AMD's own saturating conversions, which LLVM surrounds with six more instructions.

    Run last: the freezes keep the code generator from assuming that values are in range.
    """
    for name, op in _SATURATING.items():
        for call in values.calls_to(ir.module.function(name)):
            source = ir.before(call).freeze(values.arguments(call)[0])
            values.replace(call, ir.freeze(ir.cast(op, source, ir.i32)))


def keep_signs_of_zeros(ir: Builder) -> None:
    """Keep a product apart from its conversion to half precision.

    LLVM 22 would merge them into `v_fma_mixlo_f16 a, b, 0`, and -0 + 0 is +0. It leaves a
    conversion with a stated rounding alone.
    """
    rounding = c.MetadataAsValue(
        ir.context, c.MDStringInContext2(ir.context, _TO_NEAREST, len(_TO_NEAREST))
    )
    for function in ir.module.definitions():
        narrowings = values.with_opcode(values.blocks(function), [Op.FPTRUNC])
        for narrowing in list(filter(_may_narrow_product, narrowings)):
            source = c.GetOperand(narrowing, 0)
            kinds = [c.TypeOf(narrowing), c.TypeOf(source)]
            rounded = ir.before(narrowing).intrinsic("llvm.fptrunc.round", kinds, source, rounding)
            values.replace(narrowing, rounded)


def _may_narrow_product(instruction: Ref) -> bool:
    """Quotients, library functions and much else may still turn into products."""
    source = c.GetOperand(instruction, 0)
    if (_element(source), _element(instruction)) != (TypeKind.FLOAT, TypeKind.HALF):
        return False
    if c.IsACallInst(source):
        return not values.name(values.callee(source)).startswith(("llvm.fma.", "llvm.fmuladd."))
    return c.GetInstructionOpcode(source) not in (Op.FADD, Op.FSUB, Op.LOAD)


def _element(value: Ref) -> int:
    kind = c.TypeOf(value)
    is_vector = c.GetTypeKind(kind) == TypeKind.VECTOR
    return int(c.GetTypeKind(c.GetElementType(kind) if is_vector else kind))
