"""Operands in the 16-bit and packed formats, taken apart into lanes and put together again."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir as llvm

from ptx2llvm import rounding
from ptx2llvm.patterns import Form
from ptx2llvm.types import B16, TYPES
from ptx2llvm.values import Value

Lanes = list[Value]
"""One or two values, the low one first. A bf16 is held as an f32."""


def names(form: Form) -> list[str]:
    """A form's types as they are spelled, which tells apart the formats that share a register."""
    return [modifier for modifier in str(form).split(".") if modifier in TYPES]


def split(name: str, a: Value) -> Lanes:
    """The lanes of an operand."""
    element = name.removesuffix("x2")
    lanes = a.ir.unpack(a.raw, TYPES[element], 1 if element == name else 2)
    return [rounding.from_bf16(lane) for lane in lanes] if element == "bf16" else lanes


def encode(name: str, lane: Value, mode: str = "") -> Value:
    """One lane as it is stored. With no rounding `mode`, its value must fit."""
    element = name.removesuffix("x2")
    if element == "bf16":
        return rounding.to_bf16(lane, mode)
    return rounding.narrow(lane, TYPES[element], mode)


def join(parts: Sequence[Value]) -> Value:
    """Encoded lanes as the bits of one register."""
    ir, size = parts[0].ir, parts[0].type.bits * len(parts)
    return Value(ir, ir.pack(parts, llvm.IntType(size)), B16.sized(size))


def canonical_where(is_nan: Value, encoded: Value) -> Value:
    """The bits of an encoded lane, or of PTX's canonical NaN."""
    return encoded.bits.unless(is_nan, (1 << encoded.type.bits - 1) - 1)


def together(operation: str, *operands: Lanes, **options: Any) -> Lanes:
    """Apply an LLVM instruction or an `llvm.` intrinsic to all lanes, as a vector if they are."""
    first, count = operands[0][0], len(operands[0])
    ir, kind = first.ir, first.type
    held_as = llvm.VectorType(first.raw.type, count) if count > 1 else first.raw.type
    arguments = [ir.pack(lanes, held_as) for lanes in operands]
    if operation.startswith("llvm."):
        suffix = f"v{count}{kind}" if count > 1 else str(kind)
        raw = ir.call(f"{operation}.{suffix}", held_as, arguments)
    else:
        raw = getattr(ir.llvm, operation)(*arguments, **options)
    return ir.unpack(raw, kind, count)
