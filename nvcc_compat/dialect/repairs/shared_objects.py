"""`__shared__` variables that clang refuses."""

from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import (
    IDENTIFIER,
    Run,
    body_start,
    erase,
    level,
    partner,
    places,
    spell,
    text_at,
)
from nvcc_compat.ir.variables import EXTERN_SHARED

_STORAGE = (b"__shared__", b"__device__", b"static", b"extern")
_AFTER_A_NAME = (b"[", b",", b";", b"", b"__attribute__", b"__align__", b"alignas")
_REFERENCE = b"; __attribute__((unused)) static constexpr auto& %s = %s.value.%s"


@repair(r"initialization is not supported for __shared__ variables")
def constructed_shared(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A `__shared__` object may have constructors and member initialisers. None of them runs."""
    if functions.at(parse, error.location) is None:  # nvcc refuses it outside functions
        return
    for run, index in places(parse, error):
        declaration = _declaration(run, index)
        names = _names(run, declaration, index)
        if not names:
            continue
        # The declaration goes into a struct as it is, which keeps its types and alignments.
        # Constant references need no capture, so lambdas reach the variables as before.
        paste = b"##" if run[0].text == b"#" else b""
        members, storage = (b"__kermes_" + each + paste + names[0] for each in (b"type_", b"room_"))
        yield from erase([run[at] for at in declaration[1:] if run[at].text in _STORAGE])
        mark = _extern_mark(run, declaration)
        yield from erase(mark)
        first = run[declaration[0]]
        yield first.becomes(
            b"struct %s { %s" % (members, b"" if first.text in _STORAGE else first.text)
        )
        yield run[declaration[-1]].before(
            b"; }; static %s __shared__" % spell(mark)
            + b" ::__kermes::Unconstructed<%s> %s" % (members, storage)
            + b"".join(_REFERENCE % (name, storage, name) for name in names)
        )
        yield from _keep_declared_types(run, declaration[-1], names, storage)


def _extern_mark(run: Run, declaration: list[int]) -> Run:
    """The attribute that `sized_extern` has given a declaration, if any."""
    for index in declaration:
        if run[index].text == b"__attribute__" and EXTERN_SHARED.encode() in text_at(
            run, index + 5
        ):
            return run[index : partner(run, index + 1) + 1]
    return []


def _declaration(run: Run, inside: int) -> list[int]:
    """The outer tokens of the `__shared__` declaration around a token, without its semicolon."""
    start, shared = inside, run[inside].text == b"__shared__"
    for index in level(run, inside - 1, -1):
        text = run[index].text
        opens_block = text == b"{" and text_at(run, start) != b"}"
        if text == b";" or opens_block or (shared and text in (b"}", b":")):
            break
        start, shared = index, shared or text == b"__shared__"
    found: list[int] = []
    for index in level(run, max(start, body_start(run))):
        if run[index].text == b";":
            break
        found.append(index)
    return found if any(run[index].text == b"__shared__" for index in found) else []


def _names(run: Run, declaration: list[int], known: int) -> list[bytes]:
    """What a declaration declares. Nothing if it has an initialiser, which nvcc refuses too."""
    names, angles = {}, 0
    for index in declaration:
        text = run[index].text
        angles += (text == b"<") - (len(text) if not text.strip(b">") else 0)
        if angles:
            continue
        if text == b"=":
            return []
        followers = _AFTER_A_NAME if index >= known else (b"[", b",")
        if IDENTIFIER.fullmatch(text) and text_at(run, index + 1) in followers:
            names[index] = text
    commas = sum(run[index].text == b"," for index in declaration if index > known)
    complete = known in names and sum(index > known for index in names) == commas
    return list(names.values()) if complete else []


def _keep_declared_types(run: Run, end: int, names: list[bytes], storage: bytes) -> Iterator[Edit]:
    """`decltype` of a variable must not become a reference."""
    uses = [b"decltype ( %s )" % name for name in names]
    for index in range(end, max(level(run, end + 1), default=end)):
        if run[index].text == b"decltype" and spell(run[index : index + 4]) in uses:
            yield run[index + 2].after(storage + b".value.")


@repair(r"__shared__ variable '.*' cannot be 'extern'")
def sized_extern(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """An `extern __shared__` variable that has a size is a definition, one for each name."""
    for run, index in places(parse, error):
        declaration = _declaration(run, index)
        tokens = [run[at] for at in declaration]
        # Another variable of the declaration may be the dynamic array, which must stay extern.
        if not any(spell(run[at : at + 2]) == b"[ ]" for at in declaration):
            # A macro's one text serves every namespace.
            scope = "" if run[0].text == b"#" else _namespaces(parse, error)
            storage = f'static __attribute__((section("{EXTERN_SHARED}{scope}")))'.encode()
            yield from (each.becomes(storage) for each in tokens if each.text == b"extern")


def _namespaces(parse: Parse, error: Diagnostic) -> str:
    cursor = functions.at(parse, error.location) or Cursor.from_location(parse.unit, error.location)
    path = ""
    while cursor is not None:
        if cursor.kind == CursorKind.NAMESPACE:
            path += f".{cursor.spelling}"
        cursor = cursor.semantic_parent
    return path


@repair(r"__device__, and __managed__ are not allowed on non-static local")
def device_shared(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A local variable may be both `__device__` and `__shared__`."""
    for run, index in places(parse, error):
        yield from erase(
            [run[at] for at in _declaration(run, index) if run[at].text == b"__device__"]
        )
