"""Registers whose number is known only at run time."""

from gfxsim.kinds import U32, U64
from gfxsim.lanes import Lanes
from gfxsim.layout import FIELD, FIRST_AGPR, ROW, Stop
from gfxsim.plan import Plan, instruction, lower, moved
from gfxsim.step import Step, handler
from gfxsim.syntax import Instruction, Operand, Unsupported
from kermes.status import Differs

_SGPRS = 106
_STOPS = Differs("an index past the last register stops the run")


def _distance(step: Step, mask: int, last: int) -> Lanes:
    """M0 under the mask in one argument, checked against the limit in another."""
    index = step.get("m0") & step.argument(mask)
    with step.when(index > step.argument(last), likely=False):
        step.stop(Stop.BAD_REGISTER)
    return index.astype(U64)


@handler
def move_indexed_vector(step: Step) -> None:
    """Arguments: active lanes, destination, source, and for each a mask of M0 and a limit."""
    active = step.skip_if_idle()
    value = step.rows(step.operand(2) + _distance(step, 5, 6) * ROW, U32)
    step.write(step.register(1) + _distance(step, 3, 4) * ROW, value, U32, active)


@handler
def move_indexed_scalar(step: Step) -> None:
    """Arguments: destination, source, and for each a mask of M0 and a limit."""
    value = step.load(step.operand(1) + _distance(step, 4, 5) * 4, U32)
    step.store(step.register(0) + _distance(step, 2, 3) * 4, value)


def _move_vector(plan: Plan, parsed: Instruction, result_mask: int, source_mask: int) -> None:
    result, source = parsed.operands
    if parsed.encoding or (source_mask and source.file != "vector"):
        raise Unsupported("this form of indexing is unknown")
    room = [FIRST_AGPR - 1 - operand.start % FIRST_AGPR for operand in (result, source)]
    places = plan.vector(result), plan.vector(source)
    plan.emit_vector(move_indexed_vector, *places, result_mask, room[0], source_mask, room[1])


@instruction("v_movrels_b32 v_movreld_b32 v_movrelsd_b32", status=_STOPS)
def v_movrel(plan: Plan, parsed: Instruction) -> None:
    """Copy, with M0 added to the number of the source (s), the destination (d) or both."""
    sides = parsed.mnemonic.removeprefix("v_movrel")
    _move_vector(plan, parsed, -("d" in sides), -("s" in sides))


@instruction("s_movrels_b32 s_movreld_b32 s_movrels_b64 s_movreld_b64", status=_STOPS)
def s_movrel(plan: Plan, parsed: Instruction) -> None:
    """Copy, with M0 added to the number of the source (s) or the destination (d)."""
    result, source = parsed.operands
    indexed = source if "movrels" in parsed.mnemonic else result
    room = _SGPRS - (indexed.start - FIELD["sgpr"]) // 4 - indexed.registers
    if indexed.file != "scalar" or room < 0:
        raise Unsupported("this form of indexing is unknown")
    masks = (0, 0, -1, room) if "movrels" in parsed.mnemonic else (-1, room, 0, 0)
    start = [plan.scalar(source, U64 if result.registers == 2 else U32)]
    for word in range(result.registers):
        place = plan.scalar_destination(result) + 4 * word
        plan.emit(move_indexed_scalar, place, moved(start, 4 * word)[0], *masks)


@handler
def set_index(step: Step) -> None:
    step.set("m0", (step.get("m0") & ~0xF0FF) | (step.scalar(0) & 0xFF) | (step.argument(1) << 12))


def _indexed_operands(mode: Operand) -> int:
    names = ("SRC0", "SRC1", "SRC2", "DST")
    return sum(1 << bit for bit, name in enumerate(names) if name in mode.text)


@instruction(
    "s_set_gpr_idx_on s_set_gpr_idx_off",
    status=Differs("only moves and waits may stand between the two, as in compiled code"),
)
def s_set_gpr_idx(plan: Plan, parsed: Instruction) -> None:
    """Start or stop adding an index to the register numbers of vector instructions."""
    if parsed.operands:
        index, mode = parsed.operands
        plan.emit(set_index, plan.scalar(index), _indexed_operands(mode))


def mode_after(text: str, mode: str) -> str:
    """Which operands are indexed after an instruction, if any. `mode` says so for before it."""
    return text.partition("gpr_idx(")[2] if text.startswith("s_set_gpr_idx_o") else mode


def lower_indexed(plan: Plan, parsed: Instruction, mode: str) -> None:
    """Plan an instruction that follows s_set_gpr_idx_on."""
    if parsed.mnemonic == "v_mov_b32" and not parsed.modifiers:
        _move_vector(plan, parsed, 0xFF * ("DST" in mode), 0xFF * ("SRC0" in mode))
    elif parsed.mnemonic.startswith(("v_", "s_branch", "s_cbranch", "s_setpc", "s_swappc")):
        raise Unsupported("the instruction is unknown while registers are indexed")
    else:
        lower(plan, parsed)
