"""Floats of 8 bits: their formats, their conversions, and their dot products."""

import functools
import itertools
import math
import struct

from gfxsim.instructions.floats import exponent_field, is_infinite
from gfxsim.kinds import F32, F64, U8, U16, U32, U64, Kind
from gfxsim.lanes import Lanes, clip, concatenate, first_of, greater, lesser, where
from gfxsim.plan import Plan, declare
from gfxsim.syntax import Instruction
from gfxsim.vector import OPERATIONS, Emitter, Operation, add_operation, lower_vector, vector_op
from kermes.status import EXACT, Differs

FP8, BF8 = Kind("fp8", 8, True, 3), Kind("bf8", 8, True, 2)
"""E4M3 and E5M2 as the Open Compute Project defines them, and as RDNA 4 has them."""
FP8_FNUZ, BF8_FNUZ = FP8._replace(name="fp8_fnuz"), BF8._replace(name="bf8_fnuz")
"""CDNA 3's: half the value, no infinities, and the one NaN in place of -0."""

_UNSIGNED_ZERO = (FP8_FNUZ, BF8_FNUZ)
_FP16_OVFL = 1 << 23  # in MODE
# The greatest finite magnitude, what an overflow gives, and what a NaN gives.
_SPECIAL_BYTES = {
    FP8: (0x7E, 0x7F, 0xFF),
    BF8: (0x7B, 0x7C, 0xFE),
    **dict.fromkeys(_UNSIGNED_ZERO, (0x7F, 0x80, 0x80)),
}


def _byte_as_float(kind: Kind, byte: int) -> float:
    exponent, fraction = divmod(byte & 0x7F, 1 << kind.fraction_bits)
    unsigned_zero = kind in _UNSIGNED_ZERO
    if (unsigned_zero and byte == 0x80) or (kind == FP8 and byte & 0x7F == 0x7F):
        return math.nan
    if kind == BF8 and exponent == 31:
        size = math.nan if fraction else math.inf
    else:
        significand = (exponent > 0) + fraction / (1 << kind.fraction_bits)
        size = math.ldexp(significand, max(exponent, 1) - kind.bias - unsigned_zero)
    return -size if byte & 0x80 else size


def from_byte(kind: Kind, bits: Lanes) -> Lanes:
    """The low byte of each word, as an F32."""
    floats = struct.pack("<256f", *(_byte_as_float(kind, byte) for byte in range(256)))
    return bits.step.gather(bits.step.table(floats), (bits & 255) * 4, F32)


def _to_byte(kind: Kind, value: Lanes, random: Lanes | None = None) -> Lanes:
    """Round to nearest even, or by adding the top random bits and truncating."""
    dropped = F32.fraction_bits - kind.fraction_bits
    exponent = exponent_field(value) - (F32.bias - kind.bias - (kind in _UNSIGNED_ZERO))
    significand = value.bits().field(0, F32.fraction_bits) | 1 << F32.fraction_bits
    below_normal = clip(1 - exponent, 0, 31).bits()
    if random is None:
        shift = lesser(below_normal + dropped, 31)
        almost_half = (significand.like(1) << shift - 1) - 1
        units = (significand + almost_half + ((significand >> shift) & 1)) >> shift
    else:
        units = ((significand >> below_normal) + (random >> 32 - dropped)) >> dropped
    magnitude = units + (greater(exponent - 1, 0) << kind.fraction_bits)

    greatest, overflow, nan = _SPECIAL_BYTES[kind]
    saturates = (value.step.get("mode") & _FP16_OVFL).ne(0).spread(value.count)
    magnitude = first_of(
        (is_infinite(value) | ((magnitude > greatest) & ~saturates), overflow),
        otherwise=lesser(magnitude, greatest),
    )
    signed = magnitude | (value.bits() >> 24) & 0x80
    if kind in _UNSIGNED_ZERO:
        signed = where(magnitude.eq(0), 0, signed)
    return where(value.is_nan(), nan, signed)


def _widen_pair(kind: Kind, bits: Lanes) -> Lanes:
    return concatenate(from_byte(kind, bits >> 8), from_byte(kind, bits))


def _narrow_pair(kind: Kind, low: Lanes, high: Lanes) -> Lanes:
    return concatenate(_to_byte(kind, high).astype(U8), _to_byte(kind, low).astype(U8))


# By mnemonic: the result, the sources, the emitter and the description.
_CONVERSIONS: dict[str, tuple[Kind, tuple[Kind, ...], Emitter, str]] = {
    "v_cvt_f32_{}": (F32, (U32,), from_byte, "Convert one byte."),
    "v_cvt_pk_f32_{}": (U64, (U32,), _widen_pair, "Convert the two bytes of a half."),
    "v_cvt_pk_{}_f32": (U16, (F32, F32), _narrow_pair, "Round two floats to nearest, into a half."),
    "v_cvt_sr_{}_f32": (U32, (F32, U32), _to_byte, "Round as random bits say, into one byte."),
}


def _lower_conversion(form: str, kind: Kind, plan: Plan, parsed: Instruction) -> None:
    """Generations spell the choice of a byte or a half differently. SDWA's way serves for all."""
    name = form.format(f"{kind}_fnuz" if plan.generation.unsigned_zero else kind)
    operation, modifiers = OPERATIONS[name], parsed.modifiers
    if form == "v_cvt_sr_{}_f32":
        *_, odd, high = parsed.numbers("op_sel", [0, 0])
        modifiers["dst_sel"] = f"BYTE_{parsed.number('byte_sel', odd + 2 * high)}"
        modifiers["dst_unused"] = "UNUSED_PRESERVE"
    elif "byte_sel" in modifiers:
        modifiers["src0_sel"] = f"BYTE_{parsed.number('byte_sel')}"
    elif form == "v_cvt_pk_f32_{}" and parsed.numbers("op_sel", [0])[0]:
        parsed.operands[1] = parsed.operands[1]._replace(high=False)  # or `.h` would say it again
        modifiers["src0_sel"] = "WORD_1"
    lower_vector(plan, parsed, operation, range(len(operation.src)))


def _declare_conversion(form: str) -> None:
    result, sources, convert, doc = _CONVERSIONS[form]
    for kind in _SPECIAL_BYTES:
        emitter = functools.update_wrapper(functools.partial(convert, kind), convert)
        add_operation(
            Operation(form.format(kind), (result,), sources, emitter, keeps_high_half=True)
        )
    for kind in (FP8, BF8):
        declare(form.format(kind), functools.partial(_lower_conversion, form, kind), doc, EXACT)


def _declare_dot(first: Kind, second: Kind) -> None:
    status = Differs("the sum is rounded once")

    @vector_op(f"v_dot4_f32_{first}_{second}", dst=F32, src=(U32, U32, F32), status=status)
    def v_dot4(a: Lanes, b: Lanes, total: Lanes) -> Lanes:
        """Add the products of the bytes of two words."""
        total = total.astype(F64)
        for at in range(0, 32, 8):
            total += (from_byte(first, a >> at) * from_byte(second, b >> at)).astype(F64)
        return total


for _form in _CONVERSIONS:
    _declare_conversion(_form)
for _first, _second in itertools.product((FP8, BF8), repeat=2):
    _declare_dot(_first, _second)
