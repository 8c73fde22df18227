"""Changes that LLVM's C API has no single call for."""

from collections.abc import Callable
from ctypes import byref, c_size_t

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Linkage, Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref


def address_space(pointer: Ref) -> int:
    """The address space that a pointer points into."""
    return int(c.GetPointerAddressSpace(c.TypeOf(pointer)))


def underlying(pointer: Ref) -> Ref:
    """What an address is made from, behind casts and offsets."""
    while opcode(pointer) in (Op.GEP, Op.ADDRSPACECAST):
        pointer = c.GetOperand(pointer, 0)
    return pointer


def opcode(value: Ref) -> int:
    """The operation of an instruction or a constant expression, and otherwise 0."""
    return int(
        c.GetConstOpcode(value) if c.IsAConstantExpr(value) else c.GetInstructionOpcode(value)
    )


def is_private(value: Ref) -> bool:
    """Whether a function or a variable is invisible outside its module."""
    return c.GetLinkage(value) in (Linkage.INTERNAL, Linkage.PRIVATE)


def replace_variable(module: Module, old: Ref, kind: Ref, space: int, initial: Ref | None) -> Ref:
    """Give a global variable another type, address space or initial value."""
    new: Ref = c.AddGlobalInAddressSpace(module.ref, kind, b"", space)
    c.SetInitializer(new, initial)
    c.SetLinkage(new, c.GetLinkage(old))
    c.SetAlignment(new, c.GetAlignment(old))
    c.SetGlobalConstant(new, c.IsGlobalConstant(old))
    c.SetExternallyInitialized(new, c.IsExternallyInitialized(old))
    c.SetUnnamedAddress(new, c.GetUnnamedAddress(old))
    same_space = space == address_space(old)
    c.ReplaceAllUsesWith(old, new if same_space else c.ConstAddrSpaceCast(new, c.TypeOf(old)))
    name = values.name(old)
    c.DeleteGlobal(old)
    values.rename(new, name)
    return new


def move_body(source: Ref, target: Ref) -> None:
    """Move a function's blocks and metadata into an empty function."""
    for block in values.blocks(source):
        c.RemoveBasicBlockFromParent(block)
        c.AppendExistingBasicBlock(target, block)
    count = c_size_t()
    entries = c.GlobalCopyAllMetadata(source, byref(count))
    for index in range(count.value):
        kind = c.ValueMetadataEntriesGetKind(entries, index)
        c.GlobalSetMetadata(target, kind, c.ValueMetadataEntriesGetMetadata(entries, index))
    c.DisposeValueMetadataEntries(entries)
    c.GlobalClearMetadata(source)


def redirect(block: Ref, old: Ref, new: Ref) -> None:
    """Make a block jump to `new` where it jumped to `old`. Phis are left alone."""
    branch = c.GetBasicBlockTerminator(block)
    for index in range(c.GetNumSuccessors(branch)):
        if c.GetSuccessor(branch, index) == old:
            c.SetSuccessor(branch, index, new)


def split_before(ir: Builder, instruction: Ref) -> Ref:
    """Move what precedes an instruction to a new, unterminated block that takes the jumps."""
    tail = c.GetInstructionParent(instruction)
    head: Ref = c.InsertBasicBlockInContext(ir.context, tail, b"")
    for branch in values.users(c.BasicBlockAsValue(tail)):
        redirect(c.GetInstructionParent(branch), tail, head)
    ir.at_end(head)
    c.SetCurrentDebugLocation2(ir.ref, None)
    for moved in values.block_instructions(tail):
        if moved == instruction:
            break
        c.InstructionRemoveFromParent(moved)
        c.InsertIntoBuilder(ir.ref, moved)
    return head


def merge_returns(ir: Builder, function: Ref) -> None:
    """Leave a function at most one `ret`."""
    ends = map(c.GetBasicBlockTerminator, values.blocks(function))
    returns = [end for end in ends if c.GetInstructionOpcode(end) == Op.RET]
    if len(returns) < 2:
        return
    blocks = [c.GetInstructionParent(each) for each in returns]
    results = [result for each in returns for result in values.operands(each)]
    last = c.AppendBasicBlockInContext(ir.context, function, b"")
    for each in returns:
        c.BuildBr(ir.before(each).ref, last)
        c.InstructionEraseFromParent(each)
    ir.at_end(last)
    c.BuildRet(ir.ref, ir.phi(results, blocks) if results else None)


def localise(ir: Builder, variable: Ref, address_in: Callable[[Ref], Ref]) -> None:
    """Make instructions use `address_in(their function)` for a variable's generic address."""
    addresses: dict[Ref, Ref] = {}

    def rebuilt(value: Ref, place: Ref) -> Ref:
        if value == variable:
            function = values.function_of(place)
            if function not in addresses:
                addresses[function] = address_in(function)
            return addresses[function]
        if not c.IsAConstant(value) or c.IsAGlobalValue(value):
            return value
        before = values.operands(value)
        after = [rebuilt(operand, place) for operand in before]
        return value if before == after else _as_instruction(ir.before(place), value, after)

    for user in values.instructions_using(variable):
        for index, operand in enumerate(values.operands(user)):
            is_phi = c.IsAPHINode(user)
            place = c.GetBasicBlockTerminator(c.GetIncomingBlock(user, index)) if is_phi else user
            c.SetOperand(user, index, rebuilt(operand, place))


def _as_instruction(ir: Builder, constant: Ref, operands: list[Ref]) -> Ref:
    operation = opcode(constant)
    if operation == Op.GEP:
        kind = c.GetGEPSourceElementType(constant)
        return Ref(c.BuildGEP2(ir.ref, kind, operands[0], *values.array(operands[1:]), b""))
    if operation and len(operands) == 1:
        return ir.cast(Op(operation), operands[0], c.TypeOf(constant))
    if operation:
        return ir.binary(Op(operation), *operands)
    aggregate: Ref = c.GetPoison(c.TypeOf(constant))
    for index, member in enumerate(operands):
        aggregate = ir.insert(aggregate, member, index)
    return aggregate
