"""Conversions."""

from ptx2llvm.builder import Builder
from ptx2llvm.instructions.floating_point import finished, flushed
from ptx2llvm.patterns import Form
from ptx2llvm.registry import NOT_YET, instruction, unsupported
from ptx2llvm.types import F16, F32, F64, Type
from ptx2llvm.values import Value, llvm_type

_INTEGERS = "u8|u16|u32|u64|s8|s16|s32|s64"
_FLOATS = "f16|f32|f64"
_TO_INTEGRAL = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_INTEGRAL_ROUNDING = f"{{round:{'|'.join(_TO_INTEGRAL)}}}"
_FLOAT_ROUNDING = "{round:rn|rz|rm|rp}"


def _pattern(modifiers: str, destinations: str, sources: str) -> str:
    return f"cvt.{modifiers}.{{dtype:{destinations}}}.{{atype:{sources}}} d:dtype+, a:atype+"


def _may_flush(form: Form) -> bool:
    return not form.ftz or F32 in (form.dtype, form.atype)


def _may_saturate(form: Form) -> bool:
    to, source = form.dtype, form.atype
    return bool(not form.sat or source.lowest < to.lowest or source.highest > to.highest)


def _has_right_rounding(form: Form) -> bool:
    if form.dtype == form.atype:
        return not form.round or form.round in _TO_INTEGRAL
    return form.round not in _TO_INTEGRAL and bool(form.round) == (
        form.dtype.bits < form.atype.bits
    )


def _redirect(nearest: Value, rounding: str, too_high: Value, too_low: Value) -> Value:
    """Turn a result that was rounded to nearest into one with directed rounding."""
    negative = nearest.bitcast(Type("s", nearest.type.bits)) < 0
    if rounding == "rz":
        is_wrong = negative.select(too_low, too_high)
        step = nearest.bits.like(-1)
    else:
        is_wrong = too_high if rounding == "rm" else too_low
        away_from_zero = negative if rounding == "rm" else ~negative
        step = away_from_zero.select(nearest.bits.like(1), -1)
    # Neighbouring floats, infinity included, have neighbouring encodings.
    return nearest.unless(is_wrong, (nearest.bits + step).bitcast(nearest.type))


def _narrow(a: Value, kind: Type, rounding: str) -> Value:
    nearest = a.to(kind)
    if rounding == "rn":
        return nearest
    back = nearest.to(a.type)
    return _redirect(nearest, rounding, back > a, back < a)


def _truncate(ir: Builder, a: Value, kind: Type) -> Value:
    """A float as an integer, clamped to its range, with zero for NaN."""
    name = f"fpto{'s' if kind.is_signed else 'u'}i.sat.i{kind.bits}"
    return ir.intrinsic(name, a, result=kind)


@instruction(_pattern("sat?", _INTEGERS, _INTEGERS), where=_may_saturate)
def integer_to_integer(ir: Builder, form: Form, a: Value) -> Value:
    """Extend, truncate or clamp an integer."""
    if form.sat:
        a = a.max(max(form.dtype.lowest, a.type.lowest))
        a = a.min(min(form.dtype.highest, a.type.highest))
    return a.to(form.dtype)


@instruction(_pattern(f"{_INTEGRAL_ROUNDING}.ftz?.sat?", _INTEGERS, _FLOATS), where=_may_flush)
def float_to_integer(ir: Builder, form: Form, a: Value) -> Value:
    """Round a float to an integer, clamping it to the range."""
    a = a.to(F32) if a.type == F16 else flushed(form, a)
    result = _truncate(ir, ir.intrinsic(_TO_INTEGRAL[form.round], a), form.dtype)
    if a.type == F64 or form.dtype.bits == 64:
        return result.unless(a.is_nan(), 1 << form.dtype.bits - 1)
    return result


@instruction(_pattern(f"{_FLOAT_ROUNDING}.ftz?.sat?", _FLOATS, _INTEGERS), where=_may_flush)
def integer_to_float(ir: Builder, form: Form, a: Value) -> Value:
    """Round an integer to a float."""
    # Rounding twice is harmless: an integer that f32 cannot hold is far outside f16's range.
    kind = F32 if form.dtype == F16 else form.dtype
    convert = ir.llvm.sitofp if a.type.is_signed else ir.llvm.uitofp
    result = Value(ir, convert(a.raw, llvm_type(kind)), kind)
    if form.round != "rn":
        back = _truncate(ir, result, a.type)
        too_high = (back > a) | (result >= a.type.highest + 1)
        result = _redirect(result, form.round, too_high, back < a)
    return finished(form, _narrow(result, F16, form.round) if form.dtype == F16 else result)


@instruction(
    _pattern(f"{{round:rn|rz|rm|rp|{'|'.join(_TO_INTEGRAL)}}}?.ftz?.sat?", _FLOATS, _FLOATS),
    where=lambda form: _may_flush(form) and _has_right_rounding(form),
)
def float_to_float(ir: Builder, form: Form, a: Value) -> Value:
    """Widen a float, narrow it, or round it to a whole number."""
    a = flushed(form, a)
    if form.round in _TO_INTEGRAL:
        return finished(form, ir.intrinsic(_TO_INTEGRAL[form.round], a))
    return finished(form, _narrow(a, form.dtype, form.round) if form.round else a.to(form.dtype))


unsupported(
    "cvt.{format:bf16|f16x2|bf16x2|tf32|e4m3x2|e5m2x2|e2m1x2|e2m3x2|e3m2x2|ue8m0x2|s2f6x2}.*",
    "cvt.{option:relu|satfinite|rs|pack}.*",
    why=f"conversions of packed and alternate formats are {NOT_YET}",
)
