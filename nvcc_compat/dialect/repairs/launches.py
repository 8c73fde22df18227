"""The `<<<...>>>` of a launch."""

import functools
from collections.abc import Iterator

from clang.cindex import Diagnostic

from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import Run, erase, level, places, runs, text_at

_PARAMETER_TYPES = (b" ::dim3", b" ::dim3", b" ::size_t", b" ::cudaStream_t")


@repair(r"^expected (expression|'>>>'|'>')")
def launch_syntax(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """Chevrons may have spaces in them, `k<< <1, 1>> >()`, and sizes braces, `k<<<{2, 3}, 1>>>`."""
    for run, _ in places(parse, error):
        yield from _mend_file(parse, run[0].path)


@functools.lru_cache(maxsize=32)
def _mend_file(parse: Parse, path: str) -> list[Edit]:
    """All launches at once, since clang skips what follows a syntax error."""
    edits: list[Edit] = []
    for run in runs(parse, path):
        for index in range(len(run)):
            if (opening := _opening(run, index)) and (closing := _closing(run, opening.stop)):
                edits += _join(run, opening, b"<<<") + _join(run, closing, b">>>")
                edits += _name_types(run, opening.stop, closing.start)
    return edits


def _chevrons(run: Run, start: int, chevrons: bytes) -> range | None:
    """The tokens from `start` on that spell three chevrons."""
    spelled, end = b"", start
    while spelled != chevrons:
        if end == len(run) or not chevrons.startswith(spelled := spelled + run[end].text):
            return None
        end += 1
    return range(start, end)


def _opening(run: Run, index: int) -> range | None:
    if text_at(run, index - 1) == b"operator":  # as in `operator<< <T>`
        return None
    return _chevrons(run, index, b"<<<")


def _closing(run: Run, start: int) -> range | None:
    """The last candidate in the statement: any before it close template arguments."""
    found = None
    for index in level(run, start):
        if run[index].text == b";" or _opening(run, index):
            break
        candidate = _chevrons(run, index, b">>>")
        # A macro may hold the configuration alone, or take the arguments in their brackets.
        if candidate and not text_at(run, candidate.stop).startswith((b">", b",", b"::")):
            found = candidate
    return found


def _join(run: Run, pieces: range, chevrons: bytes) -> list[Edit]:
    first, *rest = run[pieces.start : pieces.stop]
    return [first.becomes(chevrons), *erase(rest)] if rest else []


def _name_types(run: Run, start: int, end: int) -> Iterator[Edit]:
    arguments, angles = [start], 0
    for index in level(run, start):
        text = run[index].text
        if index >= end:
            break
        if text == b"," and (not angles or text_at(run, index + 1) == b"{"):
            arguments.append(index + 1)
            angles = 0
        angles = max(angles + (text == b"<") - (text.count(b">") if text != b"->" else 0), 0)
    for index, name in zip(arguments, _PARAMETER_TYPES, strict=False):
        if run[index].text == b"{":
            yield run[index].after(name)
