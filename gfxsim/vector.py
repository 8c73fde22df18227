"""Vector ALU instructions: their declaration, their handlers, and all of their modifiers."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from gfxsim import dpp
from gfxsim.kinds import F16, F32, F64, FLOATS, I64, MASK, U32, Kind, T, instances
from gfxsim.lanes import Lanes, clip, where
from gfxsim.layout import ROW
from gfxsim.plan import Place, Plan, declare, moved
from gfxsim.step import CLEAR_OTHER_HALF, HIGH_HALF, Step, add_handler
from gfxsim.syntax import Instruction, Operand, Unsupported
from kermes.status import Status

Emitter: TypeAlias = Callable[..., Lanes | tuple[Lanes, ...]]
AnyEmitter = TypeVar("AnyEmitter", bound=Emitter)

DESTINATION = -1
"""In an order of sources, the old value of the destination."""
IEEE_MODE, DX10_CLAMP = 1 << 9, 1 << 8
"""Bits of MODE."""

# First bit and width.
_SDWA_FIELDS = {
    **{f"BYTE_{number}": (8 * number, 8) for number in range(4)},
    **{f"WORD_{number}": (16 * number, 16) for number in range(2)},
}


class Operation(NamedTuple):
    """What a vector handler does."""

    name: str
    dst: tuple[Kind, ...]
    src: tuple[Kind, ...]
    emitter: Emitter
    status: Status | None = None
    saturates: bool = False
    """Whether `clamp` limits an integer result. The emitter must then work on wider types too."""
    keeps_high_half: bool = False
    """Whether a 16-bit result spares the other half even where older instructions clear it."""


OPERATIONS: dict[str, Operation] = {}


def _emit(operation: Operation, saturating: bool, step: Step) -> None:
    active = step.active() if MASK in operation.dst else step.may_skip_if_idle()
    formats = [kind for kind in (*operation.dst, *operation.src) if kind.floating]
    if formats:
        step.use_float_mode(F32 if F32 in formats and formats[0] != F16 else F64)
    first = 1 + len(operation.dst)
    sources = [step.read(index, kind) for index, kind in enumerate(operation.src, first)]
    if saturating:
        sources = [source.astype(I64) for source in sources]
        for source, kind in zip(sources, operation.src, strict=True):
            source.stored = kind
    results = operation.emitter(*sources)
    values = results if isinstance(results, tuple) else (results,)
    for index, (value, kind) in enumerate(zip(values, operation.dst, strict=True), 1):
        step.write(
            step.register(index), value.saturate(kind) if saturating else value, kind, active
        )


def add_operation(operation: Operation) -> None:
    """Declare the handlers of an operation."""
    OPERATIONS[operation.name] = operation
    family = operation.emitter.__module__
    add_handler(operation.name, family, functools.partial(_emit, operation, False))
    if operation.saturates:
        add_handler(f"{operation.name}_clamp", family, functools.partial(_emit, operation, True))


def vector_op(
    names: str,
    *,
    dst: Kind | tuple[Kind, ...],
    src: tuple[Kind, ...],
    status: Status,
    over: Sequence[Kind] = (T,),
    implicit: Operand | None = None,
    saturates: bool = False,
    keeps_high_half: bool | None = None,
) -> Callable[[AnyEmitter], AnyEmitter]:
    """Declare an instruction by what it computes in each lane.

    Spaces separate its spellings. With `over`, `{t}` in them and `T` among the types stand for
    each type in turn. `implicit` is a last source that the disassembly leaves out. The result is
    converted to the destination's type. `keeps_high_half` is the rule with three sources.
    """
    keeps = len(src) > 2 if keeps_high_half is None else keeps_high_half

    def register(emitter: AnyEmitter) -> AnyEmitter:
        for spellings, outputs, inputs in instances(names, dst, src, over):
            name = spellings.split()[0]
            add_operation(Operation(name, outputs, inputs, emitter, status, saturates, keeps))
            variant(spellings, name, range(len(src)), implicit)
        return emitter

    return register


def variant(
    names: str,
    of: str,
    order: Sequence[int],
    implicit: Operand | None = None,
    legacy: bool = False,
) -> None:
    """Declare an instruction that hands its sources to another's operation in some order.

    A `legacy` one clears the other half of a 16-bit destination, as older instructions do.
    """
    operation = OPERATIONS[of]._replace(keeps_high_half=False) if legacy else OPERATIONS[of]
    assert operation.status

    def lower(plan: Plan, parsed: Instruction) -> None:
        if implicit:
            parsed.operands.append(implicit)
        lower_vector(plan, parsed, operation, order)

    declare(names, lower, operation.emitter.__doc__, operation.status)


def lower_vector(
    plan: Plan, parsed: Instruction, operation: Operation, order: Sequence[int]
) -> None:
    """Plan an instruction in any of the VOP encodings."""
    count = len(operation.dst)
    results, sources = parsed.operands[:count], parsed.operands[count:]
    if len(sources) != max(order) + 1:
        raise Unsupported("the operands are unknown")
    kinds = [operation.src[order.index(number)] for number in range(len(sources))]
    selects = parsed.numbers("op_sel", [])
    sources[: len(selects)] = map(_select_half, sources, kinds, selects)
    if len(selects) > len(sources):
        results[0] = _select_half(results[0], operation.dst[0], selects[-1])

    places, active = [], None
    for number, (source, kind) in enumerate(zip(sources, kinds, strict=True)):
        if kind == MASK:
            places.append(plan.mask(source))
            continue
        if number == 0 and parsed.encoding == "dpp":
            place, active = dpp.apply_dpp(plan, parsed, source)
        else:
            place = plan.vector(source, kind)
        field = parsed.modifiers.pop(f"src{number}_sel", "DWORD")
        if field != "DWORD":
            extract = "v_bfe_i32" if source.sign_extended else "v_bfe_u32"
            place = plan.compute(extract, place, *_sdwa_field(field))
        places.append(_modified(plan, place, source, kind))
    if DESTINATION in order:
        places.append(source_place(plan, results[0], operation.dst[0]))

    field = parsed.modifiers.pop("dst_sel", "DWORD")
    unused = parsed.modifiers.pop("dst_unused", "")
    final = results[0]
    if field != "DWORD":
        results[0] = plan.temporary()
    clears = plan.generation.clears_high_half and not operation.keeps_high_half
    scale = parsed.number("mul", 1) / parsed.number("div", 1)
    output = Output(parsed.flag("clamp"), scale, clears or parsed.encoding == "sdwa", active)
    run(plan, operation, results, [places[number] for number in order], output)
    if field != "DWORD":
        _insert_field(plan, plan.vector(final), plan.vector(results[0]), field, unused)


class Output(NamedTuple):
    """How a result reaches its register."""

    clamp: bool = False
    scale: float = 1
    clears_other_half: bool = False
    active: Place | None = None


def run(
    plan: Plan,
    operation: Operation,
    results: Sequence[Operand],
    sources: Sequence[Place],
    output: Output,
) -> None:
    """Plan an operation on sources that are ready, and then its output modifiers."""
    kind = operation.dst[0]
    places = [
        _destination(plan, result, its_kind, output)
        for result, its_kind in zip(results, operation.dst, strict=True)
    ]
    name = operation.name
    if kind in FLOATS and (output.clamp or output.scale != 1):
        final, places[0] = places[0], plan.vector(plan.temporary(kind.registers))
        plan.emit_vector(name, *places, *sources, active=output.active)
        scale = plan.constant(Operand("text", text=f"{output.scale:.1f}").bits(F32))
        controls = scale, plan.constant(output.clamp)
        plan.emit_vector(f"modify_{kind}", final, places[0], *controls, active=output.active)
        return
    if output.scale != 1 or (output.clamp and not operation.saturates):
        raise Unsupported("the output modifier is unknown here")
    name += "_clamp" if output.clamp else ""
    plan.emit_vector(name, *places, *sources, active=output.active)


def source_place(plan: Plan, source: Operand, kind: Kind) -> Place:
    """Where a source is, once the modifiers that it carries have been applied."""
    return _modified(plan, plan.vector(source, kind), source, kind)


def _select_half(operand: Operand, kind: Kind, high: int) -> Operand:
    if high and kind.bits != 16:
        raise Unsupported("op_sel is unknown on an operand that is not 16 bits wide")
    return operand._replace(high=operand.high or bool(high))


def _modified(plan: Plan, place: Place, source: Operand, kind: Kind) -> Place:
    if source.negated or source.absolute:
        sign = 0x80008000 if kind.bits == 16 else 0x80000000
        if source.negated:
            name, bits = "v_or_b32" if source.absolute else "v_xor_b32", sign
        else:
            name, bits = "v_and_b32", ~sign
        changed, top = plan.vector(plan.temporary(kind.registers)), (kind.registers - 1) * ROW
        if top:
            plan.compute("v_mov_b32", place, into=changed)
        plan.compute(name, moved(place, top), bits, into=moved(changed, top))
        place = changed
    if not source.high:
        return place
    return moved(place, HIGH_HALF) if kind.bits == 16 else plan.compute("v_lshrrev_b32", 16, place)


def _destination(plan: Plan, result: Operand, kind: Kind, output: Output) -> Place:
    if kind == MASK:
        return plan.mask_destination(result)
    if result.file != "vector" or (result.high and kind.bits != 16):
        raise Unsupported("the destination is unknown")
    if result.high:
        return moved(plan.vector(result), HIGH_HALF)
    clears = kind.bits == 16 and output.clears_other_half
    return moved(plan.vector(result), CLEAR_OTHER_HALF * clears)


def _sdwa_field(name: str) -> tuple[int, int]:
    if name not in _SDWA_FIELDS:
        raise Unsupported(f"the SDWA selector '{name}' is unknown")
    return _SDWA_FIELDS[name]


def _insert_field(plan: Plan, register: Place, value: Place, field: str, unused: str) -> None:
    first, width = _sdwa_field(field)
    extended = plan.compute(
        "v_bfe_i32" if unused == "UNUSED_SEXT" else "v_bfe_u32", value, 0, width
    )
    shifted = plan.compute("v_lshlrev_b32", first, extended)
    written = (1 << width) - 1 << first if unused == "UNUSED_PRESERVE" else -1
    plan.emit_vector("v_bfi_b32", register, plan.constant(written), shifted, register)


def _modify_output(value: Lanes, scale: Lanes, clamp: Lanes) -> Lanes:
    mode = value.step.get("mode") | value.step.get("implied_mode")
    # The hardware drops the scale in IEEE mode, and where subnormal results are kept.
    keeps_subnormals = 1 << 5 if value.stored == F32 else 1 << 7
    scales = (mode & (IEEE_MODE | keeps_subnormals)).eq(0)
    value = where(scales, value * scale.view(F32).astype(value.kind), value)
    to_zero = (value <= 0) | (value.is_nan() & (mode & DX10_CLAMP).ne(0))
    return where(clamp.ne(0), where(to_zero, 0, clip(value, 0, 1)), value)


for _kind in FLOATS:
    add_operation(Operation(f"modify_{_kind}", (_kind,), (_kind, U32, U32), _modify_output))
