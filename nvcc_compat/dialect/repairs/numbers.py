"""Arithmetic that nvcc defines and clang does not."""

from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic, TypeKind

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import Run, definitions, locate, spell, text_at

_LONG_DOUBLE = b"__kermes_long_double"
_LAYOUT = (b"sizeof", b"alignof")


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
    if body is None or _measures_variable(body):
        return
    # The host passes a kernel its parameters, in the host's format.
    scope = body if "global" in functions.spaces(function) else function
    first, last = locate(parse, scope.extent.start), locate(parse, scope.extent.end)
    if first and last and first[0] is last[0]:
        yield from _narrow_types(first[0], first[1], last[1])
    for literal in body.walk_preorder():
        is_wide = literal.kind == CursorKind.FLOATING_LITERAL and _is_long_double(literal)
        if is_wide and (place := locate(parse, literal.location)):
            yield from _narrow_literal(parse, *place)


def _is_long_double(cursor: Cursor) -> bool:
    return bool(cursor.type.get_canonical().kind == TypeKind.LONGDOUBLE)


def _measures_variable(body: Cursor) -> bool:
    """Whether code takes the size of a `long double` variable, which the repair would change."""
    sizes = (each for each in body.walk_preorder() if each.kind == CursorKind.CXX_UNARY_EXPR)
    operands = (part for each in sizes for part in each.walk_preorder())
    return any("long double" in part.type.spelling for part in operands)


def _narrow_types(run: Run, start: int, end: int) -> Iterator[Edit]:
    for index in range(start, end):
        if spell(run[index : index + 2]) not in (b"long double", b"double long"):
            continue
        # What lies in memory or in a template's arguments keeps its type.
        following = text_at(run, index + 3 if text_at(run, index + 2) == b"const" else index + 2)
        is_argument = following[:1] in b">," and not text_at(run, index - 2).endswith(b"_cast")
        if following[:1] not in b"*&" and not is_argument and run[index - 2].text not in _LAYOUT:
            yield run[index].becomes(_LONG_DOUBLE)
            yield run[index + 1].becomes(b"")


def _narrow_literal(parse: Parse, run: Run, index: int) -> Iterator[Edit]:
    """Convert a literal, or the use of a macro that stands for it, such as `M_PIl`."""
    token = run[index]
    macros = definitions(parse, token.text)
    if text_at(run, index - 2) != _LONG_DOUBLE and all(len(macro) == 4 for macro in macros):
        yield token.becomes(b"%s(%s)" % (_LONG_DOUBLE, token.text))
