"""Errors for users: each kind is declared once, and printed without a traceback."""

from typing import NamedTuple


class Location(NamedTuple):
    """A place in the user's source. A zero line or column is unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])


class KermesError(Exception):
    """A failure that the user can act on. Its text is the whole report."""


class ToolFailed(KermesError):
    """A child process failed, and has already said why."""

    def __init__(self, status: int) -> None:
        super().__init__("")
        self.status = status


class Diagnostic(NamedTuple):
    """One kind of error. `message` and `hint` are format strings."""

    name: str
    message: str
    hint: str
    example: str

    def at(self, location: Location | None, /, **fields: object) -> KermesError:
        """The error for a place in the user's source."""
        text = f"{location or 'kermes'}: error: {self.message.format(**fields)} [{self.name}]"
        if self.hint:
            text += f"\n  hint: {self.hint.format(**fields)}"
        return KermesError(text)

    def __call__(self, /, **fields: object) -> KermesError:
        """The error where no source line is to blame."""
        return self.at(None, **fields)


DIAGNOSTICS: dict[str, Diagnostic] = {}


def error(name: str, *, message: str, hint: str = "", example: str = "") -> Diagnostic:
    """Declare an error. `example` is a CUDA file that triggers it, which a test compiles."""
    assert name not in DIAGNOSTICS, f"{name} is declared twice"
    DIAGNOSTICS[name] = Diagnostic(name, message, hint, example)
    return DIAGNOSTICS[name]
