"""The tokens around an error, for repairs of code that clang could not parse."""

import ctypes
import functools
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clang import cindex

from nvcc_compat.dialect.sources import Edit, Parse

OPENERS = (b"(", b"[", b"{")
CLOSERS = (b")", b"]", b"}")
IDENTIFIER = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_SPLICE = re.compile(rb"\\[ \t]*\r?\n")
_BLOCK_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)


class Token(NamedTuple):
    """A token as written."""

    text: bytes
    path: str
    start: int
    end: int
    splices: bytes

    def becomes(self, text: bytes) -> Edit:
        """Replace the token, which may have line splices in it."""
        return Edit(self.path, self.start, self.end, text + self.splices)

    def after(self, text: bytes) -> Edit:
        """Put the token after some text."""
        return Edit(self.path, self.start, self.start, text)

    def before(self, text: bytes) -> Edit:
        """Put the token before some text."""
        return Edit(self.path, self.end, self.end, text)


Run = list[Token]
"""One preprocessor directive, or all of a file's tokens outside directives."""


@functools.lru_cache(maxsize=32)
def runs(parse: Parse, path: str) -> list[Run]:
    """A file's code, and then each of its directives."""
    source = parse.text(path)
    found: list[Run] = [[]]
    current, done = found[0], 0
    for lexed in parse.tokens(path):
        extent = lexed.extent
        start, end = extent.start.offset, extent.end.offset
        written = source[start:end]
        text = _SPLICE.sub(b"", written)
        if not done or b"\n" in _SPLICE.sub(b"", _BLOCK_COMMENT.sub(b"", source[done:start])):
            if text == b"#":
                found.append([])
            current = found[-1] if text == b"#" else found[0]
        current.append(Token(text, path, start, end, b"".join(_SPLICE.findall(written))))
        done = end
    return found


def locate(
    parse: Parse, location: cindex.SourceLocation, *, spelling: bool = False
) -> tuple[Run, int] | None:
    """The token at a location. In a macro's body that is the macro's use, unless `spelling`."""
    library = cindex.conf.lib
    resolve = library.clang_getSpellingLocation if spelling else library.clang_getFileLocation
    file, offset = cindex.c_object_p(), ctypes.c_uint()
    resolve(location, ctypes.byref(file), None, None, ctypes.byref(offset))
    if not file or not Path(path := cindex.File(file).name).is_file():
        return None
    code, *directives = runs(parse, path)
    run = next((each for each in directives if each[0].start <= offset.value <= each[-1].end), code)
    index = bisect_right(run, offset.value, key=lambda token: token.start) - 1
    return (run, index) if index >= 0 else None


def places(parse: Parse, error: cindex.Diagnostic) -> Iterator[tuple[Run, int]]:
    """The token that an error points at, and the same in each macro that it came through."""
    macros = [note for note in error.children if note.spelling.startswith("expanded from macro")]
    for each in (error, *macros):
        if place := locate(parse, each.location):
            yield place
            if not macros:  # clang names none if all that it marks is in an argument
                yield from _uses_of_argument(parse, *place)


def _uses_of_argument(parse: Parse, run: Run, index: int) -> Iterator[tuple[Run, int]]:
    *earlier, opener = [index, *level(run, index - 1, -1)]
    if run[opener].text != b"(":
        return
    position = sum(run[at].text == b"," for at in earlier)
    for macro in definitions(parse, text_at(run, opener - 1)):
        body = body_start(macro)
        if parameters := macro[4 : body - 1 : 2]:
            name = parameters[min(position, len(parameters) - 1)].text
            name = name.replace(b"...", b"__VA_ARGS__")
            yield from ((macro, at) for at in range(body, len(macro)) if macro[at].text == name)


@functools.lru_cache(maxsize=2)
def files(parse: Parse) -> list[str]:
    """The source, and its headers that are not precompiled."""
    return sorted({parse.unit.spelling, *(each.include.name for each in parse.unit.get_includes())})


@functools.lru_cache(maxsize=256)
def definitions(parse: Parse, name: bytes) -> list[Run]:
    """Each `#define` of a name in the file and its headers, whether or not it was in force."""
    if not IDENTIFIER.fullmatch(name):
        return []
    defining = re.compile(rb"define\s+%s\b" % name)
    return [
        directive
        for path in files(parse)
        if defining.search(parse.text(path))
        for directive in runs(parse, path)[1:]
        if spell(directive[1:3]) == b"define " + name
    ]


def body_start(run: Run) -> int:
    """Where code starts, which in a `#define` is after the name and the parameters."""
    if text_at(run, 0) != b"#":
        return 0
    takes_arguments = text_at(run, 3) == b"(" and run[2].end == run[3].start
    return partner(run, 3) + 1 if takes_arguments else 3


def text_at(run: Run, index: int) -> bytes:
    """A token's text, or nothing beyond either end."""
    return run[index].text if 0 <= index < len(run) else b""


def level(run: Run, index: int, step: int = 1) -> Iterator[int]:
    """Indices from `index` on, less what brackets enclose, up to and with the unmatched bracket."""
    deeper, shallower = (OPENERS, CLOSERS) if step > 0 else (CLOSERS, OPENERS)
    depth = 0
    while 0 <= index < len(run) and depth >= 0:
        text = run[index].text
        depth -= text in shallower
        if depth <= 0:
            yield index
        depth += text in deeper
        index += step


def partner(run: Run, bracket: int) -> int:
    """The bracket that matches this one, or the last token that could be reached."""
    step = 1 if run[bracket].text in OPENERS else -1
    return [bracket, *level(run, bracket + step, step)][-1]


def erase(tokens: Sequence[Token]) -> list[Edit]:
    """Remove tokens, and leave every line and column in place."""
    return [token.becomes(b" " * len(token.text)) for token in tokens]


def spell(tokens: Sequence[Token]) -> bytes:
    """Tokens on one line."""
    return b" ".join(token.text for token in tokens)
