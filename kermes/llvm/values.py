"""Walking and inspecting LLVM values, which are plain handles."""

import ctypes
import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import Any

from kermes.diagnostics import Location
from kermes.llvm.api import c

Ref = int


def array(items: Sequence[Ref]) -> tuple[Any, int]:
    """The pointer and the count that the C API takes for a list."""
    return (c_void_p * len(items))(*items), len(items)


def message(pointer: Ref | None) -> str:
    """Copy out a string that LLVM allocated, and free it."""
    text = ctypes.string_at(pointer).decode(errors="replace") if pointer else ""
    c.DisposeMessage(pointer)
    return text


def string(getter: Callable[[Ref, Any], Ref | None], value: Ref) -> str:
    """Call a function that returns characters and writes their count."""
    length = c_size_t()
    pointer = getter(value, byref(length))
    return os.fsdecode(ctypes.string_at(pointer, length.value)) if pointer else ""


def name(value: Ref) -> str:
    """A value's name."""
    return string(c.GetValueName2, value)


def rename(value: Ref, new_name: str) -> None:
    """Set a value's name."""
    data = os.fsencode(new_name)
    c.SetValueName2(value, data, len(data))


def chain(first: Ref | None, step: Callable[[Ref], Ref | None]) -> Iterator[Ref]:
    """Follow a linked list, one step ahead so that the caller may delete the current item."""
    while first:
        current, first = first, step(first)
        yield current


def blocks(function: Ref) -> Iterator[Ref]:
    """A function's basic blocks."""
    return chain(c.GetFirstBasicBlock(function), c.GetNextBasicBlock)


def block_instructions(block: Ref) -> Iterator[Ref]:
    """A block's instructions."""
    return chain(c.GetFirstInstruction(block), c.GetNextInstruction)


def instructions(function: Ref) -> Iterator[Ref]:
    """A function's instructions."""
    for block in blocks(function):
        yield from block_instructions(block)


def with_opcode(within: Iterable[Ref], opcodes: Container[int]) -> list[Ref]:
    """The instructions of some kinds in these blocks. This is the quickest walk there is."""
    found, opcode, following = [], c.GetInstructionOpcode, c.GetNextInstruction
    for block in within:
        instruction = c.GetFirstInstruction(block)
        while instruction:
            if opcode(instruction) in opcodes:
                found.append(instruction)
            instruction = following(instruction)
    return found


def successors(block: Ref) -> list[Ref]:
    """The blocks that this one branches to."""
    branch = c.GetBasicBlockTerminator(block)
    return [c.GetSuccessor(branch, index) for index in range(c.GetNumSuccessors(branch))]


def operands(value: Ref) -> list[Ref]:
    """The operands of an instruction or a constant."""
    count = c.GetNumOperands(value) if c.IsAUser(value) else 0
    return [c.GetOperand(value, index) for index in range(count)]


def arguments(call: Ref) -> list[Ref]:
    """What a call passes."""
    return [c.GetOperand(call, index) for index in range(c.GetNumArgOperands(call))]


def parameters(function: Ref) -> list[Ref]:
    """What a function receives."""
    return [c.GetParam(function, index) for index in range(c.CountParams(function))]


def users(value: Ref) -> list[Ref]:
    """The instructions and constants that use a value, once each."""
    return list(dict.fromkeys(map(c.GetUser, chain(c.GetFirstUse(value), c.GetNextUse))))


def calls_to(function: Ref | None) -> list[Ref]:
    """The direct calls of a function, which may be absent."""
    candidates = users(function) if function else []
    return [user for user in candidates if c.IsACallInst(user) and callee(user) == function]


def callee(call: Ref) -> Ref:
    """The function, pointer or inline assembly that a call runs."""
    called: Ref = c.GetCalledValue(call)
    return called


def function_of(instruction: Ref) -> Ref:
    """The function that holds an instruction."""
    function: Ref = c.GetBasicBlockParent(c.GetInstructionParent(instruction))
    return function


def integer(value: Ref) -> int | None:
    """The unsigned value of an integer constant, or None for anything else."""
    return c.ConstIntGetZExtValue(value) if c.IsAConstantInt(value) else None


def replace(instruction: Ref, value: Ref) -> None:
    """Use `value` in place of an instruction, and delete that."""
    c.ReplaceAllUsesWith(instruction, value)
    c.InstructionEraseFromParent(instruction)


def locations(instruction: Ref) -> Iterator[Location]:
    """Where an instruction was written, then each call that it was inlined through."""
    place = c.InstructionGetDebugLoc(instruction)
    while place:
        file = string(c.DIFileGetFilename, c.DIScopeGetFile(c.DILocationGetScope(place)))
        yield Location(file, c.DILocationGetLine(place), c.DILocationGetColumn(place))
        place = c.DILocationGetInlinedAt(place)


def location(instruction: Ref) -> Location | None:
    """The line to blame for an instruction. kermes's own headers carry no lines."""
    return next((place for place in locations(instruction) if place.line), None)


def instructions_using(value: Ref) -> list[Ref]:
    """The instructions that use a value, directly or inside a constant expression."""
    found: list[Ref] = []
    for user in users(value):
        if c.IsAInstruction(user):
            found.append(user)
        elif not c.IsAGlobalValue(user):
            found += instructions_using(user)
    return list(dict.fromkeys(found))


def incoming(phi: Ref) -> list[tuple[Ref, Ref]]:
    """A phi's values, each with the block that it comes from."""
    edges = range(c.CountIncoming(phi))
    return [(c.GetIncomingValue(phi, edge), c.GetIncomingBlock(phi, edge)) for edge in edges]


def text_of(variable: Ref) -> str:
    """The C string that a constant global variable holds."""
    return string(c.GetAsString, c.GetInitializer(variable)).rstrip("\0")
