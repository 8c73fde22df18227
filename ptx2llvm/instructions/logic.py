"""Logic."""

import operator

from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import B32
from ptx2llvm.values import Value

BOOLEAN = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_TYPE = "{type:pred|b16|b32|b64}"


@instruction(*(f"{mnemonic}.{_TYPE} d, a, b" for mnemonic in BOOLEAN))
def bitwise(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Combine bit by bit."""
    result: Value = BOOLEAN[form.mnemonic](a, b)
    return result


@instruction(f"not.{_TYPE} d, a")
def invert(ir: Builder, form: Form, a: Value) -> Value:
    """Invert every bit."""
    return ~a


@instruction("cnot.{type:b16|b32|b64} d, a")
def cnot(ir: Builder, form: Form, a: Value) -> Value:
    """1 for zero, and 0 for anything else."""
    return a.eq(0).to(form.type)


def _look_up(ir: Builder, table: int, inputs: list[Value]) -> Value:
    """The function with this truth table, split on its first input as `f0 ^ (x & (f0 ^ f1))`."""
    rows = 1 << len(inputs)
    if table in (0, (1 << rows) - 1):
        return ir.constant(B32, -1 if table else 0)
    if_set, if_clear = divmod(table, 1 << rows // 2)
    first, *rest = inputs
    return _look_up(ir, if_clear, rest) ^ first & _look_up(ir, if_set ^ if_clear, rest)


@instruction("lop3.b32 d, a, b, c, #table")
def lop3(ir: Builder, form: Form, a: Value, b: Value, c: Value, table: int) -> Value:
    """Any function of three bits, given by its truth table."""
    return _look_up(ir, table & 0xFF, [a, b, c])


@instruction("lop3.{logic:or|and}.b32 d|p, a, b, c, #table, q")
def lop3_and_test(
    ir: Builder, form: Form, a: Value, b: Value, c: Value, table: int, q: Value
) -> tuple[Value, Value]:
    """Also combine whether the result is not zero with a predicate."""
    result = lop3(ir, form, a, b, c, table)
    return result, BOOLEAN[form.logic](result.ne(0), q)
