"""Half-precision, packed and mixed arithmetic."""

from ptx2llvm import formats, rounding
from ptx2llvm.builder import Builder
from ptx2llvm.formats import Lanes, together
from ptx2llvm.instructions import approximate, floating_point
from ptx2llvm.instructions.floating_point import flush
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction, unsupported
from ptx2llvm.types import F32
from ptx2llvm.values import Value

_F16, _BF16 = "{type:f16|f16x2}", "{type:bf16|bf16x2}"


def _name(form: Form) -> str:
    return formats.names(form)[-1]


def _flushed(form: Form, lanes: Lanes) -> Lanes:
    return [flush(lane) for lane in lanes] if form.ftz else lanes


def _lanes(form: Form, a: Value) -> Lanes:
    return _flushed(form, formats.split(_name(form), a))


def _finished(form: Form, lanes: Lanes) -> Value:
    """A result's register, after the form's `.ftz`, `.sat` and `.relu`."""
    results = lanes = _flushed(form, lanes)
    if form.sat or form.relu:
        results = together("llvm.maximumnum", results, [lane.like(0) for lane in lanes])
    if form.sat:
        results = together("llvm.minimumnum", results, [lane.like(1) for lane in lanes])
    parts = [formats.encode(_name(form), result, form.round or "rn") for result in results]
    if form.relu:
        parts = list(map(formats.canonical_where, map(Value.is_nan, lanes), parts))
    return formats.join(parts)


@instruction(
    *(
        f"{mnemonic}.{{round:rn}}?.{rest} d, a, b"
        for mnemonic in ("add", "sub", "mul")
        for rest in (f"ftz?.sat?.{_F16}", _BF16)
    )
)
def arithmetic(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """Add, subtract or multiply halves. Without `.rn`, an f16 product and sum may fuse."""
    # An f32 has over twice the digits of a bf16, so that rounding twice does no harm.
    flags = rounding.fusion_flags(a, form.round)
    return _finished(
        form, together(f"f{form.mnemonic}", _lanes(form, a), _lanes(form, b), flags=flags)
    )


def _break_false_tie(total: Value, a: Value, b: Value, c: Value) -> Value:
    """Move an f32 `a * b + c` of bf16 operands off a bf16 tie that it was only rounded to."""
    # That happens only when the product outweighs `c`, and then this error is exact.
    error = rounding.fma(a, b, -total) + c
    is_inward = rounding.is_negative(error) ^ rounding.is_negative(total)
    moved = total.bits + is_inward.select(total.bits.like(-1), 1)
    return total.unless((total.bits & 0xFFFF).eq(0x8000) & error.ne(0), moved.bitcast(F32))


@instruction(
    f"fma.rn.ftz?.sat?.relu?.{_F16} d, a, b, c",
    f"fma.{rounding.ANY}.relu?.{_BF16} d, a, b, c",
    where=lambda form: not (form.sat and form.relu),
)
def fma(ir: Builder, form: Form, *operands: Value) -> Value:
    """Multiply and add halves, with one rounding. `.relu` makes a negative result zero."""
    sources = [_lanes(form, x) for x in operands]
    if "bf16" not in _name(form):
        return _finished(form, together("llvm.fma", *sources))
    totals = [rounding.fma(a, b, c, form.round) for a, b, c in zip(*sources, strict=True)]
    if form.round == "rn":
        totals = list(map(_break_false_tie, totals, *sources))
    return _finished(form, totals)


@instruction(*(f"{m}.{rest} d, a" for m in ("abs", "neg") for rest in (f"ftz?.{_F16}", _BF16)))
def change_sign(ir: Builder, form: Form, a: Value) -> Value:
    """The absolute value or the negation of halves."""
    if "bf16" in _name(form):
        signs = a.like(0x80008000)
        return a & ~signs if form.mnemonic == "abs" else a ^ signs
    return formats.join(
        together("llvm.fabs" if form.mnemonic == "abs" else "fneg", _lanes(form, a))
    )


@instruction(
    *(
        f"{mnemonic}.NaN?.xorsign?.abs?.{rest} d, a, b"
        for mnemonic in ("min", "max")
        for rest in (f"ftz?.{_F16}", _BF16)
    ),
    where=lambda form: bool(form.xorsign) == bool(form.abs),
)
def extreme(ir: Builder, form: Form, a: Value, b: Value) -> Value:
    """The lesser or the greater of halves. A NaN loses, unless `.NaN` is given."""
    return floating_point.extreme_lanes(form, _name(form), _lanes(form, a), _lanes(form, b))


@instruction(
    f"ex2.approx.{_F16} d, a",
    f"ex2.approx.ftz.{_BF16} d, a",
    "tanh.approx.{type:f16|f16x2|bf16|bf16x2} d, a",
    status=approximate.WITHIN_BOUNDS,
)
def transcendental(ir: Builder, form: Form, a: Value) -> Value:
    """A power of two or the hyperbolic tangent of halves, computed in single precision."""
    singles = [lane.to(F32) for lane in _lanes(form, a)]
    if form.mnemonic == "ex2":
        return _finished(form, [ir.primitive("approximate_ex2", x) for x in singles])
    return _finished(form, [ir.ocml("tanh", x) for x in singles])


def _in_single_precision(ir: Builder, form: Form, *operands: Value) -> Value:
    compute = floating_point.fma if form.mnemonic == "fma" else floating_point.arithmetic
    return compute(ir, form, *operands)


@instruction(
    *(f"{mnemonic}.{rounding.ANY}?.ftz?.f32x2 d, a, b" for mnemonic in ("add", "sub", "mul")),
    f"fma.{rounding.ANY}.ftz?.f32x2 d, a, b, c",
)
def paired_singles(ir: Builder, form: Form, *operands: Value) -> Value:
    """Compute on two f32 at once."""
    rows = zip(*(formats.split("f32x2", x) for x in operands), strict=True)
    return formats.join([_in_single_precision(ir, form, *row) for row in rows])


@instruction(
    *(f"{m}.{rounding.ANY}?.sat?.f32.{{atype:f16|bf16}} d, a:atype, c" for m in ("add", "sub")),
    f"fma.{rounding.ANY}.sat?.f32.{{atype:f16|bf16}} d, a:atype, b:atype, c",
)
def mixed(ir: Builder, form: Form, *operands: Value) -> Value:
    """Widen the halves, and compute in single precision."""
    *halves, c = operands
    return _in_single_precision(ir, form, *(_lanes(form, x)[0].to(F32) for x in halves), c)


unsupported("fma.oob.*", why="its special NaN comes from Hopper's tensor copies")
