"""Finds the headers of the C++ library and the toolkit that a file reads before any other code.

Including those ahead of the file changes nothing, since each has a guard. The scan follows the
user's own headers, and stops at the first line whose effect it cannot be sure of.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_MOST_HEADERS, _MOST_FILES, _BYTES_READ = 24, 32, 32 << 10
_DIRECTIVE = re.compile(
    r"(?:\s|//[^\n]*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)*"
    r'#[ \t]*(\w+)\b([ \t]*(?:<[\w./+-]+>|"[\w./+-]+")[ \t]*|[\w \t():,.+-]*)'
    r"(?://[^\n]*|/\*[^*\n]*\*/[ \t]*)?\n",
    re.ASCII,
)
_SPLICE = re.compile(r"(?:\\|\?\?/)[ \t]*\n|\r")
_C_LIBRARY = re.compile(
    r"(?:c|(?=.*\.h$))(?:assert|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal"
    r"|stdarg|stdbool|stddef|stdint|stdio|stdlib|string|time|wchar|wctype)(?:\.h)?"
)
"""These are quick to read, and the standard lets them come before or after any other."""
_TOOLKIT = re.compile(
    r"(?:thrust|cub|cuda(?!/experimental)|cooperative_groups)\b.*|(?:cu\w*|mma)\.h"
)


class Search(NamedTuple):
    """Where `#include` looks."""

    folders: Sequence[tuple[str, str]]
    """Those of the command line, each after its flag."""
    system: Sequence[str]
    toolkit: str
    prelude: Sequence[str]
    """The files that have been read already."""


class Start(NamedTuple):
    """Some first headers of a file."""

    text: str
    """The lines that include them."""
    macros: frozenset[str]
    """What the file has tested or defined by then, which they must not mention."""


class _Unsure(Exception):
    """The scan ends here."""


def scan(source: str, search: Search, is_taken: Callable[[str], bool]) -> list[Start]:
    """Ever longer starts of a file. `is_taken` says whether a macro may already have a meaning."""
    scanner = _Scanner(search, is_taken)
    with contextlib.suppress(_Unsure, OSError):
        scanner.read(source)
    return scanner.starts


class _Scanner:
    def __init__(self, search: Search, is_taken: Callable[[str], bool]) -> None:
        self._search, self._is_taken = search, is_taken
        self._defined: dict[str, bool] = {}
        self._read_once: set[str] = set()
        self._files = 0
        self._headers: list[str] = []
        self.starts: list[Start] = []

    def read(self, path: str) -> None:
        self._files += 1
        if self._files > _MOST_FILES or not Path(path).is_file():
            raise _Unsure
        if os.path.realpath(path) in self._read_once:
            return
        groups: list[bool] = []
        for directive, operand in _directives(path):
            match directive, all(groups):
                case "ifdef" | "ifndef", _:
                    groups.append(self._is_defined(operand) == (directive == "ifdef"))
                case "else", _ if groups:
                    groups[-1] = not groups[-1]
                case "endif", _ if groups:
                    groups.pop()
                case "include" | "define" | "pragma" | "error", False:
                    pass
                case "include", True:
                    self._include(operand, path)
                case "define", True:
                    name = re.split(r"\W", operand)[0]
                    self._is_defined(name)
                    self._defined[name] = True
                case "pragma", True if operand == "once":
                    self._read_once.add(os.path.realpath(path))
                case _:
                    raise _Unsure

    def _is_defined(self, name: str) -> bool:
        # The compiler's own macros, and those whose names a library may paste together.
        is_reserved = name in ("linux", "unix") or (name[:1] == "_" and not _is_like_a_guard(name))
        if not name.isidentifier() or is_reserved or self._is_taken(name):
            raise _Unsure
        return self._defined.setdefault(name, False)

    def _include(self, operand: str, includer: str) -> None:
        search, name, is_quoted = self._search, operand[1:-1], operand.startswith('"')
        if operand[:1] not in ("<", '"') or not name:
            raise _Unsure
        if is_quoted and (beside := Path(Path(includer).parent, name)).exists():
            return self.read(str(beside))
        given = [folder for flag, folder in search.folders if is_quoted or flag != "-iquote"]
        places = [f for f in dict.fromkeys([*given, *search.system]) if Path(f, name).exists()]
        own = [folder for folder in places if folder not in search.system]
        if own and len(places) == 1:
            return self.read(str(Path(own[0], name)))
        if own or not places:
            raise _Unsure
        if _C_LIBRARY.fullmatch(name) or f"{places[0]}/{name}" in search.prelude:
            return None
        is_standard = name.isidentifier() and any("/c++" in folder for folder in places)
        if not (is_standard or (search.toolkit in places and _TOOLKIT.fullmatch(name))):
            raise _Unsure
        return self._add(name)

    def _add(self, header: str) -> None:
        if len(self._headers) == _MOST_HEADERS:
            raise _Unsure
        if header not in self._headers:
            self._headers.append(header)
            text = "".join(f"#include <{name}>\n" for name in self._headers)
            self.starts.append(Start(text, frozenset(self._defined)))


def _is_like_a_guard(name: str) -> bool:
    return bool(re.search(r"_(H|HPP|CUH?|INCLUDED)_*$", name))


def _directives(path: str) -> Iterator[tuple[str, str]]:
    """The name and the operand of each directive, for as long as a file has nothing else."""
    with Path(path).open("rb") as file:
        data = file.read(_BYTES_READ)
    text = data.removeprefix(b"\xef\xbb\xbf").decode("latin-1").replace("\r\n", "\n")
    splice = _SPLICE.search(text)
    at, end = 0, splice.start() if splice else len(text)
    while found := _DIRECTIVE.match(text, at, end):
        yield found[1], found[2].strip()
        at = found.end()
    if text[at:].strip() or len(data) == _BYTES_READ:
        raise _Unsure
