"""Conversions to and from packed and small formats."""

from typing import NamedTuple

from ptx2llvm import formats, rounding
from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import NOT_YET, instruction, unsupported
from ptx2llvm.types import B8, B16, F16, F32, U32, Type
from ptx2llvm.values import Value

_F32_FRACTION, _F32_BIAS, _F16_FRACTION, _F16_BIAS = 23, 127, 10, 15
_GREATEST = {"f16": 65504.0, "bf16": (2 - 2**-7) * 2**127, "tf32": (2 - 2**-10) * 2**127}


class _Small(NamedTuple):
    """A float of at most 8 bits. AMD's own fp8 instructions have other biases and NaNs."""

    exponent: int
    fraction: int
    greatest: float

    @property
    def bias(self) -> int:
        return (1 << self.exponent - 1) - 1

    @property
    def sign(self) -> int:
        return 1 << self.exponent + self.fraction


_SMALL = {
    "e4m3x2": _Small(4, 3, 448),
    "e5m2x2": _Small(5, 2, 57344),
    "e2m3x2": _Small(2, 3, 7.5),
    "e3m2x2": _Small(3, 2, 28),
    "e2m1x2": _Small(2, 1, 6),
}
_ANY_SMALL = "|".join(_SMALL)


def _rectified(form: Form, a: Value) -> Value:
    """An operand after the form's `.relu`. A NaN stays one."""
    return a.unless(rounding.is_negative(a) & ~a.is_nan(), 0) if form.relu else a


def _clamped(form: Form, a: Value) -> Value:
    a = _rectified(form, a)
    if not form.satfinite:
        return a
    greatest = a.like(_GREATEST[formats.names(form)[0].removesuffix("x2")])
    return a.unless(abs(a) > greatest, a.ir.intrinsic("copysign", greatest, a))


def _singles(form: Form, operands: tuple[Value, ...]) -> list[Value]:
    """The sources, low lane first. Of two operands, the first is the high lane."""
    source = formats.names(form)[1]
    return [lane.to(F32) for x in reversed(operands) for lane in formats.split(source, x)]


@instruction(
    "cvt.{round:rn|rz}.relu?.satfinite?.{dtype:f16|bf16}.f32 d:dtype, a",
    "cvt.{round:rn|rz}.relu?.satfinite?.{dtype:f16x2|bf16x2}.f32 d:dtype, a, b",
    where=lambda form: form.relu or form.satfinite or form.dtype.bits == 32,
)
def to_halves(ir: Builder, form: Form, *operands: Value) -> Value:
    """Round to halves; `a` is the high one. `.relu` and `.satfinite` clamp all but NaN."""
    parts = []
    for x in _singles(form, operands):
        part = formats.encode(formats.names(form)[0], _clamped(form, x), form.round)
        parts.append(formats.canonical_where(x.is_nan(), part) if form.relu else part)
    return formats.join(parts)


@instruction(
    "cvt.{round:rna}.satfinite?.{dtype:tf32}.f32 d:dtype, a",
    "cvt.{round:rn|rz}.relu?.satfinite?.{dtype:tf32}.f32 d:dtype, a",
)
def to_tf32(ir: Builder, form: Form, a: Value) -> Value:
    """Round to 10 bits of fraction. `.rna` rounds ties away from zero."""
    dropped = _F32_FRACTION - 10
    kept = rounding.drop_bits(_clamped(form, a), dropped, form.round)
    return kept.unless(a.is_nan(), 0x7FFFFFFF >> dropped) << dropped


def _encode_small(small: _Small, a: Value) -> Value:
    magnitude = abs(a).min(small.greatest)
    normal = rounding.drop_bits(magnitude, _F32_FRACTION - small.fraction, "rn")
    normal -= _F32_BIAS - small.bias << small.fraction
    # The last place of this f32 is worth the least subnormal, so adding it rounds to those.
    anchor = a.like(2.0 ** (1 - small.bias - small.fraction + _F32_FRACTION))
    subnormal = (magnitude + anchor).bitcast(U32) - anchor.bitcast(U32)
    bits = normal.unless(magnitude < 2.0 ** (1 - small.bias), subnormal)
    signed = bits.unless(rounding.is_negative(a), bits | small.sign)
    # All ones is NaN in 8 bits, and the greatest number in the formats that have no NaN.
    return signed.unless(a.is_nan(), small.sign - 1)


@instruction(
    f"cvt.rn.satfinite.relu?.{{dtype:{_ANY_SMALL}}}.f32 d:dtype+, a, b",
    "cvt.rn.satfinite.relu?.{dtype:e4m3x2|e5m2x2|e2m1x2}.f16x2 d:dtype+, a",
)
def to_small(ir: Builder, form: Form, *operands: Value) -> Value:
    """Round to a pair of 8-, 6- or 4-bit floats, clamping to the finite range."""
    small, lane = _SMALL[formats.names(form)[0]], Type("b", form.dtype.bits // 2)
    singles = _singles(form, operands)
    return ir.concatenate([_encode_small(small, _rectified(form, x)).to(lane) for x in singles])


def _decode_small(name: str, bits: Value) -> Value:
    small = _SMALL[name]
    magnitude = bits & small.sign - 1
    value = (magnitude << _F16_FRACTION - small.fraction).bitcast(F16)
    if small.bias != _F16_BIAS:
        value *= 2 ** (_F16_BIAS - small.bias)
    value = value.unless((bits & small.sign).ne(0), -value)
    return value.unless(magnitude.eq(0x7F), float("nan")) if name == "e4m3x2" else value


@instruction(f"cvt.rn.relu?.f16x2.{{atype:{_ANY_SMALL}}} d, a:atype+")
def from_small(ir: Builder, form: Form, a: Value) -> Value:
    """Widen a pair of 8-, 6- or 4-bit floats."""
    name, lane = formats.names(form)[1], Type("b", a.type.bits // 2)
    halves = [_decode_small(name, a.field(lane, index).to(B16)) for index in range(2)]
    return formats.join([formats.canonical_where(x.is_nan(), _rectified(form, x)) for x in halves])


@instruction(
    "cvt.{round:rz|rp}.satfinite?.{dtype:ue8m0x2}.f32 d:dtype, a, b",
    "cvt.{round:rz|rp}.satfinite?.{dtype:ue8m0x2}.bf16x2 d:dtype, a",
)
def to_scales(ir: Builder, form: Form, *operands: Value) -> Value:
    """Round magnitudes to a pair of powers of two."""
    parts = []
    for x in _singles(form, operands):
        exponent = rounding.drop_bits(abs(x), _F32_FRACTION, form.round)
        exponent = exponent.unless(abs(x).bitcast(U32) <= 1 << _F32_FRACTION - 1, 0)
        parts.append((exponent.min(0xFE) if form.satfinite else exponent).unless(x.is_nan(), 0xFF))
    return ir.concatenate([part.to(B8) for part in parts])


@instruction("cvt.rn.bf16x2.{atype:ue8m0x2} d, a:atype")
def from_scales(ir: Builder, form: Form, a: Value) -> Value:
    """Widen a pair of powers of two."""
    exponents = (a.field(B8, index).to(B16) for index in range(2))
    return formats.join(
        [(e << 7).unless(e.eq(0), 0x40).unless(e.eq(0xFF), 0x7FFF) for e in exponents]
    )


@instruction(
    "cvt.pack.sat.{to:u16|s16}.s32 d:u32, a, b",
    "cvt.pack.sat.{to:u2|s2|u4|s4|u8|s8}.s32.{ctype:b32} d:u32, a, b, c:ctype",
)
def pack_integers(ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None) -> Value:
    """Clamp two integers, and shift them into `c` from below: first `a`, then `b`."""
    kind = Type(str(form.to)[0], int(str(form.to)[1:]))
    result = a.like(0) if c is None else c
    for x in (a, b):
        result = result << kind.bits | x.max(kind.lowest).min(kind.highest) & (1 << kind.bits) - 1
    return result


unsupported("cvt.rs.*", why="PTX does not say which random bits stochastic rounding uses")
unsupported("cvt.s2f6x2.*", why=NOT_YET)
