"""Cases for instructions that compute on scalars, built from their patterns."""

import math

from ptx2llvm.types import PRED
from tests.ptx import samples
from tests.ptx.batch import Case

_CONSTRAINTS = {1: "r", 8: "h", 16: "h", 32: "r", 64: "l"}
_C_TYPES = {"h": "u16", "r": "u32", "l": "u64"}


def asm(template, results, sources, *, extra_inputs=()):
    """C++ that runs PTX whose `{0}`, `{1}`, ... are the results and then the sources."""
    names, before, after = [], "", ""
    for number, kind in enumerate((*results, *sources)):
        names.append(f"p{number}" if kind == PRED else f"%{number}")
        if kind == PRED:
            before += f".reg .pred p{number}; "
            if number < len(results):
                after += f"selp.u32 %{number}, 1, 0, p{number}; "
            else:
                before += f"setp.ne.u32 p{number}, %{number}, 0; "
    names += [f"%{len(names) + number}" for number in range(len(extra_inputs))]
    written = [_CONSTRAINTS[kind.bits] for kind in results]
    read = [_CONSTRAINTS[kind.bits] for kind in sources]
    outputs = ", ".join(f'"={letter}"(d{number})' for number, letter in enumerate(written))
    inputs = [f'"{letter}"({_C_TYPES[letter]}(in[{n}]))' for n, letter in enumerate(read)]
    text = f"{{ {before}{template.format(*names)}; {after}}}"
    return " ".join(
        [
            *(f"{_C_TYPES[letter]} d{number};" for number, letter in enumerate(written)),
            f'asm volatile("{text}" : {outputs} : {", ".join([*inputs, *extra_inputs])});',
            *(f"out[{number}] = d{number};" for number in range(len(results))),
        ]
    )


def expectation(kind, value):
    """What a register must hold, given what a reference returned."""
    if value is None:
        return None
    if callable(value):
        return lambda bits: value(samples.decode(kind, bits))
    if kind.is_float and math.isnan(value):
        return lambda bits: math.isnan(samples.decode(kind, bits))
    if kind.bits == 8:  # extended to fill a 16-bit register
        return samples.decode(kind, samples.encode(kind, value)) % 2**16
    return samples.encode(kind, value)


def case(name, template, results, sources, reference):
    """`reference` takes the operands as Python numbers, and returns each result as one.

    It may instead return None for an unspecified result, or a function that checks the number.
    """
    rows = samples.rows(*sources)
    expected = []
    for row in rows:
        values = reference(*map(samples.decode, sources, row))
        expected.append(tuple(map(expectation, results, values if len(results) > 1 else [values])))
    return Case(name, asm(template, results, sources), rows, expected)


def form_case(pattern, form, reference):
    """A case for one form. `reference` gets the form before the operands."""
    results = [parameter.type_in(form) for parameter in pattern.results]
    sources = [parameter.type_in(form) for parameter in pattern.sources]
    slots = [f"{{{number}}}" for number in range(len(results) + len(sources))]
    template = f"{form} {'|'.join(slots[: len(results)])}, {', '.join(slots[len(results) :])}"
    return case(str(form), template, results, sources, lambda *values: reference(form, *values))
