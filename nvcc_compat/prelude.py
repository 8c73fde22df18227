"""Precompiles `cuda_runtime.h`, which every CUDA file starts with.

One precompiled header serves all command lines that cannot change its meaning. Macros that its
files never mention, and folders that hide none of them, are therefore left out of its key.
"""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from kermes import cache, toolchain
from nvcc_compat import dependencies
from nvcc_compat.clang import PRELUDE, Side

KEPT = 48
"""How many precompiled headers the cache holds, at about 5 MB each."""

_FOLDER_FLAGS = ("-I", "-isystem", "-iquote")
_ENVIRONMENT = ("CPATH", "CPLUS_INCLUDE_PATH")


def as_text(toolkit: Path) -> list[str]:
    """Arguments that include the prelude without precompiling it."""
    return ["-include", str(toolkit / "include" / PRELUDE)]


def arguments(toolkit: Path, side: Side) -> list[str]:
    """Arguments that include the prelude, to go before those of `side`."""
    base, macros, folders = _classify(side.arguments)
    base += ["-isystem", str(toolkit / "include"), "-w"]
    folders += [part for name in _ENVIRONMENT for part in os.environ.get(name, "").split(":")]
    # Reserved names may be pasted together from pieces, which no search would find.
    relevant = [macro for macro in macros if macro[2:].startswith("_")]
    while header := _Header(toolkit, [*base, *relevant]).ready():
        mentioned = [m for m in macros if m in relevant or header.mentions(m[2:])]
        if mentioned != relevant:
            relevant = mentioned
        elif any(header.is_hidden_by(folder) for folder in folders):
            break
        else:
            return ["-include-pch", str(header.path)]
    return as_text(toolkit)


def _classify(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    base, macros, folders = [], [], []
    remaining = iter(words)
    for word in remaining:
        if word in _FOLDER_FLAGS:
            folders.append(next(remaining))
        elif word.startswith(_FOLDER_FLAGS):
            folders.append(re.sub("^(-I|-isystem|-iquote)", "", word))
        elif word.startswith(("-D", "-U")):
            macros.append(word + next(remaining) if len(word) == 2 else word)
        elif word == "-include":
            next(remaining)
        elif not word.startswith("-W"):
            base.append(word)
    return base, macros, folders


class _Header:
    """The prelude, as some arguments compile it."""

    def __init__(self, toolkit: Path, words: list[str]) -> None:
        self._toolkit = toolkit
        self._command = [toolchain.program("clang++"), *words]
        self._folder = cache.cache_folder() / "preludes" / cache.digest(*self._command)
        self.path = self._folder / "missing"
        self._files: list[str] = []

    def ready(self) -> "_Header | None":
        """This header, built if it is absent or stale, or None if it does not compile."""
        if not self._find():
            with cache.locked(self._folder):
                if not self._find() and not (self._build() and self._find()):
                    return None
            _evict(self._folder.parent)
        return self

    def _find(self) -> bool:
        try:
            self._files = os.fsdecode((self._folder / "files").read_bytes()).split("\0")
            self.path = self._stamped(self._files)
            os.utime(self._folder)
            return self.path.exists()
        except FileNotFoundError:
            return False

    def _stamped(self, files: list[str]) -> Path:
        stamps = (f"{facts.st_size} {facts.st_mtime_ns}" for facts in map(os.stat, files))
        return self._folder / f"{cache.digest(*files, *stamps)}.pch"

    def _build(self) -> bool:
        self._folder.mkdir(exist_ok=True)
        with contextlib.suppress(subprocess.CalledProcessError):
            with cache.written_aside(self._folder / "files") as draft:
                header, listing = draft.with_name("header"), draft.with_name("listing")
                action = [
                    "-S",
                    "-Xclang=-emit-pch",
                    "-fpch-instantiate-templates",
                    "-o",
                    str(header),
                ]
                source = self._toolkit / "include" / PRELUDE
                command = [*self._command, *action, *dependencies.request(listing), str(source)]
                environment = {k: v for k, v in os.environ.items() if k not in _ENVIRONMENT}
                subprocess.run(command, capture_output=True, check=True, env=environment)
                files = dependencies.read(listing)
                text = b"\n".join(Path(file).read_bytes() for file in files)
                with cache.written_aside(self._folder / "words") as words:
                    words.write_bytes(b" ".join([b"", *set(re.findall(rb"\w+", text)), b""]))
                header.replace(self._stamped(files))
                draft.write_bytes(os.fsencode("\0".join(files)))
            return True
        return False

    def mentions(self, definition: str) -> bool:
        """Whether the name that a -D or -U argument gives occurs in any file."""
        name = re.split(r"\W", definition)[0]
        return os.fsencode(f" {name} ") in (self._folder / "words").read_bytes()

    def is_hidden_by(self, folder: str) -> bool:
        """Whether searching `folder` first could find another file for any `#include`."""
        if folder == str(self._toolkit / "include") or not Path(folder).is_dir() or not folder:
            return False
        present = {entry.name for entry in Path(folder).iterdir()}
        names = (
            file[len(root) + 1 :]
            for root in self._search_folders()
            for file in self._files
            if file.startswith(root + "/")
        )
        return any(name.split("/")[0] in present and Path(folder, name).exists() for name in names)

    def _search_folders(self) -> list[str]:
        own = toolchain.resource_folder() / "include"
        given = zip(self._command, self._command[1:], strict=False)
        named = [folder for flag, folder in given if flag.endswith(("-isystem", "-idirafter"))]
        return [*named, str(own), str(own / "cuda_wrappers")]


def _evict(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # another process is evicting too
        entries = sorted(folder.glob("[!.]*"), key=lambda entry: entry.stat().st_mtime)
        for entry in entries[:-KEPT]:
            shutil.rmtree(entry)
