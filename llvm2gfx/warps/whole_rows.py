"""Lets a run of shuffles assume that `threadIdx.x % 32` is the lane's number.

Programs take that for granted, but it needs a block that is 1-D or a multiple of 32 wide. So the
run is followed by a test of the width. If that fails, a copy that assumes nothing replaces the
run's results.
"""

from collections.abc import Collection, Iterator, Sequence

from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Compare, Op
from kermes.llvm.values import Ref
from llvm2gfx.warps import collectives
from llvm2gfx.warps.demand import is_arithmetic, only_predecessor
from llvm2gfx.warps.uniformity import is_thread_x

_TAIL = 6
"""Instructions after the last shuffle, enough to use its result. DPP folds only within a block."""
_WEIGHTS = b"branch_weights"


def runs(block: Ref) -> Iterator[list[Ref]]:
    """The stretches of a block that have only shuffles and arithmetic, and begin with a shuffle."""
    run: list[Ref] = []
    for instruction in values.block_instructions(block):
        if collectives.kind(instruction) == "shuffle" or (run and _is_harmless(instruction)):
            run.append(instruction)
        elif run:
            yield run
            run = []


def _is_harmless(instruction: Ref) -> bool:
    is_lane_number = collectives.kind(instruction) == "laneid" or is_thread_x(instruction)
    return is_lane_number or is_arithmetic(instruction)


def affected(run: Sequence[Ref], assuming: Collection[Ref]) -> list[Ref]:
    """The part of a run that depends on some of its instructions, up to a little past the last."""
    found: dict[Ref, None] = {}
    for instruction in run:
        if instruction in assuming or _uses(instruction, found):
            found[instruction] = None
    if c.GetNextInstruction(run[-1]) == c.GetBasicBlockTerminator(c.GetInstructionParent(run[-1])):
        _add_sunk_uses(c.GetInstructionParent(run[-1]), found)
    order = list(found)
    return order[: max(map(order.index, assuming)) + 1 + _TAIL]


def _uses(instruction: Ref, some: Collection[Ref]) -> bool:
    return any(operand in some for operand in values.operands(instruction))


def _add_sunk_uses(block: Ref, found: dict[Ref, None]) -> None:
    """The optimiser moves a reduction's last step under `if (lane == 0)`."""
    for successor in values.successors(block):
        if only_predecessor(successor) == block:
            staying: set[Ref] = set()
            for each in values.block_instructions(successor):
                if _uses(each, found) and is_arithmetic(each) and not _uses(each, staying):
                    found[each] = None
                else:
                    staying.add(each)


def add_fallback(ir: Builder, instructions: Sequence[Ref]) -> dict[Ref, Ref]:
    """Add the test and the copy. Returns each instruction's copy."""
    block = c.GetInstructionParent(instructions[0])
    for sunk in [each for each in instructions if c.GetInstructionParent(each) != block]:
        c.InstructionRemoveFromParent(sunk)
        c.InsertIntoBuilder(ir.before(c.GetBasicBlockTerminator(block)).ref, sunk)
    head = rewriting.split_before(ir, c.GetNextInstruction(instructions[-1]))
    fallback = c.InsertBasicBlockInContext(ir.context, block, b"")
    _branch_on_width(ir.at_end(head), fallback, block)

    inside = set(instructions)
    outside = {each: [u for u in values.users(each) if u not in inside] for each in instructions}
    copies = {each: c.InstructionClone(each) for each in instructions}
    ir.at_end(fallback)
    for copy in copies.values():
        _replace_operands(copy, copies)
        c.InsertIntoBuilder(ir.ref, copy)
    c.BuildBr(ir.ref, block)

    for original, copy in copies.items():
        if users := outside[original]:
            phi = ir.before(c.GetFirstInstruction(block)).phi([original, copy], [head, fallback])
            for user in users:
                _replace_operands(user, {original: phi})
            # Or the code generator would sink the instruction past the test, away from its DPP.
            if c.TypeOf(original) in (ir.i32, c.FloatTypeInContext(ir.context)):
                ir.before(c.GetFirstInstruction(fallback)).intrinsic("llvm.fake.use", [], original)
    return copies


def _branch_on_width(ir: Builder, if_ragged: Ref, if_whole: Ref) -> None:
    # This keeps the comparison in its loop. Hoisted, it would take three instructions to branch on.
    width = ir.intrinsic("llvm.amdgcn.readfirstlane", [ir.i32], ir.primitive("ntid_x"))
    rest = ir.binary(Op.AND, width, ir.constant(ir.i32, 31))
    is_ragged = ir.compare(Compare.NE, rest, ir.constant(ir.i32, 0))
    branch = c.BuildCondBr(ir.ref, is_ragged, if_ragged, if_whole)
    name = c.MetadataAsValue(ir.context, c.MDStringInContext2(ir.context, _WEIGHTS, len(_WEIGHTS)))
    ir.annotate(branch, "prof", name, ir.constant(ir.i32, 1), ir.constant(ir.i32, 2000))


def _replace_operands(user: Ref, replacements: dict[Ref, Ref]) -> None:
    for index, operand in enumerate(values.operands(user)):
        if operand in replacements:
            c.SetOperand(user, index, replacements[operand])
