"""The stages from portable bitcode to code objects."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kermes import fatbin, objectfile, primitives
from kermes.llvm import attributes
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.module import Context, LlvmError, Module
from kermes.targets import Target
from llvm2gfx import (
    atomic_marks,
    calls,
    checks,
    conversions,
    debugging,
    device_runtime,
    diagnostics,
    division,
    extremes,
    fences,
    library,
    long_blocks,
    machine,
    overflow,
    parts,
    restrict,
    volatiles,
)
from llvm2gfx.matrix import lowering as matrix
from llvm2gfx.retarget import retarget
from llvm2gfx.warps import collectives, lowering

Observer = Callable[[Target, Module], None]
"""Is shown the IR that goes to the code generator."""

_STACK_BYTES = 256 << 20  # LLVM recurses on the depth of expressions


class _Compiled(NamedTuple):
    """One part, for one target."""

    relocatable: bytes
    kernels: list[fatbin.Kernel]
    optimised: bytes


def compile_all(
    bitcode: bytes, targets: Sequence[Target], observe: Observer | None = None
) -> list[fatbin.Code]:
    """Compile a whole program's portable bitcode for each target, on all cores."""
    from concurrent.futures import ThreadPoolExecutor

    machine.back_end()
    threading.stack_size(_STACK_BYTES)
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        divided = parts.divide(bitcode)
        started = [
            [pool.submit(_compile, part, target, bool(observe)) for part in divided]
            for target in targets
        ]
        return [
            _join([job.result() for job in jobs], target, observe)
            for target, jobs in zip(targets, started, strict=True)
        ]
    finally:
        # After a signal, LLVM may be minutes from returning.
        pool.shutdown(wait=False, cancel_futures=True)


def _compile(part: parts.Part, target: Target, keep_ir: bool) -> _Compiled:
    with machine.Machine(target) as generator, Context() as context, _explained(target):
        module = part.read(context)
        parameters = calls.kernel_parameters(module)
        retarget(module, generator.data_layout)
        part.disown_variables(module)
        _optimise(module, target, generator)
        fences.keep_waits(Builder(module), target)
        long_blocks.divide(Builder(module))
        atomic_marks.mark(Builder(module))
        part.share_runtime_links(module)
        module.verify()
        optimised = module.bitcode() if keep_ir else b""
        relocatable = generator.generate(module)
        kernels = [
            _with_architecture(module, each)._replace(parameters=parameters.get(each.name, ()))
            for each in objectfile.kernels(relocatable, target)
        ]
    return _Compiled(relocatable, kernels, optimised)


def _join(compiled: list[_Compiled], target: Target, observe: Observer | None) -> fatbin.Code:
    with _explained(target):
        if observe:
            with Context() as context:
                observe(target, context.read_linked(part.optimised for part in compiled))
        code_object = machine.link([part.relocatable for part in compiled])
    return fatbin.Code(target.name, code_object, [k for part in compiled for k in part.kernels])


@contextlib.contextmanager
def _explained(target: Target) -> Iterator[None]:
    try:
        yield
    except LlvmError as failure:
        raise diagnostics.explain(failure, target) from None


def _with_architecture(module: Module, kernel: fatbin.Kernel) -> fatbin.Kernel:
    number = attributes.text(module.function(kernel.name) or 0, primitives.ARCHITECTURE)
    return kernel._replace(architecture=int(number or 0))


def _optimise(module: Module, target: Target, generator: machine.Machine) -> None:
    ir = Builder(module)
    module.set_flag("amdhsa_code_object_version", 500)
    device_runtime.lower(ir)
    collectives.prepare(ir)
    matrix.prepare(module)
    library.link(module, target)
    restrict.weaken(module)
    # This is `default<O3>` less the pass that decides which registers a kernel is given.
    level = "O1" if module.flag(primitives.DEBUG) else "O3"
    module.run_passes(f"lto-pre-link<{level}>,elim-avail-extern", generator.ref)
    checks.raise_deferred_errors(module)
    checks.require_definitions(module)

    lowering.lower(ir, target, generator.ref)
    matrix.lower(ir, target, generator.ref)
    checks.require_shared_memory(module, target, generator.data_layout)
    if module.flag(overflow.FLAG):
        overflow.lower(ir, target, generator.ref)
    if not module.flag(primitives.KEEP_LINES):
        c.StripModuleDebugInfo(module.ref)
    if module.flag(primitives.DEBUG):
        debugging.check_alignment(ir, generator.ref, generator.data_layout)
        debugging.separate_variables(ir)
    volatiles.narrow_addresses(ir, generator.ref)
    extremes.quieten_operands(ir)
    conversions.saturate_shorts(ir)
    division.hide_narrow_dividends(ir)
    conversions.keep_signs_of_zeros(ir)
    conversions.round_in_vector_registers(ir, target)
    module.run_passes("function(drop-unnecessary-assumes),amdgpu-attributor", generator.ref)
