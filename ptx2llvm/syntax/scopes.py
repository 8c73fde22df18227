"""Finding what each name means.

An asm statement is a fragment of a function: it may open or close a scope without its partner,
declare registers for later statements, and use those of earlier ones. `resolve` settles what it
can within the fragment, and lists the rest as events for a `Scopes` of the whole function.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

from ptx2llvm.diagnostics import REDECLARED, SYNTAX, Fault, excerpt
from ptx2llvm.syntax.nodes import Allocation, Brace, Declaration, Instruction, Label, Statement
from ptx2llvm.syntax.tokens import MAX_NESTING

_MAX_INDEX_DIGITS = 20


class Variable(NamedTuple):
    """One register. `serial` tells apart the declarations that look alike."""

    name: str
    declaration: Declaration
    serial: int


class Outer(NamedTuple):
    """A name that a fragment takes from its function, as it stands after `epoch` changes."""

    name: str
    epoch: int


Event = Brace | Declaration | Outer


class Scopes:
    """The names that are visible at one point."""

    def __init__(self) -> None:
        # The key of a range such as `%r<4>` is `%r<>`.
        self._frames: list[dict[str, Variable | Label]] = [{}]
        self._serial = 0

    @property
    def depth(self) -> int:
        """How many scopes are open."""
        return len(self._frames) - 1

    def open(self) -> None:
        """Enter a scope."""
        if self.depth == MAX_NESTING:
            raise Fault(SYNTAX, near="'{'", problem=f"more than {MAX_NESTING} levels of nesting")
        self._frames.append({})

    def close(self) -> None:
        """Leave a scope."""
        self._frames.pop()

    def declare(self, declared: Declaration | Label, *, again: bool = False) -> None:
        """Add a name to the innermost scope, which may have it already only if `again`."""
        key, self._serial = declared.name, self._serial + 1
        if isinstance(declared, Declaration) and declared.size is not None:
            key += "<>"
        if key in self._frames[-1] and not again:
            raise Fault(REDECLARED, name=excerpt(declared.name))
        self._frames[-1][key] = (
            declared if isinstance(declared, Label) else Variable(key, declared, self._serial)
        )

    def find(self, name: str) -> Variable | Label | None:
        """The innermost meaning of a name."""
        digits = min(len(name) - len(name.rstrip("0123456789")), _MAX_INDEX_DIGITS)
        members = [
            (f"{name[:-length]}<>", int(name[-length:]))
            for length in range(1, digits + 1)
            if length == 1 or name[-length] != "0"
        ]
        for frame in reversed(self._frames):
            if name in frame:
                meaning: Variable | Label = frame[name]
                return meaning
            for key, index in members:
                found = frame.get(key)
                if isinstance(found, Variable) and index < (found.declaration.size or 0):
                    return Variable(name, found.declaration, found.serial)
        return None


def resolve(statements: Sequence[Statement], predefined: Container[str]) -> list[Event]:
    """Set the binding of every name but the predefined, and return the events of the fragment."""
    labels = _labels_by_scope(statements)
    scopes = Scopes()
    for label in labels[None]:
        scopes.declare(label)
    events: list[Event] = []
    listed: set[Outer] = set()
    epoch = 0
    for position, statement in enumerate(statements):
        if isinstance(statement, Instruction | Allocation | Label):
            for name in statement.targets if isinstance(statement, Label) else statement.names:
                if name.text not in predefined:
                    name.binding = scopes.find(name.text) or Outer(name.text, epoch)
                if isinstance(name.binding, Outer) and name.binding not in listed:
                    listed.add(name.binding)
                    events.append(name.binding)
        elif position in labels:
            scopes.open()
            for label in labels[position]:
                scopes.declare(label)
        elif not scopes.depth:
            events.append(statement)
            epoch += 1
        elif isinstance(statement, Brace):
            scopes.close()
        else:
            scopes.declare(statement)
    return events


def _labels_by_scope(statements: Sequence[Statement]) -> dict[int | None, list[Label]]:
    """The labels after each `{` that has a partner, by its position. None holds the others."""
    labels: dict[int | None, list[Label]] = {None: []}
    unclosed: list[int | None] = [None]
    for position, statement in enumerate(statements):
        if isinstance(statement, Label):
            labels[unclosed[-1]].append(statement)
        elif isinstance(statement, Brace) and statement.opens:
            labels[position] = []
            unclosed.append(position)
        elif isinstance(statement, Brace) and len(unclosed) > 1:
            unclosed.pop()
    for opening in unclosed[1:]:
        labels[None] += labels.pop(opening)
    return labels
