"""The steps around the Newton iteration that makes a correctly rounded quotient."""

import math

from gfxsim.instructions import floats
from gfxsim.instructions.floats import exponent_field, fused, is_infinite
from gfxsim.kinds import F16, F32, F64, FLOATS, MASK, T
from gfxsim.lanes import Lanes, first_of, where
from gfxsim.syntax import VCC
from gfxsim.vector import vector_op
from kermes.status import EXACT

_SCALE = {F32: 2.0**64, F64: 2.0**128}
_HUGE_QUOTIENT = {F32: 96, F64: 768}
_TINY_NUMERATOR = {F32: 23, F64: 53}


@vector_op("v_div_scale_{t}", over=(F32, F64), dst=(T, MASK), src=(T, T, T), status=EXACT)
def v_div_scale(value: Lanes, denominator: Lanes, numerator: Lanes) -> tuple[Lanes, Lanes]:
    """Scale one of a division's operands away from the ends of the range.

    The mask says that only one of the two is scaled, so that v_div_fmas must make up for it.
    """
    kind = value.kind
    up, down = value * _SCALE[kind], value * (1 / _SCALE[kind])
    is_denominator = value.eq(denominator)
    zero = numerator.eq(0) | denominator.eq(0)
    huge = exponent_field(numerator) - exponent_field(denominator) >= _HUGE_QUOTIENT[kind]
    tiny_denominator = abs(denominator) < kind.least_normal
    tiny_reciprocal = abs(denominator) > 1 / kind.least_normal
    tiny_quotient = abs(numerator / denominator) < kind.least_normal
    result = first_of(
        (zero, math.nan),
        (huge, where(is_denominator, up, value)),
        (tiny_denominator, up),
        (tiny_reciprocal & tiny_quotient, where(is_denominator, down, value)),
        (tiny_reciprocal, down),
        (tiny_quotient, where(value.eq(numerator), up, value)),
        (exponent_field(numerator) <= _TINY_NUMERATOR[kind], up),
        otherwise=value,
    )
    return result, ~zero & (huge | tiny_quotient)


@vector_op(
    "v_div_fmas_{t}", over=(F32, F64), dst=T, src=(T, T, T, MASK), implicit=VCC, status=EXACT
)
def v_div_fmas(a: Lanes, b: Lanes, quotient: Lanes, was_scaled: Lanes) -> Lanes:
    """Multiply and add, and in the lanes of VCC undo v_div_scale, all with one rounding."""
    kind, scale = a.kind, _SCALE[a.kind]
    total = fused(a, b, quotient)
    # A subnormal result is rounded a second time. That errs only on a tie that the first made.
    half_unit = kind.least_normal * scale * 2.0 ** -(kind.fraction_bits + 1)
    lost = fused(a, b, quotient - total)
    tie = abs(total - total * (1 / scale) * scale).eq(half_unit) & lost.ne(0)
    untied = where(tie, total + total.like(half_unit).intrinsic("copysign", lost), total)
    undone = where(abs(quotient) >= 1, total * scale, untied * (1 / scale))
    return where(was_scaled, undone, total)


@vector_op("v_div_fixup_{t}", over=FLOATS, dst=T, src=(T, T, T), status=EXACT)
def v_div_fixup(quotient: Lanes, denominator: Lanes, numerator: Lanes) -> Lanes:
    """Give a quotient its sign, or replace it where an operand or the result is special."""
    kind = quotient.kind
    magnitude = abs(quotient)
    if quotient.stored != F16:
        gap = exponent_field(numerator) - exponent_field(denominator)
        # Multiplying rounds these two as the mode says.
        least = floats.canonical(quotient.like(kind.least_normal))
        magnitude = first_of(
            (gap < -(kind.bias + kind.fraction_bits), least * least),
            (~(magnitude < math.inf), (1 / least) * (1 / least)),
            otherwise=magnitude,
        )
    magnitude = first_of(
        (denominator.eq(0) | is_infinite(numerator), math.inf),
        (numerator.eq(0) | is_infinite(denominator), 0),
        otherwise=magnitude,
    )
    undefined = numerator.eq(0) & denominator.eq(0)
    undefined |= is_infinite(numerator) & is_infinite(denominator)
    return first_of(
        (numerator.is_nan(), floats.canonical(numerator)),
        (denominator.is_nan(), floats.canonical(denominator)),
        (undefined, -math.nan),
        otherwise=where(numerator.is_negative() ^ denominator.is_negative(), -magnitude, magnitude),
    )
