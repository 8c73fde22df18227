"""nvcc lets code name a function of the other side, so long as it does not call it there."""

import functools
import re
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse

_REFUSED = (
    r"no (matching|viable)|call to implicitly-deleted|invalid operands"
    r"|reference to __(host|device)__ function .* in (__\w+__ function|global init)"
)
_OTHER_SIDE = r"not viable: call to __(host|device)__ function from|^'.*' declared here"
_NO_RESULT = r"no type named 'type' in 'std::(__)?(invoke_result|result_of)<"
_NO_CALL = re.compile(f"{_NO_RESULT}|substitution failure.*call to object of type")
_UNEVALUATED = re.compile(rb"decltype|sizeof|noexcept|(__)?(typeof|alignof)(__)?|requires")
_CALLED = re.compile(rb"\s*(<[^;{}()]*>)?\s*\(")
_PARENTHESES = {b"(": -1, b")": 1}


def _is_unevaluated(text: bytes, offset: int) -> bool:
    depth, opened = 0, False
    for _, word in functions.words_before(text, offset):
        if opened and _UNEVALUATED.fullmatch(word):
            return True
        if word == b";":
            break
        depth += _PARENTHESES.get(word, 0)
        opened, depth = depth < 0, max(depth, 0)
    return False


def _is_address(text: bytes, offset: int, function: Cursor) -> bool:
    name = function.spelling.encode()
    return (
        function.kind != CursorKind.CONSTRUCTOR
        and text.startswith(name, offset)
        and not _CALLED.match(text, offset + len(name))
    )


def _is_constexpr(parse: Parse, function: Cursor) -> bool:
    return bool({b"constexpr", b"consteval"} & functions.specifiers(parse, function.location))


def _show_to_both_sides(parse: Parse, function: Cursor) -> Iterator[Edit]:
    """Let the other side see a function, and stop the program if that side ever runs it."""
    own = functions.spaces(function) or frozenset({"host"})
    if own < functions.BOTH:
        yield from functions.declare_in(parse, function, functions.BOTH)
        if not _is_constexpr(parse, function):
            yield from functions.confine(functions.inside_body(parse, function), *own)


def _only_names(parse: Parse, error: Diagnostic, function: Cursor) -> bool:
    text, offset = parse.as_written(error.location)
    return (
        _is_constexpr(parse, function)
        or _is_address(text, offset, function)
        or _is_unevaluated(text, offset)
    )


@functools.lru_cache(maxsize=2)
def _really_called(parse: Parse) -> set[str]:
    """The functions that the wrong side calls. Those errors must stay."""
    return {
        function.get_usr()
        for error in parse.errors()
        if re.search(_REFUSED, error.spelling)
        for function in functions.noted(parse, error, _OTHER_SIDE)
        if not _only_names(parse, error, function)
    }


@repair(_REFUSED)
def named_across_sides(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """Either side may name any function in `decltype`, in a constant expression or by address."""
    for function in functions.noted(parse, error, _OTHER_SIDE):
        is_called = function.get_usr() in _really_called(parse)
        if functions.is_editable(parse, function) and not is_called:
            yield from _show_to_both_sides(parse, function)


@repair(f"{_REFUSED}|reference to __(host|device)__ function")
def defaulted(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """The space of a member that is `= default` in its class is ignored."""
    for function in functions.noted(parse, error, _OTHER_SIDE):
        if functions.spaces(function) and function.canonical.is_default_method():
            yield from functions.declare_in(parse, function, functions.BOTH)


@repair(f"{_NO_RESULT}|no matching (member )?function")
def result_of_functor(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """`std::invoke_result` and trailing return types see a `__device__` call operator."""
    texts = [each.spelling for each in (error, *error.children)]
    names = set(re.findall(r"\w+", " ".join(filter(_NO_CALL.search, texts))))
    for member in functions.declarations(parse.unit.cursor) if names else ():
        is_named = member.spelling == "operator()" and member.semantic_parent.spelling in names
        if is_named and functions.spaces(member) == {"device"}:
            yield from _show_to_both_sides(parse, member)
