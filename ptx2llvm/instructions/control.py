"""Control flow."""

from typing import Any

from kermes.status import Differs, Ignored
from ptx2llvm.builder import Builder
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.values import Value


@instruction("bra.uni? @target")
def bra(ir: Builder, form: Form, target: Any) -> None:
    """Go to a label of the same asm statement."""
    ir.jump(target)


@instruction("brx.idx.uni? index:u32, @table")
def brx(ir: Builder, form: Form, index: Value, table: list[Any]) -> None:
    """Go to one of the labels of a `.branchtargets` list."""
    switch = ir.llvm.switch(index.raw, table[-1])
    for number, target in enumerate(table[:-1]):
        switch.add_case(number, target)
    ir.llvm.position_at_end(ir.new_block())


@instruction("exit")
def end_thread(ir: Builder, form: Form) -> None:
    """End this thread."""
    ir.primitive("exit")


@instruction("brkpt", status=Differs("fails the launch, since no debugger can be attached"))
@instruction("trap")
def trap(ir: Builder, form: Form) -> None:
    """Stop the kernel with an error."""
    ir.primitive("trap")


@instruction("nanosleep.u32 time")
def nanosleep(ir: Builder, form: Form, time: Value) -> None:
    """Pause for at most twice this many nanoseconds."""
    ir.primitive("sleep", time)


@instruction("pmevent.mask? #event", status=Ignored("only NVIDIA's profilers would see it"))
def pmevent(ir: Builder, form: Form, event: int) -> None:
    """Trigger a performance-monitor event."""
