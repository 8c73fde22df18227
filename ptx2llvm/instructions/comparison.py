"""Comparison and selection."""

from ptx2llvm.builder import Builder
from ptx2llvm.instructions.floating_point import flushed
from ptx2llvm.instructions.logic import BOOLEAN
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import F32
from ptx2llvm.values import Value

_ORDERED = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_UNORDERED = {f"{name}u": relation for name, relation in _ORDERED.items()}
_FLOAT = _UNORDERED | {"num": "ord", "nan": "uno"}
_RELATIONS_BY_KIND = {
    "b": {"eq": "==", "ne": "!="},
    "s": _ORDERED,
    "u": _ORDERED | _UNSIGNED,
    "f": _ORDERED | _FLOAT,
}
_TEST = f"{{test:{'|'.join(_ORDERED | _UNSIGNED | _FLOAT)}}}"
_LOGIC = "{logic:and|or|xor}"
_TYPE = "{type:b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64}"
_RESULT = "{dtype:u32|s32|f32}"


def _is_legal(form: Form) -> bool:
    return form.test in _RELATIONS_BY_KIND[form.type.kind] and (form.type == F32 or not form.ftz)


@instruction(
    f"setp.{_TEST}.ftz?.{_TYPE} p|q, a, b",
    f"setp.{_TEST}.{_LOGIC}.ftz?.{_TYPE} p|q, a, b, c:pred",
    where=_is_legal,
)
def setp(
    ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None
) -> tuple[Value, Value]:
    """Compare. `q` gets the opposite outcome, and each may be combined with `c`."""
    relation = _RELATIONS_BY_KIND[form.type.kind][form.test]
    outcome = flushed(form, a).compare(relation, flushed(form, b), or_nan=form.test in _UNORDERED)
    if c is None:
        return outcome, ~outcome
    return BOOLEAN[form.logic](outcome, c), BOOLEAN[form.logic](~outcome, c)


@instruction(
    f"set.{_TEST}.ftz?.{_RESULT}.{_TYPE} d:dtype, a, b",
    f"set.{_TEST}.{_LOGIC}.ftz?.{_RESULT}.{_TYPE} d:dtype, a, b, c:pred",
    where=_is_legal,
)
def set_value(ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None) -> Value:
    """Compare, and give all ones or 1.0 for true."""
    outcome, _ = setp(ir, form, a, b, c)
    return outcome.select(ir.constant(form.dtype, 1 if form.dtype.is_float else -1), 0)


@instruction(f"selp.{_TYPE} d, a, b, c:pred")
def selp(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Choose by a predicate."""
    return c.select(a, b)


@instruction(
    f"slct.{_TYPE}.{{ctype:s32}} d, a, b, c:ctype",
    f"slct.ftz?.{_TYPE}.{{ctype:f32}} d, a, b, c:ctype",
)
def slct(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Choose `a` if `c` is at least zero."""
    return (flushed(form, c) >= 0).select(a, b)
