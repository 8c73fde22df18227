"""Pragmas that nvcc passes over with a warning at most."""

import re
from collections.abc import Iterator

from clang.cindex import Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import (
    Run,
    body_start,
    definitions,
    erase,
    partner,
    places,
    runs,
    spell,
    text_at,
)

_DIRECTIVE = re.compile(rb"# pragma (no)?unroll\b")
_OPERATOR = re.compile(rb"\w*pragma\w* ?\([^;{}]*unroll[^;{}]*\)", re.IGNORECASE)


@repair(
    r"loop to follow '#pragma (no)?unroll|directives '#pragma (no)?unroll"
    r"|^expected (statement|expression|unqualified-id|external declaration|member name)"
    r"|pragma cannot appear"
)
def stray_unroll(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """`#pragma unroll` is ignored before another, and before anything but a loop."""
    for run, index in places(parse, error):
        if _DIRECTIVE.match(spell(run[:3])):
            yield from erase(run[2:])
            continue
        previous_end = run[index - 1].end if index else 0
        for directive in runs(parse, run[0].path)[1:]:
            between = previous_end <= directive[0].start < run[index].start
            if between and _DIRECTIVE.match(spell(directive)):
                yield from erase(directive[2:])
        yield from _erase_operator(parse, run, index - 1)


@repair(
    r"must be positive|value '.*' is too large|not an integral constant expression"
    r"|invalid argument of type .* expected an integer type|^expected '\)'"
)
def bad_unroll_count(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """`#pragma unroll` is ignored if its count is not a positive constant."""
    for run, index in places(parse, error):
        if _DIRECTIVE.match(spell(run[:3])):
            yield from erase(run[2:])
        else:
            called = text_at(run, index + 1) == b"("
            yield from _erase_operator(parse, run, partner(run, index + 1) if called else index)


@repair(r"^use of undeclared identifier")
def host_unroll(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """In host code, nothing reads the count of `#pragma unroll`."""
    for run, _ in places(parse, error):
        if _DIRECTIVE.match(spell(run[:3])):
            function = functions.at(parse, error.location)
            if function is not None and functions.spaces(function) <= {"host"}:
                yield from erase(run[2:])


def _erase_operator(parse: Parse, run: Run, last: int) -> list[Edit]:
    """Erase `_Pragma("unroll")`, or the use of a macro that is just that, if it ends at `last`."""
    first = partner(run, last) - 1 if text_at(run, last) == b")" else last
    if first < body_start(run):
        return []
    tokens = run[first : last + 1]
    if _OPERATOR.fullmatch(spell(tokens)) or _is_unroll_macro(parse, run[first].text):
        return erase(tokens)
    return []


def _is_unroll_macro(parse: Parse, name: bytes) -> bool:
    bodies = [spell(macro[body_start(macro) :]) for macro in definitions(parse, name)]
    return any(bodies) and all(_OPERATOR.fullmatch(body) for body in bodies if body)
