"""Precompiles `cuda_runtime.h`, which every CUDA file starts with, and the headers that follow."""

import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from kermes import cache
from nvcc_compat import leading_headers
from nvcc_compat.clang import PRELUDE, Side
from nvcc_compat.precompiled import PATH_VARIABLES, Header

_FOLDER_FLAGS = ("-I", "-isystem", "-iquote")
# With these, something comes before the file's text, or the output would show the precompiling.
_BARS_LEADING_HEADERS = re.compile(r"--?i(?!system|quote|dirafter)|-I-$|-W.*system-headers|-Wp,|-g")
_SIGHTING_SLOTS = 4096


def as_text(toolkit: Path) -> list[str]:
    """Arguments that include the prelude without precompiling it."""
    return ["-include", str(toolkit / "include" / PRELUDE)]


def arguments(toolkit: Path, side: Side) -> list[str]:
    """Arguments that include the prelude, to go before those of `side`."""
    return Prelude(toolkit, side).arguments


class Prelude:
    """The prelude of one side. It is precompiled if it can be."""

    def __init__(self, toolkit: Path, side: Side) -> None:
        self._toolkit, self._side = toolkit, side
        self._base, self._macros, self._folders = _classify(side.arguments)
        self._base += ["-isystem", str(toolkit / "include")]
        for name in PATH_VARIABLES:
            listed = os.environ[name].split(":") if os.environ.get(name) else []
            self._folders += [("-I", folder or ".") for folder in listed]
        # Reserved names may be pasted together from pieces, which no search would find.
        self._relevant = [macro for macro in self._macros if macro[2:].startswith("_")]
        self._header = self._precompile()
        self.arguments = self._header.arguments if self._header else as_text(toolkit)
        """They go before those of the side."""

    def _precompile(self) -> Header | None:
        tail = ["-w", "-fpch-instantiate-templates", str(self._toolkit / "include" / PRELUDE)]
        while (header := Header([*self._base, *self._relevant, *tail])).build():
            mentioned = self._with_mentioned(self._relevant, header)
            if mentioned == self._relevant:
                return None if self._is_hidden(header) else header
            self._relevant = mentioned
        return None

    def _with_mentioned(self, macros: list[str], header: Header) -> list[str]:
        return [each for each in self._macros if each in macros or header.mentions(_name(each))]

    def _is_hidden(self, header: Header) -> bool:
        return any(header.is_hidden_by(folder) for _, folder in self._folders)

    def with_leading_headers(self, source: str, extra: Sequence[str]) -> Header | None:
        """The prelude together with some of the source's first headers.

        Headers are precompiled the second time that a file starts with them, so a file that is
        like no other pays nothing. `extra` has macros that the side's arguments lack.
        """
        prelude = self._header
        if not prelude or any(map(_BARS_LEADING_HEADERS.match, self._side.arguments)):
            return None
        given = set(map(_name, self._macros))
        search = leading_headers.Search(
            self._folders, prelude.search_folders, str(self._toolkit / "include"), prelude.files
        )
        starts = leading_headers.scan(
            source, search, lambda name: name in given or prelude.mentions(name)
        )
        words = [*self.arguments, *self._base, *extra]
        with contextlib.suppress(OSError):  # a full disk, or an eviction by another process
            seen = [_has_been_seen(Header([*words, *self._relevant], s.text)) for s in starts]
            shared = [None, *itertools.compress(starts, seen)][-1]
            for start in reversed(starts):
                if header := self._extension(words, start, may_build=start is shared):
                    return header
        return None

    def _extension(
        self, words: list[str], start: leading_headers.Start, *, may_build: bool
    ) -> Header | None:
        macros = self._relevant
        while True:
            header = Header([*words, *macros], start.text)
            if header.is_refused() or not (header.build() if may_build else header.is_built()):
                return None
            if any(map(header.mentions, start.macros)) or self._is_hidden(header):
                return None
            if (mentioned := self._with_mentioned(macros, header)) == macros:
                return header
            macros = mentioned


def _name(macro: str) -> str:
    """The name that a -D or -U argument gives."""
    return re.split(r"\W", macro[2:])[0]


def _has_been_seen(header: Header) -> bool:
    """Whether an earlier compilation could have used this header. This one is noted."""
    slot = cache.cache_folder() / "sightings" / str(int(header.key, 16) % _SIGHTING_SLOTS)
    with contextlib.suppress(FileNotFoundError):
        if slot.read_bytes() == header.key.encode():
            return True
    slot.parent.mkdir(exist_ok=True)
    slot.write_text(header.key)  # half a key is only a miss
    return False


def _classify(words: list[str]) -> tuple[list[str], list[str], list[tuple[str, str]]]:
    """The arguments that always matter, the macros, and the folders with their flags."""
    base, macros, folders = [], [], []
    remaining = iter(words)
    for word in remaining:
        if flag := next(filter(word.startswith, _FOLDER_FLAGS), None):
            folders.append((flag, word.removeprefix(flag) or next(remaining)))
        elif word.startswith(("-D", "-U")):
            macros.append(word + next(remaining) if len(word) == 2 else word)
        elif word == "-include":
            next(remaining)
        elif not word.startswith("-W"):
            base.append(word)
    return base, macros, folders
