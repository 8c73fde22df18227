"""Flags about warnings."""

from kermes.status import Differs
from nvcc_compat.flags.registry import BOOL, LIST, Effect, Value, choice, flag, ignored, switch

_AS_ERRORS = {"reorder": "reorder-ctor", "deprecated-declarations": "deprecated-declarations"}
_KINDS = choice(
    *_AS_ERRORS,
    *("all-warnings", "cross-execution-space-call", "default-stream-launch"),
    *("ext-lambda-captures-this", "missing-launch-bounds"),
)

switch("--disable-warnings", "-w", doc="Print no warnings.", language_args=("-w",), warnings=False)
switch(
    *("--Wreorder", "-Wreorder"),
    doc="Warn of member initialisers that are out of order.",
    cuda_args=("-Wreorder-ctor",),
)
switch(
    *("--Wno-deprecated-declarations", "-Wno-deprecated-declarations"),
    doc="Do not warn of deprecated names.",
    language_args=("-Wno-deprecated-declarations",),
)


@flag(
    *("--Werror", "-Werror"),
    value=Value(_KINDS.placeholder + ",...", _KINDS.convert, is_list=True),
    status=Differs(
        "only reorder and deprecated-declarations become errors: clang warns of other things "
        "than nvcc, and would fail programs that nvcc builds"
    ),
)
def _warnings_as_errors(kind: str) -> Effect:
    """Make warnings of these kinds errors."""
    return {"cuda_args": (f"-Werror={_AS_ERRORS[kind]}",) if kind in _AS_ERRORS else ()}


_NO_SUCH_WARNING = "kermes has no such warning"
ignored("--Wdefault-stream-launch", "-Wdefault-stream-launch", why=_NO_SUCH_WARNING)
ignored("--Wmissing-launch-bounds", "-Wmissing-launch-bounds", why=_NO_SUCH_WARNING)
ignored("--Wext-lambda-captures-this", "-Wext-lambda-captures-this", why=_NO_SUCH_WARNING)
ignored("--Wno-deprecated-gpu-targets", "-Wno-deprecated-gpu-targets", why=_NO_SUCH_WARNING)
_NUMBERS = "the numbers are those of NVIDIA's diagnostics"
ignored("--display-error-number", "-err-no", why=_NUMBERS)
ignored("--no-display-error-number", "-no-err-no", why=_NUMBERS)
ignored("--diag-error", "-diag-error", value=LIST, why=_NUMBERS)
ignored("--diag-suppress", "-diag-suppress", value=LIST, why=_NUMBERS)
ignored("--diag-warn", "-diag-warn", value=LIST, why=_NUMBERS)
ignored("--brief-diagnostics", "-brief-diag", value=BOOL, why="diagnostics have clang's format")
