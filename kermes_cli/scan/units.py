"""A source file with its flags, and libclang's view of it."""

import ctypes
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from clang import cindex

from kermes import cache, toolchain
from kermes_cli import toolkit
from kermes_cli.scan import text
from nvcc_compat import clang, prelude, search_paths
from nvcc_compat.dialect.sources import load_libclang
from nvcc_compat.driver import LANGUAGES as LANGUAGES
from nvcc_compat.host_compiler import HostCompiler
from nvcc_compat.job import Job
from nvcc_compat.options import Options

_USUAL_HEADERS = (
    *("algorithm", "cassert", "cfloat", "chrono", "cmath", "complex", "cstdint", "cstdio"),
    *("cstdlib", "cstring", "exception", "fstream", "functional", "iomanip", "iostream", "limits"),
    *("list", "map", "memory", "numeric", "random", "set", "sstream", "stdexcept", "string"),
    *("thread", "tuple", "type_traits", "typeinfo", "unordered_map", "vector"),
)
"""Parsing these would take most of the time, so they are precompiled with the prelude."""
_KEEP_GOING = 0x200
"""CXTranslationUnit_KeepGoing: a missing header does not end the parse."""


class Unit(NamedTuple):
    """A file to parse. Its language is "cu", "c++" or "c"."""

    path: str
    language: str
    options: Options
    flags_known: bool = False


class Place(NamedTuple):
    """A byte of a file."""

    path: str
    offset: int


def absolute(folder: str | Path, path: str) -> str:
    """A path without dots, with links left alone."""
    return os.path.normpath(Path(folder, path).absolute())


@functools.cache
def system_folders() -> tuple[str, ...]:
    """Where the host compiler's and the system's headers are."""
    return tuple(word for word in HostCompiler(None).include_args if word.startswith("/"))


@functools.cache
def _kermes_folders() -> tuple[str, ...]:
    folders = (toolkit.ensure(), toolchain.prefix())
    return tuple(f"{each}/" for folder in folders for each in (folder, folder.resolve()))


def is_kermes(path: str) -> bool:
    """Whether a header comes with kermes."""
    return path.startswith(_kermes_folders())


def _is_projects(path: str) -> bool:
    return not (is_kermes(path) or path.startswith(system_folders()))


@functools.cache
def _arguments(language: str, options: Options, side: int) -> list[str]:
    folder = toolkit.ensure()
    job = Job(options, folder, cache.cache_folder())
    if language == "cu":
        words = clang.sides(job, "")[side].arguments
    else:
        standards = [each for each in options.language_args if each.startswith("-std=")]
        words = [
            *("-x", language, *search_paths.VERSION_MACROS, *job.host.include_args),
            *job.host.openmp_args(folder),
            *(each for each in standards if ("++" in each) == (language == "c++")),
            *search_paths.preprocessor_args(job),
        ]
    if language == "c":
        return [*words, "-Werror=implicit-function-declaration"]
    usual = [f"--include={name}" for name in (folder / "include" / clang.PRELUDE, *_USUAL_HEADERS)]
    return [*prelude.arguments(folder, clang.Side("", [*words, *usual])), *words, "-w"]


def _for_parsing(options: Options) -> Options:
    """Without what would only multiply the precompiled headers, or run a project's own tool."""
    kept = ["include_folders", "system_folders", "macros", "pre_includes", "language_args"]
    kept += ["cuda_args", "architecture", "codes", "generated", "relocatable"]
    return Options(
        **{name: getattr(options, name) for name in kept},
        host_args=tuple(word for word in options.host_args if re.match("-[DU].|-fopenmp$", word)),
        warnings=False,
    )


class _String(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("flags", ctypes.c_uint))


class _Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


_InclusionVisitor = ctypes.CFUNCTYPE(
    None, cindex.c_object_p, ctypes.POINTER(cindex.SourceLocation), ctypes.c_uint, ctypes.c_void_p
)


@functools.cache
def library() -> Any:
    """libclang, for what the bindings lack. They also fail on text that is not UTF-8."""
    load_libclang()
    loaded = ctypes.CDLL(str(toolchain.libclang()))
    for name, argument in {
        "clang_getFileName": cindex.File,
        "clang_getDiagnosticSpelling": cindex.Diagnostic,
        "clang_getCursorSpelling": cindex.Cursor,
        "clang_Cursor_getGCCAssemblyTemplate": cindex.Cursor,
    }.items():
        getattr(loaded, name).argtypes, getattr(loaded, name).restype = [argument], _String
    loaded.clang_getOverloadedDecl.argtypes = [cindex.Cursor, ctypes.c_uint]
    loaded.clang_getOverloadedDecl.restype = cindex.Cursor
    loaded.clang_getCursorLocation.argtypes = [cindex.Cursor]
    loaded.clang_getCursorLocation.restype = cindex.SourceLocation
    loaded.clang_getCString.restype = ctypes.c_char_p
    loaded.clang_getSkippedRanges.argtypes = [cindex.TranslationUnit, cindex.File]
    loaded.clang_getSkippedRanges.restype = ctypes.POINTER(_Ranges)
    return loaded


def string(function: str, argument: Any) -> str:
    """The text that a function of libclang returns."""
    result = getattr(library(), function)(argument)
    content = library().clang_getCString(result) or b""
    library().clang_disposeString(result)
    return os.fsdecode(content)


def _path(file: cindex.File | None) -> str:
    return os.path.normpath(string("clang_getFileName", file)) if file else ""


def place(location: cindex.SourceLocation) -> Place:
    """Where a location is written: for a macro's argument at the argument, else at the macro."""
    file, offset = cindex.c_object_p(), ctypes.c_uint()
    cindex.conf.lib.clang_getFileLocation(
        location, ctypes.byref(file), None, None, ctypes.byref(offset)
    )
    return Place(_path(cindex.File(file) if file else None), offset.value)


def _parse(unit: Unit, options: Options, side: int, mode: int = 0) -> cindex.TranslationUnit:
    words = _arguments(unit.language, options, side)
    words = [*words, f"-resource-dir={toolchain.resource_folder()}", "-ferror-limit=0"]
    return cindex.Index.create().parse(
        os.fsencode(unit.path),
        list(map(os.fsencode, words)),
        options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD | _KEEP_GOING | mode,
    )


def _launches_on_device(tree: cindex.TranslationUnit) -> bool:
    """Whether a file shows that its build must pass -rdc."""
    messages = (string("clang_getDiagnosticSpelling", error) for error in tree.diagnostics)
    return any(message.startswith("kernel launch from __device__") for message in messages)


class Parsed:
    """The device side (0) or the host side (1) of a unit."""

    def __init__(self, unit: Unit, side: int, *, skips_bodies: bool = False) -> None:
        library()
        self.unit = unit
        mode = cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES if skips_bodies else 0
        self.tree = _parse(unit, _for_parsing(unit.options), side, mode)
        if not unit.flags_known and _launches_on_device(self.tree):
            self.tree = _parse(unit, _for_parsing(unit.options)._replace(relocatable=True), side)
        self._files = {unit.path: self.tree.get_file(os.fsencode(unit.path))}
        self._includers: dict[str, Place] = {}
        # The bindings' get_includes keeps pointers to locations that are gone by then.
        library().clang_getInclusions(self.tree, _InclusionVisitor(self._note_inclusion), None)
        self.texts = {path: text.read(path) for path in self._files}
        """The source, and the project's headers that it includes."""
        self._skipped = {path: list(self._skipped_in(file)) for path, file in self._files.items()}

    def _note_inclusion(self, handle: Any, stack: Any, depth: int, _: object) -> None:
        file = cindex.File(handle)
        path = _path(file)
        if _is_projects(path):
            self._files.setdefault(path, file)
        elif depth and path not in self._includers:
            self._includers[path] = place(stack[0])

    @property
    def system_headers(self) -> list[str]:
        """The headers that it includes of neither the project nor kermes."""
        return [path for path in self._includers if not is_kermes(path)]

    def _skipped_in(self, file: cindex.File) -> Iterator[range]:
        listed = library().clang_getSkippedRanges(self.tree, file)
        for each in listed.contents.ranges[: listed.contents.count]:
            yield range(each.start.offset, each.end.offset)
        library().clang_disposeSourceRangeList(listed)

    def is_live(self, path: str, offset: int) -> bool:
        """Whether the preprocessor keeps a byte."""
        return not any(offset in skipped for skipped in self._skipped[path])

    def uses(self, name: str) -> list[Place]:
        """Where the project has a name, outside dropped code and macros that nothing uses."""
        return [
            Place(path, use.offset)
            for path, use in self._live_uses(name)
            if not use.macro or self._is_expanded(use.macro)
        ]

    def _live_uses(self, name: str) -> Iterator[tuple[str, text.Use]]:
        for path, source in self.texts.items():
            yield from (
                (path, u) for u in source.uses.get(name, ()) if self.is_live(path, u.offset)
            )

    def _is_expanded(self, macro: str) -> bool:
        seen, pending = {macro}, [macro]
        while pending:
            for _, use in self._live_uses(pending.pop()):
                if not use.macro:
                    return True
                if use.macro not in seen:
                    seen.add(use.macro)
                    pending.append(use.macro)
        return False

    def cursor(self, at: Place) -> cindex.Cursor | None:
        """The innermost node at a place in the project."""
        location = cindex.SourceLocation.from_offset(self.tree, self._files[at.path], at.offset)
        return cindex.Cursor.from_location(self.tree, location)

    def declaration(self, name: str, at: Place) -> str | None:
        """The file that declares the name at a place, or None if clang found no declaration."""
        cursor = self.cursor(at)
        target = cursor.referenced if cursor is not None else None
        if target is not None and target.kind == cindex.CursorKind.OVERLOADED_DECL_REF:
            # A call that clang could not resolve has the set of its candidates, perhaps empty.
            target = library().clang_getOverloadedDecl(target, 0)
        if target is None or string("clang_getCursorSpelling", target) != name:
            return None
        return place(library().clang_getCursorLocation(target)).path

    def errors(self) -> Iterator[tuple[str, Place, bool]]:
        """Each error, the place in the project that leads to it, and whether it is in kermes."""
        for error in self.tree.diagnostics:
            if error.severity < error.Error:
                continue
            at = origin = place(error.location)
            if at.path not in self.texts:
                notes = (place(note.location) for note in error.children)
                at = next((each for each in notes if each.path in self.texts), at)
            while at.path not in self.texts:
                at = self._includers.get(at.path, Place(self.unit.path, 0))
            yield string("clang_getDiagnosticSpelling", error), at, is_kermes(origin.path)
