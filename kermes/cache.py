"""Where kermes keeps things, and how it writes them so that nobody sees half a file."""

import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

PACKAGES_ROOT = Path(__file__).resolve().parent.parent
_COARSEST_TIME_STAMP = 2  # seconds, within which a file can change again and look the same


def _user_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("kermes")


def home() -> Path:
    """The folder of the toolchain and the toolkit."""
    chosen = os.environ.get("KERMES_HOME")
    return Path(chosen).absolute() if chosen else _user_folder()


def cache_folder() -> Path:
    """The folder of what can be made again: in the home, or the user's if that is read-only."""
    if chosen := os.environ.get("KERMES_CACHE"):
        return Path(chosen).absolute()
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
    root = PACKAGES_ROOT / package
    files = _source_files(str(root))
    facts = [file.stat() for file in files]
    stamps = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in facts]
    state = digest(*(file.path for file in files), repr(stamps))
    # Every run of nvcc asks, so the answer is kept for as long as no file is touched.
    note = cache_folder() / "fingerprints" / digest(str(root))
    with contextlib.suppress(OSError):
        noted, _, answer = note.read_text().partition(" ")
        if noted == state and len(answer) == len(state):
            return answer
    settled = all(each.st_ctime < time.time() - _COARSEST_TIME_STAMP for each in facts)
    answer = digest(*(part for file in files for part in (file.name, Path(file).read_bytes())))
    if settled and note.parent.parent.is_dir():
        with contextlib.suppress(OSError):
            note.parent.mkdir(exist_ok=True)
            with written_aside(note) as draft:
                draft.write_text(f"{state} {answer}")
    return answer


def _source_files(folder: str) -> list[os.DirEntry[str]]:
    """A folder's files by name, and then those of its subfolders."""
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    files = [entry for entry in entries if not entry.is_dir()]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
            files += _source_files(entry.path)
    return files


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
