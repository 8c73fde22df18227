"""Barriers."""

from ptx2llvm.builder import Builder
from ptx2llvm.operands import BadOperand
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.values import Value

_WHOLE_BLOCK = 0
_BARRIERS = 16


def _patterns(opcode: str, operands: str) -> tuple[str, str]:
    return f"bar.cta?.{opcode} {operands}", f"barrier.cta?.{opcode}.aligned? {operands}"


def _participants(number: Value, threads: Value | None) -> tuple[Value, Value | int]:
    if (number.known or 0) >= _BARRIERS:
        raise BadOperand(f"barriers are numbered from 0 to {_BARRIERS - 1}")
    if threads is not None and (threads.known or 0) % 32:
        raise BadOperand("the number of threads must be a multiple of 32")
    return number, _WHOLE_BLOCK if threads is None else threads


@instruction(*_patterns("sync", "number:u32, threads:u32?"))
def wait(ir: Builder, form: Form, number: Value, threads: Value | None) -> None:
    """Wait for the whole block, or for a number of its threads."""
    ir.primitive("barrier", *_participants(number, threads))


@instruction(*_patterns("arrive", "number:u32, threads:u32"))
def arrive(ir: Builder, form: Form, number: Value, threads: Value) -> None:
    """Arrive at a barrier without waiting."""
    ir.primitive("barrier_arrive", *_participants(number, threads))


@instruction(
    *_patterns("red.{operation:popc}.u32", "d, number:u32, threads:u32?, c:pred"),
    *_patterns("red.{operation:and|or}.pred", "p, number:u32, threads:u32?, c:pred"),
)
def reduce(ir: Builder, form: Form, number: Value, threads: Value | None, c: Value) -> Value:
    """Wait, and count or combine the predicates of the threads."""
    counted = ~c if form.operation == "and" else c
    count = ir.primitive("barrier_count", *_participants(number, threads), counted)
    if form.operation == "popc":
        return count
    return count.eq(0) if form.operation == "and" else count.ne(0)


@instruction("bar.warp.sync members:b32")
def wait_for_warp(ir: Builder, form: Form, members: Value) -> None:
    """Wait for some lanes of this warp."""
    ir.primitive("sync_warp", members)
