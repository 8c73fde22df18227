"""Conversions."""

from ptx2llvm import formats, rounding
from ptx2llvm.builder import Builder
from ptx2llvm.instructions.floating_point import finished, flushed
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import F16, F32, F64
from ptx2llvm.values import Value

_INTEGERS = "u8|u16|u32|u64|s8|s16|s32|s64"
_FLOATS = "f16|bf16|f32|f64"
_TO_INTEGRAL = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_INTEGRAL_ROUNDING = f"{{round:{'|'.join(_TO_INTEGRAL)}}}"


def _pattern(modifiers: str, destinations: str, sources: str) -> str:
    return f"cvt.{modifiers}.{{dtype:{destinations}}}.{{atype:{sources}}} d:dtype+, a:atype+"


def _may_flush(form: Form) -> bool:
    return not form.ftz or F32 in (form.dtype, form.atype)


def _may_saturate(form: Form) -> bool:
    to, source = form.dtype, form.atype
    return bool(not form.sat or source.lowest < to.lowest or source.highest > to.highest)


def _fits_floats(form: Form) -> bool:
    return _may_flush(form) and not (form.sat and "bf16" in formats.names(form))


def _has_right_rounding(form: Form) -> bool:
    to, source = formats.names(form)
    if to == source:
        return not form.round or form.round in _TO_INTEGRAL
    if form.round in _TO_INTEGRAL:
        return False
    if form.dtype.bits < form.atype.bits:
        return bool(form.round)
    return not form.round or "bf16" in (to, source)


def _source(form: Form, a: Value) -> Value:
    [value] = formats.split(formats.names(form)[1], flushed(form, a))
    return value


@instruction(_pattern("sat?", _INTEGERS, _INTEGERS), where=_may_saturate)
def integer_to_integer(ir: Builder, form: Form, a: Value) -> Value:
    """Extend, truncate or clamp an integer."""
    if form.sat:
        a = a.max(max(form.dtype.lowest, a.type.lowest))
        a = a.min(min(form.dtype.highest, a.type.highest))
    return a.to(form.dtype)


@instruction(_pattern(f"{_INTEGRAL_ROUNDING}.ftz?.sat?", _INTEGERS, _FLOATS), where=_fits_floats)
def float_to_integer(ir: Builder, form: Form, a: Value) -> Value:
    """Round a float to an integer, clamping it to the range."""
    a = a.to(F32) if a.type == F16 else _source(form, a)
    result = rounding.truncate(ir.intrinsic(_TO_INTEGRAL[form.round], a), form.dtype)
    if a.type == F64 or form.dtype.bits == 64:
        return result.unless(a.is_nan(), 1 << form.dtype.bits - 1)
    return result


def _on_the_way_to_bf16(mode: str) -> str:
    """The rounding to f32 that a second one, to bf16, does not spoil."""
    return mode if mode in ("rz", "rm", "rp") else rounding.ODD


@instruction(_pattern(f"{rounding.ANY}.ftz?.sat?", _FLOATS, _INTEGERS), where=_fits_floats)
def integer_to_float(ir: Builder, form: Form, a: Value) -> Value:
    """Round an integer to a float."""
    if formats.names(form)[0] == "bf16":
        single = rounding.from_integer(a, F32, _on_the_way_to_bf16(form.round))
        return rounding.to_bf16(single, form.round)
    # Rounding twice is harmless: an integer that f32 cannot hold is far outside f16's range.
    result = rounding.from_integer(a, F32 if form.dtype == F16 else form.dtype, form.round)
    return finished(form, rounding.narrow(result, form.dtype, form.round))


@instruction(
    _pattern(f"{{round:rn|rz|rm|rp|{'|'.join(_TO_INTEGRAL)}}}?.ftz?.sat?", _FLOATS, _FLOATS),
    where=lambda form: _fits_floats(form) and _has_right_rounding(form),
)
def float_to_float(ir: Builder, form: Form, a: Value) -> Value:
    """Widen a float, narrow it, or round it to a whole number."""
    a, mode = _source(form, a), form.round or "rn"
    if mode in _TO_INTEGRAL:
        a, mode = ir.intrinsic(_TO_INTEGRAL[mode], a), "rn"
    if formats.names(form)[0] == "bf16":
        return rounding.to_bf16(rounding.narrow(a, F32, _on_the_way_to_bf16(mode)), mode)
    return finished(form, rounding.narrow(a, form.dtype, mode))
