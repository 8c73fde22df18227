"""Any product of `mma` or `wmma`, as calls of the matrix primitives, which have one shape a type.

Fragments are made of tiles of eight lines, where a line is a row of A or C, or a column of B. Four
lanes in turn hold a line. A tile of A or B is one register of each lane, and a tile of C is two
elements of each lane. A's registers go down the rows first, and then along k.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form, VectorSize
from ptx2llvm.types import B16, B32, F16, F32, F64, S32, Type
from ptx2llvm.values import Value

WHOLE_WARP = -1
LINES = 8
ROUNDING = "{rounding:rn|rz|rm|rp}?"

_ALTERNATE_FORMATS = {B16: "bf16", B32: "tf32"}


class Element(NamedTuple):
    """The type of a matrix's elements."""

    name: str
    bits: int

    @classmethod
    def of(cls, slot: Type | str) -> "Element":
        """The element that a slot of a form names."""
        name = _ALTERNATE_FORMATS.get(slot, str(slot)) if isinstance(slot, Type) else slot
        return cls(name, int(name.lstrip("bfstu")))

    @property
    def register(self) -> Type:
        """The type of the registers of its fragments."""
        return {"f32": F32, "f64": F64, "s32": S32}.get(self.name, B32)

    def fragment(self, elements: int) -> VectorSize:
        """The registers of one lane, when a warp holds this many elements."""
        return VectorSize(self.register, elements * self.bits // (32 * self.register.bits))


class Shape(NamedTuple):
    """A is m by k, and B is k by n."""

    m: int
    n: int
    k: int

    @classmethod
    def of(cls, form: Form) -> "Shape":
        """The shape that a form names."""
        return cls(*map(int, re.findall(r"\d+", form.shape)))


def factors(form: Form) -> tuple[Element, Element]:
    """The elements of A and B. `wmma.mma` leaves out f16."""
    return Element.of(form.atype or F16), Element.of(form.btype or F16)


def shuffle(ir: Builder, value: Value, lane: Value) -> Value:
    """Another lane's value of 32 or 64 bits."""
    words = [value.bits.field(B32, index) for index in range(value.type.bits // 32)]
    moved = [ir.primitive("aligned_shuffle", WHOLE_WARP, word, lane) for word in words]
    return ir.concatenate(moved).bitcast(value.type)


def widened(halves: Sequence[Value]) -> list[Value]:
    """The f16 elements of some registers, as f32."""
    return [word.field(F16, index).to(F32) for word in halves for index in range(2)]


def narrowed(ir: Builder, floats: Sequence[Value]) -> list[Value]:
    """The opposite of `widened`, rounding to nearest."""
    pairs = zip(floats[::2], floats[1::2], strict=True)
    return [ir.concatenate([low.to(F16), high.to(F16)]) for low, high in pairs]


def product(
    ir: Builder, form: Form, a: Sequence[Value], b: Sequence[Value], c: Sequence[Value]
) -> list[Value]:
    """A * B + C, for 8 columns, 8 or 16 rows and any depth."""
    if form.ctype == F64:
        return _double_product(ir, form, a, b, c)
    name = _primitive(form)
    if form.satfinite:
        # The sum of the products alone is far from overflowing.
        sums = _chain(ir, name, a, b, [ir.constant(S32, 0)] * len(c))
        return [ir.intrinsic("sadd.sat", *pair) for pair in zip(c, sums, strict=True)]
    if form.ctype == form.dtype:
        return _chain(ir, name, a, b, c)
    d = _chain(ir, name, a, b, widened(c) if form.ctype == F16 else c)
    return narrowed(ir, d) if form.dtype == F16 else d


def _primitive(form: Form) -> str:
    left, right = factors(form)
    if form.popc:
        return f"mma_b1_{form.operation}"
    if form.ctype == S32:
        return f"mma_{left.name}_{right.name}"
    return "mma_f16_f16" if form.ctype == form.dtype == F16 else f"mma_{left.name}"


def _chain(
    ir: Builder, name: str, a: Sequence[Value], b: Sequence[Value], c: Sequence[Value]
) -> list[Value]:
    """Call a primitive for each two tiles along k. What a smaller shape lacks is constant zero."""
    zero, d = ir.constant(B32, 0), list(c)
    if len(a) == len(b):
        a, d = [each for word in a for each in (word, zero)], d + [c[0].like(0)] * len(c)
    if len(b) % 2:
        a, b = [*a, zero, zero], [*b, zero]
    for k in range(0, len(b), 2):
        d = ir.vector_primitive(name, *a[2 * k : 2 * k + 4], *b[k : k + 2], *d)
    return d[: len(c)]


def _double_product(
    ir: Builder, form: Form, a: Sequence[Value], b: Sequence[Value], c: Sequence[Value]
) -> list[Value]:
    tiles, d = len(a) // len(b), []
    for tile in range(tiles):
        pair = list(c[2 * tile : 2 * tile + 2])
        for left, right in zip(a[tile::tiles], b, strict=True):
            if form.rounding in ("", "rn"):
                pair = ir.vector_primitive("mma_f64", left, right, *pair)
            else:
                pair = _directed_product(ir, form.rounding, left, right, pair)
        d += pair
    return d


def _directed_product(
    ir: Builder, rounding: str, a: Value, b: Value, pair: list[Value]
) -> list[Value]:
    """AMD's matrix instructions only round to nearest."""
    lane = ir.primitive("laneid")
    for k in range(4):
        left = shuffle(ir, a, lane & ~3 | k)
        rights = [shuffle(ir, b, (lane & 3) * 8 + 4 * column + k) for column in range(2)]
        pair = [
            ir.primitive(f"fma_{rounding}_f64", left, right, total)
            for right, total in zip(rights, pair, strict=True)
        ]
    return pair
