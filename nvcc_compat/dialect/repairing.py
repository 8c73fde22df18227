"""One round of repairs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from clang import cindex

from nvcc_compat.dialect import repairs  # noqa: F401
from nvcc_compat.dialect.registry import REPAIRS
from nvcc_compat.dialect.sources import Overlay, Parse, load_libclang

# Unrepaired, these are sound overloads: of a library's function, or written for clang.
_OVERLOADS = "nvcc-compat"


def parse_sides(
    overlay: Overlay, source: str, sides: Sequence[tuple[str, list[str]]]
) -> list[Parse]:
    """libclang's view of `sides`, each a name and arguments."""
    load_libclang()
    try:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda side: Parse(side[0], source, side[1], overlay), sides))
    except cindex.TranslationUnitLoadError:  # bad arguments, which clang has reported
        return []


def mend(overlay: Overlay, parses: Sequence[Parse]) -> bool:
    """Repair what the parses complain of. Returns whether there was anything to do."""
    errors = [(parse, error) for parse in parses for error in parse.errors()]
    if overlay.apply(
        edit
        for parse, error in errors
        for repair in REPAIRS
        if error.location.file and repair.trigger.search(error.spelling)
        for edit in repair.mend(parse, error)
    ):
        return True
    if any(error.option == f"-W{_OVERLOADS}" for _, error in errors):
        return overlay.silence(_OVERLOADS)
    return False
