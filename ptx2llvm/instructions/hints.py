"""Hints."""

from kermes.status import Ignored
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.types import B64
from ptx2llvm.values import Value

_PRIORITIES = (
    "{primary:L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged}"
    ".{secondary:L2::evict_first|L2::evict_unchanged}?"
)
_ONLY_A_HINT = Ignored("it is only a hint")


@instruction(
    "prefetch.{space:global|local}?.{level:L1|L2} [a]",
    "prefetch.{space:global}?.{level:L2::evict_last|L2::evict_normal} [a]",
    "prefetchu.L1 [a]",
    "applypriority.{space:global}?.{level:L2::evict_normal} [a], #size",
    status=_ONLY_A_HINT,
)
def prefetch(ir: Builder, form: Form, pointer: Pointer, size: int = 0) -> None:
    """Ask for a line to be cached, or to lose its priority."""


@instruction(
    "discard.{space:global}?.L2 [a], #size",
    status=Ignored("the contents become undetermined, so they may as well stay"),
)
def discard(ir: Builder, form: Form, pointer: Pointer, size: int) -> None:
    """Drop a line without writing it back."""


@instruction(
    f"createpolicy.range.{{space:global}}?.{_PRIORITIES}.b64 d, [a], first:u32, total:u32",
    f"createpolicy.fractional.{_PRIORITIES}.b64 d, fraction:f32?",
    "createpolicy.cvt.L2.b64 d, property",
    status=Ignored("policies are only hints, so every one is 0"),
)
def createpolicy(ir: Builder, form: Form, *operands: Pointer | Value | None) -> Value:
    """Make an opaque cache policy."""
    return ir.constant(B64, 0)


@instruction(
    "griddepcontrol.{action:launch_dependents|wait}",
    status=Ignored("a kernel starts only when those before it in its stream have ended"),
)
def griddepcontrol(ir: Builder, form: Form) -> None:
    """Let dependent kernels start early, or wait for the kernels that this one depends on."""


@instruction(
    "setmaxnreg.{action:inc|dec}.sync.aligned.u32 #count",
    status=Ignored("a wave keeps the registers that its kernel needs"),
)
def setmaxnreg(ir: Builder, form: Form, count: int) -> None:
    """Ask for more registers, or give some back."""
