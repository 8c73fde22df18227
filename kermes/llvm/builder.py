"""Adding a few instructions to a function. Whole new functions are built with llvmlite."""

import os
from collections.abc import Sequence
from typing import Any

from kermes.diagnostics import KermesError
from kermes.llvm.api import c
from kermes.llvm.enums import Compare, Linkage, Op, TypeKind
from kermes.llvm.module import Module
from kermes.llvm.values import Ref, array
from kermes.primitives import PRIMITIVES


class Builder:
    """An insertion point in a module."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.context = module.context.ref
        self.ref: Ref = module.context.new_builder()
        self.void: Ref = c.VoidTypeInContext(self.context)
        self.i1, self.i8, self.i32, self.i64 = map(self.int_type, (1, 8, 32, 64))
        self.ptr = self.pointer_type(0)

    def int_type(self, bits: int) -> Ref:
        """An integer type."""
        return Ref(c.IntTypeInContext(self.context, bits))

    def pointer_type(self, address_space: int) -> Ref:
        """A pointer type."""
        return Ref(c.PointerTypeInContext(self.context, address_space))

    def bytes_type(self, size: int) -> Ref:
        """An array of bytes."""
        return Ref(c.ArrayType2(self.i8, size))

    def constant(self, kind: Ref, value: int) -> Ref:
        """An integer constant, or a vector with it in every element."""
        if c.GetTypeKind(kind) == TypeKind.VECTOR:
            element = c.GetElementType(kind)
            return self.vector(element, [self.constant(element, value)] * c.GetVectorSize(kind))
        return Ref(c.ConstInt(kind, value & (2**64 - 1), value < 0))

    def text(self, data: bytes) -> Ref:
        """The address of a constant C string."""
        string = c.ConstStringInContext2(self.context, data, len(data), False)
        variable: Ref = c.AddGlobalInAddressSpace(self.module.ref, c.TypeOf(string), b"text", 0)
        c.SetInitializer(variable, string)
        c.SetGlobalConstant(variable, True)
        c.SetLinkage(variable, Linkage.PRIVATE)
        return variable

    def before(self, instruction: Ref) -> "Builder":
        """Insert before an instruction, at its source location."""
        c.PositionBuilderBefore(self.ref, instruction)
        return self

    def after(self, instruction: Ref) -> "Builder":
        """Insert after an instruction."""
        return self.before(c.GetNextInstruction(instruction))

    def at_entry(self, function: Ref) -> "Builder":
        """Insert at the start of a function."""
        return self.before(c.GetFirstInstruction(c.GetEntryBasicBlock(function)))

    def at_end(self, block: Ref) -> "Builder":
        """Append to a block."""
        c.PositionBuilderAtEnd(self.ref, block)
        return self

    def _build(self, function: Any, *operands: Any) -> Ref:
        return Ref(function(self.ref, *operands, b""))

    def binary(self, op: Op, left: Ref, right: Ref) -> Ref:
        """A two-operand instruction."""
        return self._build(c.BuildBinOp, op, left, right)

    def cast(self, op: Op, value: Ref, kind: Ref) -> Ref:
        """A conversion."""
        return self._build(c.BuildCast, op, value, kind)

    def resize(self, value: Ref, kind: Ref, *, signed: bool = False) -> Ref:
        """Truncate or extend an integer."""
        return self._build(c.BuildIntCast2, value, kind, signed)

    def compare(self, predicate: Compare, left: Ref, right: Ref) -> Ref:
        """A comparison."""
        build = c.BuildFCmp if predicate < Compare.EQ else c.BuildICmp
        return self._build(build, predicate, left, right)

    def select(self, condition: Ref, if_true: Ref, if_false: Ref) -> Ref:
        """A choice between two values."""
        return self._build(c.BuildSelect, condition, if_true, if_false)

    def freeze(self, value: Ref) -> Ref:
        """Pin an undefined value to an arbitrary one."""
        return self._build(c.BuildFreeze, value)

    def alloca(self, kind: Ref, alignment: int = 0, count: Ref | None = None) -> Ref:
        """Stack space, in the address space that the module's data layout names."""
        return _aligned(self._build(c.BuildArrayAlloca, kind, count), alignment)

    def load(self, kind: Ref, pointer: Ref, alignment: int = 0) -> Ref:
        """A load."""
        return _aligned(self._build(c.BuildLoad2, kind, pointer), alignment)

    def store(self, value: Ref, pointer: Ref, alignment: int = 0) -> Ref:
        """A store."""
        return _aligned(c.BuildStore(self.ref, value, pointer), alignment)

    def copy(self, target: Ref, source: Ref, size: int, alignment: int) -> None:
        """A memcpy."""
        c.BuildMemCpy(self.ref, target, alignment, source, alignment, self.constant(self.i64, size))

    def offset(self, pointer: Ref, distance: Ref) -> Ref:
        """The address `distance` bytes further."""
        return self._build(c.BuildGEP2, self.i8, pointer, *array([distance]))

    def extract(self, aggregate: Ref, index: int) -> Ref:
        """One member of a struct or an array."""
        return self._build(c.BuildExtractValue, aggregate, index)

    def insert(self, aggregate: Ref, value: Ref, index: int) -> Ref:
        """A struct or an array with one member replaced."""
        return self._build(c.BuildInsertValue, aggregate, value, index)

    def element(self, vector: Ref, index: int) -> Ref:
        """One element of a vector."""
        return self._build(c.BuildExtractElement, vector, self.constant(self.i32, index))

    def vector(self, kind: Ref, elements: Sequence[Ref]) -> Ref:
        """A vector of `kind`, with the bits of some elements."""
        result: Ref = c.GetPoison(c.VectorType(kind, len(elements)))
        for index, element in enumerate(elements):
            bits, place = self.cast(Op.BITCAST, element, kind), self.constant(self.i32, index)
            result = self._build(c.BuildInsertElement, result, bits, place)
        return result

    def phi(self, incoming: Sequence[Ref], blocks: Sequence[Ref]) -> Ref:
        """A phi, with a value for each block."""
        phi = self._build(c.BuildPhi, c.TypeOf(incoming[0]))
        c.AddIncoming(phi, array(incoming)[0], *array(blocks))
        return phi

    def call(self, function: Ref, *arguments: Ref) -> Ref:
        """A direct call."""
        signature = c.GlobalGetValueType(function)
        return self._build(c.BuildCall2, signature, function, *array(arguments))

    def annotate(self, instruction: Ref, name: str, *constants: Ref) -> None:
        """Attach metadata that lists some constants."""
        node = c.MDNodeInContext2(self.context, *array([*map(c.ValueAsMetadata, constants)]))
        kind = c.GetMDKindIDInContext(self.context, name.encode(), len(name))
        c.SetMetadata(instruction, kind, c.MetadataAsValue(self.context, node))

    def declare(self, name: str, result: Ref, parameters: Sequence[Ref] = ()) -> Ref:
        """The function with this name, declared if the module lacks it."""
        signature = c.FunctionType(result, *array(parameters), False)
        return self.module.function(name) or c.AddFunction(
            self.module.ref, name.encode(), signature
        )

    def primitive(self, name: str, *arguments: Ref) -> Ref:
        """Call one of `kermes.primitives`."""
        declared = PRIMITIVES[name]
        result = getattr(self, declared.result)
        parameters = [getattr(self, kind) for kind in declared.parameters]
        return self.call(self.declare(declared.symbol, result, parameters), *arguments)

    def fail_if_live(self, error: KermesError) -> None:
        """Fail the build with an error, unless optimisation shows that this place is dead."""
        self.primitive("error", self.text(os.fsencode(str(error))))

    def intrinsic(self, name: str, types: Sequence[Ref], *arguments: Ref) -> Ref:
        """Call an LLVM intrinsic, overloaded on `types`."""
        number = c.LookupIntrinsicID(name.encode(), len(name))
        function = c.GetIntrinsicDeclaration(self.module.ref, number, *array(types))
        return self.call(function, *arguments)


def _aligned(instruction: Ref, alignment: int) -> Ref:
    if alignment:
        c.SetAlignment(instruction, alignment)
    return instruction
