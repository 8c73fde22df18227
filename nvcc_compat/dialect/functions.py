"""The functions that diagnostics point at, and edits to their declarations."""

import itertools
import re
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic, LinkageKind, SourceLocation, conf

from nvcc_compat.dialect.sources import Edit, Parse

BOTH = frozenset({"host", "device"})

CLASSES = (CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.CLASS_TEMPLATE)

_CONTAINERS = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, *CLASSES)
_FUNCTIONS = (
    *(CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.CXX_METHOD),
    *(CursorKind.CONSTRUCTOR, CursorKind.DESTRUCTOR, CursorKind.CONVERSION_FUNCTION),
)
_TEMPLATES = (
    *(CursorKind.FUNCTION_TEMPLATE, CursorKind.CLASS_TEMPLATE),
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
)
_SPACES = {
    CursorKind.CUDAHOST_ATTR: "host",
    CursorKind.CUDADEVICE_ATTR: "device",
    CursorKind.CUDAGLOBAL_ATTR: "global",
}
_TYPE_KEYWORD = re.compile(rb"void|bool|char|short|int|long|float|double|auto|const|(un)?signed")
_UP_TO_BRACE = re.compile(rb"[^;{]*\{")
_MACRO_PIECE = re.compile(rb'\w+(\s*\()?|[()]|"(?:\\.|[^"])*"')
_FORCE_BOTH = b' _Pragma("clang force_cuda_host_device %s") '
_ONLY_ON = "__KERMES_ONLY_ON_"
_ANGLES = {b"<": -1, b">": 1}


def _scopes(cursor: Cursor | None) -> Iterator[Cursor]:
    while cursor is not None and cursor.kind != CursorKind.TRANSLATION_UNIT:
        yield cursor
        cursor = cursor.semantic_parent


def declarations(scope: Cursor) -> Iterator[Cursor]:
    """The program's declarations outside functions and system headers."""
    for child in scope.get_children():
        if child.location.file and not child.location.is_in_system_header:
            yield child
            if child.kind in _CONTAINERS:
                yield from declarations(child)


def qualified_name(declaration: Cursor) -> str:
    """A name that means the declaration anywhere."""
    names = [scope.spelling for scope in _scopes(declaration) if scope.spelling]
    return "".join(f"::{name}" for name in reversed(names))


def at(parse: Parse, location: SourceLocation) -> Cursor | None:
    """The function that is declared at a location, or whose body holds it."""
    if not location.file:
        return None
    cursor = Cursor.from_location(parse.unit, location)
    earlier = words_before(parse.text(location.file.name), location.offset)
    # libclang does not know where a reference lies, so ask about the words before it.
    while cursor is not None and cursor.kind.is_reference() and (word := next(earlier, None)):
        place = SourceLocation.from_offset(parse.unit, location.file, word[0])
        cursor = Cursor.from_location(parse.unit, place)
    return next((scope for scope in _scopes(cursor) if scope.kind in _FUNCTIONS), None)


def noted(parse: Parse, error: Diagnostic, pattern: str) -> list[Cursor]:
    """The functions at those notes of an error whose text an expression matches."""
    notes = (note for note in error.children if re.search(pattern, note.spelling))
    found = (at(parse, note.location) for note in notes)
    return [function for function in found if function is not None]


def spaces(function: Cursor) -> frozenset[str]:
    """The execution spaces that are written on a declaration."""
    kinds = (child.kind for child in function.get_children())
    return frozenset(_SPACES[kind] for kind in kinds if kind in _SPACES)


def is_templated(function: Cursor) -> bool:
    """Whether a function is a template, or lies in one."""
    return any(scope.kind in _TEMPLATES for scope in _scopes(function))


def is_exported(function: Cursor) -> bool:
    """Whether a definition is compiled even if nothing in its file uses it."""
    return (
        function.linkage == LinkageKind.EXTERNAL
        and not is_templated(function)
        and not conf.lib.clang_Cursor_isFunctionInlined(function)
    )


def is_editable(parse: Parse, function: Cursor) -> bool:
    """Whether a declaration is the program's, and not one that precedes every CUDA file."""
    return function.location.file is not None and not parse.is_prelude(function.location)


def body(function: Cursor) -> Cursor | None:
    """The braces of a function's definition."""
    definition = function.get_definition()
    children = definition.get_children() if definition is not None else ()
    return next((child for child in children if child.kind == CursorKind.COMPOUND_STMT), None)


def words_before(text: bytes, end: int) -> Iterator[tuple[int, bytes]]:
    """The offsets and texts of the words and signs before an offset, nearest first."""
    while end > 0:
        start = text.rfind(b"\n", 0, end) + 1
        line = text[start:end].partition(b"//")[0]
        for word in reversed(list(re.finditer(rb'/\*.*?\*/|"(?:\\.|[^"])*"|\w+|::|\S', line))):
            if not word[0].startswith(b"/*"):
                yield start + word.start(), word[0]
        end = start - 1


def specifiers(parse: Parse, name: SourceLocation) -> set[bytes]:
    """The words of a declaration that precede its name."""
    words = (word for _, word in words_before(*parse.as_written(name)))
    return set(itertools.takewhile(lambda word: word not in (b";", b"{", b"}", b"#"), words))


def written_spaces(parse: Parse, name: SourceLocation) -> frozenset[str]:
    """The spaces of a declaration that clang has dropped, as far as no macro hides them."""
    words = specifiers(parse, name)
    return frozenset(space for space in _SPACES.values() if f"__{space}__".encode() in words)


def inside_braces(parse: Parse, name: SourceLocation) -> tuple[str, int] | None:
    """Where the body starts of a definition that clang may have dropped."""
    head = _UP_TO_BRACE.match(parse.text(name.file.name), name.offset)
    return (name.file.name, head.end()) if head else None


def _start_of_name(parse: Parse, name: SourceLocation) -> int:
    """Where `a::b<c>::name` begins."""
    start, depth, in_qualifier = name.offset, 0, False
    for offset, word in words_before(parse.text(name.file.name), name.offset):
        if depth or (in_qualifier and word == b">"):
            depth += _ANGLES.get(word, 0)
        elif word == b"::" and not in_qualifier:
            start, in_qualifier = offset, True
        elif in_qualifier and re.fullmatch(rb"\w+", word) and not _TYPE_KEYWORD.fullmatch(word):
            start, in_qualifier = offset, False
        else:
            break
    return int(start)


def specify(parse: Parse, name: SourceLocation, text: str) -> Iterator[Edit]:
    """Put something before a declaration's name, unless an earlier round has."""
    if not parse.is_prelude(name):
        path, start, addition = name.file.name, _start_of_name(parse, name), f" {text} ".encode()
        if not parse.text(path).endswith(addition, 0, start):
            yield Edit(path, start, start, addition)


def attribute(wanted: frozenset[str]) -> str:
    """Spaces, in a spelling that no macro of the program can change."""
    return f"__attribute__(({', '.join(sorted(wanted))}))"


def declare_in(parse: Parse, function: Cursor, wanted: frozenset[str]) -> Iterator[Edit]:
    """Give spaces to a declaration, to its function's first one and to its definition."""
    for declaration in (function, function.canonical, function.get_definition()):
        if declaration is not None and spaces(declaration) != wanted:
            if _is_template_in_macro(parse, declaration):
                yield from _share_expansion(parse, declaration.location)
            else:
                yield from specify(parse, declaration.location, attribute(wanted))


def _is_template_in_macro(parse: Parse, function: Cursor) -> bool:
    """Whether one macro holds both `template` and the name, so that nothing fits between them."""
    return (
        function.kind == CursorKind.FUNCTION_TEMPLATE
        and function.extent.start.offset == function.location.offset
        and is_editable(parse, function)
    )


def _share_expansion(parse: Parse, macro: SourceLocation) -> Iterator[Edit]:
    """Give both spaces to every function that one use of a macro declares."""
    path, start, depth = macro.file.name, macro.offset, 0
    begin, end = (_FORCE_BOTH % word for word in (b"begin", b"end"))
    text = parse.text(path)
    if text.endswith(begin, 0, start):
        return
    for piece in _MACRO_PIECE.finditer(text, start):
        depth += piece[0].endswith(b"(") - (piece[0] == b")")
        if not depth:
            yield Edit(path, start, start, begin)
            yield Edit(path, piece.end(), piece.end(), end)
            return


def inside_body(parse: Parse, function: Cursor) -> tuple[str, int] | None:
    """The file and the offset after a function's opening brace, unless that is in a macro."""
    if (braces := body(function)) is None:
        return None
    path, offset = braces.extent.start.file.name, braces.extent.start.offset
    return (path, offset + 1) if parse.text(path).startswith(b"{", offset) else None


def confine(body_start: tuple[str, int] | None, side: str) -> Iterator[Edit]:
    """Make a function stop the program, except on one side."""
    if body_start:
        yield Edit(*body_start, body_start[1], f"{_ONLY_ON}{side} ".encode())


def is_closed(parse: Parse, function: Cursor) -> bool:
    """Whether `confine` has kept a function from the side that was parsed."""
    (other,) = BOTH - {parse.side}
    place = inside_body(parse, function)
    return bool(place and parse.text(place[0]).startswith(f"{_ONLY_ON}{other}".encode(), place[1]))
