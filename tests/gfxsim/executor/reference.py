"""Seeded operands, and exact arithmetic to compare with."""

import math
import random
from fractions import Fraction

import numpy as np

from tests.gfxsim.executor.assembly import THREADS

FLOAT_TYPES = {16: np.float16, 32: np.float32, 64: np.float64}


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def clamp(value, low, high):
    return max(low, min(value, high))


def part(value, first, width):
    return value >> first & (1 << width) - 1


def to_bits(value, bits):
    with np.errstate(over="ignore"):
        return int(FLOAT_TYPES[bits](value).view(f"u{bits // 8}"))


def from_bits(word, bits):
    return float(np.array(word % (1 << bits), f"u{bits // 8}").view(FLOAT_TYPES[bits]))


def rounded(exact, bits, direction=round):
    """A fraction as a float of this width, by `round`, `math.ceil`, `floor` or `trunc`."""
    facts = np.finfo(FLOAT_TYPES[bits])
    if exact == 0:
        return 0.0
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, facts.minexp) - facts.nmant)
    result, sign = direction(exact / unit) * unit, 1 if exact > 0 else -1
    if abs(result) > float(facts.max):
        return sign * (math.inf if direction(sign * 0.9) else float(facts.max))
    return math.copysign(result, sign)


def operands(kinds, seed):
    """A column of bit patterns for each of "u32", "f16" and their like. Edges are frequent."""
    chance = random.Random(seed)
    return [[_operand(chance, kind) for _ in range(THREADS)] for kind in kinds]


def _operand(chance, kind):
    bits, style = int(kind[1:]), chance.random()
    if kind[0] == "f":
        facts = np.finfo(FLOAT_TYPES[bits])
        edges = [
            0,
            1,
            0.5,
            2.5,
            math.inf,
            math.nan,
            facts.max,
            facts.tiny,
            facts.smallest_subnormal,
        ]
        if style < 0.25:
            value = to_bits(chance.choice(edges), bits) | chance.getrandbits(1) << bits - 1
        elif style < 0.7:
            value = to_bits(chance.uniform(-4, 4) * chance.choice([1, 1, 1000]), bits)
        else:
            value = chance.getrandbits(bits)
            value = to_bits(math.nan, bits) if math.isnan(from_bits(value, bits)) else value
    elif style < 0.4:
        edges = [0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1, chance.randrange(-70, 70)]
        value = chance.choice(edges) % (1 << bits)
    else:
        value = chance.getrandbits(bits)
    # Whatever lies above the operand must not matter.
    return value | chance.getrandbits(64 - bits) << bits


def meaning(word, kind):
    """The number that an operand stands for."""
    bits = int(kind[1:])
    if kind[0] == "f":
        return from_bits(word, bits)
    return signed(word, bits) if kind[0] == "i" else word % (1 << bits)


def lanewise(suite, body, types, reference, only=None, ulps=0):
    """Add a case whose result in each thread is a function of its sources.

    `types` is such as "f32 <- f32 i32". With two results, `reference` returns a pair. It returns
    None for sources that the case says nothing about.
    """
    outputs, inputs = (side.split() for side in types.split("<-"))
    sources = operands(inputs, body)

    def check(machine, *results):
        checked = 0
        for thread, words in enumerate(zip(*sources, strict=True)):
            values = [meaning(word, kind) for word, kind in zip(words, inputs, strict=True)]
            expected = reference(*values)
            if expected is None:
                continue
            checked += 1
            expected = expected if isinstance(expected, tuple) else (expected,)
            for kind, wanted, column in zip(outputs, expected, results, strict=False):
                got = meaning(column[thread], kind)
                assert _agree(got, wanted, kind, ulps), f"{values} gave {got}, not {wanted}"
        assert checked > THREADS // 16

    suite.add(body, sources, check, only)


def _agree(got, wanted, kind, ulps):
    bits = int(kind[1:])
    if kind[0] != "f":
        return (got - wanted) % (1 << bits) == 0
    if math.isnan(got) or math.isnan(wanted):
        return math.isnan(got) and math.isnan(wanted)
    return abs(to_bits(got, bits) - to_bits(wanted, bits)) <= ulps
