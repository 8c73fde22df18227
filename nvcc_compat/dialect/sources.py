"""The edited copies of a user's files, and libclang's view of them."""

import ctypes
import functools
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clang import cindex

from kermes import toolchain


class Edit(NamedTuple):
    """Bytes `start` to `end` of a file's present text become `text`."""

    path: str
    start: int
    end: int
    text: bytes


class Overlay:
    """Edited copies, which clang reads in place of the originals and under their names."""

    def __init__(self, temporary: Callable[[str], Path]) -> None:
        self._temporary = temporary
        self._copies: dict[str, Path] = {}
        self._silenced: list[str] = []
        self.arguments: list[str] = []

    def text(self, path: str) -> bytes:
        """A file as clang now sees it, to which a lone carriage return ends a line."""
        written = self._copies.get(_absolute(path), Path(path)).read_bytes()
        return re.sub(rb"\r(?!\n)", b"\n", written)

    def apply(self, edits: Iterable[Edit]) -> bool:
        """Make the edits, less any that overlaps an earlier one. Returns whether text changed."""
        by_file = defaultdict(set)
        for edit in edits:
            by_file[_absolute(edit.path)].add(edit[1:])
        changed = False
        for path, changes in by_file.items():
            old, pieces, done = self.text(path), [], 0
            for start, end, text in sorted(changes):
                if start >= done:
                    assert text.count(b"\n") == old.count(b"\n", start, end), "lines must not move"
                    pieces += [old[done:start], text]
                    done = end
            new = b"".join([*pieces, old[done:]])
            changed |= new != old
            self._copies[path] = self._temporary(Path(path).name)
            self._copies[path].write_bytes(new)
        self._describe()
        return changed

    def with_edits(self, edits: Iterable[Edit]) -> "Overlay":
        """Another overlay, which has these edits as well."""
        other = Overlay(self._temporary)
        other._copies, other._silenced = dict(self._copies), list(self._silenced)
        other.apply(edits)
        return other

    def silence(self, warning: str) -> bool:
        """Turn off a warning. Returns whether it was on."""
        if warning in self._silenced:
            return False
        self._silenced.append(warning)
        self._describe()
        return True

    def _describe(self) -> None:
        files = [
            {"type": "file", "name": path, "external-contents": str(copy)}
            for path, copy in self._copies.items()
        ]
        description = {"version": 0, "use-external-names": False, "roots": files}
        overlay = self._temporary("overlay.yaml")
        overlay.write_bytes(os.fsencode(json.dumps(description, ensure_ascii=False)))
        self.arguments = ["-ivfsoverlay", str(overlay), *(f"-Wno-{w}" for w in self._silenced)]


def _absolute(path: str) -> str:
    """As clang's overlay looks a path up: without dots, and with links left alone."""
    return os.path.normpath(Path(path).absolute())


def is_ours(path: str) -> bool:
    """Whether a file is one of the headers that hold kermes's device functions."""
    return Path(path).parent.parts[-2:] == ("include", "kermes")


@functools.cache
def load_libclang() -> None:
    """Point the bindings at the toolchain's library."""
    cindex.Config.set_library_file(str(toolchain.libclang()))
    cindex.conf.lib.clang_toggleCrashRecovery(0)
    cindex.conf.lib.clang_Cursor_isFunctionInlined.argtypes = [cindex.Cursor]


class Parse:
    """One side of a file, as libclang has parsed it."""

    def __init__(self, side: str, source: str, arguments: Sequence[str], overlay: Overlay) -> None:
        self.side = side
        """"device" or "host"."""
        self.text = functools.cache(overlay.text)
        resources = toolchain.resource_folder()
        extra = [f"-resource-dir={resources}", "-ferror-limit=0", *overlay.arguments]
        self.unit = cindex.Index.create().parse(source, [*arguments, *extra])

    def errors(self) -> list[cindex.Diagnostic]:
        """What clang rejects."""
        return [each for each in self.unit.diagnostics if each.severity >= each.Error]

    def as_written(self, location: cindex.SourceLocation) -> tuple[bytes, int]:
        """A file's text and an offset. In a macro's argument, `location` has the macro's."""
        file, offset = cindex.c_object_p(), ctypes.c_uint()
        cindex.conf.lib.clang_getFileLocation(
            location, ctypes.byref(file), None, None, ctypes.byref(offset)
        )
        return self.text(cindex.File(file).name), offset.value

    def is_prelude(self, location: cindex.SourceLocation) -> bool:
        """Whether a location is in the headers that precede every CUDA file."""
        return bool(location.file) and (
            location.file.name not in self._parsed or is_ours(location.file.name)
        )

    def includes(self, header: str) -> bool:
        """Whether a file whose path ends so was read."""
        return any(path.endswith(header) for path in self._parsed)

    @functools.cached_property
    def _parsed(self) -> set[str]:
        """The files that are not precompiled."""
        return {self.unit.spelling, *(each.include.name for each in self.unit.get_includes())}

    def tokens(self, path: str) -> list[cindex.Token]:
        """A file's tokens as written, without comments."""
        extent = self.unit.get_extent(path, (0, len(self.text(path))))
        every = self.unit.get_tokens(extent=extent)
        return [token for token in every if token.kind != cindex.TokenKind.COMMENT]
