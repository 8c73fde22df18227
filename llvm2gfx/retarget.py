"""Turns portable bitcode, which has NVPTX's conventions, into IR for any AMD target."""

from kermes import primitives
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import CallingConvention, Linkage, Op, Visibility
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from llvm2gfx import calls, managed
from llvm2gfx.layout import Layout
from llvm2gfx.machine import TRIPLE

LISTINGS = (
    "llvm.used",
    "llvm.compiler.used",
    "llvm.global.annotations",
    "__clang_gpu_used_external",
)
"""The variables that only list other values for clang."""
_NVPTX_ATTRIBUTES = ("target-cpu", "target-features", "frame-pointer", "optnone")
# LLVM assumes that a call through a pointer needs these, and HIP then demands PCIe atomics.
_UNUSED_SERVICES = (
    "hostcall-ptr",
    "heap-ptr",
    "default-queue",
    "completion-action",
)
_AMD_SCOPES = {"cta": "workgroup", "gpu": "agent"}
_DYNAMIC_SHARED_ALIGNMENT = 16  # what programs get from NVIDIA, and cast to float4 on
_WIDEST_ACCESS = 16


def retarget(module: Module, data_layout: Ref) -> None:
    """Retarget a whole program's module, in place."""
    ir = Builder(module)
    layout = Layout(ir, data_layout)
    c.SetTarget(module.ref, TRIPLE)
    c.SetModuleDataLayout(module.ref, data_layout)
    for name in LISTINGS:
        if listing := module.variable(name):
            c.DeleteGlobal(listing)

    managed.address_indirectly(ir)
    layout.freeze_variables()
    for variable in list(module.variables()):
        _place_variable(module, variable)
    atomics = _Atomics(ir)
    for function in list(module.functions()):
        if not c.IsDeclaration(function):
            _retarget_body(ir, layout, atomics, function)
            for name in _NVPTX_ATTRIBUTES:
                attributes.remove(function, name)
            for service in _UNUSED_SERVICES:
                attributes.add(function, f"amdgpu-no-{service}")
            c.SetComdat(function, None)
        if c.GetFunctionCallConv(function) != CallingConvention.PTX_KERNEL:
            calls.copy_byval_parameters(ir, layout, function)
            if not c.IsDeclaration(function):
                c.SetLinkage(function, Linkage.INTERNAL)
        elif not c.IsDeclaration(function):
            export(calls.convert_kernel(ir, layout, function))
    calls.move_stack_marks(ir)
    layout.dispose()


def export(value: Ref) -> None:
    """Let the runtime look a kernel or a variable up by name."""
    c.SetLinkage(value, Linkage.EXTERNAL)
    c.SetVisibility(value, Visibility.PROTECTED)


def _place_variable(module: Module, variable: Ref) -> None:
    space = rewriting.address_space(variable)
    c.SetComdat(variable, None)
    if c.IsDeclaration(variable):
        if space == primitives.SHARED:
            c.SetAlignment(variable, max(c.GetAlignment(variable), _DYNAMIC_SHARED_ALIGNMENT))
    elif space == primitives.SHARED:
        c.SetLinkage(variable, Linkage.INTERNAL)
        _align_for_wide_accesses(module, variable)
    elif space == 0:  # strings, vtables and function-local statics
        space = primitives.CONSTANT if c.IsGlobalConstant(variable) else primitives.GLOBAL
        c.SetLinkage(variable, Linkage.INTERNAL)
        kind, initial = c.GlobalGetValueType(variable), c.GetInitializer(variable)
        rewriting.replace_variable(module, variable, kind, space, initial)
    elif not rewriting.is_private(variable):
        export(variable)


def _align_for_wide_accesses(module: Module, variable: Ref) -> None:
    """Align as far as the size allows with no padding, so that neighbouring accesses can merge."""
    size = c.ABISizeOfType(c.GetModuleDataLayout(module.ref), c.GlobalGetValueType(variable))
    if alignment := c.GetAlignment(variable):
        c.SetAlignment(variable, max(alignment, min(size & -size, _WIDEST_ACCESS)))


class _Atomics:
    """Gives atomic operations AMD's scope names, and the facts that CUDA guarantees of them."""

    def __init__(self, ir: Builder) -> None:
        def scope(name: str) -> int:
            return int(c.GetSyncScopeID(ir.context, name.encode(), len(name)))

        self._ir = ir
        self._scopes = {
            scope(primitives.SCOPES[ptx]): scope(amd) for ptx, amd in _AMD_SCOPES.items()
        }

    def rescope(self, access: Ref) -> None:
        """Rename the scope of a fence, or of an access if it is atomic."""
        if c.IsAtomic(access) and (scope := self._scopes.get(c.GetAtomicSyncScopeID(access))):
            c.SetAtomicSyncScopeID(access, scope)

    def annotate(self, update: Ref) -> None:
        """Describe a read-modify-write operation."""
        # There is no `amdgpu.no.fine.grained.memory`: it loses updates to managed and host memory.
        ir = self._ir
        private = (ir.constant(ir.i32, primitives.LOCAL + end) for end in (0, 1))
        ir.annotate(update, "noalias.addrspace", *private)
        ir.annotate(update, "amdgpu.ignore.denormal.mode")


def _retarget_body(ir: Builder, layout: Layout, atomics: _Atomics, function: Ref) -> None:
    dead = []
    for instruction in list(values.instructions(function)):
        match c.GetInstructionOpcode(instruction):
            case Op.GEP:
                layout.freeze_address(instruction)
            case Op.LOAD:
                atomics.rescope(instruction)
                layout.freeze_load(instruction)
            case Op.STORE:
                atomics.rescope(instruction)
                layout.freeze_store(instruction)
            case Op.CALL:
                calls.drop_byval(instruction)
            case Op.ALLOCA:
                dead += calls.move_alloca(ir, layout, instruction)
            case Op.FENCE:
                atomics.rescope(instruction)
            case Op.ATOMIC_RMW | Op.CMPXCHG:
                atomics.rescope(instruction)
                atomics.annotate(instruction)
    for instruction in dead:
        c.InstructionEraseFromParent(instruction)
