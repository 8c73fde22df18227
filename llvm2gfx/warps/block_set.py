"""Sets of a function's blocks, as bits. There may be one for each branch, of most of the blocks."""

from collections.abc import Iterable, Iterator

from kermes.llvm.values import Ref


class Numbering:
    """Gives each block a bit."""

    def __init__(self, blocks: Iterable[Ref]) -> None:
        self.blocks = list(blocks)
        self.numbers = {block: number for number, block in enumerate(self.blocks)}

    def set_of(self, blocks: Iterable[Ref]) -> "BlockSet":
        """The set of those of some blocks that have a number."""
        bits = 0
        for block in filter(self.numbers.__contains__, blocks):
            bits |= 1 << self.numbers[block]
        return BlockSet(self, bits)


class BlockSet:
    """An immutable set, with the operators of Python's own."""

    __slots__ = ("_bits", "_numbering")

    def __init__(self, numbering: Numbering, bits: int) -> None:
        self._numbering, self._bits = numbering, bits

    def __contains__(self, block: Ref) -> bool:
        number = self._numbering.numbers.get(block)
        return number is not None and bool(self._bits >> number & 1)

    def __iter__(self) -> Iterator[Ref]:
        left = self._bits
        while left:
            number = left.bit_length() - 1
            yield self._numbering.blocks[number]
            left ^= 1 << number

    def __bool__(self) -> bool:
        return bool(self._bits)

    def __and__(self, other: "BlockSet") -> "BlockSet":
        return BlockSet(self._numbering, self._bits & other._bits)

    def __or__(self, other: "BlockSet") -> "BlockSet":
        return BlockSet(self._numbering, self._bits | other._bits)

    def __sub__(self, other: "BlockSet") -> "BlockSet":
        return BlockSet(self._numbering, self._bits & ~other._bits)

    def __le__(self, other: "BlockSet") -> bool:
        return not self._bits & ~other._bits
