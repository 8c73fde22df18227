"""Matrix products: CDNA's MFMA and RDNA 3's WMMA. Both run on all lanes, whatever EXEC says.

Steps gather A, B and C into plain row-major matrices, multiply those, and deal the result out to
the lanes. So all that tells one shape from another is a table of where each element lives.
"""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from gfxsim.instructions.floats import fused
from gfxsim.kinds import BF16, F16, F32, F64, I8, I32, U8, U32, Kind, integer
from gfxsim.lanes import concatenate
from gfxsim.layout import HALF, LANES, MATRICES, MATRIX_BYTES, ROW
from gfxsim.plan import Constant, Place, Plan, declare, moved, row_of
from gfxsim.step import HIGH_HALF, Step, add_handler
from gfxsim.syntax import Instruction, Operand, Unsupported
from gfxsim.vector import Operation, add_operation
from kermes.status import EXACT, Differs

_A, _B, _C = (MATRICES + number * MATRIX_BYTES for number in range(3))
_IN_ORDER = Differs("products are added one by one, rounding and flushing as MODE says")

_Home: TypeAlias = Callable[[int, int, int], tuple[int, int]]
"""From a block, a row and a column to a lane, and a position among that lane's elements."""


def _widened(kind: Kind) -> Kind:
    return kind if kind == F64 else F32 if kind.floating else I32


def _gather(kind: Kind, step: Step) -> None:
    """Arguments: destination, source, a table of offsets into the source, the table's rows."""
    wide = _widened(kind)
    with step.repeat(step.argument(3)) as row:
        offsets = step.load(step.operand(2) + row * ROW, U32, LANES)
        bits = step.gather(step.operand(1), offsets, U32)
        if kind == F64:
            bits = concatenate(step.gather(step.operand(1) + ROW, offsets, U32), bits)
        values = step.from_bits(bits.astype(integer(kind.bits)), kind).astype(wide)
        step.store(step.register(0) + row * (ROW * wide.registers), values)


def _multiply(kind: Kind, size: int, step: Step) -> None:
    """Add A times B to C. Arguments: the number of blocks, and the length of the sums."""
    if kind.floating:
        step.use_float_mode(kind)
    element, depth = kind.bits // 8, step.argument(1)
    with step.repeat(step.argument(0) * size) as row, step.repeat(depth) as k:
        a = step.load(step.wave + _A + (row * depth + k) * element, kind)
        b = step.load(step.wave + _B + (row / size * depth + k) * (size * element), kind, size)
        place = step.wave + _C + row * (size * element)
        total = step.load(place, kind, size)
        step.store(place, fused(b, a, total) if kind.floating else b * a + total)


for _kind in (F16, BF16, F32, F64, I8, U8, I32):
    add_handler(f"gather_{_kind}", __name__, functools.partial(_gather, _kind))
for _kind, _size in itertools.product((F32, F64, I32), (4, 16, 32)):
    add_handler(f"multiply_{_kind}_{_size}", __name__, functools.partial(_multiply, _kind, _size))
for _kind in (F16, BF16):
    add_operation(Operation(f"narrow_to_{_kind}", (_kind,), (F32,), lambda value: value))


class Layout(NamedTuple):
    """Where the elements of `blocks` matrices are. `spacing` is in bytes, within a lane."""

    blocks: int
    rows: int
    columns: int
    spacing: int
    home: _Home

    def offsets(self) -> list[int]:
        """Each element's distance from the first register, in row-major order."""
        found = []
        for element in itertools.product(*map(range, (self.blocks, self.rows, self.columns))):
            lane, position = self.home(*element)
            register, byte = divmod(position * self.spacing, 4)
            found.append(lane // LANES * HALF + register * ROW + lane % LANES * 4 + byte)
        return found


class Tables(NamedTuple):
    """What the steps of one shape look up. `d` has a table for each half of the wave."""

    blocks: int
    size: int
    depth: int
    a: Constant
    b: Constant
    c: Constant
    d: list[Constant]


def _tables(a: Layout, b: Layout, c: Layout) -> Tables:
    words = range(c.spacing // 4)
    source = {
        offset + word * ROW: number * c.spacing + 4 * word
        for number, offset in enumerate(c.offsets())
        for word in words
    }
    halves = itertools.groupby(sorted(source), lambda offset: offset // HALF)
    d = [row_of(source[offset] for offset in offsets) for _, offsets in halves]
    a_table, b_table, c_table = (row_of(matrix.offsets()) for matrix in (a, b, c))
    return Tables(a.blocks, a.rows, a.columns, a_table, b_table, c_table, d)


def _rows(table: Constant) -> int:
    return len(table.data) // ROW


def _plan_gather(plan: Plan, into: int, source: Operand, kind: Kind, table: Constant) -> None:
    if source.file != "vector":
        table = Constant(bytes(len(table.data)))
    start = moved(plan.vector(source, kind), HIGH_HALF * source.high)[0]
    plan.emit(f"gather_{kind}", into, start, table, _rows(table))


def _plan_product(plan: Plan, tables: Tables, into: Place, *sources: tuple[Operand, Kind]) -> None:
    for area, source, table in zip(
        (_A, _B, _C), sources, (tables.a, tables.b, tables.c), strict=True
    ):
        _plan_gather(plan, area, *source, table)
    plan.emit(f"multiply_{_widened(sources[2][1])}_{tables.size}", tables.blocks, tables.depth)
    for place, table in zip(into, tables.d, strict=True):
        plan.emit(f"gather_{I32}", place, _C, table, _rows(table))


class Shape(NamedTuple):
    """An MFMA: `blocks` products of `size` by `depth` and `depth` by `size` matrices."""

    element: Kind
    size: int
    depth: int
    blocks: int = 1


def _lane_for_b(lane: int, pattern: int) -> int:
    """The lane whose part of B a lane uses, by `blgp`."""
    if pattern >= 4:
        return lane % 16 + 16 * (pattern - 4)
    return (lane, lane % 32, lane % 32 + 32, (lane + 16) % 64)[pattern]


@functools.cache
def _mfma_tables(shape: Shape, sharing: int, shared: int, pattern: int) -> Tables:
    """Each run of `sharing` blocks takes the A of the one numbered `shared` within it."""
    element, size, depth, blocks = shape
    per_lane = size * depth * blocks // 64

    def input_home(block: int, line: int, k: int) -> tuple[int, int]:
        return line + size * (block + blocks * (k // per_lane)), k % per_lane

    def a_home(block: int, row: int, k: int) -> tuple[int, int]:
        return input_home(block - block % sharing + shared, row, k)

    def b_home(block: int, k: int, column: int) -> tuple[int, int]:
        lane, position = input_home(block, column, k)
        return _lane_for_b(lane, pattern), position

    def c_home(block: int, row: int, column: int) -> tuple[int, int]:
        if element == F64:
            position, group = divmod(row * blocks + block, 64 // size)
            return column + size * group, position
        # Strips of four rows fill the lanes, and then the next four registers.
        layer, group = divmod((block * size + row) // 4, 64 // size)
        return column + size * group, 4 * layer + row % 4

    return _tables(
        Layout(blocks, size, depth, element.bits // 8, a_home),
        Layout(blocks, depth, size, element.bits // 8, b_home),
        Layout(blocks, size, size, _widened(element).bits // 8, c_home),
    )


def _lower_mfma(shape: Shape, plan: Plan, parsed: Instruction) -> None:
    result, a, b, c = parsed.operands
    sharing, shared = 1 << parsed.number("cbsz"), parsed.number("abid")
    pattern = parsed.number("blgp")
    if not shared < sharing <= shape.blocks or (shape.element == F64 and (sharing > 1 or pattern)):
        raise Unsupported("the broadcast is unknown for this shape")
    tables = _mfma_tables(shape, sharing, shared, pattern)
    sources = (a, shape.element), (b, shape.element), (c, _widened(shape.element))
    _plan_product(plan, tables, plan.vector(result), *sources)


def _declare_mfma(shape: Shape, older: str = "", newer: bool = True) -> None:
    """`older` is the type as CDNA 2 spells it, and `newer` says whether CDNA 3 has the shape."""
    element, size, depth, blocks = shape
    stem = f"v_mfma_{_widened(element)}_{size}x{size}x{depth}"
    names = [stem + older] if older else []
    if newer:
        names.append(f"{stem}_{blocks}b_{element}" if blocks > 1 else f"{stem}_{element}")
    lower = functools.partial(_lower_mfma, shape)
    declare(
        " ".join(names), lower, "Add a matrix product.", _IN_ORDER if element.floating else EXACT
    )


for _size, _blocks in ((32, 2), (16, 4), (4, 16), (32, 1), (16, 1)):
    _depth = 64 // (_size * _blocks)  # with one element in each lane
    _declare_mfma(Shape(F32, _size, _depth, _blocks), "f32")
    _declare_mfma(Shape(F16, _size, 4 * _depth, _blocks), "f16")
    _declare_mfma(Shape(BF16, _size, 2 * _depth, _blocks), "bf16", newer=False)
    _declare_mfma(Shape(BF16, _size, 4 * _depth, _blocks), "bf16_1k")
    _declare_mfma(Shape(I8, _size, 4 * _depth, _blocks), "i8", newer=_blocks > 1)
    if _blocks == 1:
        _declare_mfma(Shape(I8, _size, 8 * _depth))
_declare_mfma(Shape(F64, 16, 4), "f64")
_declare_mfma(Shape(F64, 4, 4, 4), "f64")


@functools.cache
def _wmma_tables(element: Kind, groups: int) -> Tables:
    """Each of the `groups` of 16 lanes has a copy of A and B, and takes rows of C in turn."""
    spacing = element.bits // 8
    return _tables(
        Layout(1, 16, 16, spacing, lambda _, row, k: (row + 16 * (row % groups), k)),
        Layout(1, 16, 16, spacing, lambda _, k, column: (column, k)),
        Layout(1, 16, 16, 4, lambda _, row, column: (column + 16 * (row % groups), row // groups)),
    )


def _lower_wmma(element: Kind, total: Kind, plan: Plan, parsed: Instruction) -> None:
    result, a, b, c = parsed.operands
    tables = _wmma_tables(element, 2 * len(plan.halves))
    kinds = [element, element]
    if element == U8:
        kinds = [I8 if signed else U8 for signed in parsed.numbers("neg_lo", [0, 0])[:2]]
    high = total.bits == 16 and bool(parsed.numbers("op_sel", [0, 0, 0])[2])
    into = plan.vector(plan.temporary(result.registers) if total.bits == 16 else result)
    _plan_product(plan, tables, into, (a, kinds[0]), (b, kinds[1]), (c._replace(high=high), total))
    for row in range(result.registers if total.bits == 16 else 0):
        half = moved(plan.vector(result), row * ROW + HIGH_HALF * high)
        plan.compute(f"narrow_to_{total}", moved(into, row * ROW), into=half)


for _total, _element in ((F32, F16), (F32, BF16), (F16, F16), (BF16, BF16), (I32, U8)):
    declare(
        f"v_wmma_{_total}_16x16x16_{'iu8' if _element == U8 else _element}",
        functools.partial(_lower_wmma, _element, _total),
        "Add a product of 16 by 16 matrices.",
        _IN_ORDER if _total.floating else EXACT,
    )
