"""Finding the asm statements of a module, and what each function's statements share."""

from collections.abc import Iterator

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.enums import Op, TypeKind
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from ptx2llvm.diagnostics import NO_CARRY, UNBALANCED, UNSUPPORTED, Fault
from ptx2llvm.inline_asm import symbols
from ptx2llvm.inline_asm.statement import Argument, Statement, is_immediate, operand_constraints
from ptx2llvm.syntax.nodes import Brace, Declaration
from ptx2llvm.syntax.scopes import Scopes, Variable
from ptx2llvm.types import B64, F16, F32, F64, Type

_FLOATS = {TypeKind.HALF: F16, TypeKind.FLOAT: F32, TypeKind.DOUBLE: F64}


class Site:
    """One inline-asm call."""

    def __init__(self, call: Ref, parsed: Statement | Fault) -> None:
        self.call = call
        self.statement = parsed if isinstance(parsed, Statement) else None
        self.fault = parsed if isinstance(parsed, Fault) else None
        self.outer: list[Variable | None] = []
        """The register behind each name that the statement takes from its function."""


class Reader:
    """Reads asm calls. Each distinct statement is parsed once."""

    def __init__(self) -> None:
        self._immediates: dict[Ref, list[int]] = {}
        self._parsed: dict[tuple[Ref, ...], Statement | Fault] = {}

    def sites(self, module: Module) -> dict[Ref, list[Site]]:
        """The asm calls of each function that has any, in the order of its source."""
        found = {function: list(self._sites(function)) for function in module.definitions()}
        for sites in found.values():
            _connect(module, sites)
        return {function: sites for function, sites in found.items() if sites}

    def _sites(self, function: Ref) -> Iterator[Site]:
        for call in values.with_opcode(values.blocks(function), (Op.CALL,)):
            if asm := c.IsAInlineAsm(values.callee(call)):
                yield Site(call, self._statement(call, asm))

    def _statement(self, call: Ref, asm: Ref) -> Statement | Fault:
        if asm not in self._immediates:
            inputs = [item for item in operand_constraints(_constraints(asm)) if item[0] != "="]
            self._immediates[asm] = [n for n, item in enumerate(inputs) if is_immediate(item)]
        constants = {index: c.GetOperand(call, index) for index in self._immediates[asm]}
        # LLVM keeps one object for each distinct asm, and for each distinct constant.
        key = (asm, *constants.values())
        if key not in self._parsed:
            try:
                self._parsed[key] = _parse(call, asm, constants)
            except Fault as fault:
                self._parsed[key] = fault
        return self._parsed[key]


def _constraints(asm: Ref) -> str:
    return values.string(c.GetInlineAsmConstraintString, asm)


def _parse(call: Ref, asm: Ref, constants: dict[int, Ref]) -> Statement:
    result = c.TypeOf(call)
    if c.GetTypeKind(result) == TypeKind.STRUCT:
        count = c.CountStructElementTypes(result)
        outputs = [c.StructGetTypeAtIndex(result, index) for index in range(count)]
    else:
        outputs = [] if c.GetTypeKind(result) == TypeKind.VOID else [result]
    inputs = [
        _argument(c.TypeOf(value))._replace(constant=_signed(constants.get(index)))
        for index, value in enumerate(values.arguments(call))
    ]
    template = values.string(c.GetInlineAsmAsmString, asm)
    return Statement(template, _constraints(asm), list(map(_argument, outputs)), inputs)


def _argument(llvm_type: Ref) -> Argument:
    kind = c.GetTypeKind(llvm_type)
    if kind == TypeKind.POINTER:
        return Argument(B64, c.GetPointerAddressSpace(llvm_type))
    if kind == TypeKind.INTEGER:
        return Argument(Type("b", c.GetIntTypeWidth(llvm_type)))
    return Argument(_FLOATS.get(kind))


def _signed(constant: Ref | None) -> int | None:
    """An immediate as nvcc prints it: signed whatever its C++ type, but 1 for true."""
    if not (constant and c.IsAConstantInt(constant)):
        return None
    bits = c.GetIntTypeWidth(c.TypeOf(constant))
    if bits > 64:
        return None
    return values.integer(constant) if bits == 1 else int(c.ConstIntGetSExtValue(constant))


def _connect(module: Module, sites: list[Site]) -> None:
    """Follow the scopes, the registers and the carry flag through one function's statements."""
    scopes = Scopes()
    openers: list[Site] = []
    starts_chain = any(site.statement and site.statement.carry.starts for site in sites)
    for site in sites:
        if not site.statement:
            continue
        if site.statement.carry.inherits and not starts_chain:
            site.fault = Fault(NO_CARRY)
        if site.statement.returns and not symbols.is_kernel(values.function_of(site.call)):
            reason = "only a kernel can be left this way; return in C++"
            site.fault = Fault(UNSUPPORTED, what="instruction", name="ret", reason=reason)
        try:
            _follow(module, site, site.statement, scopes, openers)
        except Fault as fault:
            site.fault = fault
    for site in openers:
        site.fault = Fault(UNBALANCED, brace="{")


def _follow(
    module: Module, site: Site, statement: Statement, scopes: Scopes, openers: list[Site]
) -> None:
    for event in statement.events:
        if isinstance(event, Declaration):
            # Names made unique by `%=` repeat here, so a later declaration hides an earlier one.
            scopes.declare(event, again=True)
        elif not isinstance(event, Brace):
            found = scopes.find(event.name) or symbols.find(module, event.name)
            site.outer.append(found if isinstance(found, Variable) else None)
        elif event.opens:
            scopes.open()
            openers.append(site)
        elif openers:
            scopes.close()
            openers.pop()
        else:
            raise Fault(UNBALANCED, brace="}")


def inline_shared_state(module: Module, found: dict[Ref, list[Site]]) -> bool:
    """Inline the functions that leave or read state, as nvcc does. Tell whether there were any."""
    everywhere = [site for sites in found.values() for site in sites]
    shares_carry = any(site.statement and site.statement.carry.inherits for site in everywhere)
    shares_names = any(None in site.outer or site.fault for site in everywhere)
    pending = [
        function
        for function, sites in found.items()
        for site in sites
        if site.statement
        and (
            (shares_carry and site.statement.carry.touches)
            or (shares_names and site.statement.events)
            or site.statement.returns
            or site.statement.has_variables
        )
    ]
    seen: set[Ref] = set()
    changed = False
    while pending:
        function = pending.pop()
        if function in seen:
            continue
        seen.add(function)
        # Without optimisation clang marks every function noinline, together with optnone.
        if attributes.get(function, "noinline") and not attributes.get(function, "optnone"):
            continue
        if callers := [values.function_of(call) for call in values.calls_to(function)]:
            attributes.force_inline(function)
            pending += callers
            changed = True
    if changed:
        module.run_passes("always-inline")
    return changed
