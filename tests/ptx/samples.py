"""Seeded operands, as bits: the edges of each type, then a mixture with random values."""

import functools
import itertools
import math
import random
import struct

from tests.ptx.batch import ROWS

_LAYOUTS = {16: "e", 32: "f", 64: "d"}
FRACTION_BITS = {16: 10, 32: 23, 64: 52}


def decode(kind, bits):
    """The Python number that some bits of a PTX type mean."""
    if kind.is_float:
        return struct.unpack(f"<{_LAYOUTS[kind.bits]}", bits.to_bytes(kind.bits // 8, "little"))[0]
    return bits - (bits >> kind.bits - 1 << kind.bits) if kind.is_signed else bits


def encode(kind, number):
    """The bits of a number. Integers wrap, and floats round to nearest."""
    if not kind.is_float:
        return int(number) % 2**kind.bits
    try:
        return int.from_bytes(struct.pack(f"<{_LAYOUTS[kind.bits]}", number), "little")
    except OverflowError:
        return encode(kind, math.copysign(math.inf, number))


@functools.cache
def _edges(kind):
    sign = 1 << kind.bits - 1
    if not kind.is_float:
        values = (0, 1, 2, 31, 32, 33, 64, 255, 256, sign - 1, sign, sign + 1, -2, -1)
        return sorted({encode(kind, value) for value in values})
    normal, infinity = 1 << FRACTION_BITS[kind.bits], encode(kind, math.inf)
    one = encode(kind, 1)
    positive = (0, 1, normal - 1, normal, one, infinity - 1, infinity)
    nans = (infinity + 1, infinity + normal // 2)
    return [*positive, *(sign | value for value in positive), *nans]


def _random_integer(kind, generator):
    power = 1 << generator.randrange(kind.bits)
    choices = (
        generator.getrandbits(kind.bits),
        generator.getrandbits(kind.bits),
        generator.randrange(-8, 70),
        generator.choice((1, -1)) * (power + generator.randrange(-2, 3)),
        generator.randrange(power),
    )
    return encode(kind, generator.choice(choices))


def _random_float(kind, generator):
    tiny = generator.choice((2.0**-14, 2.0**-126))  # the least normal f16 and f32
    choices = (
        generator.uniform(0, 2),
        generator.uniform(0, 300),
        generator.randrange(600) / 2,
        generator.uniform(1, 2) * 2 ** generator.randrange(-30, 70),
        generator.uniform(0, 3) * tiny,
        2.0 ** generator.choice((7, 8, 15, 16, 31, 32, 63, 64, 126, 127, 128)),
    )
    if generator.random() < 0.15:
        return generator.getrandbits(kind.bits)
    bits = encode(kind, generator.choice((1, -1)) * generator.choice(choices))
    return (bits + generator.choice((0, 0, 0, 1, -1))) % 2**kind.bits


@functools.cache
def rows(*kinds):
    """A row of operands of these types for each thread."""
    generator = random.Random(str(kinds))
    edges = list(itertools.product(*map(_edges, kinds)))
    chosen = generator.sample(edges, min(len(edges), ROWS // 2))

    def pick(kind):
        if generator.random() < 0.1:
            return generator.choice(_edges(kind))
        return (_random_float if kind.is_float else _random_integer)(kind, generator)

    return chosen + [tuple(map(pick, kinds)) for _ in range(ROWS - len(chosen))]
