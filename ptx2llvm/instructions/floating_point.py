"""Floating-point arithmetic that IEEE 754 defines."""

import functools
import operator

from ptx2llvm import formats, rounding
from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import F32, PRED, U32
from ptx2llvm.values import Value

# The bits of LLVM's `is.fpclass`.
_NAN, _INFINITE, _NORMAL, _SUBNORMAL, _ZERO = 0x003, 0x204, 0x108, 0x090, 0x060
_CLASSES = {
    "finite": _NORMAL | _SUBNORMAL | _ZERO,
    "infinite": _INFINITE,
    "number": _INFINITE | _NORMAL | _SUBNORMAL | _ZERO,
    "notanumber": _NAN,
    "normal": _NORMAL | _ZERO,
    "subnormal": _SUBNORMAL,
}


def _is(a: Value, classes: int) -> Value:
    return a.ir.intrinsic("is.fpclass", a, a.ir.constant(U32, classes), result=PRED)


def is_subnormal(a: Value) -> Value:
    """Whether a float is too small to be normal, and not zero."""
    return _is(a, _SUBNORMAL)


def flush(a: Value) -> Value:
    """A float, or the zero of its sign if it is subnormal."""
    return a.unless(is_subnormal(a), a.ir.intrinsic("copysign", a.like(0), a))


def flushed(form: Form, a: Value) -> Value:
    """An operand after the form's `.ftz`, which affects single precision alone."""
    return flush(a) if form.ftz and a.type == F32 else a


def finished(form: Form, result: Value) -> Value:
    """A result after the form's `.ftz` and `.sat`."""
    result = flushed(form, result)
    return result.max(0).min(1) if form.sat else result


def _both_sizes(opcode: str, single: str, operands: str) -> tuple[str, str]:
    """The patterns for f32, with its extra modifiers, and for f64."""
    return f"{opcode}.{single}.f32 {operands}", f"{opcode}.f64 {operands}"


@instruction(
    *_both_sizes(f"add.{rounding.ANY}?", "ftz?.sat?", "d, a, b"),
    *_both_sizes(f"sub.{rounding.ANY}?", "ftz?.sat?", "d, a, b"),
    *_both_sizes(f"mul.{rounding.ANY}?", "ftz?.sat?", "d, a, b"),
)
def arithmetic(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Add, subtract or multiply. Without a rounding, a product and a sum may fuse."""
    a, b = flushed(form, a), flushed(form, b)
    return finished(form, rounding.combine(form.mnemonic, a, b, form.round))


@instruction(
    *_both_sizes(f"fma.{rounding.ANY}", "ftz?.sat?", "d, a, b, c"),
    *_both_sizes(f"mad.{rounding.ANY}", "ftz?.sat?", "d, a, b, c"),
)
def fma(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Multiply and add, with one rounding."""
    a, b, c = (flushed(form, x) for x in (a, b, c))
    return finished(form, rounding.fma(a, b, c, form.round))


@instruction(*_both_sizes(f"div.{rounding.ANY}", "ftz?", "d, a, b"), "div.full.ftz?.f32 d, a, b")
def divide(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Divide."""
    return finished(form, rounding.divide(flushed(form, a), flushed(form, b), form.round))


@instruction(f"rcp.{rounding.ANY}.ftz?.{{type:f32|f64}} d, a")
def reciprocal(ir: Builder, form: Form, a: Value) -> Value:
    """The reciprocal. As in ptxas, `.ftz` has no effect on f64."""
    return divide(ir, form, a.like(1), a)


@instruction(*_both_sizes(f"sqrt.{rounding.ANY}", "ftz?", "d, a"))
def square_root(ir: Builder, form: Form, a: Value) -> Value:
    """The square root."""
    return rounding.square_root(flushed(form, a), form.round)


@instruction(*_both_sizes("abs", "ftz?", "d, a"))
def absolute(ir: Builder, form: Form, a: Value) -> Value:
    """The absolute value."""
    return abs(flushed(form, a))


@instruction(*_both_sizes("neg", "ftz?", "d, a"))
def negate(ir: Builder, form: Form, a: Value) -> Value:
    """Negate."""
    return -flushed(form, a)


def extreme_lanes(form: Form, name: str, *operands: formats.Lanes) -> Value:
    """The result of `min` or `max` in any format."""
    choose = functools.partial(formats.together, f"llvm.{form.mnemonic}imumnum")
    compared = [formats.together("llvm.fabs", x) if form.abs else x for x in operands]
    parts = []
    for result, *sources in zip(functools.reduce(choose, compared), *operands, strict=True):
        if form.xorsign:
            sign = (sources[0].bits ^ sources[1].bits).bitcast(result.type)
            result = result.ir.intrinsic("copysign", result, sign)
        part = formats.encode(name, result)
        if form.NaN:
            any_nan = functools.reduce(operator.or_, map(Value.is_nan, sources))
            part = formats.canonical_where(any_nan, part)
        parts.append(part)
    return formats.join(parts)


@instruction(
    *(
        f"{mnemonic}.{rest}"
        for mnemonic in ("min", "max")
        for rest in (
            "ftz?.NaN?.f32 d, a, b, c?",
            "ftz?.NaN?.abs.f32 d, a, b, c",
            "ftz?.NaN?.xorsign.abs.f32 d, a, b",
            "f64 d, a, b",
        )
    )
)
def extreme(ir: Builder, form: Form, *operands: Value | None) -> Value:
    """The least or the greatest. A NaN loses, unless `.NaN` is given."""
    given = ([flushed(form, x)] for x in operands if x is not None)
    return extreme_lanes(form, str(form.type), *given)


@instruction("copysign.{type:f32|f64} d, sign, magnitude")
def copysign(ir: Builder, form: Form, sign: Value, magnitude: Value) -> Value:
    """Give one value the sign of another."""
    return ir.intrinsic("copysign", magnitude, sign)


@instruction(f"testp.{{test:{'|'.join(_CLASSES)}}}.{{type:f32|f64}} p, a")
def classify(ir: Builder, form: Form, a: Value) -> Value:
    """Test what kind of value this is. Zero counts as normal."""
    return _is(a, _CLASSES[form.test])
