"""The types of operands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Kind(NamedTuple):
    """A type, named as in mnemonics."""

    name: str
    bits: int
    signed: bool = False
    fraction_bits: int = 0

    def __str__(self) -> str:
        return self.name

    @property
    def floating(self) -> bool:
        return self.fraction_bits > 0

    @property
    def registers(self) -> int:
        """How many registers a value takes."""
        return -(-self.bits // 32)

    @property
    def lowest(self) -> int:
        """The least value of an integer type."""
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def highest(self) -> int:
        """The greatest value of an integer type."""
        return self.lowest + (1 << self.bits) - 1

    @property
    def bias(self) -> int:
        """The exponent field of 1.0."""
        return (1 << self.bits - self.fraction_bits - 2) - 1

    @property
    def least_normal(self) -> float:
        return 2.0 ** (1 - self.bias)


def integer(bits: int, signed: bool = False) -> Kind:
    """The integer type of this width."""
    return Kind(f"{'i' if signed else 'u'}{bits}", bits, signed)


MASK = integer(1)
"""A truth value. As an operand of a vector instruction, a bit for each lane in scalar registers."""
U8, U16, U32, U64 = (integer(bits) for bits in (8, 16, 32, 64))
I8, I16, I32, I64 = (integer(bits, signed=True) for bits in (8, 16, 32, 64))
U4, I4 = integer(4), integer(4, signed=True)
B16, B32, B64 = (Kind(f"b{bits}", bits) for bits in (16, 32, 64))
F16 = Kind("f16", 16, True, 10)
BF16 = Kind("bf16", 16, True, 7)
F32 = Kind("f32", 32, True, 23)
F64 = Kind("f64", 64, True, 52)
FLOATS = (F16, F32, F64)

T = Kind("{t}", 0)
"""In a declaration over several types, each of them in turn."""


def instances(
    names: str, dst: Kind | tuple[Kind, ...], src: tuple[Kind, ...], over: Sequence[Kind]
) -> Iterator[tuple[str, tuple[Kind, ...], tuple[Kind, ...]]]:
    """A declaration's spellings, results and sources, with each type in turn for `{t}` and `T`."""
    results = (dst,) if isinstance(dst, Kind) else dst
    for each in over:
        outputs = tuple(each if kind == T else kind for kind in results)
        inputs = tuple(each if kind == T else kind for kind in src)
        yield names.format(t=each), outputs, inputs
