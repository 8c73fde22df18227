"""One round of repairs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from clang import cindex

from nvcc_compat.dialect import repairs  # noqa: F401
from nvcc_compat.dialect.registry import REPAIRS
from nvcc_compat.dialect.sources import Overlay, Parse, load_libclang


def mend(overlay: Overlay, source: str, rejected: Sequence[tuple[str, list[str]]]) -> bool:
    """Repair what the sides `rejected`, each a name and arguments, complain of, if anything."""
    load_libclang()
    try:
        with ThreadPoolExecutor() as pool:
            parses = list(pool.map(lambda side: Parse(side[0], source, side[1], overlay), rejected))
    except cindex.TranslationUnitLoadError:  # bad arguments, which clang has reported
        return False
    return overlay.apply(
        edit
        for parse in parses
        for error in parse.errors()
        for repair in REPAIRS
        if error.location.file and repair.trigger.search(error.spelling)
        for edit in repair.mend(parse, error)
    )
