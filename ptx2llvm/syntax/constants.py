"""Literals and constant expressions, which are evaluated as they are parsed."""

import ctypes
import operator
import re
import struct
import sys
from typing import Any, NamedTuple

from ptx2llvm.syntax.tokens import Tokens


class Constant(NamedTuple):
    """`kind` is s64, u64, f64 or, for a `0f` literal alone, f32."""

    kind: str
    value: Any
    bits: int | None = None
    """The encoding that a `0d` or `0f` literal spelled, which keeps the payload of a NaN."""

    @property
    def is_integer(self) -> bool:
        """Whether this is an integer."""
        return self.kind in ("s64", "u64")

    def encoding(self, *, single: bool) -> int:
        """The bits of a float, in single or double precision."""
        if self.bits is not None and single == (self.kind == "f32"):
            return self.bits
        # ctypes rounds what is too large to infinity, where `struct` would raise an error.
        number = ctypes.c_float(self.value) if single else ctypes.c_double(self.value)
        return int.from_bytes(bytes(number), sys.byteorder)


_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, row in enumerate(_LEVELS) for symbol in row.split()}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_INTEGER = re.compile(r"(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9][0-9]{0,19}))(U?)")
_ENCODED_FLOAT = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_RADIXES = (16, 2, 8, 10)


def _integer(kind: str, value: int) -> Constant:
    """A value, wrapped to the range of s64 or u64."""
    bias = 2**63 if kind == "s64" else 0
    return Constant(kind, (value + bias) % 2**64 - bias)


def expression(tokens: Tokens) -> Constant:
    """Parse and evaluate a constant expression."""
    condition = _binary(tokens, 0)
    if not tokens.accept("?"):
        return condition
    with tokens.nested():
        if_true = expression(tokens)
        tokens.expect(":")
        if_true, if_false = _converted(tokens, if_true, expression(tokens))
    return if_true if _integer_value(tokens, condition) else if_false


def integer_expression(tokens: Tokens) -> int:
    """Parse and evaluate an expression that must be an integer, as s64."""
    value: int = _integer("s64", _integer_value(tokens, expression(tokens))).value
    return value


def literal(tokens: Tokens) -> Constant:
    """Parse one number."""
    text = tokens.text
    if tokens.kind == "real":
        constant = Constant("f64", float(text))
    elif text == "WARP_SZ":
        constant = Constant("s64", 32)
    elif _ENCODED_FLOAT.fullmatch(text):
        kind, layout = ("f32", ">f") if text[1] in "fF" else ("f64", ">d")
        [number] = struct.unpack(layout, bytes.fromhex(text[2:]))
        constant = Constant(kind, number, int(text[2:], 16))
    elif match := _INTEGER.fullmatch(text):
        *spellings, suffix = match.groups()
        [value] = (int(d, radix) for d, radix in zip(spellings, _RADIXES, strict=True) if d)
        if value >= 2**64:
            raise tokens.fault("the number does not fit in 64 bits")
        constant = Constant("u64" if suffix or value >= 2**63 else "s64", value)
    else:
        raise tokens.fault("not a valid number" if tokens.kind == "number" else "expected a value")
    tokens.take()
    return constant


def _binary(tokens: Tokens, lowest: int) -> Constant:
    left = _unary(tokens)
    while _PRECEDENCE.get(tokens.text, -1) >= lowest:
        symbol = tokens.take()
        with tokens.nested():
            left = _apply(tokens, symbol, left, _binary(tokens, _PRECEDENCE[symbol] + 1))
    return left


def _unary(tokens: Tokens) -> Constant:
    if tokens.text not in ("+", "-", "!", "~", "("):
        return literal(tokens)
    symbol = tokens.take()
    with tokens.nested():
        if symbol != "(":
            return _prefixed(tokens, symbol, _unary(tokens))
        if tokens.text in (".s64", ".u64"):
            kind = tokens.take()[1:]
            tokens.expect(")")
            return _integer(kind, _integer_value(tokens, _unary(tokens)))
        inner = expression(tokens)
        tokens.expect(")")
        return inner


def _prefixed(tokens: Tokens, symbol: str, operand: Constant) -> Constant:
    if symbol == "+":
        return operand
    if symbol == "-" and operand.kind == "f64":
        return Constant("f64", -operand.value)
    value = _integer_value(tokens, operand)
    if symbol == "-":
        return _integer(operand.kind, -value)
    return _integer("u64", ~value) if symbol == "~" else _integer("s64", not value)


def _integer_value(tokens: Tokens, constant: Constant) -> int:
    if not constant.is_integer:
        raise tokens.fault("the expression before this needs an integer")
    value: int = constant.value
    return value


def _converted(tokens: Tokens, left: Constant, right: Constant) -> tuple[Constant, Constant]:
    """The manual's usual arithmetic conversions."""
    if left.kind == right.kind == "f64":
        return left, right
    kind = "s64" if left.kind == right.kind else "u64"
    a, b = _integer_value(tokens, left), _integer_value(tokens, right)
    return _integer(kind, a), _integer(kind, b)


def _apply(tokens: Tokens, symbol: str, left: Constant, right: Constant) -> Constant:
    if symbol in ("<<", ">>"):
        value, count = _integer_value(tokens, left), _integer_value(tokens, right) % 64
        return _integer(left.kind, value << count if symbol == "<<" else value >> count)
    left, right = _converted(tokens, left, right)
    if symbol in _COMPARISONS:
        return _integer("s64", _COMPARISONS[symbol](left.value, right.value))
    if symbol in ("/", "%") and right.value == 0:
        raise tokens.fault("the expression before this divides by zero")
    if left.kind == "f64" and symbol in ("+", "-", "*", "/"):
        return Constant("f64", _ARITHMETIC.get(symbol, operator.truediv)(left.value, right.value))
    a, b = _integer_value(tokens, left), _integer_value(tokens, right)
    if symbol in ("&&", "||"):
        return _integer("s64", bool(a and b if symbol == "&&" else a or b))
    if symbol == "%":
        return _integer("u64", (a % 2**64) % (b % 2**64))
    if symbol == "/":
        return _integer(left.kind, abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1))
    return _integer(left.kind, (_ARITHMETIC | _BITWISE)[symbol](a, b))
