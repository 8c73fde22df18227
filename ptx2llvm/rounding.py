"""Arithmetic and conversions under each of PTX's roundings.

A rounding is `rn` (or ""), `rz`, `rm` or `rp`. Conversions also take `ODD`. Nothing here changes
the rounding mode for code that LLVM can see.
"""

from llvmlite import ir as llvm

from ptx2llvm.types import B16, F16, F32, PRED, S32, U32, Type
from ptx2llvm.values import Value, llvm_type

ANY = "{round:rn|rz|rm|rp}"
"""The slot for a rounding, in a pattern."""
ODD = "odd"
"""An inexact result gets an odd encoding, so that it can be rounded again to fewer bits."""
_DIRECTED = ("rz", "rm", "rp")


def is_negative(a: Value) -> Value:
    """Whether the sign bit is set."""
    return a.bitcast(Type("s", a.type.bits)) < 0


def _redirect(nearest: Value, rounding: str, too_far: Value, too_near: Value) -> Value:
    """Correct a result that was rounded to nearest, and may be too far from zero or too near."""
    if rounding == "rz":
        shrink, grow = too_far, too_far.like(0)
    elif rounding == ODD:
        is_even = (nearest.bits & 1).eq(0)
        shrink, grow = too_far & is_even, too_near & is_even
    else:
        outward = is_negative(nearest) if rounding == "rm" else ~is_negative(nearest)
        shrink, grow = too_far & ~outward, too_near & outward
    # Neighbouring floats, infinity included, have neighbouring encodings.
    bits = nearest.bits
    return (bits + grow.to(bits.type) - shrink.to(bits.type)).bitcast(nearest.type)


def fma(a: Value, b: Value, c: Value, rounding: str = "rn") -> Value:
    """a * b + c."""
    if rounding in _DIRECTED:
        return a.ir.primitive(f"fma_{rounding}_{a.type}", a, b, c)
    return a.ir.intrinsic("fma", a, b, c)


def combine(operation: str, a: Value, b: Value, rounding: str) -> Value:
    """`add`, `sub` or `mul`. With no rounding, a product and a sum may fuse."""
    if rounding not in _DIRECTED:
        return a.binary(f"f{operation}", b, flags=fusion_flags(a, rounding))
    if operation == "mul":
        # This is the zero that leaves the sign of a zero product alone.
        return fma(a, b, a.like(0.0 if rounding == "rm" else -0.0), rounding)
    return fma(b, b.like(1 if operation == "add" else -1), a, rounding)


def fusion_flags(a: Value, rounding: str) -> list[str]:
    """LLVM's flags for a sum or a product of `a`."""
    return ["contract"] if a.ir.options.fuse and not rounding else []


def _split(a: Value) -> tuple[Value, Value]:
    """The magnitude's fraction, in [0.5, 1), and its exponent."""
    both = llvm.LiteralStructType([a.raw.type, llvm_type(S32)])
    parts = a.ir.call(f"llvm.frexp.{a.type}.i32", both, [abs(a).raw])
    fraction, exponent = (a.ir.llvm.extract_value(parts, index) for index in range(2))
    return Value(a.ir, fraction, a.type), Value(a.ir, exponent, S32)


def _scaled(a: Value, exponent: Value) -> Value:
    raw = a.ir.call(f"llvm.ldexp.{a.type}.i32", a.raw.type, [a.raw, exponent.raw])
    return Value(a.ir, raw, a.type)


def _as_computed(a: Value) -> Value:
    """Zero for a subnormal, if the function is compiled to flush those."""
    return a.ir.intrinsic("canonicalize", a) if a.type == F32 else a


def divide(a: Value, b: Value, rounding: str) -> Value:
    """a / b."""
    nearest = a / b
    if rounding not in _DIRECTED:
        return nearest
    # Near 1 the remainder cannot underflow. It is NaN for the special cases, which are exact.
    (a, a_exponent), (b, b_exponent) = _split(_as_computed(a)), _split(_as_computed(b))
    remainder = fma(-_scaled(abs(nearest), b_exponent - a_exponent), b, a)
    return _as_computed(_redirect(nearest, rounding, remainder < 0, remainder > 0))


def square_root(a: Value, rounding: str) -> Value:
    """The square root of `a`."""
    nearest = a.ir.intrinsic("sqrt", a)
    if rounding not in _DIRECTED:
        return nearest
    root, exponent = _split(nearest)
    remainder = fma(-root, root, _scaled(_as_computed(a), exponent * -2))
    return _redirect(nearest, rounding, remainder < 0, remainder > 0)


def _to_half(a: Value) -> Value:
    """An f32 as an f16, in a step of its own. A constant stays one."""
    # LLVM would merge a product and an fptrunc into v_fma_mixlo_f16, which loses a zero's sign.
    mode = llvm.MetaDataString(a.ir.function.module, "round.tonearest")
    rounded = a.ir.call("llvm.fptrunc.round.f16.f32", llvm_type(F16), [a.raw, mode])
    is_constant = a.ir.intrinsic("is.constant", a, result=PRED)
    return is_constant.select(a.to(F16), Value(a.ir, rounded, F16))


def narrow(a: Value, kind: Type, rounding: str) -> Value:
    """A float as another type of float."""
    nearest = _to_half(a) if (a.type, kind) == (F32, F16) else a.to(kind)
    if rounding in ("rn", "") or kind.bits >= a.type.bits:
        return nearest
    back = abs(nearest.to(a.type))
    return _redirect(nearest, rounding, back > abs(a), back < abs(a))


def truncate(a: Value, kind: Type) -> Value:
    """A float as an integer, clamped to its range, with zero for NaN."""
    name = f"fpto{'s' if kind.is_signed else 'u'}i.sat.i{kind.bits}"
    return a.ir.intrinsic(name, a, result=kind)


def from_integer(a: Value, kind: Type, rounding: str) -> Value:
    """An integer as an f32 or an f64."""
    convert = a.ir.llvm.sitofp if a.type.is_signed else a.ir.llvm.uitofp
    nearest = Value(a.ir, convert(a.raw, llvm_type(kind)), kind)
    if rounding == "rn":
        return nearest
    back, negative = truncate(nearest, a.type), is_negative(nearest)
    too_high, too_low = (back > a) | (nearest >= a.type.highest + 1), back < a
    too_far, too_near = negative.select(too_low, too_high), negative.select(too_high, too_low)
    return _redirect(nearest, rounding, too_far, too_near)


def drop_bits(a: Value, count: int, rounding: str) -> Value:
    """The encoding of an f32 that is not NaN, without its low bits. `rna` rounds ties outward."""
    bits, half = a.bitcast(U32), 1 << count - 1
    if rounding == "rn":
        bits += (bits >> count & 1) + (half - 1)
    elif rounding == "rna":
        bits += half
    elif rounding in ("rm", "rp"):
        outward = is_negative(a) if rounding == "rm" else ~is_negative(a)
        bits += outward.select(bits.like(2 * half - 1), 0)
    return bits >> count


def to_bf16(a: Value, rounding: str) -> Value:
    """The bits of an f32 as a bf16. With no rounding, the value must fit."""
    bits = drop_bits(a, 16, rounding).to(B16)
    return bits.unless(a.is_nan(), 0x7FFF) if rounding else bits


def from_bf16(bits: Value) -> Value:
    """The f32 with the value of a bf16."""
    return (bits.to(U32) << 16).bitcast(F32)
