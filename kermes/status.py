"""How faithfully a declared instruction, flag or function matches NVIDIA's."""


class _Status:
    """A value, written out because importing `dataclasses` would slow every compilation."""

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


class Exact(_Status):
    """Behaves as NVIDIA's manual says."""


class Differs(_Status):
    """Works, with a stated difference."""

    __match_args__ = ("how",)

    def __init__(self, how: str) -> None:
        self.how = how


class _Explained(_Status):
    __match_args__ = ("why",)

    def __init__(self, why: str) -> None:
        self.why = why


class Ignored(_Explained):
    """Accepted, and changes no result."""


class Unsupported(_Explained):
    """Refused with an error or a not-supported status."""


EXACT = Exact()
Status = Exact | Differs | Ignored | Unsupported
