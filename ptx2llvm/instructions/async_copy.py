"""Asynchronous copies."""

from llvmlite import ir as llvm

from kermes.status import Ignored
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.instructions.memory import PREFETCH
from ptx2llvm.operands import BadOperand
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction, unsupported
from ptx2llvm.types import B8, B32, PRED, U32
from ptx2llvm.values import Value

_COPY = f"cp.async.{{cache:ca|cg}}.{{to:shared|shared::cta}}.global.{PREFETCH}"
_OPERANDS = "[to]:shared, [source]:global, #size, used:any?"


@instruction(f"{_COPY} {_OPERANDS}", f"{_COPY}.{{policy:L2::cache_hint}} {_OPERANDS}, policy:b64")
def copy(
    ir: Builder,
    form: Form,
    to: Pointer,
    source: Pointer,
    size: int,
    used: Value | None,
    policy: Value | None = None,
) -> None:
    """Copy at once. `used` is how many bytes to read, or a predicate for none; the rest are 0."""
    if size not in ((16,) if form.cache == "cg" else (4, 8, 16)):
        raise BadOperand("the size must be 16, or with .ca also 4 or 8")
    if used is None:
        used = ir.constant(U32, size)
    elif used.type == PRED:
        used = used.select(ir.constant(U32, 0), size)
    # As in `ld`, .cg sees the stores of other blocks.
    load = "load volatile" if form.cache == "cg" else "load"
    whole = llvm.VectorType(llvm.IntType(32), size // 4)
    with ir.only_if(used >= size):
        data = ir.spelled(whole, f"{load} {whole}, {{}}, align {size}", source.raw)
        ir.llvm.store(data, to.raw, align=size)
    with ir.only_if(used < size):
        ir.llvm.store(ir.pack([ir.constant(B32, 0)] * (size // 4), whole), to.raw, align=size)
        # The bytes after the used ones may lie outside the allocation.
        copied, turn = ir.register(U32), ir.new_block()
        copied.write(ir.constant(U32, 0))
        ir.jump(turn, then=turn)
        index = copied.read()
        with ir.only_if(index < used):
            ir.store(ir.advance(to, index), ir.load(ir.advance(source, index), B8))
            copied.write(index + 1)
            ir.jump(turn)


@instruction(
    "cp.async.commit_group",
    "cp.async.wait_group #pending",
    "cp.async.wait_all",
    status=Ignored("every copy is complete when its instruction ends"),
)
def wait_for_copies(ir: Builder, form: Form, pending: int = 0) -> None:
    """Group copies, or wait for them."""


unsupported("cp.bulk.*", why="AMD GPUs have no engine for bulk and tensor copies")
