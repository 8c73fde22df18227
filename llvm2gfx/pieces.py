"""Divides portable bitcode into pieces that can be compiled and loaded apart.

A piece is named by its roots: the kernels and variables that the host looks up. Roots that reach
the same state are in one piece. Functions, and tables that only ever have their contents read,
are copied into each piece that uses them.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from kermes import primitives
from kermes.llvm import rewriting, values
from kermes.llvm.api import c
from kermes.llvm.enums import CallingConvention, Linkage, Op
from kermes.llvm.module import Context, Module
from kermes.llvm.values import Ref
from llvm2gfx import device_runtime, diagnostics
from llvm2gfx.retarget import LISTINGS

_DERIVING = (Op.GEP, Op.ADDRSPACECAST, Op.BITCAST, Op.PHI, Op.SELECT)


def plan(bitcode: bytes) -> list[list[str]]:
    """The roots of each piece."""
    with Context() as context:
        return plan_in(context.read_bitcode(bitcode), linked=False)


def plan_in(module: Module, *, linked: bool) -> list[list[str]]:
    """Plan in a module, which this spoils. `linked` pieces can share exported variables."""
    roots = [value for value in _definitions(module) if _is_root(value)]
    _expose_only(module, set(roots))
    module.run_passes("globaldce")
    groups = _Groups()
    groups.join_users(_code_state(module))
    for variable in module.variables():
        if not (linked and _is_root(variable)) and _is_state(variable):
            groups.join_users([variable])
    pieces = defaultdict(list)
    for root in roots:
        pieces[groups.leader(root)].append(values.name(root))
    return list(pieces.values())


def extract(bitcode: bytes, roots: Container[str]) -> bytes:
    """The bitcode of one piece. The bodies of other pieces' functions are never parsed."""
    with Context() as context:
        return link_from(context.read_bitcode(bitcode, lazily=True), roots).bitcode()


def extract_second_form(context: Context, bitcode: bytes, kernel: str) -> tuple[Module, list[str]]:
    """One kernel, to be loaded beside its first form, and the variables that it takes from that.

    It reaches those as it does __managed__ ones, through pointers that the runtime fills.
    """
    whole = context.read_bitcode(bitcode, lazily=True)
    exported = {
        values.name(each)
        for each in whole.variables()
        if not c.IsDeclaration(each) and _is_root(each)
    }
    module = link_from(whole, {kernel})
    if _code_state(module) or any(device_runtime.indirect_calls(module)):
        raise diagnostics.NO_OVERFLOW(why="takes a function's address or uses the device runtime")
    borrowed, tables = [], []
    for variable in module.variables():
        if (name := values.name(variable)) in exported:
            borrowed += [] if _is_managed(variable) else [name]
            c.SetSection(variable, primitives.MANAGED.encode())
        elif _is_state(variable):
            raise diagnostics.NO_OVERFLOW(why="has a static variable")
        elif _may_change(variable):
            tables.append(name)
    if tables:
        # This kernel only reads them, but another may write them.
        whole = context.read_bitcode(bitcode)
        if any(_is_state(each) for each in whole.variables() if values.name(each) in tables):
            raise diagnostics.NO_OVERFLOW(why="reads a static variable")
    return module, borrowed


def _may_change(variable: Ref) -> bool:
    is_shared = rewriting.address_space(variable) == primitives.SHARED
    return not (is_shared or c.IsDeclaration(variable) or c.IsGlobalConstant(variable))


def link_from(whole: Module, roots: Container[str]) -> Module:
    """A new module with some roots of a lazily read one, and a private copy of all they use."""
    piece = whole.context.read_text("")
    _expose_only(whole, {value for value in _definitions(whole) if values.name(value) in roots})
    c.SetTarget(piece.ref, c.GetTarget(whole.ref))
    c.SetDataLayout(piece.ref, c.GetDataLayoutStr(whole.ref))
    piece.link(whole)
    return piece


def _definitions(module: Module) -> list[Ref]:
    return [
        each for each in (*module.functions(), *module.variables()) if not c.IsDeclaration(each)
    ]


def _is_root(value: Ref) -> bool:
    """Whether `retarget` exports this definition."""
    if c.IsAFunction(value):
        return bool(c.GetFunctionCallConv(value) == CallingConvention.PTX_KERNEL)
    is_exported = rewriting.address_space(value) not in (0, primitives.SHARED) and not (
        rewriting.is_private(value) or values.name(value) in LISTINGS
    )
    return is_exported or _is_managed(value)


def _is_managed(variable: Ref) -> bool:
    return bool(c.GetSection(variable) == primitives.MANAGED.encode())


def _expose_only(module: Module, roots: set[Ref]) -> None:
    for value in _definitions(module):
        c.SetComdat(value, None)
        c.SetLinkage(value, Linkage.EXTERNAL if value in roots else Linkage.INTERNAL)


def _code_state(module: Module) -> list[Ref]:
    """What takes part in calls through pointers or in launches from the device.

    The address of code is good only in its own code object, where the callers' registers and
    shared memory allow for it.
    """
    found = device_runtime.calls_of_primitives(module)
    if taken := [each for each in module.definitions() if device_runtime.escapes(each)]:
        found += [*taken, *device_runtime.indirect_calls(module)]
    return found


def _is_state(variable: Ref) -> bool:
    """Whether a program could tell two copies of a variable from one."""
    if c.IsDeclaration(variable) or rewriting.address_space(variable) == primitives.SHARED:
        return False
    is_fixed = c.IsGlobalConstant(variable) and not c.IsExternallyInitialized(variable)
    if _is_root(variable):
        return not (is_fixed and _is_only_read(variable, may_compare=False))
    is_literal = is_fixed and c.GetUnnamedAddress(variable)
    return not (is_literal or _is_only_read(variable, may_compare=True))


def _is_only_read(variable: Ref, *, may_compare: bool) -> bool:
    """Whether nothing writes through a variable's address, keeps it or makes a number of it."""
    seen, pending = {variable}, [variable]
    while pending:
        address = pending.pop()
        for user in values.users(address):
            operation = rewriting.opcode(user)
            if operation == Op.LOAD or (operation == Op.ICMP and may_compare):
                continue
            for derived in _passed_on(address, user):
                if derived is None:
                    return False
                if derived not in seen:
                    seen.add(derived)
                    pending.append(derived)
    return True


def _passed_on(address: Ref, user: Ref) -> Iterator[Ref | None]:
    """The values through which `user` hands an address on, with None where track of it is lost."""
    operation = rewriting.opcode(user)
    if operation in _DERIVING:
        yield user
    elif operation == Op.RET and not device_runtime.escapes(values.function_of(user)):
        yield from values.calls_to(values.function_of(user))
    elif operation == Op.CALL and (callee := c.IsAFunction(values.callee(user))):
        is_copy = values.name(callee).startswith(("llvm.memcpy.", "llvm.memmove."))
        known = 0 if c.IsDeclaration(callee) else c.CountParams(callee)
        for index, argument in enumerate(values.arguments(user)):
            if argument == address and not (is_copy and index == 1):
                yield c.GetParam(callee, index) if index < known else None
    else:
        yield None


class _Groups:
    """Disjoint sets of values."""

    def __init__(self) -> None:
        self._parents: dict[Ref, Ref] = {}

    def leader(self, value: Ref) -> Ref:
        """The value that stands for this one's set."""
        parents = self._parents
        while (parent := parents.get(value, value)) != value:
            parents[value] = parents[parent]
            value = parents[value]
        return value

    def join_users(self, state: Iterable[Ref]) -> None:
        """Put these values, and all that leads to any of them, in one set."""
        pending, leader = list(state), None
        while pending:
            value = pending.pop()
            if c.IsAInstruction(value):
                value = values.function_of(value)
            if value not in self._parents:  # or else its users are in its set already
                self._parents[value] = value
                pending += values.users(value)
            leader = leader or self.leader(value)
            self._parents[self.leader(value)] = leader
