"""Arithmetic that nvcc defines and clang does not."""

import itertools
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic, TypeKind

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import Run, definitions, level, locate, spell, text_at

_LONG_DOUBLE = b"__kermes_long_double"
_LAYOUT = (b"sizeof", b"alignof", b"decltype")


@repair(r"^shift count (>= width of type|is negative)")
def wide_shift(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A constant shift by the full width or more shifts every bit out, as in PTX."""
    if place := locate(parse, error.location, spelling=True):
        operator = place[0][place[1]]
        # clang folds no `<<=`. An operand in between needs no brackets, as shifts group leftwards.
        if operator.text in (b"<<", b">>"):
            yield operator.before(b" ::__kermes::Clamp() " + operator.text)


@repair(r"requires 128 bit size '(const )?long double' type support")
def long_double(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """In device code, `long double` literals, variables and casts are `double`."""
    function = functions.at(parse, error.location)
    if function is not None and functions.is_editable(parse, function):
        yield from _narrow(parse, function)


def _narrow(parse: Parse, function: Cursor) -> Iterator[Edit]:
    body = functions.body(function)
    if body is None:
        return
    # The host passes a kernel its parameters, in the host's format.
    scope = body if "global" in functions.spaces(function) else function
    first, last = locate(parse, scope.extent.start), locate(parse, scope.extent.end)
    if first and last and first[0] is last[0]:
        tokens = first[0][first[1] : last[1] + 1]
        types = list(_value_types(tokens))
        if any(_is_measured(tokens, index + 2) for index in types):
            return
        for index in types:
            yield tokens[index].becomes(_LONG_DOUBLE)
            yield tokens[index + 1].becomes(b"")
    for literal in body.walk_preorder():
        is_wide = literal.kind == CursorKind.FLOATING_LITERAL and _is_long_double(literal)
        if is_wide and (place := locate(parse, literal.location)):
            yield from _narrow_literal(parse, *place)


def _is_long_double(cursor: Cursor) -> bool:
    return bool(cursor.type.get_canonical().kind == TypeKind.LONGDOUBLE)


def _value_types(run: Run) -> Iterator[int]:
    """Each `long double`, less those in memory or in a template's arguments, which must stay."""
    for index in range(len(run)):
        if spell(run[index : index + 2]) not in (b"long double", b"double long"):
            continue
        following = text_at(run, index + 3 if text_at(run, index + 2) == b"const" else index + 2)
        leading = text_at(run, index - 2)
        is_argument = following[:1] in b">," and not leading.endswith(b"_cast")
        if following[:1] not in b"*&" and not is_argument and leading not in _LAYOUT:
            yield index


def _is_measured(run: Run, declarator: int) -> bool:
    """Whether code asks for the size or type of a declared variable, which would change."""
    rest = itertools.takewhile(lambda at: run[at].text != b";", level(run, declarator))
    names = {run[at].text for at in rest if at == declarator or run[at - 1].text == b","}
    operands = (
        text_at(run, index + 2 if text_at(run, index + 1) == b"(" else index + 1)
        for index, token in enumerate(run)
        if token.text in _LAYOUT
    )
    return not names.isdisjoint(operands)


def _narrow_literal(parse: Parse, run: Run, index: int) -> Iterator[Edit]:
    """Convert a literal, or the use of a macro that stands for it, such as `M_PIl`."""
    token = run[index]
    macros = definitions(parse, token.text)
    if text_at(run, index - 2) != _LONG_DOUBLE and all(len(macro) == 4 for macro in macros):
        yield token.becomes(b"%s(%s)" % (_LONG_DOUBLE, token.text))
