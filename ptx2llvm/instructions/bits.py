"""Counting, finding and moving bits and bytes."""

from ptx2llvm.builder import Builder
from ptx2llvm.instructions.shift import shift_left, shift_right
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import PRED, U32, U64, Type
from ptx2llvm.values import Value

# For each of prmt's modes, the generic selectors that the low two bits of `c` choose from.
_PERMUTATIONS = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}


def _leading_zeros(a: Value) -> Value:
    return a.ir.intrinsic("ctlz", a, a.ir.constant(PRED, False)).to(U32)


def lowest_set_bit(a: Value) -> Value:
    """The position of the lowest bit that is set, or the width if none is."""
    return a.ir.intrinsic("cttz", a, a.ir.constant(PRED, False))


def _low_bits(ir: Builder, kind: Type, count: Value) -> Value:
    """A mask of `count` bits, for any count."""
    return ~shift_left(ir.constant(kind, -1), count)


def _extend(a: Value, length: Value) -> Value:
    """The low `length` bits, extended as the type asks, for any length."""
    if not a.type.is_signed:
        return a & _low_bits(a.ir, a.type, length)
    spare = a.type.bits - length.min(a.type.bits)
    return shift_right(shift_left(a, spare), spare)


@instruction("popc.{type:b32|b64} d:u32, a")
def popc(ir: Builder, form: Form, a: Value) -> Value:
    """Count the bits that are set."""
    return ir.intrinsic("ctpop", a).to(U32)


@instruction("clz.{type:b32|b64} d:u32, a")
def clz(ir: Builder, form: Form, a: Value) -> Value:
    """Count leading zeros."""
    return _leading_zeros(a)


@instruction("brev.{type:b32|b64} d, a")
def brev(ir: Builder, form: Form, a: Value) -> Value:
    """Reverse the bits."""
    return ir.intrinsic("bitreverse", a)


@instruction("bfind.shiftamt?.{type:u32|u64|s32|s64} d:u32, a")
def bfind(ir: Builder, form: Form, a: Value) -> Value:
    """Find the highest bit that is not a sign bit."""
    top = a.type.bits - 1
    magnitude = a ^ a >> top if a.type.is_signed else a
    zeros = _leading_zeros(magnitude)
    return (zeros if form.shiftamt else top - zeros).unless(magnitude.eq(0), -1)


@instruction("fns.b32 d, mask, base:u32, offset:s32")
def fns(ir: Builder, form: Form, mask: Value, base: Value, offset: Value) -> Value:
    """Find the `offset`th set bit, counting up or down from bit `base`."""
    base &= 31
    downwards = offset < 0
    # Line the candidates up from bit 0, then search by halves.
    candidates = downwards.select(ir.intrinsic("bitreverse", mask << 31 - base), mask >> base)
    candidates = candidates.unless(offset.eq(0), candidates & 1)
    rank = abs(offset).bitcast(U32).max(1)
    missing = rank > ir.intrinsic("ctpop", candidates)
    distance = ir.constant(U32, 0)
    for step in (16, 8, 4, 2, 1):
        further = distance + step
        passed = ir.intrinsic("ctpop", candidates << 32 - further)
        distance = distance.unless(passed < rank, further)
    return downwards.select(base - distance, base + distance).unless(missing, -1)


@instruction("bfe.{type:u32|u64|s32|s64} d, a, position:u32, length:u32")
def bfe(ir: Builder, form: Form, a: Value, position: Value, length: Value) -> Value:
    """Extract a bit field."""
    is_plain = a.type.bits == 64 or length.known is not None  # LLVM selects the best code itself
    position, length = position & 255, length & 255
    shifted = shift_right(a, position)
    if is_plain:
        return _extend(shifted, length)
    field = ir.primitive(f"bit_field_{a.type}", a, position.min(31), length & 31).bitcast(a.type)
    return field.unless(length >= 32 if a.type.is_signed else (position | length) >= 32, shifted)


@instruction("bfi.{type:b32|b64} d, field, into, position:u32, length:u32")
def bfi(
    ir: Builder, form: Form, field: Value, into: Value, position: Value, length: Value
) -> Value:
    """Insert a bit field."""
    position &= 255
    mask = shift_left(_low_bits(ir, form.type, length & 255), position)
    return into & ~mask | shift_left(field, position) & mask


@instruction("szext.{mode:clamp|wrap}.{type:u32|s32} d, a, length:u32")
def szext(ir: Builder, form: Form, a: Value, length: Value) -> Value:
    """Extend the low bits."""
    return _extend(a, length & 31 if form.mode == "wrap" else length)


@instruction("bmsk.{mode:clamp|wrap}.b32 d, position:u32, length:u32")
def bmsk(ir: Builder, form: Form, position: Value, length: Value) -> Value:
    """Make a mask for a bit field."""
    if form.mode == "wrap":
        position, length = position & 31, length & 31
    return shift_left(_low_bits(ir, form.type, length), position)


def _fill_bytes(a: Value) -> Value:
    """Copy the lowest bit of each byte to the whole byte."""
    return a.ir.primitive("permute_bytes", 0xFF00, 0, a & 0x01010101)


@instruction(f"prmt.b32.{{mode:{'|'.join(_PERMUTATIONS)}}}? d, lo, hi, selector:u32")
def prmt(ir: Builder, form: Form, lo: Value, hi: Value, selector: Value) -> Value:
    """Pick four of eight bytes, or their signs."""
    if form.mode:
        table = sum(row << 16 * index for index, row in enumerate(_PERMUTATIONS[form.mode]))
        selector = (ir.constant(U64, table) >> (selector & 3) * 16).to(U32) & 0x7777
    pairs = selector & 0xFF | (selector & 0xFF00) << 8
    nibbles = (pairs | pairs << 4) & 0x0F0F0F0F
    picked = ir.primitive("permute_bytes", lo, hi, nibbles & 0x07070707)
    # This product folds where the selector is a constant, as it mostly is.
    wants_sign, signs = (nibbles >> 3 & 0x01010101) * 0xFF, _fill_bytes(picked >> 7)
    return picked & ~wants_sign | signs & wants_sign
