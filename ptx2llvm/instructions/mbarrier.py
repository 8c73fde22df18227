"""Barriers in shared memory."""

from kermes.primitives import SCOPES
from kermes.status import Ignored
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.instructions.memory import syncscope
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import U32, U64
from ptx2llvm.values import Value

# Where each field of the object starts. The transaction count may be negative, so it is on top.
_PENDING, _EXPECTED, _PHASE, _TRANSACTIONS = 0, 20, 40, 41
_COUNT_MASK = (1 << 20) - 1

_OWN = "{space:shared|shared::cta}?.b64"
_ANY = "{space:shared|shared::cta|shared::cluster}?.b64"
_SCOPE = "{scope:cta|cluster}?"
_ARRIVE = "mbarrier.{arrival:arrive|arrive_drop}"
_RELEASE = f"{{order:release|relaxed}}?.{_SCOPE}"
_ACQUIRE = f"{{order:acquire|relaxed}}?.{_SCOPE}"
_ATOMIC = f"{syncscope('cta')}monotonic, align 8"


def _is_legal(form: Form) -> bool:
    return bool(form.order) == bool(form.scope)


def _order(ir: Builder, form: Form, ordering: str) -> None:
    if form.order != "relaxed":
        ir.fence(ordering, SCOPES["cta"])


def _add(ir: Builder, barrier: Pointer, change: Value) -> Value:
    template = f"atomicrmw add {{}}, {{}} {_ATOMIC}"
    return Value(ir, ir.spelled(change.raw.type, template, barrier.raw, change.raw), U64)


def _update(ir: Builder, barrier: Pointer, change: Value) -> Value:
    """Change the counts, start the next phase if that ends this one, and give the old state."""
    barrier = ir.in_shared(barrier)
    old = _add(ir, barrier, change)
    new = old + change
    # PTX lets nobody arrive again until the phase is seen to end, so this may be a second step.
    with ir.only_if((new & (_COUNT_MASK << _PENDING | -1 << _TRANSACTIONS)).eq(0)):
        phase = new & 1 << _PHASE
        _add(ir, barrier, (phase ^ 1 << _PHASE) - phase + (new >> _EXPECTED & _COUNT_MASK))
    return old


@instruction(f"mbarrier.init.{_OWN} [a], count:u32")
def initialise(ir: Builder, form: Form, barrier: Pointer, count: Value) -> None:
    """Set how many arrivals each phase takes."""
    count = count.to(U64) & _COUNT_MASK
    ir.store(ir.in_shared(barrier), count << _EXPECTED | count << _PENDING)


@instruction(f"mbarrier.inval.{_OWN} [a]", status=Ignored("the object is ordinary memory"))
def invalidate(ir: Builder, form: Form, barrier: Pointer) -> None:
    """End the life of a barrier."""


@instruction(
    f"{_ARRIVE}.{_RELEASE}.{_ANY} d, [a], count:u32?",
    f"{_ARRIVE}.expect_tx.{_RELEASE}.{_ANY} d, [a], bytes:u32",
    f"{_ARRIVE}.noComplete.{{order:release}}?.{{scope:cta}}?.{_OWN} d, [a], count:u32",
    where=_is_legal,
)
def arrive(ir: Builder, form: Form, barrier: Pointer, count: Value | None) -> Value:
    """Arrive, and give a state to wait with. `arrive_drop` also leaves the later phases."""
    arrivals, change = ir.constant(U64, 1), ir.constant(U64, 0)
    if count is not None and form.expect_tx:
        change = count.to(U64) << _TRANSACTIONS
    elif count is not None:
        arrivals = count.to(U64)
    if form.arrival == "arrive_drop":
        change -= arrivals << _EXPECTED
    _order(ir, form, "release")
    return _update(ir, barrier, change - arrivals)


@instruction(
    f"mbarrier.{{step:expect_tx|complete_tx}}.{{order:relaxed}}?.{_SCOPE}.{_ANY} [a], bytes:u32",
    where=_is_legal,
)
def count_transactions(ir: Builder, form: Form, barrier: Pointer, count: Value) -> None:
    """Make the phase wait for more bytes, or for fewer."""
    change = count.to(U64) << _TRANSACTIONS
    _update(ir, barrier, change if form.step == "expect_tx" else -change)


@instruction(f"cp.async.mbarrier.arrive.noinc?.{_OWN} [a]")
def arrive_after_copies(ir: Builder, form: Form, barrier: Pointer) -> None:
    """Make the phase wait for this thread's copies. With `.noinc` that counts as an arrival."""
    _order(ir, form, "release")
    if form.noinc:
        _update(ir, barrier, ir.constant(U64, -1))


@instruction(
    f"mbarrier.test_wait.{_ACQUIRE}.{_OWN} p, [a], state",
    f"mbarrier.test_wait.parity.{_ACQUIRE}.{_OWN} p, [a], parity:u32",
    f"mbarrier.try_wait.{_ACQUIRE}.{_OWN} p, [a], state, time:u32?",
    f"mbarrier.try_wait.parity.{_ACQUIRE}.{_OWN} p, [a], parity:u32, time:u32?",
    where=_is_legal,
)
def has_ended(
    ir: Builder, form: Form, barrier: Pointer, phase: Value, time: Value | None = None
) -> Value:
    """Whether a phase has ended. It never blocks."""
    template = f"load atomic volatile i64, {{}} {_ATOMIC}"
    kind = ir.constant(U64, 0).raw.type
    state = Value(ir, ir.spelled(kind, template, ir.in_shared(barrier).raw), U64)
    _order(ir, form, "acquire")
    awaited = phase.to(U64) if form.parity else phase >> _PHASE
    return ((state >> _PHASE ^ awaited) & 1).ne(0)


@instruction("mbarrier.pending_count.b64 d:u32, state")
def pending_count(ir: Builder, form: Form, state: Value) -> Value:
    """How many arrivals were missing before the one that gave this state."""
    return (state >> _PENDING & _COUNT_MASK).to(U32)
