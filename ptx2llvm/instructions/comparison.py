"""Comparison and selection."""

from ptx2llvm import formats
from ptx2llvm.builder import Builder
from ptx2llvm.instructions.floating_point import flush, flushed
from ptx2llvm.instructions.logic import BOOLEAN
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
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
_ONE = {"f16": 0x3C00, "bf16": 0x3F80, "f32": 0x3F800000}


def _with_logic(mnemonic: str, rest: str) -> tuple[str, str]:
    """The patterns without and with a predicate to combine."""
    return f"{mnemonic}.{_TEST}.{rest}, a, b", f"{mnemonic}.{_TEST}.{_LOGIC}.{rest}, a, b, c:pred"


def _is_legal(form: Form) -> bool:
    source = formats.names(form)[-1]
    tests = _RELATIONS_BY_KIND["f" if "f" in source else source[0]]
    return form.test in tests and (not form.ftz or source in ("f16", "f16x2", "f32"))


def _outcomes(form: Form, a: Value, b: Value) -> list[Value]:
    """The comparison of each lane."""
    left, right = (formats.split(formats.names(form)[-1], x) for x in (a, b))
    if form.ftz:
        left, right = list(map(flush, left)), list(map(flush, right))
    relation, or_nan = _RELATIONS_BY_KIND[left[0].type.kind][form.test], form.test in _UNORDERED
    return [x.compare(relation, y, or_nan=or_nan) for x, y in zip(left, right, strict=True)]


def _combined(form: Form, outcome: Value, c: Value | None) -> Value:
    return outcome if c is None else BOOLEAN[form.logic](outcome, c)


@instruction(*_with_logic("setp", f"ftz?.{_TYPE} p|q"), where=_is_legal)
def setp(
    ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None
) -> tuple[Value, Value]:
    """Compare. `q` gets the opposite outcome, and each may be combined with `c`."""
    [outcome] = _outcomes(form, a, b)
    return _combined(form, outcome, c), _combined(form, ~outcome, c)


@instruction(
    *_with_logic("setp", "ftz?.f16 p"),
    *_with_logic("setp", "bf16 p"),
    *_with_logic("setp", "ftz?.f16x2 p|q"),
    *_with_logic("setp", "bf16x2 p|q"),
    where=_is_legal,
)
def setp_halves(
    ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None
) -> Value | list[Value]:
    """Compare halves. Of a pair, `p` is for the low one and `q` for the high one."""
    outcomes = [_combined(form, outcome, c) for outcome in _outcomes(form, a, b)]
    return outcomes if len(outcomes) > 1 else outcomes[0]


@instruction(
    *_with_logic("set", f"ftz?.{{dtype:u32|s32|f32|f16}}.{_TYPE} d:dtype"),
    *_with_logic("set", f"{{dtype:bf16}}.{_TYPE} d:dtype"),
    *_with_logic("set", "ftz?.{dtype:u16|s16|u32|s32|f16}.f16 d:dtype"),
    *_with_logic("set", "{dtype:bf16}.f16 d:dtype"),
    *_with_logic("set", "{dtype:u16|s16|u32|s32|bf16}.bf16 d:dtype"),
    *_with_logic("set", "ftz?.{dtype:u32|s32|f16x2}.f16x2 d:dtype"),
    *_with_logic("set", "{dtype:u32|s32|bf16x2}.bf16x2 d:dtype"),
    where=_is_legal,
)
def set_value(ir: Builder, form: Form, a: Value, b: Value, c: Value | None = None) -> Value:
    """Compare, and give all ones or 1.0 for true. Each half of a pair has its own result."""
    outcomes = _outcomes(form, a, b)
    lane = form.dtype.untyped.sized(form.dtype.bits // len(outcomes))
    true = ir.constant(lane, _ONE.get(formats.names(form)[0].removesuffix("x2"), -1))
    return formats.join([_combined(form, outcome, c).select(true, 0) for outcome in outcomes])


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
