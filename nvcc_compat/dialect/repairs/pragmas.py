"""Pragmas that nvcc passes over with a warning at most."""

import re
from collections.abc import Iterator

from clang.cindex import Diagnostic

from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse

_UNROLL = re.compile(rb"#[ \t]*pragma[ \t]+(unroll)\b")


@repair(r"loop to follow '#pragma unroll")
def stray_unroll(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """`#pragma unroll` before something other than a loop is ignored."""
    path = error.location.file.name
    for pragma in list(_UNROLL.finditer(parse.text(path), 0, error.location.offset))[-1:]:
        yield Edit(path, *pragma.span(1), b"ignore")
