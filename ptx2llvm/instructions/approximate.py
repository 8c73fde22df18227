"""Fast approximations."""

from kermes.status import Differs
from ptx2llvm.builder import Builder
from ptx2llvm.instructions.floating_point import finished, flush, flushed, is_subnormal
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import F64
from ptx2llvm.values import Value

WITHIN_BOUNDS = Differs("within the manual's error bound, but the last bits are not NVIDIA's")


def _scaled_up(a: Value) -> tuple[Value, Value]:
    """`a`, times 2^24 if it is subnormal since AMD's approximations flush those, and whether."""
    tiny = is_subnormal(a)
    return a.unless(tiny, a * 2**24), tiny


@instruction("rcp.approx.ftz?.f32 d, a", status=WITHIN_BOUNDS)
def reciprocal(ir: Builder, form: Form, a: Value) -> Value:
    """The reciprocal."""
    if form.ftz:
        return ir.primitive("approximate_rcp", a)
    scale = a.like(1).unless(is_subnormal(a), 2**24).unless(abs(a) > 2**126, 1 / 4)
    return ir.primitive("approximate_rcp", a * scale) * scale


@instruction("div.approx.ftz?.f32 d, a, b", status=WITHIN_BOUNDS)
def divide(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Multiply by the reciprocal, which is zero above 2^126."""
    if not form.ftz:
        b, tiny = _scaled_up(b)
        a = a.unless(tiny, a * 2**24)
    return finished(form, flushed(form, a) * ir.primitive("approximate_rcp", b))


# What undoes the scaling of a subnormal operand.
_UNSCALE = {
    "sqrt": lambda result: result * 2**-12,
    "rsqrt": lambda result: result * 2**12,
    "lg2": lambda result: result - 24,
}


@instruction(*(f"{name}.approx.ftz?.f32 d, a" for name in _UNSCALE), status=WITHIN_BOUNDS)
def root_or_logarithm(ir: Builder, form: Form, a: Value) -> Value:
    """The square root, its reciprocal, or the base-2 logarithm."""
    if form.ftz:
        return ir.primitive(f"approximate_{form.mnemonic}", a)
    scaled, tiny = _scaled_up(a)
    result = ir.primitive(f"approximate_{form.mnemonic}", scaled)
    return result.unless(tiny, _UNSCALE[form.mnemonic](result))


@instruction("ex2.approx.ftz?.f32 d, a", status=WITHIN_BOUNDS)
def exponential(ir: Builder, form: Form, a: Value) -> Value:
    """A power of two."""
    if form.ftz:
        return ir.primitive("approximate_ex2", a)
    tiny = a < -126
    result = ir.primitive("approximate_ex2", a.unless(tiny, a + 64))
    return result.unless(tiny, result * 2**-64)


@instruction("sin.approx.ftz?.f32 d, a", "cos.approx.ftz?.f32 d, a", status=WITHIN_BOUNDS)
def sinusoid(ir: Builder, form: Form, a: Value) -> Value:
    """The sine or cosine of an angle in radians."""
    return finished(form, ir.primitive(f"approximate_{form.mnemonic}", flushed(form, a)))


@instruction("tanh.approx.f32 d, a", "rsqrt.approx.f64 d, a", status=WITHIN_BOUNDS)
def from_library(ir: Builder, form: Form, a: Value) -> Value:
    """The hyperbolic tangent, or the reciprocal square root, from ROCm's maths library."""
    return ir.ocml(form.mnemonic, a)


@instruction("rcp.approx.ftz.f64 d, a", "rsqrt.approx.ftz.f64 d, a", status=WITHIN_BOUNDS)
def upper_word(ir: Builder, form: Form, a: Value) -> Value:
    """The reciprocal, or that of the square root, from and to the upper 32 bits."""
    a = flush((a.bits >> 32 << 32).bitcast(F64))
    result = flush(1 / a if form.mnemonic == "rcp" else ir.ocml("rsqrt", a))
    return result.bits.unless(result.is_nan(), 0x7FFFFFFF << 32) >> 32 << 32
