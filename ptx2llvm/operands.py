"""Checking operands against an instruction's pattern, reading them and writing them."""

import struct
from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

from kermes.status import Unsupported
from ptx2llvm.builder import Builder, Pointer, Register, address_type
from ptx2llvm.diagnostics import UNDECLARED, UNSUPPORTED, Fault, excerpt
from ptx2llvm.patterns import Form, Parameter
from ptx2llvm.special_registers import SPECIAL_REGISTERS, Reader
from ptx2llvm.syntax.constants import Constant
from ptx2llvm.syntax.nodes import Address, Label, Name, Operand, Sink, Vector
from ptx2llvm.syntax.scopes import Variable
from ptx2llvm.types import F32, F64, PRED, Type
from ptx2llvm.values import Value

_Lane = TypeVar("_Lane")
_SELECTORS = {name: index for names in ("xyzw", "rgba") for index, name in enumerate(names)}


class BadOperand(Exception):
    """An operand does not fit its instruction. The text says how."""


class Operands:
    """The registers and labels of one function."""

    def __init__(self, ir: Builder, registers: dict[Hashable, list[Register]]) -> None:
        """`registers` holds, by binding, those that are declared elsewhere."""
        self._ir = ir
        self._registers = dict(registers)
        self._blocks: dict[Label, Any] = {}

    def block(self, label: Label) -> Any:
        """The basic block that a label starts."""
        if label not in self._blocks:
            self._blocks[label] = self._ir.new_block()
        return self._blocks[label]

    def read(self, operand: Operand, parameter: Parameter, form: Form) -> Any:
        """What a lowering receives for a source operand."""
        if parameter.shape == "address":
            return self._pointer(operand, form.space.partition("::")[0])
        if parameter.shape == "label":
            return self._target(operand)
        if parameter.shape == "constant":
            if not (isinstance(operand, Constant) and operand.is_integer):
                raise BadOperand(f"'{parameter.name}' must be an integer constant")
            return operand.value
        kind = parameter.type_in(form)
        if parameter.shape == "value":
            return self.value(operand, kind, parameter.may_be_wider)
        elements = self._elements(operand)
        if parameter.shape == "vector":
            _check_length(len(elements), form.lanes)
            return [self.value(element, kind, parameter.may_be_wider) for element in elements]
        part = _part_type(kind, len(elements))
        return self._ir.concatenate([self.value(element, part) for element in elements])

    def write(self, operand: Operand, parameter: Parameter, form: Form, result: Any) -> None:
        """Store what a lowering returned for a destination."""
        kind = parameter.type_in(form)
        if parameter.shape == "value":
            elements, values = [operand], [result.bitcast(kind)]
        elif parameter.shape == "vector":
            elements, values = self._elements(operand), [value.bitcast(kind) for value in result]
            _check_length(len(elements), form.lanes)
        else:
            elements = self._elements(operand)
            part = _part_type(kind, len(elements))
            values = [result.field(part, index) for index in range(len(elements))]
        for element, value in zip(elements, values, strict=True):
            if not isinstance(element, Sink):
                self._assign(element, value, parameter.may_be_wider)

    def value(self, operand: Operand, kind: Type, may_be_wider: bool = False) -> Value:
        """A scalar source."""
        if isinstance(operand, Constant):
            return _immediate(self._ir, operand, kind)
        if not isinstance(operand, Name):
            raise BadOperand(f"expected a .{kind} register or constant")
        value = self._current(operand)
        special = SPECIAL_REGISTERS.get(operand.text)
        _check_size(operand, value.type, kind, may_be_wider or bool(special and special.may_narrow))
        value = value.bits.field(kind, 0)
        if operand.prefix and (operand.prefix, kind) != ("!", PRED):
            raise BadOperand(f"'{operand.prefix}' cannot be applied to '{operand.text}' here")
        if operand.offset and (kind.is_float or kind == PRED):
            raise BadOperand(f"an offset cannot be added to a .{kind} operand")
        if operand.offset:
            return value + operand.offset
        return ~value if operand.prefix else value

    def _assign(self, operand: Operand, value: Value, may_be_wider: bool) -> None:
        if not isinstance(operand, Name) or operand.prefix or operand.offset:
            raise BadOperand("the destination must be a register")
        if operand.text in SPECIAL_REGISTERS:
            raise BadOperand(f"'{operand.text}' is read-only")
        register = _selected(operand, self._declared(operand))
        _check_size(operand, register.type, value.type, may_be_wider)
        register.write((value.bits if value.type.is_float else value).to(register.type.untyped))

    def _declared(self, name: Name) -> list[Register]:
        binding = name.binding
        if isinstance(binding, Label):
            raise BadOperand(f"'{name.text}' is a label")
        if binding not in self._registers:
            if not isinstance(binding, Variable):
                raise Fault(UNDECLARED, name=excerpt(name.text))
            _, kind, lanes, _ = binding.declaration
            self._registers[binding] = [self._ir.register(kind) for _ in range(lanes)]
        return self._registers[binding]

    def _lanes(self, name: Name) -> Sequence[Register | Reader]:
        """The scalars of a declared or a special register."""
        if not (special := SPECIAL_REGISTERS.get(name.text)):
            return self._declared(name)
        if isinstance(special.status, Unsupported):
            raise Fault(UNSUPPORTED, what="register", name=name.text, reason=special.status.why)
        return special.readers

    def _current(self, name: Name) -> Value:
        lane = _selected(name, self._lanes(name))
        return lane.read() if isinstance(lane, Register) else lane(self._ir)

    def _elements(self, operand: Operand) -> list[Operand]:
        """The scalars of a vector expression or a vector register. A scalar is its own."""
        if isinstance(operand, Vector):
            return operand.elements
        if not isinstance(operand, Name) or operand.selector or len(self._lanes(operand)) == 1:
            return [operand]
        lanes = [
            Name(operand.text, operand.prefix, selector, operand.offset)
            for selector in "xyzw"[: len(self._lanes(operand))]
        ]
        for lane in lanes:
            lane.binding = operand.binding
        return list(lanes)

    def _pointer(self, operand: Operand, space: str) -> Pointer:
        if not isinstance(operand, Address) or len(operand.elements) != 1:
            raise BadOperand("expected an address in square brackets")
        [base], kind = operand.elements, address_type(space)
        if not isinstance(base, Name) or base.prefix:
            return self._ir.pointer(self.value(base, kind), space)
        address = self._current(base)
        if address.type.bits not in (kind.bits, 64):
            raise BadOperand(f"'{base.text}' is too small for a {space or 'generic'} address")
        return self._ir.pointer(address, space, base.offset)

    def _target(self, operand: Operand) -> Any:
        if isinstance(operand, Name) and not (operand.prefix or operand.selector or operand.offset):
            if isinstance(operand.binding, Label):
                return self.block(operand.binding)
            self._lanes(operand)  # an undeclared name has its own error
        raise BadOperand("expected a label")


def _selected(name: Name, lanes: Sequence[_Lane]) -> _Lane:
    """The lane of a register that a name such as `v.y` picks."""
    if len(lanes) == 1 and not name.selector:
        return lanes[0]
    index = _SELECTORS.get(name.selector, len(lanes))
    if len(lanes) == 1 or index >= len(lanes):
        problem = f"has no part '.{name.selector}'" if name.selector else "is a vector"
        raise BadOperand(f"'{name.text}' {problem}")
    return lanes[index]


def _check_size(name: Name, actual: Type, wanted: Type, may_be_wider: bool) -> None:
    # A float may sit in a wider register only as bits.
    may_be_wider &= wanted != PRED and not (actual.is_float and wanted.is_float)
    if actual.bits != wanted.bits and not (may_be_wider and actual.bits > wanted.bits):
        raise BadOperand(f"'{name.text}' is a .{actual} register, but .{wanted} is needed")


def _check_length(actual: int, wanted: int) -> None:
    if actual != wanted:
        raise BadOperand(f"expected {wanted} values in the vector, not {actual}")


def _part_type(whole: Type, count: int) -> Type:
    if count not in (1, 2, 4) or whole.bits < 8 * count:
        raise BadOperand(f"a .{whole} cannot have {count} parts")
    return whole.sized(whole.bits // count)


def _immediate(ir: Builder, constant: Constant, kind: Type) -> Value:
    if constant.is_integer and not kind.is_float:
        return ir.constant(kind, bool(constant.value) if kind == PRED else constant.value)
    own = F32 if constant.kind == "f32" else F64
    if constant.is_integer or kind not in (own, own.untyped, F32):
        spelled = "an integer" if constant.is_integer else f"an .{own}"
        raise BadOperand(f"{spelled} constant cannot be a .{kind} operand")
    encoding = constant.bits or int.from_bytes(struct.pack(">d", constant.value), "big")
    value = ir.constant(own.untyped, encoding).bitcast(own)
    return value.to(F32) if kind == F32 else value.bitcast(kind)
