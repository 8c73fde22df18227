"""Steers the code generator's choice of instructions for conversions."""

import re

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.values import Ref
from kermes.targets import Target
from llvm2gfx import atomic_marks

_TO_NEAREST = b"round.tonearest"
_TO_SHORT = re.compile(r"llvm\.fptosi\.sat\.(v\d+)?i16\.")


def saturate_shorts(ir: Builder) -> None:
    """Convert to `int` and clamp. Before gfx11, LLVM 23 clamps to +32768 in place of -32768."""
    for function in ir.module.functions():
        for call in values.calls_to(function) if _TO_SHORT.match(values.name(function)) else ():
            source, narrow = values.arguments(call)[0], c.TypeOf(call)
            wide = c.VectorType(ir.i32, c.GetVectorSize(narrow)) if is_vector(narrow) else ir.i32
            number = ir.before(call).intrinsic("llvm.fptosi.sat", [wide, c.TypeOf(source)], source)
            for name, bound in (("llvm.smax", -(1 << 15)), ("llvm.smin", (1 << 15) - 1)):
                number = ir.intrinsic(name, [wide], number, ir.constant(wide, bound))
            values.replace(call, ir.cast(Op.TRUNC, number, narrow))


def keep_signs_of_zeros(ir: Builder) -> None:
    """Keep a product apart from its conversion to half precision.

    LLVM would merge them into `v_fma_mixlo_f16 a, b, 0`, and -0 + 0 is +0. It leaves a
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


def round_in_vector_registers(ir: Builder, target: Target) -> None:
    """Keep conversions with a stated rounding off the scalar unit, which has them from gfx1150.

    LLVM gives `s_cvt_f16_f32` a vector register if a uniform operand was computed in one.
    """
    if target.version < (11, 5):
        return
    forms = [f for f in ir.module.functions() if values.name(f).startswith("llvm.fptrunc.round.")]
    for call in [call for form in forms for call in values.calls_to(form)]:
        source = c.GetOperand(call, 0)
        signature = c.FunctionType(c.TypeOf(source), *values.array([c.TypeOf(source)]), False)
        nothing = c.GetInlineAsm(signature, b"", 0, b"=v,0", 4, False, False, 0, False)
        held = c.BuildCall2(ir.before(call).ref, signature, nothing, *values.array([source]), b"")
        atomic_marks.spare_memory(ir, held)
        c.SetOperand(call, 0, held)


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
    return int(c.GetTypeKind(c.GetElementType(kind) if is_vector(kind) else kind))


def is_vector(kind: Ref) -> bool:
    """Whether a type is a vector."""
    return bool(c.GetTypeKind(kind) == TypeKind.VECTOR)
