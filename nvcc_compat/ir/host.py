"""Changes to the host side's IR, which concern how it registers its device code."""

from kermes import fatbin
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Linkage, Visibility

REGISTER_UNIT = "__kermes_needs_device_link_"
"""Starts the name of the function that a relocatable object calls, and a device link defines."""

_FAT_BINARY = "__kermes_fat_binary"
_BEFORE_USERS_CONSTRUCTORS = 100


def register_first(ir: Builder) -> None:
    """Register kernels before any constructor of a global object can launch one."""
    registration = ir.module.function("__cuda_module_ctor")
    listing = ir.module.variable("llvm.global_ctors")
    if not registration or not listing:
        return
    entries = values.operands(c.GetInitializer(listing))
    for index, entry in enumerate(entries):
        _, function, key = values.operands(entry)
        if function == registration:
            fields = [ir.constant(ir.i32, _BEFORE_USERS_CONSTRUCTORS), function, key]
            entries[index] = c.ConstStructInContext(ir.context, *values.array(fields), False)
    c.SetInitializer(listing, c.ConstArray2(c.TypeOf(entries[0]), *values.array(entries)))


def require_our_runtime(ir: Builder) -> None:
    """Make a link to NVIDIA's libcudart fail, as that cannot load this device code."""
    if registration := ir.module.function("__cuda_module_ctor"):
        ir.at_entry(registration).call(ir.declare("__kermes_needs_its_own_libcudart", ir.void))


def leave_room_for_fat_binary(ir: Builder) -> str | None:
    """Put an empty section in the fat binary's place, and return its name.

    It is filled in the finished object, so host code is generated while device code is.
    """
    for placeholder in ir.module.variables():
        section = (c.GetSection(placeholder) or b"").decode()
        if section in fatbin.SECTIONS:
            start = c.AddGlobalInAddressSpace(ir.module.ref, ir.i8, _FAT_BINARY.encode(), 0)
            c.SetVisibility(start, Visibility.HIDDEN)
            c.ReplaceAllUsesWith(placeholder, start)
            c.DeleteGlobal(placeholder)
            text = (
                f'.pushsection {section},"a"; .balign {fatbin.ALIGNMENT};'
                f"{_FAT_BINARY}: .byte 0; .popsection"
            )
            c.AppendModuleInlineAsm(ir.module.ref, text.encode(), len(text))
            return section
    return None


def name_after_unit(ir: Builder, unit: str) -> None:
    """For relocatable code. clang names things after the file, which two folders may both have."""
    for function in ir.module.functions():
        if values.name(function).startswith("__cudaRegisterLinkedBinary"):
            values.rename(function, REGISTER_UNIT + unit)
    for alias in values.chain(c.GetFirstGlobalAlias(ir.module.ref), c.GetNextGlobalAlias):
        if values.name(alias).startswith("__fatbinwrap"):
            c.SetLinkage(alias, Linkage.INTERNAL)
