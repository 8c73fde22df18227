"""nvcc lets a `__host__ __device__` function call one that only one side has.

clang finds no fault with such a call until the end of the file, and a precompiled header does not
record the faults that are pending. So a side with no other error is precompiled, and its code is
generated from that. `nvcc_compat.ir.crossings` then makes each of these calls stop the program.
"""

import functools
import re
from collections.abc import Iterator

from clang.cindex import CursorKind, Diagnostic

from kermes.diagnostics import Location
from nvcc_compat.dialect import functions
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.ir.crossings import Crossing

_CROSSING = re.compile(r"reference to __(host|device)__ function '(.*)' in __host__ __device__ f")
_ON_DEVICE = (CursorKind.CUDADEVICE_ATTR, CursorKind.CUDACONSTANT_ATTR)
_CHECKS_DISABLED = re.compile(rb"exec_check_disable|hd_warning_disable", re.IGNORECASE)


def _is_unreachable(parse: Parse, error: Diagnostic) -> bool:
    """Whether an error is in a body that another repair has closed to this side."""
    function = functions.at(parse, error.location)
    return function is not None and functions.is_closed(parse, function)


def lenient_callers(parse: Parse) -> Iterator[Edit]:
    """Make each caller inline. In a function that it cannot discard, clang objects at once."""
    for error in parse.errors():
        caller = functions.at(parse, error.location)
        if caller is not None and functions.is_exported(caller):
            yield from functions.specify(parse, caller.location, "inline __attribute__((used))")


def sequel(parse: Parse) -> str:
    """A source to compile after the header, which forgets the device variables that hosts use."""
    uses = "".join(
        f"  (void)&{functions.qualified_name(variable)};\n"
        for variable in functions.declarations(parse.unit.cursor)
        if variable.kind == CursorKind.VAR_DECL
        and variable.semantic_parent.kind not in functions.CLASSES
        and variable.is_definition()
        and any(child.kind in _ON_DEVICE for child in variable.get_children())
    )
    return f"inline void __kermes_use_variables() {{\n{uses}}}\n"


def tolerated(parse: Parse) -> list[Crossing] | None:
    """A side's calls across spaces, or None if it has an error of another kind."""
    errors = [error for error in parse.errors() if not _is_unreachable(parse, error)]
    found = [crossing for error in errors if (crossing := _crossing(parse, error))]
    return found if len(found) == len(errors) else None


def _crossing(parse: Parse, error: Diagnostic) -> Crossing | None:
    words, place = _CROSSING.match(error.spelling), error.location
    notes = [note for note in error.children if note.spelling.endswith("declared here")]
    if not (words and notes):
        return None
    symbol, line = None, notes[0].location.line
    if (callee := functions.at(parse, notes[0].location)) is not None:
        symbol = None if functions.is_templated(callee) else callee.mangled_name
        line = (callee.get_definition() or callee).location.line
    is_expected = place.is_in_system_header or _checks_disabled(parse.text(place.file.name))
    location = Location(place.file.name, place.line)
    return Crossing(location, words[1], words[2], symbol, line, is_expected)


@functools.cache
def _checks_disabled(text: bytes) -> bool:
    return bool(_CHECKS_DISABLED.search(text))
