"""Vector moves, logic, shifts and bit fields."""

from gfxsim.instructions import bit_fields
from gfxsim.instructions.bit_fields import wrapped
from gfxsim.kinds import B16, B32, B64, I16, I32, I64, MASK, U16, U32, T
from gfxsim.lanes import Lanes, first_of, where
from gfxsim.plan import Plan, also_spelled, instruction
from gfxsim.syntax import Instruction
from gfxsim.vector import OPERATIONS, Output, run, source_place, vector_op
from kermes.status import EXACT


@vector_op("v_mov_{t}", over=(B16, B32, B64), dst=T, src=(T,), status=EXACT)
def v_mov(a: Lanes) -> Lanes:
    """Copy."""
    return a


also_spelled(v_mov_b32="v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32")


@instruction("v_swap_b32 v_swap_b16", status=EXACT)
def v_swap(plan: Plan, parsed: Instruction) -> None:
    """Exchange two registers."""
    move = OPERATIONS[parsed.mnemonic.replace("swap", "mov")]
    first, second, kept = *parsed.operands, plan.temporary()
    for result, source in ((kept, first), (first, second), (second, kept)):
        run(plan, move, [result], [source_place(plan, source, move.src[0])], Output())


@vector_op("v_cndmask_{t}", over=(B16, B32), dst=T, src=(T, T, MASK), status=EXACT)
def v_cndmask(a: Lanes, b: Lanes, second: Lanes) -> Lanes:
    """The second source in the lanes of a mask, and the first in the others."""
    return where(second, b, a)


@vector_op("v_not_{t}", over=(B16, B32), dst=T, src=(T,), status=EXACT)
def v_not(a: Lanes) -> Lanes:
    """Invert each bit."""
    return ~a


@vector_op("v_and_{t}", over=(B16, B32), dst=T, src=(T, T), status=EXACT)
def v_and(a: Lanes, b: Lanes) -> Lanes:
    """Bitwise and."""
    return a & b


@vector_op("v_or3_b32", dst=B32, src=(B32, B32, B32), status=EXACT)
@vector_op("v_or_{t}", over=(B16, B32), dst=T, src=(T, T), status=EXACT)
def v_or(a: Lanes, b: Lanes, c: Lanes | int = 0) -> Lanes:
    """Bitwise or."""
    return a | b | c


@vector_op("v_xor3_b32", dst=B32, src=(B32, B32, B32), status=EXACT)
@vector_op("v_xor_{t}", over=(B16, B32), dst=T, src=(T, T), status=EXACT)
def v_xor(a: Lanes, b: Lanes, c: Lanes | int = 0) -> Lanes:
    """Bitwise exclusive or."""
    return a ^ b ^ c


@vector_op("v_xnor_b32", dst=B32, src=(B32, B32), status=EXACT)
def v_xnor(a: Lanes, b: Lanes) -> Lanes:
    """The bits that are equal."""
    return ~(a ^ b)


@vector_op("v_and_or_b32", dst=B32, src=(B32, B32, B32), status=EXACT)
def v_and_or(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """And, then or."""
    return (a & b) | c


@vector_op("v_bfi_b32", dst=B32, src=(B32, B32, B32), status=EXACT)
def v_bfi(mask: Lanes, inside: Lanes, outside: Lanes) -> Lanes:
    """Take each bit from one of two values."""
    return (mask & inside) | (~mask & outside)


@vector_op("v_lshlrev_b16", dst=B16, src=(U16, B16), status=EXACT)
@vector_op("v_lshlrev_{t}", over=(B32, B64), dst=T, src=(U32, T), status=EXACT)
def v_lshlrev(count: Lanes, a: Lanes) -> Lanes:
    """Shift left, by a count modulo the width."""
    return a << wrapped(count, a)


@vector_op("v_lshrrev_b16", dst=B16, src=(U16, B16), status=EXACT)
@vector_op("v_lshrrev_{t}", over=(B32, B64), dst=T, src=(U32, T), status=EXACT)
@vector_op("v_ashrrev_i16", dst=I16, src=(U16, I16), status=EXACT)
@vector_op("v_ashrrev_{t}", over=(I32, I64), dst=T, src=(U32, T), status=EXACT)
def v_shrrev(count: Lanes, a: Lanes) -> Lanes:
    """Shift right, by a count modulo the width."""
    return a >> wrapped(count, a)


@vector_op("v_lshl_or_b32", dst=B32, src=(B32, U32, B32), status=EXACT)
def v_lshl_or(a: Lanes, count: Lanes, b: Lanes) -> Lanes:
    """Shift left, then or."""
    return v_lshlrev(count, a) | b


@vector_op("v_alignbit_b32", dst=U32, src=(U32, U32, U32), status=EXACT)
def v_alignbit(hi: Lanes, lo: Lanes, count: Lanes) -> Lanes:
    """Take 32 bits from the pair hi:lo, starting at bit `count` modulo 32."""
    return hi.intrinsic("fshr", lo, count)


@vector_op("v_alignbyte_b32", dst=U32, src=(U32, U32, U32), status=EXACT)
def v_alignbyte(hi: Lanes, lo: Lanes, count: Lanes) -> Lanes:
    """Take 32 bits from the pair hi:lo, starting at byte `count` modulo 4."""
    return v_alignbit(hi, lo, count * 8)


@vector_op("v_bfe_{t}", over=(U32, I32), dst=T, src=(T, U32, U32), status=EXACT)
def v_bfe(a: Lanes, first: Lanes, width: Lanes) -> Lanes:
    """Extract a field, whose first bit and width are modulo 32."""
    return bit_fields.extract(a, first, width & 31)


@vector_op("v_bfm_b32", dst=U32, src=(U32, U32), status=EXACT)
def v_bfm(width: Lanes, first: Lanes) -> Lanes:
    """Make a run of ones."""
    return bit_fields.ones(width.like(1), width, first)


@vector_op("v_bfrev_b32", dst=U32, src=(U32,), status=EXACT)
def v_bfrev(a: Lanes) -> Lanes:
    """Reverse the bits."""
    return a.intrinsic("bitreverse")


@vector_op("v_bcnt_u32_b32", dst=U32, src=(U32, U32), status=EXACT)
def v_bcnt(a: Lanes, b: Lanes) -> Lanes:
    """Count the ones, and add."""
    return a.intrinsic("ctpop") + b


vector_op("v_clz_i32_u32 v_ffbh_u32", dst=U32, src=(U32,), status=EXACT)(bit_fields.leading_zeros)
vector_op("v_ctz_i32_b32 v_ffbl_b32", dst=U32, src=(U32,), status=EXACT)(bit_fields.trailing_zeros)
vector_op("v_cls_i32 v_ffbh_i32", dst=U32, src=(I32,), status=EXACT)(bit_fields.leading_sign_bits)


@vector_op("v_perm_b32", dst=U32, src=(U32, U32, U32), status=EXACT)
def v_perm(hi: Lanes, lo: Lanes, selectors: Lanes) -> Lanes:
    """Choose each byte: 0 to 7 one of hi:lo, 8 to 11 the sign of a half, 12 zeros, more ones."""
    result = lo.like(0)
    for first in range(0, 32, 8):
        choice = selectors.field(first, 8)
        byte = where((choice & 4).eq(0), lo, hi) >> (choice & 3) * 8
        half = where((choice & 2).eq(0), lo, hi) << (~choice & 1) * 16
        sign = (half.view(I32) >> 31).bits()
        chosen = first_of(
            (choice < 8, byte), (choice < 12, sign), (choice.eq(12), 0), otherwise=lo.like(255)
        )
        result |= (chosen & 255) << first
    return result
