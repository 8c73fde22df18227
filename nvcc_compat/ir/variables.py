"""Device variables that go by several names, or that host code names too."""

from kermes import names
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


def join_renamed(device: Module) -> None:
    """Code that precedes the host's first use still refers to the variable by its plain name."""
    for variable in list(device.variables()):
        plain, renamed, _ = values.name(variable).rpartition(_UNIQUE)
        stale = device.variable(plain) if renamed else None
        if stale and c.IsDeclaration(stale):
            c.ReplaceAllUsesWith(stale, variable)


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
