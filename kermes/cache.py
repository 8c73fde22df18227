"""Where kermes keeps things, and how it writes them so that nobody sees half a file."""

import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

PACKAGES_ROOT = Path(__file__).resolve().parent.parent


def _user_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("kermes")


def home() -> Path:
    """The folder of the toolchain and the toolkit."""
    chosen = os.environ.get("KERMES_HOME")
    return Path(chosen).absolute() if chosen else _user_folder()


def cache_folder() -> Path:
    """The folder of what can be made again: in the home, or the user's if that is read-only."""
    shared = home() / "cache"
    writable = os.access(shared if shared.exists() else home(), os.W_OK)
    return shared if writable else _user_folder() / "cache"


def digest(*parts: str | bytes) -> str:
    """A short name for exactly this sequence of parts."""
    state = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:24]


@functools.cache
def fingerprint(package: str) -> str:
    """A digest of every source file in one of kermes's packages, or in a folder of one."""
    parts: list[str | bytes] = []
    for folder, children, files in os.walk(PACKAGES_ROOT / package):
        children[:] = sorted(set(children) - {"__pycache__"})
        for name in sorted(files):
            parts += [name, Path(folder, name).read_bytes()]
    return digest(*parts)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock for making `path`. The system releases it if this process dies."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_name(f".{path.name}.lock")):
        yield


@contextlib.contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a place to make a file, folder or link, which becomes `path` if all goes well."""
    with tempfile.TemporaryDirectory(prefix=".kermes-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


def made_once(path: Path, make: Callable[[Path], object]) -> Path:
    """Return `path`, which `make` creates first unless this or another process already has."""
    if not path.exists():
        with locked(path):
            if not path.exists():
                # The draft's name is fixed, so what a killed process left is cleared here.
                drafts = path.with_name(f".{path.name}.draft")
                shutil.rmtree(drafts, ignore_errors=True)
                drafts.mkdir()
                try:
                    make(drafts / path.name)
                    (drafts / path.name).replace(path)
                finally:
                    shutil.rmtree(drafts)
    return path


def remembered(key: Sequence[str], compute: Callable[[], str]) -> str:
    """The text that `compute` gave for this key, in this run or an earlier one."""
    entry = cache_folder() / "facts" / digest(*key)
    return os.fsdecode(
        made_once(entry, lambda new: new.write_bytes(os.fsencode(compute()))).read_bytes()
    )
