"""The functions of cuda_fp16.h and cuda_bf16.h, each with its value by MPFR or plain Python.

In an expression `#` is the format's name. `a`, `b` and `c` are 16-bit floats, and `A`, `B` and `C`
pairs of them. `f`, `d` and `n` are a float, a double and a 64-bit integer.
"""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

import gmpy2
import ml_dtypes
import numpy as np

DTYPES = {"half": np.float16, "bfloat16": ml_dtypes.bfloat16}
MODES = {
    "rn": (gmpy2.RoundToNearest, round),
    "rz": (gmpy2.RoundToZero, math.trunc),
    "rd": (gmpy2.RoundDown, math.floor),
    "ru": (gmpy2.RoundUp, math.ceil),
}
INTEGERS = {"short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "ll": "i8", "ull": "u8"}
ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


class Case(NamedTuple):
    expression: str
    operands: str
    reference: Callable
    on_host: bool = True
    slack: int = 0
    """In units of the last place."""


def rounded(name, function, mode="rn"):
    """`function` of exact operands, rounded once to the format."""
    facts = ml_dtypes.finfo(DTYPES[name])
    context = gmpy2.context(
        precision=facts.nmant + 1,
        emin=facts.minexp - facts.nmant + 1,
        emax=facts.maxexp,
        subnormalize=True,
        round=MODES[mode][0],
    )
    method = getattr(context, function)
    return lambda *operands: float(method(*(gmpy2.mpfr(x, 64) for x in operands)))


def to_integer(dtype, mode):
    limits = np.iinfo(dtype)

    def convert(x):
        if math.isnan(x):
            return 1 << 63 if limits.bits == 64 else 0
        return MODES[mode][1](max(limits.min, min(x, limits.max)))

    return convert


def wrapped(dtype, then):
    return lambda n: then(np.array(n).astype(dtype).item())


def conversions(name):
    for mode in MODES:
        narrow = rounded(name, "plus", mode)
        yield Case(f"__float2#_{mode}(f)", "f", narrow)
        for kind, dtype in INTEGERS.items():
            yield Case(f"__{kind}2#_{mode}(n)", "n", wrapped(dtype, narrow))
            yield Case(f"__#2{kind}_{mode}(a)", "a", to_integer(dtype, mode))
    narrow = rounded(name, "plus")
    for expression in ("__float2#(f)", "__double2#(d)", "One(f)", "One(d)", "One(n)"):
        yield Case(expression, expression[-2], narrow)
    yield Case("One(Other(f))", "f", lambda x: narrow(rounded(other(name), "plus")(x)))
    yield Case("__#2float(a)", "a", float)
    yield Case("__#2char_rz(a)", "a", to_integer("i1", "rz"))
    yield Case("__#2uchar_rz(a)", "a", to_integer("u1", "rz"))
    yield Case("int(a)", "a", to_integer("i4", "rz"))
    yield Case("bool(a)", "a", bool)
    yield Case("__floats2#2_rn(f, 1)", "f", lambda x: (narrow(x), 1.0))
    yield Case("__float22#2_rn(__#22float2(A))", "A", tuple)
    yield Case("__lowhigh2highlow(A)", "A", lambda a: a[::-1])
    yield Case("__lows2#2(A, B)", "AB", lambda a, b: (a[0], b[0]))
    yield Case("__highs2#2(A, B)", "AB", lambda a, b: (a[1], b[1]))
    yield Case("make_#2(__high2#(A), __low2#(B))", "AB", lambda a, b: (a[1], b[0]))


def other(name):
    return "half" if name == "bfloat16" else "bfloat16"


def by_lane(function):
    return lambda *pairs: tuple(map(function, *pairs))


def with_pairs(one, two, operands, reference, **options):
    yield Case(f"{one}({', '.join(operands)})", operands, reference, **options)
    operands = operands.upper()
    yield Case(f"{two}({', '.join(operands)})", operands, by_lane(reference), **options)


def then(first, second):
    return lambda *operands: second(first(*operands))


def saturate(x):
    return min(x, 1.0) if x > 0 else 0.0


def extreme(choose, nan_wins):
    def reference(*operands):
        numbers = [x for x in operands if not math.isnan(x)]
        if len(numbers) < 1 + nan_wins:
            return math.nan
        return choose(numbers, key=lambda x: (x, math.copysign(1, x)))

    return reference


def arithmetic(name):
    for word, sign in (("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/")):
        exact = rounded(name, word)
        yield Case(f"a {sign} b", "ab", exact)
        yield Case(f"A {sign} B", "AB", by_lane(exact))
        if word != "div":
            yield from with_pairs(f"__h{word}_rn", f"__h{word}2_rn", "ab", exact)
            yield from with_pairs(f"__h{word}_sat", f"__h{word}2_sat", "ab", then(exact, saturate))
    yield from with_pairs("__habs", "__habs2", "a", abs)
    yield from with_pairs("-", "-", "a", operator.neg)
    for choose in (min, max):
        for suffix in ("", "_nan"):
            one, two = (f"__h{choose.__name__}{width}{suffix}" for width in ("", "2"))
            yield from with_pairs(one, two, "ab", extreme(choose, bool(suffix)))
    fma, add, mul = (rounded(name, word) for word in ("fma", "add", "mul"))
    endings = {"": float, "_sat": saturate, "_relu": lambda x: 0.0 if x <= 0 else x}
    for suffix, ending in endings.items():
        names = f"__hfma{suffix}", f"__hfma2{suffix}"
        yield from with_pairs(*names, "abc", then(fma, ending), on_host=False)
    yield Case("__hadd_rn(__hmul_rn(a, b), c)", "abc", lambda a, b, c: add(mul(a, b), c))


def comparison(order, if_nan):
    return lambda a, b: if_nan if math.isnan(a) or math.isnan(b) else order(a, b)


def mask(lanes):
    return lanes[0] * 0xFFFF + lanes[1] * 0xFFFF0000


def comparisons():
    for word, order in ORDERS.items():
        for suffix in ("", "u"):
            test = comparison(order, bool(suffix))
            yield Case(f"__h{word}{suffix}(a, b)", "ab", test)
            yield Case(f"__h{word}{suffix}2(A, B)", "AB", by_lane(then(test, float)))
            yield Case(f"__h{word}{suffix}2_mask(A, B)", "AB", then(by_lane(test), mask))
            yield Case(f"__hb{word}{suffix}2(A, B)", "AB", then(by_lane(test), all))
    for sign, order in zip(("==", "!=", "<", "<=", ">", ">="), ORDERS.values(), strict=True):
        yield Case(f"a {sign} b", "ab", order)
        yield Case(f"A {sign} B", "AB", then(by_lane(order), all))
    yield Case("__hisnan(a)", "a", math.isnan)
    yield Case("__hisnan2(A)", "A", by_lane(then(math.isnan, float)))
    yield Case("__hisinf(a)", "a", lambda x: (x == math.inf) - (x == -math.inf))


def functions(name):
    exact = {"ceil": "rint_ceil", "floor": "rint_floor", "trunc": "rint_trunc", "rint": "rint"}
    for word, theirs in {**exact, "sqrt": "sqrt"}.items():
        yield from with_pairs(f"h{word}", f"h2{word}", "a", rounded(name, theirs), on_host=False)
    divide = rounded(name, "div")
    yield Case("hrcp(a)", "a", lambda x: divide(1, x), on_host=False)
    root = rounded(name, "rec_sqrt")
    yield Case("hrsqrt(a)", "a", lambda x: root(x) if x else divide(1, x), on_host=False, slack=1)
    for word in ("exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tanh"):
        yield Case(f"h{word}(a)", "a", rounded(name, word), on_host=False, slack=1)


def cases(name):
    return [*conversions(name), *arithmetic(name), *comparisons(), *functions(name)]
