"""From clang's device IR to portable bitcode."""

import re
from collections.abc import Container, Iterator

from kermes import primitives
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import CallingConvention, Linkage, Op
from kermes.llvm.module import Module
from nvcc_compat import record
from nvcc_compat.architectures import cuda_architecture
from nvcc_compat.ir import arithmetic, builtins, libm, managed, undefined, variables
from nvcc_compat.options import Options

_TRANSFER = "__kermes_transfer"
"""The kernel behind device code's copies and fills, which clang compiles as a device function."""


def prune(module: Module, options: Options) -> None:
    """Drop what no kernel can reach, and shrink the rest before Python walks it."""
    managed.mark_device_variables(module)
    variables.join_renamed(module)
    variables.join_extern_shared(module)
    for function in module.definitions():
        if c.GetFunctionCallConv(function) == CallingConvention.PTX_KERNEL:
            _keep_kernel(function, options)
    if not options.relocatable:
        hide_device_functions(module, _named_in_assembly(module))
    for variable in module.variables():
        in_memory = rewriting.address_space(variable) in (primitives.GLOBAL, primitives.CONSTANT)
        if in_memory and not _refers_to_shared(variable):
            _pin(variable)
    # Variadic calls are laid out here, under the rules by which clang has read the arguments.
    module.run_passes("globaldce,expand-variadics,function(sroa)")
    if transfer := module.function(_TRANSFER):
        c.SetFunctionCallConv(transfer, CallingConvention.PTX_KERNEL)
        _keep_kernel(transfer, options)
    if record.PATH:
        record.note_functions(map(values.name, module.definitions()))


def _keep_kernel(kernel: values.Ref, options: Options) -> None:
    _pin(kernel)
    attributes.add(kernel, primitives.ARCHITECTURE, cuda_architecture(options))


def hide_device_functions(module: Module, spared: Container[values.Ref] = ()) -> None:
    """Make kernels the only functions that are visible outside a module."""
    for function in module.definitions():
        if is_device_function(function) and function not in spared:
            c.SetLinkage(function, Linkage.INTERNAL)
            c.SetComdat(function, None)


def is_device_function(value: values.Ref) -> bool:
    """Whether this is a function, and not a kernel."""
    is_function = bool(c.IsAFunction(value))
    return is_function and c.GetFunctionCallConv(value) != CallingConvention.PTX_KERNEL


def _named_in_assembly(module: Module) -> set[values.Ref]:
    """The `extern "C"` device functions that PTX may call, though no C++ does."""
    functions = {
        name: function
        for function in module.definitions()
        if c.GetLinkage(function) == Linkage.EXTERNAL
        and c.GetFunctionCallConv(function) != CallingConvention.PTX_KERNEL
        and not (name := values.name(function)).startswith("_Z")
    }
    if not functions:
        return set()
    texts = {values.string(c.GetInlineAsmAsmString, asm) for asm in _assembly(module)}
    words = {word for text in texts for word in re.findall(r"\w+", text)}
    return {functions[name] for name in words & functions.keys()}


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


def set_unit(device: Module, unit: str) -> None:
    """Record which compilation a device module comes from, for the device link."""
    c.SetSourceFileName(device.ref, unit.encode(), len(unit))


def make_portable(module: Module, options: Options) -> None:
    """Leave a pruned module with nothing that is particular to NVIDIA."""
    ir = Builder(module)
    undefined.refuse_constants(ir)
    arithmetic.apply(ir, options.floating_point)
    libm.use_ocml(ir)
    builtins.resolve_variables(ir, builtins.read_primitive)
    builtins.lower_intrinsics(ir)
    if any(_assembly(module)):
        from ptx2llvm import builder, inline_asm

        inline_asm.lower(module, builder.Options(fuse=options.floating_point.fuse))
    if options.line_tables:
        module.set_flag(primitives.KEEP_LINES)
    if options.device_debug and not options.device_optimisation:
        module.set_flag(primitives.DEBUG)


def _assembly(module: Module) -> Iterator[values.Ref]:
    for function in module.definitions():
        for call in values.with_opcode(values.blocks(function), (Op.CALL,)):
            if asm := c.IsAInlineAsm(values.callee(call)):
                yield asm
