"""Parses the directives that declare registers, variables and prototypes."""

from ptx2llvm.syntax import constants
from ptx2llvm.syntax.nodes import Allocation, Declaration, Name, Signature, Statement, Storage
from ptx2llvm.syntax.tokens import Tokens
from ptx2llvm.types import AGGREGATE, B64, PRED, TYPES, Type

SPACES = (".shared", ".local", ".global", ".const", ".param")
_MOST_BYTES = 1 << 30
_MOST_ALIGNMENT = 1 << 23


def is_alignment(number: int) -> bool:
    """Whether memory can be aligned to this many bytes."""
    return 0 < number <= _MOST_ALIGNMENT and number.bit_count() == 1


def _element(tokens: Tokens) -> tuple[Type, int, int]:
    """The type, the number of lanes and the alignment that a declaration asks for."""
    alignment = constants.integer_expression(tokens) if tokens.accept(".align") else 1
    if not is_alignment(alignment):
        raise tokens.fault("the alignment before this must be a power of two, up to 2^23")
    lanes = int(tokens.take()[2:]) if tokens.text in (".v2", ".v4") else 1
    if tokens.kind != "modifier" or tokens.text[1:] not in TYPES:
        raise tokens.fault("expected a type")
    return TYPES[tokens.take()[1:]], lanes, alignment


def registers(tokens: Tokens) -> list[Statement]:
    """What follows `.reg`."""
    kind, lanes, _ = _element(tokens)
    declarations: list[Statement] = []
    while not declarations or tokens.accept(","):
        name, size = tokens.expect_kind("word", "a name"), None
        if tokens.accept("<"):
            count = constants.literal(tokens)
            if not count.is_integer:
                raise tokens.fault("the number of registers must be an integer")
            size = count.value
            tokens.expect(">")
        declarations.append(Declaration(name, kind, lanes, size))
    return declarations


def variables(tokens: Tokens) -> list[Statement]:
    """A declaration in memory. Each name becomes a read-only register that holds an address."""
    space = tokens.take()[1:]
    kind, lanes, alignment = _element(tokens)
    if kind == PRED:
        raise tokens.fault("a predicate must be a register")
    element_size = kind.bits // 8
    statements: list[Statement] = []
    while not statements or tokens.accept(","):
        name = tokens.expect_kind("word", "a name")
        shape = _dimensions(tokens) + [lanes] * (lanes > 1)
        initial: list[constants.Constant] = []
        if space in ("global", "const") and tokens.accept("="):
            shape = _initialiser(tokens, shape, initial)
        size = element_size
        for length in shape:
            size *= length
            if not 0 < size <= _MOST_BYTES:
                raise tokens.fault(f"'{name[:40]}' must have from 1 to 2^30 bytes")
        storage = Storage(space, kind, size, max(alignment, element_size * lanes), tuple(initial))
        statements += [Declaration(name, B64, storage=storage), Allocation([Name(name)], storage)]
    return statements


def _dimensions(tokens: Tokens) -> list[int]:
    """The lengths of an array, with 0 for one that its initialiser gives."""
    lengths = []
    while tokens.accept("["):
        lengths.append(0 if tokens.text == "]" else constants.integer_expression(tokens))
        tokens.expect("]")
    return lengths


def _initialiser(tokens: Tokens, shape: list[int], found: list[constants.Constant]) -> list[int]:
    """Add the constants to `found`, and return the shape with its first length settled."""
    if not shape:
        found.append(constants.expression(tokens))
        return shape
    tokens.expect("{")
    count = 0
    with tokens.nested():
        while not count or tokens.accept(","):
            if _initialiser(tokens, shape[1:], found) != shape[1:]:
                raise tokens.fault("each inner list must be complete")
            count += 1
    if 0 < shape[0] < count:
        raise tokens.fault("the list has too many values")
    tokens.expect("}")
    is_inner = tokens.depth > 0
    return [count if is_inner or not shape[0] else shape[0], *shape[1:]]


def prototype(tokens: Tokens) -> Signature:
    """What follows `.callprototype`."""
    results = _parameters(tokens)
    tokens.expect("_")
    parameters = _parameters(tokens)
    tokens.accept(".noreturn")
    return Signature(results, parameters)


def _parameters(tokens: Tokens) -> tuple[Type, ...]:
    if not tokens.accept("("):
        return ()
    kinds: list[Type] = []
    while not tokens.accept(")"):
        if kinds:
            tokens.expect(",")
        if not (tokens.accept(".param") or tokens.accept(".reg")):
            raise tokens.fault("expected .param or .reg")
        kind, lanes, _ = _element(tokens)
        if not tokens.accept("_"):
            tokens.expect_kind("word", "a name")
        kinds.append(AGGREGATE if _dimensions(tokens) or lanes > 1 else kind)
    return tuple(kinds)
