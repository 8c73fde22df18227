"""Keeps memory laid out as clang planned it, where AMDGPU's data layout would differ.

AMDGPU aligns i128 to 8 bytes and NVPTX, like the host, to 16. Whatever addresses memory through
a type that this moves is rewritten in bytes.
"""

from collections.abc import Iterator

from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.values import Ref


class Layout:
    """The data layout that a module was written for."""

    def __init__(self, ir: Builder, target_layout: Ref) -> None:
        self._ir = ir
        self._old = c.CreateTargetData(c.GetDataLayoutStr(ir.module.ref))
        self._new = target_layout
        self._moves: dict[Ref, bool] = {}

    def dispose(self) -> None:
        """Free LLVM's tables."""
        c.DisposeTargetData(self._old)

    def size(self, kind: Ref) -> int:
        """A type's size in bytes."""
        return int(c.ABISizeOfType(self._old, kind))

    def moves(self, kind: Ref) -> bool:
        """Whether the target would give a type another size, or a member another offset."""
        if kind not in self._moves:
            self._moves[kind] = self._compare(kind)
        return self._moves[kind]

    def _compare(self, kind: Ref) -> bool:
        if c.GetTypeKind(kind) == TypeKind.ARRAY:
            return self.moves(c.GetElementType(kind))
        if c.GetTypeKind(kind) != TypeKind.STRUCT or not c.TypeIsSized(kind):
            return False
        return self.size(kind) != c.ABISizeOfType(self._new, kind) or any(
            self.moves(member) or offset != c.OffsetOfElement(self._new, kind, index)
            for index, member, offset in self._members(kind)
        )

    def _members(self, kind: Ref) -> Iterator[tuple[int, Ref, int]]:
        if c.GetTypeKind(kind) == TypeKind.ARRAY:
            element = c.GetElementType(kind)
            for index in range(c.GetArrayLength2(kind)):
                yield index, element, index * self.size(element)
        else:
            for index in range(c.CountStructElementTypes(kind)):
                offset = c.OffsetOfElement(self._old, kind, index)
                yield index, c.StructGetTypeAtIndex(kind, index), offset

    def storage(self, kind: Ref) -> Ref:
        """A type with the right size on the target."""
        return self._ir.bytes_type(self.size(kind)) if self.moves(kind) else kind

    def freeze_variables(self) -> None:
        """Fix global variables, and the constant addresses within them."""
        for variable in list(self._ir.module.variables()):
            self._freeze_addresses_in(variable)
        for variable in list(self._ir.module.variables()):
            kind, initial = c.GlobalGetValueType(variable), c.GetInitializer(variable)
            if self.moves(kind):
                initial = initial and self._packed(initial)
                kind = c.TypeOf(initial) if initial else self.storage(kind)
                space = rewriting.address_space(variable)
                rewriting.replace_variable(self._ir.module, variable, kind, space, initial)

    def _freeze_addresses_in(self, base: Ref) -> None:
        for user in filter(c.IsAConstantExpr, values.users(base)):
            # Replacing a constant destroys those built on it, so they come first.
            self._freeze_addresses_in(user)
            if rewriting.opcode(user) == Op.GEP and self.moves(c.GetGEPSourceElementType(user)):
                c.ReplaceAllUsesWith(user, self._byte_address(user))

    def _packed(self, constant: Ref) -> Ref:
        ir, kind = self._ir, c.TypeOf(constant)
        if not self.moves(kind):
            return constant
        if c.IsAUndefValue(constant):
            return Ref(c.GetUndef(self.storage(kind)))
        if c.IsNull(constant):
            return Ref(c.ConstNull(self.storage(kind)))
        fields, end = [], 0
        for index, member, offset in self._members(kind):
            fields.append(c.ConstNull(ir.bytes_type(offset - end)))
            fields.append(self._packed(c.GetAggregateElement(constant, index)))
            end = offset + self.size(member)
        fields.append(c.ConstNull(ir.bytes_type(self.size(kind) - end)))
        return Ref(c.ConstStructInContext(ir.context, *values.array(fields), True))

    def freeze_address(self, gep: Ref) -> None:
        """Fix a `getelementptr` instruction."""
        if self.moves(c.GetGEPSourceElementType(gep)):
            self._ir.before(gep)
            values.replace(gep, self._byte_address(gep))

    def _byte_address(self, gep: Ref) -> Ref:
        ir, kind = self._ir, c.GetGEPSourceElementType(gep)
        address, first, *rest = values.operands(gep)

        def stepped(index: Ref, element: Ref) -> Ref:
            stride = ir.constant(ir.i64, self.size(element))
            return ir.binary(Op.MUL, ir.resize(index, ir.i64, signed=True), stride)

        address = ir.offset(address, stepped(first, kind))
        for index in rest:
            if c.GetTypeKind(kind) == TypeKind.STRUCT:
                field = values.integer(index)
                distance = ir.constant(ir.i64, c.OffsetOfElement(self._old, kind, field))
                kind = c.StructGetTypeAtIndex(kind, field)
            else:
                kind = c.GetElementType(kind)
                distance = stepped(index, kind)
            address = ir.offset(address, distance)
        return address

    def freeze_load(self, load: Ref) -> None:
        """Fix a load of a whole struct."""
        if self.moves(c.TypeOf(load)):
            self._ir.before(load)
            values.replace(load, self._load(load, c.TypeOf(load), 0))

    def _load(self, load: Ref, kind: Ref, start: int) -> Ref:
        if not self.moves(kind):
            return self._like(load, start, self._ir.load(kind, self._part(load, 0, start)))
        whole: Ref = c.GetPoison(kind)
        for index, member, offset in self._members(kind):
            whole = self._ir.insert(whole, self._load(load, member, start + offset), index)
        return whole

    def freeze_store(self, store: Ref) -> None:
        """Fix a store of a whole struct."""
        value = c.GetOperand(store, 0)
        if self.moves(c.TypeOf(value)):
            self._ir.before(store)
            self._store(store, value, 0)
            c.InstructionEraseFromParent(store)

    def _store(self, store: Ref, value: Ref, start: int) -> None:
        if not self.moves(c.TypeOf(value)):
            self._like(store, start, self._ir.store(value, self._part(store, 1, start)))
            return
        for index, _, offset in self._members(c.TypeOf(value)):
            self._store(store, self._ir.extract(value, index), start + offset)

    def _part(self, access: Ref, operand: int, start: int) -> Ref:
        ir = self._ir
        return ir.offset(c.GetOperand(access, operand), ir.constant(ir.i64, start))

    @staticmethod
    def _like(whole: Ref, start: int, part: Ref) -> Ref:
        alignment = c.GetAlignment(whole) | start
        c.SetAlignment(part, alignment & -alignment)
        c.SetVolatile(part, c.GetVolatile(whole))
        return part
