"""Parses the statements of a function body, in time linear in their length."""

from ptx2llvm.diagnostics import UNSUPPORTED, Fault
from ptx2llvm.syntax import constants
from ptx2llvm.syntax.nodes import (
    Address,
    Arguments,
    Brace,
    Declaration,
    Instruction,
    Label,
    Name,
    Operand,
    Pair,
    Sink,
    Statement,
    Vector,
)
from ptx2llvm.syntax.tokens import Tokens
from ptx2llvm.types import TYPES

_VARIABLE_SPACES = (".shared", ".local", ".global", ".const", ".extern")
_CALL_DIRECTIVES = (".param", ".func", ".callprototype", ".calltargets", ".branchtargets")
_UNSUPPORTED_DIRECTIVES = {
    **dict.fromkeys(_VARIABLE_SPACES, "declare the variable in C++, and pass its address"),
    **dict.fromkeys(_CALL_DIRECTIVES, "calls and jump tables must be written in C++"),
}


def parse(source: str) -> list[Statement]:
    """The statements of some PTX. Its braces need not balance."""
    tokens = Tokens(source)
    statements: list[Statement] = []
    while tokens.kind != "end":
        if tokens.text in ("{", "}"):
            statements.append(Brace(opens=tokens.take() == "{"))
        elif tokens.kind == "modifier":
            statements += _directive(tokens)
        elif tokens.kind == "word" and tokens.peek()[1] == ":":
            statements.append(Label(tokens.take()))
            tokens.take()
        elif not tokens.accept(";"):
            statements.append(_instruction(tokens))
    return statements


def _directive(tokens: Tokens) -> list[Declaration]:
    declarations = []
    if reason := _UNSUPPORTED_DIRECTIVES.get(tokens.text):
        raise Fault(UNSUPPORTED, what="directive", name=tokens.text, reason=reason)
    if tokens.accept(".reg"):
        declarations = _registers(tokens)
    elif tokens.accept(".pragma"):  # every pragma is a hint to NVIDIA's optimiser
        tokens.expect_kind("string", "a string")
        while tokens.accept(","):
            tokens.expect_kind("string", "a string")
    else:
        raise tokens.fault("expected an instruction, .reg or .pragma")
    tokens.expect(";")
    return declarations


def _registers(tokens: Tokens) -> list[Declaration]:
    if tokens.accept(".align"):
        constants.literal(tokens)
    lanes = int(tokens.take()[2:]) if tokens.text in (".v2", ".v4") else 1
    if tokens.kind != "modifier" or tokens.text[1:] not in TYPES:
        raise tokens.fault("expected a type")
    kind = TYPES[tokens.take()[1:]]
    declarations: list[Declaration] = []
    while not declarations or tokens.accept(","):
        name, size = tokens.expect_kind("word", "a name"), None
        if tokens.accept("<"):
            count = constants.literal(tokens)
            if not count.is_integer:
                raise tokens.fault("the number of registers must be an integer")
            size = count.value
            tokens.expect(">")
        declarations.append(Declaration(name, kind, lanes, size))
    return declarations


def _instruction(tokens: Tokens) -> Instruction:
    start = tokens.start
    names: list[Name] = []
    guard = None
    if tokens.accept("@"):
        prefix = "!" if tokens.accept("!") else ""
        guard = Name(tokens.expect_kind("word", "a predicate"), prefix)
        names.append(guard)
    mnemonic = tokens.expect_kind("word", "an instruction")
    modifiers = []
    while tokens.kind == "modifier":
        modifiers.append(tokens.take()[1:])
    operands = _operands(tokens, names, ";")
    text = tokens.source[start : tokens.start]
    tokens.take()
    return Instruction(guard, mnemonic, tuple(modifiers), operands, names, text)


def _operands(tokens: Tokens, names: list[Name], closer: str) -> list[Operand]:
    """A list of operands, up to but not including `closer`."""
    operands: list[Operand] = []
    while tokens.text != closer:
        if tokens.kind == "end" or (operands and not tokens.accept(",")):
            raise tokens.fault(f"expected ',' or '{closer}'")
        operand = _operand(tokens, names)
        operands.append(Pair(operand, _operand(tokens, names)) if tokens.accept("|") else operand)
    return operands


def _operand(tokens: Tokens, names: list[Name]) -> Operand:
    next_kind, next_text = tokens.peek()
    if tokens.kind == "word" or (tokens.text in ("!", "-") and next_kind == "word"):
        names.append(_name(tokens))
        return names[-1]
    if tokens.accept("_"):
        return Sink()
    if tokens.text == "{":
        return Vector(_enclosed(tokens, names, "}"))
    if tokens.text == "[":
        return Address(_enclosed(tokens, names, "]"))
    if tokens.text == "(" and (next_kind == "word" or next_text == ")"):
        return Arguments(_enclosed(tokens, names, ")"))
    return constants.expression(tokens)


def _enclosed(tokens: Tokens, names: list[Name], closer: str) -> list[Operand]:
    with tokens.nested():
        tokens.take()
        elements = _operands(tokens, names, closer)
        tokens.take()
    return elements


def _name(tokens: Tokens) -> Name:
    prefix = "" if tokens.kind == "word" else tokens.take()
    text = tokens.take()
    selector = tokens.take()[1:] if tokens.kind == "modifier" else ""
    offset = constants.integer_expression(tokens) if tokens.accept("+") else 0
    return Name(text, prefix, selector, offset)
