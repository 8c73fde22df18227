"""Scalar ALU instructions: their declaration and their handlers."""

import functools
from collections.abc import Callable, Sequence

from gfxsim.kinds import MASK, Kind, T, instances
from gfxsim.plan import Plan, declare
from gfxsim.step import Step, add_handler
from gfxsim.syntax import Instruction, Operand, Unsupported
from gfxsim.vector import AnyEmitter, Emitter
from kermes.status import Status

SCC = MASK
"""As a type, the condition code, which the disassembly never shows."""

_SIGNATURES: dict[str, tuple[Sequence[Kind], Sequence[Kind], Emitter, Status]] = {}


def _emit(dst: Sequence[Kind], src: Sequence[Kind], emitter: Emitter, step: Step) -> None:
    first = sum(kind != SCC for kind in dst)
    sources = [
        step.get("scc").astype(MASK) if kind == SCC else step.scalar(index, kind)
        for index, kind in enumerate(src, first)
    ]
    results = emitter(*sources)
    values = list(results) if isinstance(results, tuple) else [results]
    if len(values) < len(dst):
        values.append(values[-1].astype(dst[-2]).ne(0))
    for index, (value, kind) in enumerate(zip(values, dst, strict=True)):
        if kind == SCC:
            step.set("scc", value)
        else:
            step.store(step.register(index), value.astype(kind))


def scalar_op(
    names: str,
    *,
    dst: Kind | tuple[Kind, ...],
    src: tuple[Kind, ...],
    status: Status,
    over: Sequence[Kind] = (T,),
    arrange: Callable[..., Sequence[Operand]] = lambda *operands: operands,
) -> Callable[[AnyEmitter], AnyEmitter]:
    """Declare a scalar instruction, as `vector_op` does a vector one.

    `SCC` comes last among the types. If the emitter gives no value for it, it says whether the
    last result is not zero. `arrange` adds the operands that the disassembly leaves out.
    """

    def register(emitter: AnyEmitter) -> AnyEmitter:
        for spellings, outputs, inputs in instances(names, dst, src, over):
            name = spellings.split()[0]
            emit = functools.partial(_emit, outputs, inputs, emitter)
            add_handler(name, emitter.__module__, emit)
            _SIGNATURES[name] = outputs, inputs, emitter, status
            scalar_variant(spellings, name, arrange)
        return emitter

    return register


def scalar_variant(names: str, of: str, arrange: Callable[..., Sequence[Operand]]) -> None:
    """Declare an instruction that is another one with the operands that `arrange` returns."""
    dst, src, emitter, status = _SIGNATURES[of]
    count = sum(kind != SCC for kind in dst)
    kinds = [kind for kind in src if kind != SCC]

    def lower(plan: Plan, parsed: Instruction) -> None:
        operands = arrange(*parsed.operands)
        if len(operands) != count + len(kinds):
            raise Unsupported("the operands are unknown")
        results = map(plan.scalar_destination, operands[:count])
        plan.emit(of, *results, *map(plan.scalar, operands[count:], kinds))

    declare(names, lower, emitter.__doc__, status)


def signed_16(operand: Operand) -> Operand:
    """The 16-bit immediate of an `s_…k` instruction, sign-extended."""
    return Operand("text", text=str((operand.number() + 0x8000) % 0x10000 - 0x8000))
