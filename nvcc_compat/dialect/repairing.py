"""One round of repairs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from clang import cindex

from nvcc_compat.clang import REPAIRED_WARNINGS
from nvcc_compat.dialect import repairs  # noqa: F401
from nvcc_compat.dialect.registry import REPAIRS
from nvcc_compat.dialect.sources import Overlay, Parse, load_libclang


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
    # What is left of these is sound: an overload of a library's function, say, or `x <<= 32`.
    options = {error.option for _, error in errors}
    silenced = [overlay.silence(name) for name in REPAIRED_WARNINGS if f"-W{name}" in options]
    return any(silenced)
