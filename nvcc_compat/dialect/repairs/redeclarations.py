"""nvcc merges the execution spaces of a function's declarations. clang overloads on them."""

import re
from collections.abc import Iterator

from clang.cindex import Cursor, Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse

_EARLIER = "previous de|conflicting __device__ function"
_CLASH = r"function .* cannot overload __\w+__"
_FUNCTION_NAME = re.compile(rb"(\w+)\s*\(")
_PREFERRED = '__attribute__((enable_if(true, "")))'


def _merge(parse: Parse, old: Cursor, new: Cursor) -> Iterator[Edit]:
    """An unmarked declaration adds no space, unless the host has had its definition."""
    merged = functions.spaces(old) | functions.spaces(new)
    if not functions.spaces(old) and functions.body(old) is not None:
        merged |= {"host"}
    if merged and (merged <= functions.BOTH or merged == {"global"}):
        for declaration in (old, new):
            if (functions.spaces(declaration) or {"host"}) != merged:
                yield from functions.declare_in(parse, declaration, merged)


@repair(f"{_CLASH}|overloads are not supported by NVCC")
def merged_spaces(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A function has the spaces of all its declarations."""
    new = functions.at(parse, error.location)
    for old in functions.noted(parse, error, _EARLIER):
        if new is None or not functions.is_editable(parse, old):
            continue
        # Two bodies are overloads that were written for clang.
        if functions.body(old) is None or functions.body(new) is None:
            yield from _merge(parse, old, new)


@repair(r"reference to __\w+__ function '~")
def merged_destructor(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """So has a destructor, though clang goes by its definition alone and says nothing."""
    for destructor in functions.noted(parse, error, "declared here"):
        first, definition = destructor.canonical, destructor.get_definition()
        if definition is not None and definition != first:
            yield from _merge(parse, first, definition)


@repair("no function template matches|does not refer to a function template")
def inherited_spaces(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """An explicit specialisation or instantiation has the spaces of its template."""
    templates = functions.noted(parse, error, "target attributes do not match")
    for template in templates[:1]:
        written = functions.written_spaces(parse, error.location)
        merged = (functions.spaces(template) or frozenset({"host"})) | written
        if merged <= functions.BOTH or merged == {"global"}:
            yield from functions.specify(parse, error.location, functions.attribute(merged))
            if (functions.spaces(template) or {"host"}) != merged:
                yield from functions.declare_in(parse, template, merged)
            if written == {"device"} and not functions.spaces(template):
                braces = functions.inside_braces(parse, error.location)
                yield from functions.confine(braces, "device")


@repair(f"{_CLASH}|redefinition of|follows (non-)?constexpr|follows non-(static|inline)")
def own_builtin(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A program may declare a built-in function again, or replace it by its own definition."""
    earlier = [note.location for note in error.children if re.search(_EARLIER, note.spelling)]
    name = error.location
    is_function = _FUNCTION_NAME.match(parse.text(name.file.name), name.offset)
    if not (is_function and any(map(parse.is_prelude, earlier))):
        return
    if functions.inside_braces(parse, name):
        # Of two overloads that are otherwise equal, clang takes the one with this attribute.
        yield from functions.specify(parse, name, _PREFERRED)
    elif is_function[1].decode() in error.spelling:
        yield Edit(name.file.name, name.offset, name.offset, b"__kermes_redeclared_")
