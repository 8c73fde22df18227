"""How faithfully a declared instruction, flag or function matches NVIDIA's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exact:
    """Behaves as NVIDIA's manual says."""


@dataclass(frozen=True)
class Differs:
    """Works, with a stated difference."""

    how: str


@dataclass(frozen=True)
class Ignored:
    """Accepted, and changes no result."""

    why: str


@dataclass(frozen=True)
class Unsupported:
    """Refused with an error or a not-supported status."""

    why: str


EXACT = Exact()
Status = Exact | Differs | Ignored | Unsupported
