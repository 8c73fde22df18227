"""Directed rounding: at the ends of the range, under each flag, and among other arithmetic."""

import random

import pytest

from ptx2llvm.instructions import floating_point
from ptx2llvm.types import F32, F64
from tests.ptx import batch, samples, scalar
from tests.ptx.test_float import arithmetic, context, exactly


def hard_rows(kind, count, seed):
    """Operands with few or many set bits, whose results cancel, underflow and overflow."""
    generator, fraction = random.Random(seed), samples.FRACTION_BITS[kind.bits]
    top = 2 ** (kind.bits - fraction - 1) - 2

    def operand():
        centre = generator.choice((0, top // 4, top // 2, top // 2, 3 * top // 4, top))
        exponent = min(max(centre + int(generator.gauss(0, fraction / 3)), 0), top)
        cut = generator.randrange(fraction)
        bits = generator.choice((generator.getrandbits(fraction) >> cut << cut, 2**cut - 1))
        bits ^= generator.choice((0, 2**fraction - 1))
        return generator.getrandbits(1) << kind.bits - 1 | exponent << fraction | bits

    def row():
        a, b, c = operand(), operand(), operand()
        if generator.random() < 0.3:
            c = samples.encode(kind, -samples.decode(kind, a) * samples.decode(kind, b))
        return (a, b, c)[:count]

    return [row() for _ in range(batch.ROWS)]


def directed_cases(keep, seed):
    for pattern, form in batch.forms_of(floating_point):
        if form.round in ("rz", "rm", "rp") and not form.sat and keep(form):
            rows = hard_rows(form.type, len(pattern.sources), f"{form}{seed}")
            results = [arithmetic(form, *(samples.decode(form.type, x) for x in r)) for r in rows]
            expected = [(scalar.expectation(form.type, result),) for result in results]
            yield scalar.form_case(pattern, form, arithmetic)._replace(rows=rows, expected=expected)


def among_others(kind, rounding):
    """Only odd lanes round directedly, between operations on the same values that must not."""
    near, directed = context(kind.bits), context(kind.bits, rounding)

    def reference(a, b, lane):
        a, b = exactly(a), exactly(b)
        first = near.mul(a, b)
        third = directed.div(1, 3) if lane else near.div(1, 3)
        second = directed.add(directed.mul(a, b), third) if lane else third
        return float(first), float(second), float(near.add(near.mul(a, a), third))

    template = (
        ".reg .K t, u; mul.rn.K {0}, {3}, {4}; div.rn.K t, 1.0, 3.0; mov.K {1}, t; @!{5} bra over; "
        "div.R.K t, 1.0, 3.0; mul.R.K u, {3}, {4}; add.R.K {1}, u, t; "
        "over: mul.rn.K u, {3}, {3}; add.rn.K {2}, u, t"
    )
    template = template.replace("K", str(kind)).replace("R", rounding)
    return scalar.case(template, template, [kind] * 3, [kind, kind, scalar.PRED], reference)


@pytest.mark.parametrize("flag", ["-O3", "-G"])
def test_hard_operands_and_divergent_neighbours(flag, tmp_path):
    cases = list(directed_cases(lambda form: not form.ftz, flag))
    cases += [among_others(kind, r) for kind in (F32, F64) for r in ("rz", "rm", "rp")]
    batch.assert_all_pass(cases, tmp_path, flag)


@pytest.mark.parametrize("flag", ["-ftz=true", "--use_fast_math"])
def test_a_kernel_that_flushes_subnormals(flag, tmp_path):
    cases = list(directed_cases(lambda form: form.ftz or form.type == F64, flag))
    batch.assert_all_pass(cases, tmp_path, flag)
