"""Turning each asm call into a call of an ordinary function, or into a deferred error."""

from llvmlite import ir as llvm

from kermes.llvm import builder, values
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage, Op, TypeKind
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from ptx2llvm.builder import Options
from ptx2llvm.diagnostics import Fault
from ptx2llvm.inline_asm import stack
from ptx2llvm.inline_asm.sites import Reader, Site, inline_shared_state
from ptx2llvm.inline_asm.statement import Statement
from ptx2llvm.inline_asm.symbols import SERIAL
from ptx2llvm.syntax.nodes import Declaration
from ptx2llvm.syntax.scopes import Variable

_Variant = tuple[Statement, tuple[Declaration | None, ...], Ref | None]


def lower(module: Module, options: Options | None = None) -> None:
    """Replace every inline-asm call of clang's unoptimised NVPTX module.

    A statement that cannot be lowered becomes a call of `__kermes_error` with the report, because
    nvcc accepts any text in code that optimisation removes.
    """
    reader, library = Reader(), _Library(options or Options())
    found = reader.sites(module)
    if inline_shared_state(module, found):
        found = reader.sites(module)
    symbols = library.symbols(found)
    if any(_is_unplaced(site) for sites in found.values() for site in sites):
        # Inlining gives the statements of kermes's own headers the location of their callers.
        module.run_passes("always-inline")
        found = reader.sites(module)
        symbols = library.symbols(found)
    functions = library.link_into(module)

    ir = builder.Builder(module)
    for function, sites in found.items():
        state = _SharedState(ir, function)
        for site in sites:
            if site.fault:
                _replace_with_error(ir, site.call, site.fault)
            else:
                arguments = [*values.arguments(site.call), *state.pointers(site)]
                values.replace(
                    site.call, ir.before(site.call).call(functions[symbols[site]], *arguments)
                )
    stack.allocate(module, list(functions.values()))


def _is_unplaced(site: Site) -> bool:
    return site.fault is not None and values.location(site.call) is None


class _Library:
    """The functions that the statements become, one for each distinct statement."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._module = llvm.Module()
        self._defined: dict[_Variant, str | Fault] = {}

    def symbols(self, found: dict[Ref, list[Site]]) -> dict[Site, str]:
        """The name of each site's function. A site that cannot have one gets its fault."""
        symbols = {}
        for site in (site for sites in found.values() for site in sites if not site.fault):
            assert site.statement
            outer = tuple(v.declaration if v else None for v in site.outer)
            # Statements that look alike still have their own variables.
            variant = site.statement, outer, site.call if site.statement.has_variables else None
            if variant not in self._defined:
                self._defined[variant] = self._define(site.statement, outer)
            outcome = self._defined[variant]
            if isinstance(outcome, Fault):
                site.fault = outcome
            else:
                symbols[site] = outcome
        return symbols

    def _define(self, statement: Statement, outer: tuple[Declaration | None, ...]) -> str | Fault:
        name = f"ptx.asm.{len(self._defined)}"
        try:
            statement.define(self._module, name, outer, self._options)
        except Fault as fault:
            del self._module.globals[name]
            return fault
        return name

    def link_into(self, module: Module) -> dict[str, Ref]:
        """Move the functions into a module, and return them by name."""
        module.link(module.context.read_text(str(self._module)))
        names = [name for name in self._defined.values() if isinstance(name, str)]
        functions = {name: module.function(name) or 0 for name in names}
        for function in functions.values():
            c.SetLinkage(function, Linkage.INTERNAL)
        return functions


class _SharedState:
    """Stack space for what outlives a statement in one function."""

    def __init__(self, ir: builder.Builder, function: Ref) -> None:
        self._ir = ir
        self._function = function
        self._slots: dict[tuple[Variable | None, int], Ref] = {}

    def pointers(self, site: Site) -> list[Ref]:
        """The arguments that a statement's function takes after the asm's own."""
        assert site.statement
        pointers = [
            self._slot(variable, lane, variable.declaration.type.bits)
            for variable in filter(None, site.outer)
            for lane in range(variable.declaration.lanes)
        ]
        return [*pointers, self._slot(None, 0, 1)] if site.statement.carry.touches else pointers

    def _slot(self, variable: Variable | None, lane: int, bits: int) -> Ref:
        if (variable, lane) not in self._slots:
            kind = self._ir.int_type(bits)
            slot = self._slots[variable, lane] = self._ir.at_entry(self._function).alloca(kind)
            initial = c.ConstNull(kind)
            if variable and variable.serial == SERIAL:
                module, name = self._ir.module, variable.name
                symbol = module.function(name) or module.variable(name) or 0
                generic = self._ir.cast(Op.ADDRSPACECAST, symbol, self._ir.ptr)
                initial = self._ir.cast(Op.PTRTOINT, generic, kind)
            self._ir.store(initial, slot)
        return self._slots[variable, lane]


def _replace_with_error(ir: builder.Builder, call: Ref, fault: Fault) -> None:
    ir.before(call).fail_if_live(fault.at(values.location(call)))
    if c.GetTypeKind(c.TypeOf(call)) != TypeKind.VOID:
        c.ReplaceAllUsesWith(call, c.ConstNull(c.TypeOf(call)))
    c.InstructionEraseFromParent(call)
