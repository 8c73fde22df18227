"""Finds a project's sources and their flags, and checks each."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from clang import cindex

from kermes.diagnostics import error
from kermes_cli import toolkit
from kermes_cli.coverage.surfaces import surfaces
from kermes_cli.scan import assembly, build_files, database, names, text, units, vendor
from kermes_cli.scan.findings import Finding
from kermes_cli.scan.units import LANGUAGES, Parsed, Unit, absolute
from nvcc_compat import search_paths
from nvcc_compat.options import Options

LARGEST_FILE = 16 << 20
NOTHING_TO_SCAN = error("nothing-to-scan", message="'{path}' holds no C, C++ or CUDA source")
NOT_IN_DATABASE = error(
    "not-in-compile-commands",
    message="'{database}' lists no source in '{path}'",
    hint="if the project has moved, generate the file again",
)
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")
_MOST_THREADS = 8
"""Python's share of the work leaves no use for more."""

Progress = Callable[[int, int, str], None]
"""Takes how many files are done, of how many, and the last one."""


class Scan(NamedTuple):
    """The findings by source or build file. A source has those of its headers too."""

    findings: dict[str, set[Finding]]
    database: Path | None


def scan(root: Path, given_database: Path | None, progress: Progress) -> Scan:
    """Check a folder, or one file."""
    root = Path(absolute(root, "."))
    root.stat()
    folder = root if root.is_dir() else root.parent
    files = list(_walk(root)) if root.is_dir() else [str(root)]
    findings: dict[str, set[Finding]] = defaultdict(set)
    listed = given_database or database.find(folder)
    sources = []
    for unit, found in database.read(listed.absolute(), root) if listed else ():
        sources.append(unit)
        findings[unit.path].update(found)
    has_commands = bool(sources)
    if given_database and not has_commands:
        raise NOT_IN_DATABASE(database=given_database, path=root)
    for path in filter(_is_build_file, files):
        found = build_files.read(path).findings if _is_readable(path) else []
        # A database has no link commands, so libraries still come from here.
        findings[path].update(f for f in found if f.kind == "library" or not has_commands)

    guesses = _Guesses(folder, files)
    if not has_commands:
        sources = [guesses.unit(path) for path in guesses.sources()]
    reached = _check_all(list(dict.fromkeys(sources)), findings, progress)
    if not has_commands:
        # What no source includes may be a library's interface, or be meant for another system.
        rest = [path for path in files if _is_code(path) and path not in reached]
        _check_all([guesses.unit(path) for path in rest], findings, progress)
        for path in rest if sources else ():
            findings[path] = {each._replace(certain=False) for each in findings[path]}
        if not (sources or rest):
            raise NOTHING_TO_SCAN(path=root)
    return Scan(dict(findings), listed if has_commands else None)


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if _is_projects(Path(folder, name)))
        if "CMakeCache.txt" in files:  # CMake's own files name every library there is
            files = [name for name in files if not build_files.NAME.fullmatch(name)]
        yield from (str(Path(folder, name)) for name in sorted(files))


def _is_projects(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "CMakeFiles":
        return False
    is_environment = any(os.path.lexists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or units.is_kermes(f"{folder}/"))


def _is_build_file(path: str) -> bool:
    return bool(build_files.NAME.fullmatch(Path(path).name))


def _is_code(path: str) -> bool:
    return path.endswith((*LANGUAGES, *_HEADERS))


def _is_readable(path: str) -> bool:
    file = Path(path)
    return os.access(path, os.R_OK) and file.is_file() and file.stat().st_size <= LARGEST_FILE


class _Guesses:
    """The flags that a file probably gets, from the build files above it and from its includes."""

    def __init__(self, root: Path, files: list[str]) -> None:
        self._root = root
        self._code = [path for path in files if _is_code(path)]
        self._by_name = defaultdict(list)
        for path in files:
            self._by_name[Path(path).name].append(path)

    def sources(self) -> list[str]:
        """The sources that nothing includes."""
        texts = [text.read(path) for path in self._code if _is_readable(path)]
        included = {absolute(Path(t.path).parent, name) for t in texts for _, name, _ in t.includes}
        return [p for p in self._code if p.endswith(tuple(LANGUAGES)) and p not in included]

    def unit(self, path: str) -> Unit:
        """A header is taken for CUDA."""
        above = [folder for folder in Path(path).parents if folder.is_relative_to(self._root)]
        paths = [str(each / name) for each in above for name in build_files.MAIN_NAMES]
        given = [build_files.read(each).options for each in paths if _is_readable(each)]
        folders = [folder for each in given for folder in each.include_folders]
        options = Options(
            include_folders=self._with_guessed_folders(path, folders),
            macros=tuple(macro for each in reversed(given) for macro in each.macros),
            language_args=max((each.language_args for each in given), default=()),
            relocatable=any(each.relocatable for each in given),
        )
        return Unit(path, LANGUAGES.get(Path(path).suffix, "cu"), options)

    def _with_guessed_folders(self, source: str, folders: list[str]) -> tuple[str, ...]:
        """Adds, for each header that would not be found, the nearest folder that has it."""
        folders = [each for each in folders if not search_paths.is_nvidias(each)]
        others = [str(toolkit.ensure() / "include"), *units.system_folders()]
        seen, pending = {source}, [source] if _is_readable(source) else []
        while pending:
            path = pending.pop()
            for _, name, is_quoted in text.read(path).includes:
                found = _first(name, [str(Path(path).parent)] * is_quoted + folders)
                # A wrapper such as vendors/hip.h means another file by its own name.
                namesakes = (p for p in self._by_name[name.split("/")[-1]] if p != path)
                copies = [p for p in namesakes if p.endswith(f"/{name}")]
                if copies and not found and not _first(name, others):
                    found = max(copies, key=lambda copy: len(os.path.commonpath([copy, source])))
                    folders.append(found.removesuffix(f"/{name}"))
                if found and found not in seen and _is_readable(found):
                    seen.add(found)
                    pending.append(found)
        return tuple(dict.fromkeys(folders))


def _first(name: str, folders: Iterable[str]) -> str | None:
    paths = (f"{folder}/{name}" for folder in folders)
    return next(map(os.path.normpath, filter(os.path.isfile, paths)), None)


def _check_all(todo: list[Unit], findings: dict[str, set[Finding]], progress: Progress) -> set[str]:
    """Add to `findings`, and return the files that were read."""
    reached = set()
    # Threads would each make these anew.
    units.library()
    surfaces()
    pool = ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_THREADS))
    try:
        results = zip(todo, pool.map(_check, todo), strict=True)
        for done, (unit, (found, files)) in enumerate(results, 1):
            findings[unit.path].update(found)
            reached |= {unit.path, *files}
            progress(done, len(todo), unit.path)
    finally:
        pool.shutdown(cancel_futures=True)
    return reached


def _outline_without_cuda(unit: Unit) -> Parsed | None:
    """In C or C++ that has nothing of CUDA's, only an `#include` can give a finding."""
    flags = re.findall(r"\w+", " ".join((*unit.options.macros, *unit.options.host_args)))
    if unit.language == "cu" or any(vendor.TRACE.fullmatch(w.removeprefix("D")) for w in flags):
        return None
    if _has_cuda_words(unit.path):
        return None
    outline = Parsed(unit, 0, skips_bodies=True)
    is_plain = not any(map(_has_cuda_words, outline.texts))
    return outline if is_plain and not any(map(_includes_cuda, outline.system_headers)) else None


@functools.cache
def _has_cuda_words(path: str) -> bool:
    return any(map(vendor.TRACE.fullmatch, text.read(path).uses))


@functools.cache
def _includes_cuda(path: str) -> bool:
    included = re.findall(r'include\s*[<"]([^>"\n]+)', Path(path).read_text("latin-1"))
    return any(map(vendor.HEADER.fullmatch, included))


def _check(unit: Unit) -> tuple[list[Finding], set[str]]:
    def unchecked(why: str) -> tuple[list[Finding], set[str]]:
        return [Finding(unit.path, 0, "error", "not scanned", "unknown", why)], set()

    if not _is_readable(unit.path):
        return unchecked(f"it is missing, unreadable or over {LARGEST_FILE >> 20} MiB")
    if "\0" in text.read(unit.path).written:
        return unchecked("it is binary or UTF-16")
    try:
        sides = [_outline_without_cuda(unit) or Parsed(unit, 0)]
        texts = sides[0].texts.values()
        if unit.language == "cu" and any("__CUDA_ARCH__" in each.code for each in texts):
            sides.append(Parsed(unit, 1))
    except cindex.TranslationUnitLoadError:
        return unchecked("clang cannot parse it with its flags")
    findings = [each for side in sides for each in names.check(side)]
    if unit.language == "cu":
        findings += assembly.check(sides[0])
    return findings, {path for side in sides for path in side.texts}
