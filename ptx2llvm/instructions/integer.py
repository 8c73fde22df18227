"""Integer arithmetic."""

from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import Type
from ptx2llvm.values import Value

_TYPE = "{type:u16|u32|u64|s16|s32|s64}"
_WIDENABLE = "{type:u16|u32|s16|s32}"
_SIGN_BITS = 0x80808080
_DOT_TYPES = "{atype:u32|s32}.{btype:u32|s32}"


def product_half(half: str, a: Value, b: Value) -> Value:
    """The `lo` or `hi` half of a full product."""
    return a * b if half == "lo" else (a.widened() * b.widened()).field(a.type, 1)


def _sum(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    return ir.intrinsic("sadd.sat", a, b) if form.sat else a + b


@instruction(f"add.{_TYPE} d, a, b", "add.sat.s32 d, a, b")
def add(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Add."""
    return _sum(ir, form, a, b)


@instruction(f"sub.{_TYPE} d, a, b", "sub.sat.s32 d, a, b")
def sub(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Subtract."""
    return ir.intrinsic("ssub.sat", a, b) if form.sat else a - b


@instruction(f"mul.{{half:lo|hi}}.{_TYPE} d, a, b", f"mul.wide.{_WIDENABLE} d:wide, a, b")
def mul(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Multiply, and keep one half of the product or all of it."""
    return a.widened() * b.widened() if form.wide else product_half(form.half, a, b)


@instruction(
    f"mad.{{half:lo|hi}}.{_TYPE} d, a, b, c",
    f"mad.wide.{_WIDENABLE} d:wide, a, b, c:wide",
    "mad.{half:hi}.sat.s32 d, a, b, c",
)
def mad(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Multiply and add."""
    return _sum(ir, form, mul(ir, form, a, b), c)


@instruction("mul24.{half:lo|hi}.{type:u32|s32} d, a, b")
def mul24(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Multiply the low 24 bits, and keep the low or the high 32 of the 48."""
    a, b = a << 8 >> 8, b << 8 >> 8
    return a * b if form.half == "lo" else (a.widened() * b.widened() >> 16).to(form.type)


@instruction("mad24.{half:lo|hi}.{type:u32|s32} d, a, b, c", "mad24.{half:hi}.sat.s32 d, a, b, c")
def mad24(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Multiply the low 24 bits, and add."""
    return _sum(ir, form, mul24(ir, form, a, b), c)


@instruction(f"sad.{_TYPE} d, a, b, c")
def sad(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Add an absolute difference."""
    return a.max(b) - a.min(b) + c


@instruction(f"div.{_TYPE} d, a, b", f"rem.{_TYPE} d, a, b")
def divide(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Divide, rounding towards zero. PTX leaves division by zero open; here it gives all ones."""
    # Both cases are undefined behaviour in LLVM. Dividing by 1 gives the wrapped overflow.
    undefined = b.eq(0) | a.eq(form.type.lowest) & b.eq(-1) if form.type.is_signed else b.eq(0)
    divisor = b.unless(undefined, 1)
    return (a / divisor if form.mnemonic == "div" else a % divisor).unless(b.eq(0), -1)


@instruction("abs.{type:s16|s32|s64} d, a")
def absolute(ir: Builder, form: Form, a: Value) -> Value:
    """The absolute value."""
    return abs(a)


@instruction("neg.{type:s16|s32|s64} d, a")
def negate(ir: Builder, form: Form, a: Value) -> Value:
    """Negate."""
    return -a


@instruction(
    f"min.{_TYPE} d, a, b", "min.relu.s32 d, a, b", f"max.{_TYPE} d, a, b", "max.relu.s32 d, a, b"
)
def extreme(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """The lesser or the greater, and with `.relu` at least zero."""
    result = a.min(b) if form.mnemonic == "min" else a.max(b)
    return result.max(0) if form.relu else result


@instruction(
    *(f"{name}.{{pair:u16x2|s16x2}} d:b32, a:b32, b:b32" for name in ("add", "min", "max")),
    *(f"{name}.relu.{{pair:s16x2}} d:b32, a:b32, b:b32" for name in ("min", "max")),
)
def on_halves(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """The same for each half of a word."""
    half, operation = Type(form.pair[0], 16), add if form.mnemonic == "add" else extreme
    return ir.concatenate([operation(ir, form, a.field(half, n), b.field(half, n)) for n in (0, 1)])


@instruction(
    f"dp4a.{_DOT_TYPES} d:b32, a:atype, b:btype, c:b32",
    f"dp2a.{{half:lo|hi}}.{_DOT_TYPES} d:b32, a:atype, b:btype, c:b32",
)
def dot_product(ir: Builder, form: Form, a: Value, b: Value, c: Value) -> Value:
    """Add the dot product of the bytes or halves of `a` with bytes of `b`."""
    if form.mnemonic == "dp4a" and a.type == b.type:
        return ir.primitive(f"dot4_{a.type}", a, b, c)
    if form.mnemonic == "dp4a":
        # An unsigned byte is itself less 128, which is a signed one, minus -128.
        signed, unsigned = (a, b) if a.type.is_signed else (b, a)
        lowered = ir.primitive("dot4_s32", signed, unsigned ^ _SIGN_BITS, c)
        return lowered - ir.primitive("dot4_s32", signed, _SIGN_BITS, 0)
    first_byte = 2 if form.half == "hi" else 0
    for index in range(2):
        left = a.field(Type(a.type.kind, 16), index)
        right = b.field(Type(b.type.kind, 8), first_byte + index)
        c += left.to(c.type) * right.to(c.type)
    return c
