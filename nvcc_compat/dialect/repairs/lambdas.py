"""The traits of extended lambdas. clang's closure types do not tell how they were annotated."""

import functools
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Diagnostic

from nvcc_compat.dialect import functions
from nvcc_compat.dialect.registry import repair
from nvcc_compat.dialect.sources import Edit, Parse
from nvcc_compat.dialect.tokens import Run, files, level, locate, partner, runs

_TRAIT = b"__nv_is_extended_"
_NOT_USERS = ("cuda/std/__functional/invoke.h", "kermes/dialect.h")
_DEVICE_CODE = (CursorKind.CUDADEVICE_ATTR, CursorKind.CUDAGLOBAL_ATTR)
_WRAPPER = b"::__kermes::extended<%d>("
# As in kermes/dialect.h.
_DEVICE, _HOST_DEVICE, _PRESERVED_RETURN_TYPE = 1, 2, 4


@repair(r"__kermes::UnwrappedLambdaTrait<false>")
def lambda_traits(parse: Parse, error: Diagnostic) -> Iterator[Edit]:
    """`__nv_is_extended_device_lambda_closure_type` and its kin give nvcc's answers."""
    yield from _wrap_all(parse)


@functools.lru_cache(maxsize=2)
def _wrap_all(parse: Parse) -> list[Edit]:
    """Nothing unless every extended lambda can be wrapped, since an answer would be wrong."""
    edits = []
    for expression, operator in _extended_lambdas(parse):
        body = list(expression.get_children())[-1]
        if not (written := _as_written(parse, expression, body)):
            return []
        run, start, brace = written
        if functions.spaces(operator) == functions.BOTH:
            traits = _HOST_DEVICE
        else:
            preserved = _preserves_return_type(run, start, brace, expression)
            traits = _DEVICE | (_PRESERVED_RETURN_TYPE if preserved else 0)
        edits += [run[start].after(b" " + _WRAPPER % traits), run[partner(run, brace)].before(b")")]
    for path in files(parse):
        if _TRAIT in parse.text(path) and not path.endswith(_NOT_USERS):
            uses = (each for run in runs(parse, path) for each in run)
            edits += [
                use.becomes(use.text.replace(b"__nv", b"__kermes"))
                for use in uses
                if use.text.startswith(_TRAIT)
            ]
    return edits


def _extended_lambdas(parse: Parse) -> Iterator[tuple[Cursor, Cursor]]:
    """Each lambda of host code that is marked `__device__`, with its call operator."""
    pending = list(parse.unit.cursor.get_children())
    while pending:
        cursor = pending.pop()
        if cursor.kind.is_declaration() and parse.is_prelude(cursor.location):
            continue
        if cursor.kind == CursorKind.LAMBDA_EXPR:
            operator = _call_operator(cursor)
            if operator is not None and "device" in functions.spaces(operator):
                yield cursor, operator
                if "host" not in functions.spaces(operator):
                    continue
        children = list(cursor.get_children())
        kinds = {child.kind for child in children}
        if CursorKind.CUDAHOST_ATTR in kinds or kinds.isdisjoint(_DEVICE_CODE):
            pending += children


def _call_operator(expression: Cursor) -> Cursor | None:
    parameters = _parameters(expression)
    if parameters:  # libclang lists no template among a type's methods
        return parameters[0].semantic_parent
    methods = expression.type.get_methods()
    return next((method for method in methods if method.spelling == "operator()"), None)


def _parameters(expression: Cursor) -> list[Cursor]:
    return [child for child in expression.get_children() if child.kind == CursorKind.PARM_DECL]


def _as_written(parse: Parse, expression: Cursor, body: Cursor) -> tuple[Run, int, int] | None:
    """A lambda's first token, which may be a macro for its captures, and the `{` of its body."""
    brace = locate(parse, body.location, spelling=True)
    for spelling in (True, False):
        start = locate(parse, expression.location, spelling=spelling)
        if brace and start and start[0] is brace[0] and start[1] < brace[1]:
            return (*start, brace[1])
    return None


def _preserves_return_type(run: Run, start: int, brace: int, expression: Cursor) -> bool:
    """Whether there is a trailing return type, and it names no parameter."""
    arrow = next((at for at in level(run, start) if at >= brace or run[at].text == b"->"), brace)
    names = {parameter.spelling.encode() for parameter in _parameters(expression)}
    return arrow < brace and names.isdisjoint(token.text for token in run[arrow:brace])
