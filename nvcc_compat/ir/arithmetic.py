"""NVIDIA's results for what C++ leaves undefined, and the approximations that flags allow."""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op, TypeKind
from kermes.llvm.values import Ref
from nvcc_compat.options import FloatingPoint

_DIVISION_ULPS, _ROOT_ULPS = 2.5, 2.0
"""The least errors for which LLVM picks AMD's quick sequences; those are within 2 and 1 ulp."""

_CONVERSIONS = {"llvm.fptosi.sat": Op.FPTOSI, "llvm.fptoui.sat": Op.FPTOUI}
_SHIFTS_AND_DIVISION = {Op.SHL, Op.LSHR, Op.ASHR, Op.FDIV}


def apply(ir: Builder, rules: FloatingPoint) -> None:
    """Rewrite the arithmetic of every function."""
    conversions = [
        (call, name)
        for function in ir.module.functions()
        for name in _CONVERSIONS
        if values.name(function).startswith(name)
        for call in values.calls_to(function)
    ]
    for call, name in conversions:
        _saturate(ir, call, name)
    for function in ir.module.definitions():
        for instruction in values.with_opcode(values.blocks(function), _SHIFTS_AND_DIVISION):
            operation = c.GetInstructionOpcode(instruction)
            if operation != Op.FDIV:
                _clamp_shift(ir, instruction, Op(operation))
            elif not rules.precise_division:
                _allow_error(ir, instruction, _DIVISION_ULPS)
    if not rules.precise_root:
        for call in values.calls_to(ir.module.function("llvm.sqrt.f32")):
            _allow_error(ir, call, _ROOT_ULPS)


def _clamp_shift(ir: Builder, shift: Ref, operation: Op) -> None:
    """A shift by the width or more leaves zeros, or the sign."""
    kind = c.TypeOf(shift)
    if c.GetTypeKind(kind) != TypeKind.INTEGER:
        return
    width, (value, count) = c.GetIntTypeWidth(kind), values.operands(shift)
    known = values.integer(count) if width <= 64 else None
    if known is not None and known < width:
        return
    in_range = ir.before(shift).compare(Compare.ULT, count, ir.constant(kind, width))
    if operation == Op.ASHR:
        result = ir.binary(
            operation, value, ir.select(in_range, count, ir.constant(kind, width - 1))
        )
    else:
        result = ir.select(in_range, ir.binary(operation, value, count), ir.constant(kind, 0))
    values.replace(shift, result)


def _saturate(ir: Builder, conversion: Ref, name: str) -> None:
    """As PTX's `cvt.rzi`. Narrow integers are converted at 32 bits, and then truncated."""
    kind, source = c.TypeOf(conversion), c.GetOperand(conversion, 0)
    if c.GetTypeKind(kind) != TypeKind.INTEGER:
        return
    if c.GetIntTypeWidth(kind) > 64:  # LLVM has no AMD code that saturates at this width
        values.replace(conversion, ir.before(conversion).cast(_CONVERSIONS[name], source, kind))
        return
    width = max(c.GetIntTypeWidth(kind), 32)
    wide = ir.int_type(width)
    result = ir.before(conversion).intrinsic(name, [wide, c.TypeOf(source)], source)
    if width == 64 or c.GetTypeKind(c.TypeOf(source)) == TypeKind.DOUBLE:
        is_nan = ir.compare(Compare.UNORDERED, source, source)
        result = ir.select(is_nan, ir.constant(wide, 1 << (width - 1)), result)
    values.replace(conversion, ir.resize(result, kind))


def _allow_error(ir: Builder, instruction: Ref, ulps: float) -> None:
    single = c.FloatTypeInContext(ir.context)
    if c.TypeOf(instruction) == single:
        ir.annotate(instruction, "fpmath", c.ConstReal(single, ulps))
