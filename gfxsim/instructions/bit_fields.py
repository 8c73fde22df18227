"""Bit operations that scalar and vector instructions have in common."""

from gfxsim.lanes import Lanes, lesser, where


def wrapped(count: Lanes, value: Lanes) -> Lanes:
    """A shift count, modulo the width of the value to shift."""
    return count.astype(value.kind) & (value.kind.bits - 1)


def extract(value: Lanes, first: Lanes, width: Lanes) -> Lanes:
    """`width` bits from bit `first`, extended as the value's type is."""
    bits = value.kind.bits
    spare = (bits - lesser(width, bits)).astype(value.kind) & (bits - 1)
    return where(width.eq(0), 0, ((value >> wrapped(first, value)) << spare) >> spare)


def ones(one: Lanes, width: Lanes, first: Lanes) -> Lanes:
    """A run of set bits, in the type of `one`."""
    return ((one << wrapped(width, one)) - 1) << wrapped(first, one)


def leading_zeros(value: Lanes) -> Lanes:
    """The zeros above the highest one, or -1 if there is none."""
    return where(value.eq(0), -1, value.intrinsic("ctlz", flag=False))


def trailing_zeros(value: Lanes) -> Lanes:
    """The zeros below the lowest one, or -1 if there is none."""
    return where(value.eq(0), -1, value.intrinsic("cttz", flag=False))


def leading_sign_bits(value: Lanes) -> Lanes:
    """The bits above the highest that differs from the sign, or -1 if none does."""
    return leading_zeros(where(value.is_negative(), ~value, value))
