"""From clang's device IR to portable bitcode."""

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import CallingConvention, Linkage
from kermes.llvm.module import Module
from nvcc_compat.ir import arithmetic, builtins, managed
from nvcc_compat.options import Options


def prune(module: Module, options: Options) -> None:
    """Drop what no kernel can reach, and shrink the rest before Python walks it."""
    managed.mark_device_variables(module)
    for function in module.definitions():
        if c.GetFunctionCallConv(function) == CallingConvention.PTX_KERNEL:
            _pin(function)
        elif not options.relocatable:
            c.SetLinkage(function, Linkage.INTERNAL)
            c.SetComdat(function, None)
    for variable in module.variables():
        if rewriting.address_space(variable) in (primitives.GLOBAL, primitives.CONSTANT):
            _pin(variable)
    # Variadic calls are laid out here, under the rules by which clang has read the arguments.
    module.run_passes("globaldce,expand-variadics,function(sroa)")


def _pin(value: values.Ref) -> None:
    """Keep a template's instance, which the host may name though no device code does."""
    if c.GetLinkage(value) == Linkage.LINKONCE_ODR:
        c.SetLinkage(value, Linkage.WEAK_ODR)


def make_portable(module: Module, options: Options) -> None:
    """Leave a pruned module with nothing that is particular to NVIDIA."""
    ir = Builder(module)
    apply_arithmetic(ir, options)
    builtins.resolve_variables(ir, builtins.read_primitive)
    builtins.lower_intrinsics(ir)
    if _has_assembly(module):
        from ptx2llvm import inline_asm

        inline_asm.lower(module)
    if options.line_tables:
        module.set_flag(primitives.KEEP_LINES)
    if options.device_debug and not options.device_optimisation:
        module.set_flag(primitives.DEBUG)


def apply_arithmetic(ir: Builder, options: Options) -> None:
    """Give arithmetic the results that nvcc gives it under these options."""
    arithmetic.apply(
        ir,
        precise_division=_is_precise(options.precise_division, options),
        precise_root=_is_precise(options.precise_root, options),
    )


def _is_precise(asked: bool | None, options: Options) -> bool:
    return not options.fast_math if asked is None else asked


def _has_assembly(module: Module) -> bool:
    return any(
        c.IsACallInst(instruction) and c.IsAInlineAsm(values.callee(instruction))
        for function in module.definitions()
        for instruction in values.instructions(function)
    )
