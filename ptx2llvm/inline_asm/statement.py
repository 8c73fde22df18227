"""One asm statement, as clang spells it: its operands, its PTX, and the function it becomes."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir as llvm

from ptx2llvm import body
from ptx2llvm.builder import Builder, Options, Register
from ptx2llvm.diagnostics import CONSTRAINT, Fault
from ptx2llvm.instructions.carry import carry_use
from ptx2llvm.special_registers import SPECIAL_REGISTERS
from ptx2llvm.syntax import parser, scopes
from ptx2llvm.syntax.nodes import Allocation, Declaration, Instruction
from ptx2llvm.types import B16, B32, B64, B128, F32, F64, PRED, Type
from ptx2llvm.values import Value, llvm_type

_REGISTER_TYPES = {"h": B16, "r": B32, "l": B64, "q": B128, "f": F32, "d": F64}
_IMMEDIATES = ("n", "i")
_PLACEHOLDER = re.compile(r"\$(?:(\$)|(\d+)|\{(\d+):(\w)\}|\{:uid\})")


class Argument(NamedTuple):
    """What C++ passes in or takes out. `type` is None where no register could hold it."""

    type: Type | None
    address_space: int | None = None
    """Set for a pointer."""
    constant: int | None = None
    """Set for an immediate operand."""

    @property
    def llvm(self) -> Any:
        """The type in clang's IR."""
        assert self.type
        is_pointer = self.address_space is not None
        return llvm.PointerType(None, self.address_space) if is_pointer else llvm_type(self.type)


def operand_constraints(constraints: str) -> list[str]:
    """The constraint of each output and then each input, from LLVM's list of them."""
    return [item for item in constraints.split(",") if item and not item.startswith("~")]


def is_immediate(constraint: str) -> bool:
    """Whether an operand is written into the PTX as a number."""
    return constraint in _IMMEDIATES


class Statement:
    """A parsed asm statement. Creating it raises Fault if it is malformed."""

    def __init__(
        self, template: str, constraints: str, outputs: list[Argument], inputs: list[Argument]
    ) -> None:
        self.outputs, self.inputs = outputs, inputs
        self._clobbers_memory = "~{memory}" in constraints
        self._types: dict[str, Type] = {}
        self._spellings = self._bind(operand_constraints(constraints))
        self.ptx = parser.parse(_PLACEHOLDER.sub(self._substitute, template))
        self.events = scopes.resolve(self.ptx, self._types.keys() | SPECIAL_REGISTERS.keys())
        self.carry = carry_use(self.ptx)
        self.returns = any(isinstance(s, Instruction) and s.mnemonic == "ret" for s in self.ptx)
        self.has_variables = any(isinstance(each, Allocation) for each in self.ptx)

    def _bind(self, constraints: list[str]) -> list[str]:
        """How each operand is written in the PTX: as a number, or as a register such as `%0`."""
        for number, constraint in enumerate(constraints):
            letter = constraint.lstrip("=&%")
            if not (letter in _REGISTER_TYPES or is_immediate(constraint) or letter.isdigit()):
                raise _bad_operand(number, constraint, "has no meaning in PTX")
        spellings = []
        arguments = self.outputs + self.inputs
        for number, (constraint, argument) in enumerate(zip(constraints, arguments, strict=True)):
            if is_immediate(constraint):
                if argument.constant is None:
                    raise _bad_operand(number, constraint, "is not a constant integer")
                spellings.append(str(argument.constant))
                continue
            # An input that is tied to an output, as with "+r", names it and shares its register.
            letter = constraint.lstrip("=&%")
            name = f"%{letter if letter.isdigit() else number}"
            kind = self._types.setdefault(name, self._types.get(name) or _REGISTER_TYPES[letter])
            if not argument.type or argument.type.bits != kind.bits:
                raise _bad_operand(number, constraint, f"must be a scalar of {kind.bits} bits")
            spellings.append(name)
        return spellings

    def _substitute(self, placeholder: re.Match[str]) -> str:
        dollar, number, modified, modifier = placeholder.groups()
        if modified:
            # clang takes the register `%r1` for operand 1 with the modifier `r`.
            return f"%{modifier}{modified}"
        # `%=` can be a constant, because labels never leave their statement.
        return dollar or (self._spellings[int(number)] if number else "0")

    def define(
        self, module: Any, name: str, outer: Sequence[Declaration | None], options: Options
    ) -> None:
        """Add a function that does what the statement does.

        `outer` has the declaration of each name that the statement takes from its surroundings,
        or None where there is none. The function's parameters are the asm's inputs, a pointer to
        each lane of those registers, and one to the carry flag if the statement touches it.
        """
        pointers = sum(declaration.lanes for declaration in outer if declaration)
        parameters = [argument.llvm for argument in self.inputs]
        parameters += [llvm.PointerType()] * (pointers + self.carry.touches)
        function = llvm.Function(module, llvm.FunctionType(self._result_type(), parameters), name)
        for attribute in ("alwaysinline", "convergent", "nounwind"):
            function.attributes.add(attribute)
        ir = Builder(function, options)

        registers: dict[Hashable, list[Register]] = {
            operand: [ir.register(kind)] for operand, kind in self._types.items()
        }
        received = iter(function.args)
        for argument, spelling in zip(
            self.inputs, self._spellings[len(self.outputs) :], strict=True
        ):
            raw = next(received)
            if spelling in registers:
                registers[spelling][0].write(_receive(ir, raw, argument))
        names = [event for event in self.events if isinstance(event, scopes.Outer)]
        for binding, declared in zip(names, outer, strict=True):
            if declared:
                registers[binding] = [
                    Register(ir, next(received), declared.type, declared.storage)
                    for _ in range(declared.lanes)
                ]
        if self.carry.touches:
            ir.carry = Register(ir, next(received), PRED)

        self._clobber(ir)
        body.emit(ir, self.ptx, registers)
        self._clobber(ir)
        results = [registers[f"%{number}"][0].read() for number in range(len(self.outputs))]
        self._return(ir, results)
        ir.finish()

    def _clobber(self, ir: Builder) -> None:
        """Keep LLVM from moving memory accesses across the statement. This emits no gfx code."""
        if self._clobbers_memory:
            ir.fence("seq_cst", "singlethread")

    def _result_type(self) -> Any:
        kinds = [argument.llvm for argument in self.outputs]
        if len(kinds) > 1:
            return llvm.LiteralStructType(kinds)
        return kinds[0] if kinds else llvm.VoidType()

    def _return(self, ir: Builder, results: list[Value]) -> None:
        raws = [
            ir.llvm.bitcast(value.raw, argument.llvm)
            if argument.address_space is None
            else ir.llvm.inttoptr(value.bits.raw, argument.llvm)
            for value, argument in zip(results, self.outputs, strict=True)
        ]
        if len(raws) > 1:
            together = llvm.Constant(self._result_type(), None)
            for index, raw in enumerate(raws):
                together = ir.llvm.insert_value(together, raw, index)
            ir.llvm.ret(together)
        elif raws:
            ir.llvm.ret(raws[0])
        else:
            ir.llvm.ret_void()


def _receive(ir: Builder, raw: Any, argument: Argument) -> Value:
    assert argument.type
    if argument.address_space is None:
        # A register has some value even if C++ never initialised it.
        return ir.freeze(Value(ir, raw, argument.type))
    # A frozen pointer would hide from LLVM where it points.
    return Value(ir, ir.llvm.ptrtoint(raw, llvm_type(B64)), B64)


def _bad_operand(number: int, constraint: str, problem: str) -> Fault:
    return Fault(CONSTRAINT, number=number, constraint=constraint.replace("*", ""), problem=problem)
