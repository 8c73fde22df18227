"""nvcc lets a `__host__ __device__` function call one that only one side has.

clang finds no fault with such a call until the end of the file, and a precompiled header does not
record the faults that are pending. So a side with no other error is precompiled, and its code is
generated from that. `nvcc_compat.ir.crossings` then makes each of these calls stop the program.
"""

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
    found = []
    for error in parse.errors():
        if _is_unreachable(parse, error):
            continue
        crossing = _CROSSING.match(error.spelling)
        callees = functions.noted(parse, error, "declared here")
        if not (crossing and callees):
            return None
        callee, place = callees[0], error.location
        definition = callee.get_definition() or callee
        found.append(
            Crossing(
                place=Location(place.file.name, place.line, place.column),
                space=crossing[1],
                name=crossing[2],
                symbol=None if functions.is_templated(callee) else callee.mangled_name,
                line=definition.location.line,
                is_expected=place.is_in_system_header
                or bool(_CHECKS_DISABLED.search(parse.text(place.file.name))),
            )
        )
    return found
