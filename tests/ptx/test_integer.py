"""Integer, bit, logic, shift and carry instructions, against Python's integers."""

import operator

import pytest

from ptx2llvm.instructions import bits, carry, integer, logic, shift
from ptx2llvm.types import B16, B32, B64, PRED, U32, Type
from tests.ptx import batch, samples, scalar

BOOLEAN = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def saturated(form, value):
    return max(-(2**31), min(value, 2**31 - 1)) if form.sat else value


def product(form, a, b):
    return a * b >> form.type.bits if form.half == "hi" else a * b


def product24(form, a, b):
    kind = form.type.sized(24)
    whole = samples.decode(kind, a % 2**24) * samples.decode(kind, b % 2**24)
    return whole >> 16 if form.half == "hi" else whole


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def parts(kind, value, size):
    part = Type(kind.kind, size)
    return [samples.decode(part, (value >> at) % 2**size) for at in range(0, 32, size)]


def dp2a(form, a, b, c):
    chosen = parts(form.btype, b, 8)[slice(0, 2) if form.half == "lo" else slice(2, 4)]
    return c + sum(map(operator.mul, parts(form.atype, a, 16), chosen))


def bfind(form, a):
    position = (~a if a < 0 else a).bit_length() - 1
    return form.type.bits - 1 - position if form.shiftamt and position >= 0 else position


def fns(form, mask, base, offset):
    if base > 31:
        return None
    span = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [position for position in span if mask >> position & 1]
    rank = max(abs(offset), 1)
    return found[rank - 1] if rank <= len(found) else -1


def bfe(form, a, position, length):
    position, length, top = position & 255, length & 255, form.type.bits - 1
    fill = a >> min(position + length - 1, top) & 1 if form.type.is_signed and length else 0
    inside = [a >> position + i & 1 for i in range(length) if position + i <= top]
    return sum(bit << i for i, bit in enumerate(inside + [fill] * (top + 1 - len(inside))))


def bfi(form, field, into, position, length):
    for i in range(length & 255):
        at = (position & 255) + i
        into = into & ~(1 << at) | (field >> i & 1) << at
    return into


def limited(form, count):
    return count & 31 if form.mode == "wrap" else min(count, 32)


def szext(form, a, length):
    length = limited(form, length)
    return samples.decode(form.type.sized(length), a % 2**length) if length else 0


def prmt(form, lo, hi, selector):
    source, low = (hi << 32 | lo).to_bytes(8, "little"), selector & 3
    result = []
    for i in range(4):
        nibble = selector >> 4 * i & 15
        index = {
            "": nibble & 7,
            "f4e": low + i,
            "b4e": (low - i) & 7,
            "rc8": low,
            "ecl": max(i, low),
            "ecr": min(i, low),
            "rc16": (low & 1) * 2 + (i & 1),
        }[form.mode]
        result.append((source[index] >> 7) * 255 if nibble & 8 and not form.mode else source[index])
    return int.from_bytes(bytes(result), "little")


def shf(form, lo, hi, count):
    pair, count = hi << 32 | lo, limited(form, count)
    return pair << count >> 32 if form.dir == "l" else pair >> count


REFERENCES = {
    "add": lambda form, a, b: saturated(form, a + b),
    "sub": lambda form, a, b: saturated(form, a - b),
    "mul": product,
    "mad": lambda form, a, b, c: saturated(form, product(form, a, b) + c),
    "mul24": product24,
    "mad24": lambda form, a, b, c: saturated(form, product24(form, a, b) + c),
    "sad": lambda form, a, b, c: abs(a - b) + c,
    "div": lambda form, a, b: quotient(a, b) if b else None,
    "rem": lambda form, a, b: a - quotient(a, b) * b if b else None,
    "abs": lambda form, a: abs(a),
    "neg": lambda form, a: -a,
    "min": lambda form, a, b: max(min(a, b), 0) if form.relu else min(a, b),
    "max": lambda form, a, b: max(a, b, 0) if form.relu else max(a, b),
    "dp4a": lambda form, a, b, c: (
        c + sum(map(operator.mul, parts(form.atype, a, 8), parts(form.btype, b, 8)))
    ),
    "dp2a": dp2a,
    "popc": lambda form, a: a.bit_count(),
    "clz": lambda form, a: form.type.bits - a.bit_length(),
    "brev": lambda form, a: int(f"{a:0{form.type.bits}b}"[::-1], 2),
    "bfind": bfind,
    "fns": fns,
    "bfe": bfe,
    "bfi": bfi,
    "szext": szext,
    "bmsk": lambda form, position, length: (
        2 ** limited(form, length) - 1 << limited(form, position)
    ),
    "prmt": prmt,
    "shl": lambda form, a, count: a << min(count, 64),
    "shr": lambda form, a, count: a >> count,
    "shf": shf,
    "and": lambda form, a, b: a & b,
    "or": lambda form, a, b: a | b,
    "xor": lambda form, a, b: a ^ b,
    "not": lambda form, a: ~a,
    "cnot": lambda form, a: a == 0,
}


def lop3(table, a, b, c):
    rows = [(a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1) for i in range(32)]
    return sum((table >> row & 1) << i for i, row in enumerate(rows))


def reference(form, *operands):
    if not form.pair:
        return REFERENCES[form.mnemonic](form, *operands)
    halves = (parts(Type(form.pair[0], 32), operand, 16) for operand in operands)
    low, high = (REFERENCES[form.mnemonic](form, *pair) for pair in zip(*halves, strict=True))
    return high << 16 | low % 2**16


def test_integer_bit_shift_and_logic_forms(tmp_path):
    cases = [
        scalar.form_case(pattern, form, reference)
        for family in (integer, bits, shift, logic)
        for pattern, form in batch.forms_of(family)
        if form.mnemonic != "lop3"
    ]
    batch.assert_all_pass(cases, tmp_path)


def lop3_case(table, combine):
    if not combine:
        template = f"lop3.b32 {{0}}, {{1}}, {{2}}, {{3}}, {table}"
        return scalar.case(template, template, [B32], [B32] * 3, lambda *abc: lop3(table, *abc))

    def reference(a, b, c, q):
        return lop3(table, a, b, c), BOOLEAN[combine](lop3(table, a, b, c) != 0, q)

    template = f"lop3.{combine}.b32 {{0}}|{{1}}, {{2}}, {{3}}, {{4}}, {table}, {{5}}"
    return scalar.case(template, template, [B32, PRED], [B32] * 3 + [PRED], reference)


def carry_case(pattern, form):
    """The flag is set by an instruction of the same direction before, and read by one after."""
    direction, size = "sub" if "sub" in form.mnemonic else "add", form.type.bits
    sign = -1 if direction == "sub" else 1

    def reference(flag, *operands):
        first = product(form, *operands[:2]) if len(operands) == 3 else operands[0]
        incoming = flag if form.mnemonic.endswith("c") else 0
        exact = first % 2**size + sign * (operands[-1] % 2**size + incoming)
        outgoing = not 0 <= exact < 2**size if form.cc else flag
        return exact, sign * outgoing

    operands = ", ".join(f"{{{3 + number}}}" for number in range(len(pattern.sources)))
    setter = "sub.cc.u32 t, 0, t" if direction == "sub" else "add.cc.u32 t, t, -1"
    template = (
        f".reg .u32 t; selp.u32 t, 1, 0, {{2}}; {setter}; "
        f"{form} {{0}}, {operands}; {direction}c.u32 {{1}}, 0, 0"
    )
    sources = [PRED, *[form.type] * len(pattern.sources)]
    return scalar.case(str(form), template, [form.type, U32], sources, reference)


def move_cases():
    halves = "mov.b64 {{{0}, {1}}}, {2}"
    quarters = "mov.b64 {0}, {{{1}, {2}, 7, {3}}}"
    swap = ".reg .b8 b<4>; mov.b32 {{b0, b1, _, b3}}, {1}; mov.b32 {0}, {{b3, b0, b1, b1}}"
    wide = ".reg .b128 w; mov.b128 w, {{{2}, {3}}}; mov.b128 {{{1}, {0}}}, w"
    vector = ".reg .v2 .b32 v; mov.v2.b32 v, {{{1}, {2}}}; mov.b32 v.x, v.g; mov.b64 {0}, v"

    def swapped(a):
        b0, b1, _, b3 = a.to_bytes(4, "little")
        return int.from_bytes(bytes([b3, b0, b1, b1]), "little")

    moves = [
        (halves, [B32, B32], [B64], lambda a: (a, a >> 32)),
        (quarters, [B64], [B16] * 3, lambda a, b, c: a | b << 16 | 7 << 32 | c << 48),
        (swap, [B32], [B32], swapped),
        (wide, [B64, B64], [B64, B64], lambda a, b: (b, a)),
        (vector, [B64], [B32, B32], lambda a, b: b << 32 | b),
        ("mov.pred {0}, !{1}", [PRED], [PRED], lambda p: not p),
    ]
    return [scalar.case(move[0], *move) for move in moves]


@pytest.mark.parametrize("step", [17, pytest.param(1, marks=pytest.mark.slow)])
def test_truth_tables_carries_and_moves(step, tmp_path):
    cases = [lop3_case(table, "") for table in (*range(0, 256, step), 0xE8, 0x96, 0xCA, 0x80)]
    cases += [lop3_case(0x80, "and"), lop3_case(0x80, "or"), *move_cases()]
    cases += [carry_case(*pair) for pair in batch.forms_of(carry)]
    batch.assert_all_pass(cases, tmp_path)
