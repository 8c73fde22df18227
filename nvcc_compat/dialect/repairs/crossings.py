"""nvcc lets a `__host__ __device__` function call one that only one side has.

clang finds no fault with such a call until the end of the file, and a precompiled header does not
record the faults that are pending. So a side with no other error is precompiled, and its code is
generated from that. `nvcc_compat.ir.crossings` then makes each of these calls stop the program.
"""

import functools
import re
from collections.abc import Iterator

from clang.cindex import Diagnostic

from kermes.diagnostics import Location
from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.ir.crossings import Crossing

_CROSSING = re.compile(r"reference to __(host|device)__ function '(.*)' in __host__ __device__ f")
_CHECKS_DISABLED = re.compile(rb"exec_check_disable|hd_warning_disable", re.IGNORECASE)


def _is_unreachable(parse: Parse, error: Diagnostic) -> bool:
    """Whether an error is in a body that another repair has closed to this side."""
    function = functions.at(parse, error.location)
    return function is not None and functions.is_closed(parse, function)


@repair("")
def lenient_caller(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """A `__host__ __device__` function may call one of a single side, if that is never reached."""
    if _CROSSING.match(error.spelling) or _is_unreachable(parse, error):
        caller = functions.at(parse, error.location)
        if caller is not None and functions.is_exported(caller):
            yield from functions.specify(parse, caller.location, f"__KERMES_LENIENT_{parse.side}")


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
