"""Video instructions."""

import operator
import re
from collections.abc import Callable

from ptx2llvm.builder import Builder
from ptx2llvm.operands import BadOperand, Selected
from ptx2llvm.patterns import Form
from ptx2llvm.registry import UNDOCUMENTED, instruction, unsupported
from ptx2llvm.types import B32, B64, S32, U32, Type
from ptx2llvm.values import Value

_S64, _S128 = Type("s", 64), Type("s", 128)
_SOURCES = "{atype:u32|s32}.{btype:u32|s32}"
_TYPES = f"{{dtype:u32|s32}}.{_SOURCES}"
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_TEST = f"{{test:{'|'.join(_RELATIONS)}}}"
_A_AND_B = "a.part:atype, b.part:btype"
_OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "add": operator.add,
    "sub": operator.sub,
    "absdiff": lambda a, b: abs(a - b),
    "min": Value.min,
    "max": Value.max,
    "avrg": lambda a, b: (a + b + (a + b >= 0).to(a.type)) >> 1,
    "shl": operator.lshift,
    "shr": operator.rshift,
}
_SIZES = {"b": 8, "h": 16}


def _primary(form: Form, a: Value, b: Value) -> Value:
    if form.test:
        return a.compare(_RELATIONS[form.test], b).to(a.type)
    return _OPERATIONS[form.mnemonic[1:].rstrip("24")](a, b)


def _clamp(value: Value, kind: Type) -> Value:
    return value.max(kind.lowest).min(kind.highest)


def _part(selector: str) -> tuple[int, int]:
    """The size and the index of the byte, half or word that a scalar selector names."""
    if selector and not re.fullmatch("b[0-3]|h[01]", selector):
        raise BadOperand(f"'.{selector}' is not one of .b0 to .b3, .h0 and .h1")
    return (_SIZES[selector[0]], int(selector[1])) if selector else (32, 0)


def _extract(operand: Selected, kind: Type) -> Value:
    size, index = _part(operand.selector)
    return operand.value.field(operand.value.type.sized(size), index).to(kind)


def _merge(into: Value, value: Value, size: int, index: int) -> Value:
    mask = (1 << size) - 1 << size * index
    return into & ~mask | value.to(B32) << size * index & mask


def _refuse_negation(*operands: Selected) -> None:
    if any(operand.negated for operand in operands):
        raise BadOperand("only vmad can negate an operand")


def _scalar(*opcodes: str) -> list[str]:
    endings = (" d.part:b32, {}, c:b32?", ".{{second:add|min|max}} d.part:b32, {}, c:b32")
    return [opcode + ending.format(_A_AND_B) for opcode in opcodes for ending in endings]


@instruction(
    *_scalar(*(f"v{name}.{_TYPES}.sat?" for name in ("add", "sub", "absdiff", "min", "max"))),
    *_scalar(
        *(
            f"{name}.{{dtype:u32|s32}}.{{atype:u32|s32}}.{{btype:u32}}.sat?.{{mode:clamp|wrap}}"
            for name in ("vshl", "vshr")
        )
    ),
    *_scalar(f"vset.{_SOURCES}.{_TEST}"),
)
def scalar(ir: Builder, form: Form, d: str, a: Selected, b: Selected, c: Value | None) -> Value:
    """Operate on a byte, half or word of each source. Then combine with `c`, or merge into it."""
    _refuse_negation(a, b)
    if d and (c is None or form.second):
        raise BadOperand("a part of 'd' needs 'c', and excludes a secondary operation")
    left, right = _extract(a, _S64), _extract(b, _S64)
    if form.mode:
        right = right.min(32) if form.mode == "clamp" else right & 31
    result = _primary(form, left, right)
    if form.mnemonic == "vshl":
        result = result << 30 >> 30  # the intermediate result has 34 bits
    dtype, (size, index) = form.dtype or U32, _part(d)
    if form.sat:
        result = _clamp(result, dtype.sized(size))
    if c is None:
        return result.to(B32)
    if form.second:
        return _OPERATIONS[form.second](result, c.bitcast(dtype).to(_S64)).to(B32)
    return _merge(c, result, size, index)


@instruction(f"vmad.{_TYPES}.po?.sat?.{{scale:shr7|shr15}}? d:b32, {_A_AND_B}, c.part:b32")
def vmad(ir: Builder, form: Form, a: Selected, b: Selected, c: Selected) -> Value:
    """Multiply parts and add. The product or `c` may be negated, or `.po` adds one."""
    negates_product = a.negated != b.negated
    if form.po and (negates_product or c.negated):
        raise BadOperand("nothing can be negated with .po")
    if c.selector or (negates_product and c.negated):
        raise BadOperand("'c' has no parts, and cannot be negated together with the product")
    is_signed = S32 in (form.atype, form.btype) or negates_product or c.negated
    final = S32 if is_signed else U32
    product = _extract(a, _S128) * _extract(b, _S128)
    addend = c.value.bitcast(final).to(_S128)
    total = (-product if negates_product else product) + (-addend if c.negated else addend)
    total = total + bool(form.po) >> int(form.scale.removeprefix("shr") or 0)
    return (_clamp(total, final) if form.sat else total).to(B32)


def _positions(selector: str, lanes: int, limit: int) -> list[int]:
    """The digits of a selector or a mask, the lowest lane's first."""
    if not re.fullmatch(f"{'h' if lanes == 2 else 'b'}[0-{limit - 1}]+", selector):
        raise BadOperand(f"'.{selector}' does not select among {limit} parts")
    return [int(digit) for digit in reversed(selector[1:])]


def _gather(both: Value, operand: Selected, lanes: int, default: int) -> list[Value]:
    positions = list(range(default, default + lanes))
    if operand.selector:
        positions = _positions(operand.selector, lanes, 2 * lanes)
    if len(positions) != lanes:
        raise BadOperand(f"'.{operand.selector}' must select {lanes} parts")
    part = operand.value.type.sized(32 // lanes)
    return [both.field(part, position).to(S32) for position in positions]


@instruction(
    *(
        f"{opcode} d.part:b32, {_A_AND_B}, c:b32"
        for lanes in (2, 4)
        for opcode in (
            *(
                f"v{name}{lanes}.{_TYPES}.{{second:sat|add}}?"
                for name in ("add", "sub", "avrg", "absdiff", "min", "max")
            ),
            f"vset{lanes}.{_SOURCES}.{_TEST}.{{second:add}}?",
        )
    )
)
def simd(ir: Builder, form: Form, d: str, a: Selected, b: Selected, c: Value) -> Value:
    """Operate on two halves or four bytes. Those in the mask replace parts of `c`, or add to it."""
    _refuse_negation(a, b)
    lanes = int(form.mnemonic[-1])
    mask = _positions(d, lanes, lanes) if d else list(range(lanes))
    if mask != sorted(set(mask)):
        raise BadOperand(f"the digits of the mask '.{d}' must fall")
    both = ir.concatenate([a.value, b.value]).bitcast(B64)
    left, right = _gather(both, a, lanes, 0), _gather(both, b, lanes, lanes)
    for lane in mask:
        result = _primary(form, left[lane], right[lane])
        if form.second == "sat":
            result = _clamp(result, form.dtype.sized(32 // lanes))
        c = c + result if form.second == "add" else _merge(c, result, 32 // lanes, lane)
    return c


unsupported(*(f"vset{lanes}.{{test:lo|ls|hi|hs}}.*" for lanes in ("", 2, 4)), why=UNDOCUMENTED)
