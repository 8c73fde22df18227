"""Moving 8 by 8 matrices."""

from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction, unsupported
from ptx2llvm.types import B16, B32
from ptx2llvm.values import Value

_SHAPE = "sync.aligned.m8n8.{vec:x1|x2|x4}.trans?.{space:shared|shared::cta}?.b16"
_WHOLE_WARP = -1
_LOW_HALVES, _HIGH_HALVES = 0x05040100, 0x03020706


def _places(ir: Builder, form: Form, row_start: Pointer, matrix: int) -> list[Pointer]:
    """Where this lane's two elements are: one word, or two halves if transposed.

    Each lane gives the address of one row. Four lanes in turn hold a row, or a column.
    """
    address, lane = ir.address(row_start, "shared"), ir.primitive("laneid")
    line, pair = lane >> 2, lane & 3
    rows, offset = ([pair * 2, pair * 2 + 1], line * 2) if form.trans else ([line], pair * 4)
    starts = [
        ir.primitive("aligned_shuffle", _WHOLE_WARP, address, row + 8 * matrix) for row in rows
    ]
    return [ir.pointer(start + offset, "shared") for start in starts]


@instruction(f"ldmatrix.{_SHAPE} {{d}}:b32, [row]")
def ldmatrix(ir: Builder, form: Form, row: Pointer) -> list[Value]:
    """Load matrices from shared memory into a warp's registers."""
    name = f"ldmatrix_x{form.lanes}{'_trans' if form.trans else ''}"
    return ir.vector_primitive(name, ir.address(row, "shared"))[: form.lanes]


@instruction(f"stmatrix.{_SHAPE} [row], {{a}}:b32")
def stmatrix(ir: Builder, form: Form, row: Pointer, fragments: list[Value]) -> None:
    """Store matrices from a warp's registers into shared memory."""
    part = B16 if form.trans else B32
    ir.primitive("aligned_sync", _WHOLE_WARP)
    for matrix, fragment in enumerate(fragments):
        for index, place in enumerate(_places(ir, form, row, matrix)):
            ir.store(place, fragment.field(part, index))
    ir.primitive("aligned_sync", _WHOLE_WARP)


@instruction("movmatrix.sync.aligned.m8n8.trans.b16 d:b32, a:b32")
def movmatrix(ir: Builder, form: Form, a: Value) -> Value:
    """Transpose a matrix in a warp's registers."""
    lane = ir.primitive("laneid")
    # Trade halves with the lane that has the next row or the last, and then put the lanes in order.
    other = ir.primitive("aligned_shuffle", _WHOLE_WARP, a, lane ^ 4)
    halves = (lane & 4).ne(0).select(ir.constant(B32, _HIGH_HALVES), _LOW_HALVES)
    column = ir.primitive("permute_bytes", a, other, halves)
    source = (lane & 3) * 8 + (lane & 4) + (lane >> 3)
    return ir.primitive("aligned_shuffle", _WHOLE_WARP, column, source)


unsupported(
    "ldmatrix.{shape:m16n16|m8n16}.*",
    "stmatrix.m16n8.*",
    why="Blackwell's matrices of bytes are not implemented yet",
)
