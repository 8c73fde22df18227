"""nvcc merges the execution spaces of a function's declarations. clang overloads on them."""

import functools
import re
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse, is_ours

_EARLIER = "previous de|conflicting __device__ function"
_CLASH = r"function .* cannot overload __\w+__"
_FUNCTION_NAME = re.compile(rb"(\w+)\s*\(")
_LINKAGE = CursorKind.LINKAGE_SPEC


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
    """A program may declare or define a built-in function, though the device keeps its own."""
    earlier = [note.location for note in error.children if re.search(_EARLIER, note.spelling)]
    place = error.location
    head = _FUNCTION_NAME.match(parse.text(place.file.name), place.offset)
    if not (head and f"'{head[1].decode()}'" in error.spelling):
        return
    if not any(map(parse.is_prelude, earlier)):
        return
    is_definition = functions.inside_braces(parse, place)
    # Of two overloads that are otherwise equal, clang takes the one with `enable_if`.
    if is_definition and head[1].decode() not in _builtins(parse):
        yield from functions.specify(parse, place, '__attribute__((enable_if(true, "")))')
    elif is_definition and functions.written_spaces(parse, place) != {"device"}:
        yield from functions.specify(parse, place, "__KERMES_PREFERRED_ON_HOST")
    else:
        yield Edit(place.file.name, place.offset, place.offset, b"__kermes_redeclared_")


@functools.lru_cache(maxsize=2)
def _builtins(parse: Parse) -> set[str]:
    """The names that kermes's device headers declare."""
    return {
        declaration.spelling
        for outer in parse.unit.cursor.get_children()
        if outer.location.file and is_ours(outer.location.file.name)
        for declaration in (outer.get_children() if outer.kind == _LINKAGE else [outer])
    }
