"""Device variables that go by several names, or that host code names too."""

from kermes import names, primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage, Op
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from nvcc_compat import diagnostics
from nvcc_compat.ir.managed import holds_address

EXTERN_SHARED = "kermes.extern"
"""Starts the section that marks a sized `extern __shared__` variable. Its namespaces follow."""
_UNIQUE = "__static__"
"""Under -rdc, clang appends this and a hash to the name of a static variable that the host uses."""
_KEPT = "llvm.compiler.used"
_LIBRARY_NAMESPACES = ("_ZSt", "_ZNSt", "_ZN9__gnu_cxx", "_ZN4cuda", "_ZN6thrust", "_ZN3cub")


def join_renamed(device: Module) -> None:
    """Code that precedes the host's first use still refers to the variable by its plain name."""
    for variable in list(device.variables()):
        plain, renamed, _ = values.name(variable).rpartition(_UNIQUE)
        stale = device.variable(plain) if renamed else None
        if stale and c.IsDeclaration(stale):
            c.ReplaceAllUsesWith(stale, variable)


def hide_library_constants(device: Module, host: Module) -> None:
    """Stop exporting `std::ignore` and its kin, as clang does with those that host code names.

    The host never registers them, and whether clang sees the use depends on what is precompiled.
    """
    calls = values.calls_to(host.function("__cudaRegisterVar"))
    registered = {values.text_of(values.arguments(call)[2]) for call in calls}
    hidden = {
        each
        for each in device.variables()
        if c.IsGlobalConstant(each)
        and not c.IsDeclaration(each)
        and rewriting.address_space(each) == primitives.CONSTANT
        and values.name(each).startswith(_LIBRARY_NAMESPACES)
        and values.name(each) not in registered
    }
    if not hidden:
        return
    for variable in hidden:
        c.SetLinkage(variable, Linkage.INTERNAL)
        c.SetComdat(variable, None)
    if listing := device.variable(_KEPT):
        entries = values.operands(c.GetInitializer(listing))
        rest = [entry for entry in entries if rewriting.underlying(entry) not in hidden]
        section = c.GetSection(listing)
        c.DeleteGlobal(listing)
        if rest:
            array = c.ConstArray2(c.TypeOf(rest[0]), *values.array(rest))
            listing = c.AddGlobalInAddressSpace(device.ref, c.TypeOf(array), _KEPT.encode(), 0)
            c.SetInitializer(listing, array)
            c.SetLinkage(listing, Linkage.APPENDING)
            c.SetSection(listing, section)
    device.run_passes("globaldce")


def join_extern_shared(device: Module) -> None:
    """Sized `extern __shared__` declarations of one name are one variable, in any function."""
    marked = [v for v in device.variables() if EXTERN_SHARED.encode() in (c.GetSection(v) or b"")]
    if not marked:
        return
    layout = c.GetModuleDataLayout(device.ref)
    marked.sort(key=lambda each: -c.ABISizeOfType(layout, c.GlobalGetValueType(each)))
    largest: dict[tuple[bytes, str], Ref] = {}
    for variable, name in zip(marked, names.demangle(*map(values.name, marked)), strict=True):
        kept = largest.setdefault((c.GetSection(variable), name.rpartition("::")[2]), variable)
        c.SetSection(variable, b"")
        if kept != variable:
            c.SetAlignment(kept, max(c.GetAlignment(kept), c.GetAlignment(variable)))
            c.ReplaceAllUsesWith(variable, kept)


def share_constants(device: Module, host: Module) -> None:
    """Let the host read `const` variables, both directly and through the runtime."""
    for call in values.calls_to(host.function("__cudaRegisterVar")):
        _, shadow, name_pointer, *_ = values.arguments(call)
        if not c.IsGlobalConstant(shadow) or not c.IsAUndefValue(c.GetInitializer(shadow)):
            continue
        registered, plain = values.text_of(name_pointer), values.name(shadow)
        spellings = (registered, plain, f"{plain}.const")
        original = next(filter(None, map(device.variable, spellings)), None)
        initial = original and c.GetInitializer(original)
        if original and rewriting.is_private(original) and rewriting.address_space(original):
            values.rename(original, registered)
            c.SetLinkage(original, Linkage.EXTERNAL)
        if initial and not holds_address(initial):
            rewriting.replace_variable(host, shadow, c.TypeOf(initial), 0, initial)
        elif _is_read(shadow):
            raise diagnostics.HOST_READS_DEVICE(name=names.demangle(plain)[0])


def _is_read(address: Ref) -> bool:
    return any(
        rewriting.opcode(user) == Op.LOAD or (rewriting.opcode(user) == Op.GEP and _is_read(user))
        for user in values.users(address)
    )
