"""Calls."""

from typing import Any

from llvmlite import ir as llvm

from ptx2llvm.builder import Builder
from ptx2llvm.operands import BadOperand, Operands
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.syntax.nodes import Arguments, Label, Name, Operand, Signature
from ptx2llvm.types import B64, POINTER, Type
from ptx2llvm.values import Value, llvm_type


@instruction("ret.uni?")
def ret(ir: Builder, form: Form) -> None:
    """End the thread, in a kernel or in a function that is inlined into one."""
    ir.primitive("exit")


@instruction("call.uni? ...")
def call(ir: Builder, form: Form, operands: Operands, given: list[Operand]) -> None:
    """Call a device function by name or through a pointer, with scalars of 32 or 64 bits."""
    rest = list(given)
    results = _take_list(rest)
    if not rest:
        raise BadOperand("expected a function")
    callee = rest.pop(0)
    arguments = _take_list(rest)
    signature = _signature(operands, callee, rest)
    if (len(results), len(arguments)) != (len(signature.results), len(signature.parameters)):
        raise BadOperand(
            f"the function takes {len(signature.parameters)} arguments "
            f"and gives {len(signature.results)} results"
        )
    passed = [
        _pass(ir, operands, *pair) for pair in zip(arguments, signature.parameters, strict=True)
    ]
    result_type = _held_as(signature.results[0]) if results else llvm.VoidType()
    target = ir.pointer(operands.value(callee, B64), "").raw
    listed = ", ".join(["{}"] * len(passed))
    template = f"call {result_type} {target.get_reference()}({listed}) convergent"
    raw = ir.spelled(result_type, template, *passed)
    for destination, kind in zip(results, signature.results, strict=True):
        if kind == POINTER:
            raw, kind = ir.llvm.ptrtoint(raw, llvm_type(B64)), B64
        if place := operands.parameter(destination, kind):
            ir.store(place, Value(ir, raw, kind))
        else:
            operands.assign(destination, Value(ir, raw, kind))


def _take_list(rest: list[Operand]) -> list[Operand]:
    first = rest[0] if rest else None
    if not isinstance(first, Arguments):
        return []
    del rest[0]
    return first.elements


def _signature(operands: Operands, callee: Operand, rest: list[Operand]) -> Signature:
    label = rest[0].binding if len(rest) == 1 and isinstance(rest[0], Name) else None
    if isinstance(label, Label) and label.prototype:
        signature = label.prototype
    else:
        # Every function in a list of targets has the same signature.
        named = label.targets[0] if isinstance(label, Label) and label.targets else callee
        storage = operands.storage(named)
        if not (storage and storage.signature) or (rest and named is callee):
            raise BadOperand("expected a device function, or a pointer and its .callprototype")
        signature = storage.signature
    kinds = (*signature.results, *signature.parameters)
    if len(signature.results) > 1 or any(kind.bits not in (32, 64) for kind in kinds):
        raise BadOperand("only scalars of 32 or 64 bits can be passed; call this function from C++")
    return signature


def _held_as(kind: Type) -> Any:
    return llvm.PointerType() if kind == POINTER else llvm_type(kind)


def _pass(ir: Builder, operands: Operands, argument: Operand, kind: Type) -> Any:
    as_ptx = B64 if kind == POINTER else kind
    place = operands.parameter(argument, as_ptx)
    value = ir.load(place, as_ptx) if place else operands.value(argument, as_ptx)
    return ir.pointer(value, "").raw if kind == POINTER else value.raw
