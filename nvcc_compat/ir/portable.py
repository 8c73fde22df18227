"""From clang's device IR to portable bitcode."""

from kermes import primitives
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import CallingConvention, Linkage
from kermes.llvm.module import Module
from nvcc_compat.architectures import cuda_architecture
from nvcc_compat.ir import arithmetic, builtins, libm, managed, undefined, variables
from nvcc_compat.options import Options


def prune(module: Module, options: Options) -> None:
    """Drop what no kernel can reach, and shrink the rest before Python walks it."""
    managed.mark_device_variables(module)
    variables.join_renamed(module)
    variables.join_extern_shared(module)
    for function in module.definitions():
        if c.GetFunctionCallConv(function) == CallingConvention.PTX_KERNEL:
            _pin(function)
            attributes.add(function, primitives.ARCHITECTURE, cuda_architecture(options))
    if not options.relocatable:
        hide_device_functions(module)
    for variable in module.variables():
        in_memory = rewriting.address_space(variable) in (primitives.GLOBAL, primitives.CONSTANT)
        if in_memory and not _refers_to_shared(variable):
            _pin(variable)
    # Variadic calls are laid out here, under the rules by which clang has read the arguments.
    module.run_passes("globaldce,expand-variadics,function(sroa)")


def hide_device_functions(module: Module) -> None:
    """Make kernels the only functions that are visible outside a module."""
    for function in module.definitions():
        if c.GetFunctionCallConv(function) != CallingConvention.PTX_KERNEL:
            c.SetLinkage(function, Linkage.INTERNAL)
            c.SetComdat(function, None)


def _refers_to_shared(variable: values.Ref) -> bool:
    """Whether this is a constant reference to shared memory, whose uses clang has folded."""
    initial = c.GetInitializer(variable)
    target = initial and rewriting.underlying(initial)
    return (
        bool(c.IsAGlobalVariable(target)) and rewriting.address_space(target) == primitives.SHARED
    )


def _pin(value: values.Ref) -> None:
    """Keep a template's instance, which the host may name though no device code does."""
    if c.GetLinkage(value) == Linkage.LINKONCE_ODR:
        c.SetLinkage(value, Linkage.WEAK_ODR)


def make_portable(module: Module, options: Options) -> None:
    """Leave a pruned module with nothing that is particular to NVIDIA."""
    ir = Builder(module)
    undefined.refuse_constants(ir)
    arithmetic.apply(ir, options.floating_point)
    libm.use_ocml(ir)
    builtins.resolve_variables(ir, builtins.read_primitive)
    builtins.lower_intrinsics(ir)
    if _has_assembly(module):
        from ptx2llvm import builder, inline_asm

        inline_asm.lower(module, builder.Options(fuse=options.floating_point.fuse))
    if options.line_tables:
        module.set_flag(primitives.KEEP_LINES)
    if options.device_debug and not options.device_optimisation:
        module.set_flag(primitives.DEBUG)


def _has_assembly(module: Module) -> bool:
    return any(
        c.IsACallInst(instruction) and c.IsAInlineAsm(values.callee(instruction))
        for function in module.definitions()
        for instruction in values.instructions(function)
    )
