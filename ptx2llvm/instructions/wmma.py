"""A warp's matrix products, in opaque fragments.

The fragments are those of `mma`, side by side. A product of 8 rows by 32 columns is held
transposed, so that it too fills tiles of 16 rows.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ptx2llvm import tiles
from ptx2llvm.builder import Builder, Pointer, address_type
from ptx2llvm.patterns import Form, VectorSize
from ptx2llvm.registry import UNDOCUMENTED, instruction, unsupported
from ptx2llvm.tiles import LINES, ROUNDING, WHOLE_WARP, Element, Shape
from ptx2llvm.types import Type
from ptx2llvm.values import Value

_SHAPES = "m16n16k16|m8n32k16|m32n8k16"
_FACTORS = {
    _SHAPES: "f16|bf16|s8|u8",
    "m16n16k8": "tf32",
    "m8n8k4": "f64",
    "m8n8k32": "s4|u4",
    "m8n8k128": "b1",
}
_TOTALS = {_SHAPES: "f16|f32|s32", "m16n16k8": "f32", "m8n8k4": "f64", "m8n8k32|m8n8k128": "s32"}
_F16_REGISTERS = 8
"""In a fragment of A or B, whatever the shape. What does not fill them is repeated."""


class _Matrix(NamedTuple):
    """A, B or C as `tiles` sees it: some lines of a length."""

    element: Element
    lines: int
    length: int
    lines_are_rows: bool
    is_total: bool
    stacked: int
    """How many tiles, one below the other, follow each other in the registers."""

    @classmethod
    def of(cls, form: Form, name: str, element: Element) -> "_Matrix":
        m, n, k = Shape.of(form)
        is_turned, stacked = m < n, min(2, max(m, n) // LINES)
        if name in "cd":
            return cls(element, max(m, n), min(m, n), not is_turned, True, stacked)
        is_left = (name == "a") != is_turned
        return cls(
            element, m if name == "a" else n, k, name == "a", False, stacked if is_left else 1
        )

    @property
    def distinct(self) -> int:
        """How many registers hold it."""
        return self.element.fragment(self.lines * self.length).length

    @property
    def size(self) -> VectorSize:
        """Its operand."""
        repeats = self.element.name == "f16" and not self.is_total
        return VectorSize(self.element.register, _F16_REGISTERS if repeats else self.distinct)

    @property
    def per_register(self) -> int:
        """How many elements a register holds."""
        return self.element.register.bits // self.element.bits

    @property
    def run(self) -> int:
        """How many adjacent elements of a line a lane holds."""
        return 2 if self.is_total else self.per_register

    def starts(self) -> Iterator[tuple[int, int]]:
        """For each register of lane 0, its first element's line and position in that."""
        height = self.stacked * LINES
        for block, position, tile, element in itertools.product(
            range(0, self.lines, height),
            range(0, self.length, 4 * self.run),
            range(0, height, LINES),
            range(0, self.run, self.per_register),
        ):
            yield block + tile, position + element


def _moved(form: Form) -> _Matrix:
    return _Matrix.of(form, form.matrix, Element.of(form.type))


def _moved_size(form: Form, operand: str) -> VectorSize:
    return _moved(form).size


def _transfers(verb: str, matrices: str, types: dict[str, str], operands: str) -> list[str]:
    return [
        f"wmma.{verb}.{{matrix:{matrices}}}.sync.aligned.{{layout:row|col}}.{{shape:{shapes}}}"
        f".{{space:global|shared|shared::cta}}?.{{type:{kinds}}} {operands}, stride:u32?"
        for shapes, kinds in types.items()
    ]


def _can_move(form: Form) -> bool:
    matrix = _moved(form)
    return matrix.element.bits >= 8 or matrix.lines_are_rows == (form.layout == "row")


def _places(
    ir: Builder, form: Form, origin: Pointer, stride: Value | None
) -> tuple[Type, list[list[Pointer]]]:
    """Where the parts of each of this lane's registers are in memory, and their type."""
    matrix, kind = _moved(form), address_type(origin.space)
    bits, lane = matrix.element.bits, ir.primitive("laneid").to(kind)
    is_along = matrix.lines_are_rows == (form.layout == "row")
    default = ir.constant(kind, matrix.length if is_along else matrix.lines)
    pitch = (default if stride is None else stride.to(kind)) * bits >> 3

    def distance(line: Value, position: Value) -> Value:
        major, minor = (line, position) if is_along else (position, line)
        return major * pitch + (minor * bits >> 3)

    first = ir.advance(origin, distance(lane >> 2, (lane & 3) * matrix.run))
    parts = 1 if is_along else matrix.per_register
    return Type("b", matrix.element.register.bits // parts), [
        [ir.advance(first, distance(lane.like(line), lane.like(at + i))) for i in range(parts)]
        for line, at in matrix.starts()
    ]


@instruction(
    *_transfers("load", "a|b", _FACTORS, "{d}, [origin]"),
    *_transfers("load", "c", _TOTALS, "{d}, [origin]"),
    where=_can_move,
    vectors=_moved_size,
)
def load(ir: Builder, form: Form, origin: Pointer, stride: Value | None) -> list[Value]:
    """Load a fragment."""
    part, places = _places(ir, form, origin, stride)
    ir.primitive("aligned_sync", WHOLE_WARP)
    loaded = [ir.concatenate([ir.load(place, part) for place in parts]) for parts in places]
    ir.primitive("aligned_sync", WHOLE_WARP)
    return loaded * (_moved(form).size.length // len(loaded))


@instruction(*_transfers("store", "d", _TOTALS, "[origin], {r}"), vectors=_moved_size)
def store(
    ir: Builder, form: Form, origin: Pointer, fragment: list[Value], stride: Value | None
) -> None:
    """Store a fragment."""
    part, places = _places(ir, form, origin, stride)
    ir.primitive("aligned_sync", WHOLE_WARP)
    for register, parts in zip(fragment, places, strict=True):
        for index, place in enumerate(parts):
            ir.store(place, register.bits.field(part, index))
    ir.primitive("aligned_sync", WHOLE_WARP)


def _operand(form: Form, name: str) -> _Matrix:
    is_factor = name in "ab"
    element = tiles.factors(form)[0] if is_factor else Element.of(getattr(form, f"{name}type"))
    return _Matrix.of(form, name, element)


def _product(shapes: str, factor: str, total: str, before: str = "", after: str = "") -> str:
    factors = f".{{atype:{factor}}}.{{btype:{factor}}}" if factor else ""
    return (
        f"wmma.mma{before}.sync.aligned.{{alayout:row|col}}.{{blayout:row|col}}.{{shape:{shapes}}}"
        f".{{dtype:{total}}}{factors}.{{ctype:{total}}}{after} {{d}}, {{a}}, {{b}}, {{c}}"
    )


def _can_multiply(form: Form) -> bool:
    left, right = tiles.factors(form)
    return left == right and (left.bits >= 8 or (form.alayout, form.blayout) == ("row", "col"))


def _split(registers: list[Value], count: int) -> list[list[Value]]:
    size = len(registers) // count
    return [registers[start : start + size] for start in range(0, len(registers), size)]


@instruction(
    _product(_SHAPES, "", "f16|f32"),
    _product(_SHAPES, "bf16", "f32"),
    _product(_SHAPES, "s8|u8", "s32", after=".satfinite?"),
    _product("m16n16k8", "tf32", "f32"),
    _product("m8n8k4", "f64", "f64", after=f".{ROUNDING}"),
    _product("m8n8k32", "s4|u4", "s32", after=".satfinite?"),
    _product("m8n8k128", "b1", "s32", before=".{operation:and|xor}.popc"),
    where=_can_multiply,
    vectors=lambda form, name: _operand(form, name).size,
)
def mma(ir: Builder, form: Form, a: list[Value], b: list[Value], c: list[Value]) -> list[Value]:
    """Multiply and add fragments."""
    total = _operand(form, "c")
    a, b = a[: _operand(form, "a").distinct], b[: _operand(form, "b").distinct]
    left, right = (a, b) if total.lines_are_rows else (b, a)
    blocks = _split(left, total.lines // (total.stacked * LINES))
    pairs = list(itertools.product(blocks, _split(right, total.length // LINES)))
    return [
        register
        for pair, part in zip(pairs, _split(c, len(pairs)), strict=True)
        for register in tiles.product(ir, form, *pair, part)
    ]


unsupported(
    "wmma.{matrix:c|d}.m16n16k8.{type:f16|s32}.*",
    "wmma.{matrix:c|d}.{shape:m8n8k32|m8n8k128}.{type:f16|f32}.*",
    f"wmma.mma.{{shape:{_SHAPES}|m16n16k8|m8n8k4}}.{{atype:s4|u4}}.*",
    why=UNDOCUMENTED,
)
