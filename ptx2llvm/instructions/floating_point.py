"""Floating-point arithmetic that IEEE 754 defines."""

from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import NOT_YET, instruction, unsupported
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
_CANONICAL_NAN = 0x7FFFFFFF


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
    *_both_sizes("add.rn?", "ftz?.sat?", "d, a, b"),
    *_both_sizes("sub.rn?", "ftz?.sat?", "d, a, b"),
    *_both_sizes("mul.rn?", "ftz?.sat?", "d, a, b"),
)
def arithmetic(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Add, subtract or multiply. Without `.rn`, a product and a sum may fuse."""
    flags = ["contract"] if ir.options.fuse and not form.rn else []
    result = flushed(form, a).binary(f"f{form.mnemonic}", flushed(form, b), flags=flags)
    return finished(form, result)


@instruction(
    *_both_sizes("fma.rn", "ftz?.sat?", "d, a, b, c"),
    *_both_sizes("mad.rn", "ftz?.sat?", "d, a, b, c"),
)
def fma(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Multiply and add, with one rounding."""
    return finished(form, ir.intrinsic("fma", *(flushed(form, x) for x in (a, b, c))))


@instruction(*_both_sizes("div.rn", "ftz?", "d, a, b"), "div.full.ftz?.f32 d, a, b")
def divide(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Divide."""
    return finished(form, flushed(form, a) / flushed(form, b))


@instruction(*_both_sizes("rcp.rn", "ftz?", "d, a"))
def reciprocal(ir: Builder, form: Form, a: Value) -> Value:
    """The reciprocal."""
    return finished(form, 1 / flushed(form, a))


@instruction(*_both_sizes("sqrt.rn", "ftz?", "d, a"))
def square_root(ir: Builder, form: Form, a: Value) -> Value:
    """The square root."""
    return ir.intrinsic("sqrt", flushed(form, a))


@instruction(*_both_sizes("abs", "ftz?", "d, a"))
def absolute(ir: Builder, form: Form, a: Value) -> Value:
    """The absolute value."""
    return abs(flushed(form, a))


@instruction(*_both_sizes("neg", "ftz?", "d, a"))
def negate(ir: Builder, form: Form, a: Value) -> Value:
    """Negate."""
    return -flushed(form, a)


@instruction(
    *_both_sizes("min", "ftz?.NaN?.xorsign?.abs?", "d, a, b"),
    *_both_sizes("max", "ftz?.NaN?.xorsign?.abs?", "d, a, b"),
    where=lambda form: bool(form.xorsign) == bool(form.abs),
)
def extreme(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """The lesser or the greater. A NaN loses, unless `.NaN` is given."""
    a, b = flushed(form, a), flushed(form, b)
    choose = Value.min if form.mnemonic == "min" else Value.max
    if form.xorsign:
        result = ir.intrinsic("copysign", choose(abs(a), abs(b)), (a.bits ^ b.bits).bitcast(F32))
    else:
        result = choose(a, b)
    if form.NaN:
        return result.bits.unless(a.compare("uno", b), _CANONICAL_NAN)
    return result


@instruction("copysign.{type:f32|f64} d, sign, magnitude")
def copysign(ir: Builder, form: Form, sign: Value, magnitude: Value) -> Value:
    """Give one value the sign of another."""
    return ir.intrinsic("copysign", magnitude, sign)


@instruction(f"testp.{{test:{'|'.join(_CLASSES)}}}.{{type:f32|f64}} p, a")
def classify(ir: Builder, form: Form, a: Value) -> Value:
    """Test what kind of value this is. Zero counts as normal."""
    return _is(a, _CLASSES[form.test])


unsupported(
    *(
        f"{mnemonic}.{{round:rz|rm|rp}}.ftz?.sat?.{{type:f32|f64}}"
        for mnemonic in ("add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt")
    ),
    why=f"directed rounding of arithmetic is {NOT_YET}",
)
