"""How a flag is declared. The parser, `--help` and the manual's table all read this."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from kermes.status import EXACT, Ignored, Status, Unsupported

Effect = dict[str, Any]
"""Changes to the fields of `Options`."""


class Value(NamedTuple):
    """What follows a flag. `convert` raises ValueError for bad text."""

    placeholder: str
    convert: Callable[[str], Any] = str
    is_list: bool = False
    """It takes several values between commas, as if the flag were repeated."""


def choice(*names: str) -> Value:
    """One of these words."""
    return Value("|".join(names), lambda text: names[names.index(text)])


def unescape(item: str) -> str:
    """An item of a list, without the backslashes that protect its commas and quotes."""
    return re.sub(r"\\(.)", r"\1", item, flags=re.DOTALL)


BOOL = Value("true|false", lambda text: choice("true", "false").convert(text.lower()) == "true")
NUMBER = Value("NUMBER", int)
TEXT = Value("TEXT")
PATH = Value("PATH")
PATHS = Value("PATH,...", lambda text: text.replace('"', "").replace("\\,", ","), is_list=True)
LIST = Value("TEXT,...", unescape, is_list=True)


class Flag(NamedTuple):
    """One option. `effect` takes the converted value, if the flag has one."""

    spellings: tuple[str, ...]
    value: Value | None
    status: Status
    doc: str
    effect: Callable[..., Effect]


FLAGS: dict[str, Flag] = {}
"""By each spelling."""


def _register(declared: Flag) -> None:
    assert declared.doc, f"{declared.spellings[0]} has no documentation"
    for spelling in declared.spellings:
        assert spelling not in FLAGS, f"{spelling} is declared twice"
        FLAGS[spelling] = declared


def every_flag() -> list[Flag]:
    """Each flag once, in the order of their long names."""
    return sorted({id(f): f for f in FLAGS.values()}.values(), key=lambda f: f.spellings[0].lower())


def flag(
    *spellings: str, value: Value | None = None, status: Status = EXACT
) -> Callable[[Callable[..., Effect]], None]:
    """Declare a flag by the function that gives its effect."""
    return lambda effect: _register(Flag(spellings, value, status, effect.__doc__ or "", effect))


def switch(*spellings: str, doc: str, status: Status = EXACT, **effect: Any) -> None:
    """Declare a flag that has no value."""
    _register(Flag(spellings, None, status, doc, lambda: effect))


def setting(*spellings: str, value: Value, sets: str, doc: str, status: Status = EXACT) -> None:
    """Declare a flag whose value goes to one field."""
    _register(Flag(spellings, value, status, doc, lambda v: {sets: (v,) if value.is_list else v}))


def ignored(*spellings: str, value: Value | None = None, why: str) -> None:
    """Declare a flag that is accepted and changes nothing."""
    _register(Flag(spellings, value, Ignored(why), why, lambda *_: {}))


def unsupported(*spellings: str, value: Value | None = None, why: str) -> None:
    """Declare a flag that is refused."""
    _register(Flag(spellings, value, Unsupported(why), why, lambda *_: {}))
