"""The cache of precompiled headers.

One serves all command lines that cannot change its meaning. Macros that its files never mention,
and folders that hide none of them, are therefore left out of its key.
"""

import contextlib
import os
import re
import shutil
import string
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kermes import cache, toolchain
from nvcc_compat import dependencies

KEPT_BYTES = 512 << 20
KEPT, _IN_USE = 128, 8
PATH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
SOURCE = "leading-headers.h"
"""The name of the file that is precompiled, if it is made for the purpose."""

_WORD = (string.ascii_letters + string.digits + "_").encode()
_TO_WORDS = bytes(code if code in _WORD else ord(" ") for code in range(256))
_PROBE = re.compile(rb'_(?:include|INCLUDE)(?:_next)?\s*\(\s*[<"]([^>"\n]+)')
"""The operand of `__has_include`, or of a macro for it."""


class _Rejected(Exception):
    """clang did not take a header."""


class Header:
    """What clang precompiles from some arguments, which end in a source unless `text` is one."""

    def __init__(self, words: Sequence[str], text: str = "") -> None:
        self._command, self._text = [toolchain.program("clang++"), *words], text
        self.key = cache.digest(*self._command, text)
        self._folder = cache.cache_folder() / "preludes" / self.key
        self.path = self._folder / "missing"
        self.files: list[str] = []
        self._names: list[str] = []

    @property
    def arguments(self) -> list[str]:
        """Those that include it."""
        return ["-include-pch", str(self.path)]

    def is_built(self) -> bool:
        """Whether this header is in the cache, and up to date."""
        try:
            lists = os.fsdecode((self._folder / "inputs").read_bytes()).split("\0\0")
            self.files, self._names, probes = (each.split("\0") for each in lists)
            self.path = self._stamped(self.files, probes)
            os.utime(self._folder)
            return self.path.exists()
        except FileNotFoundError:
            return False

    def is_refused(self) -> bool:
        """Whether clang once had something to say about it, which no user must miss."""
        return (self._folder / "refused").exists()

    def build(self) -> bool:
        """Make it unless it is there. Returns whether it compiles."""
        if self.is_built():
            return True
        with cache.locked(self._folder):
            if not self.is_built():
                self._build()
            built = self.is_built()
        _evict(self._folder.parent)
        return built

    def _stamped(self, files: list[str], probes: list[str]) -> Path:
        stamps = [f"{facts.st_size} {facts.st_mtime_ns}" for facts in map(os.stat, files)]
        # A header that is installed later may hide one of the files, or answer a __has_include.
        for root in self.search_folders:
            with contextlib.suppress(OSError):
                stamps.append(str(os.stat(root).st_mtime_ns))  # noqa: PTH116
            stamps += [name for name in probes if os.access(f"{root}/{name}", os.F_OK)]
        return self._folder / f"{cache.digest(*files, *stamps)}.pch"

    def _build(self) -> None:
        self._folder.mkdir(exist_ok=True)
        with contextlib.suppress(_Rejected), cache.written_aside(self._folder / "inputs") as draft:
            header, listing = draft.with_name("header"), draft.with_name("listing")
            command = [*self._command, "-S", "-Xclang=-emit-pch", "-o", str(header)]
            if self._text:
                (self._folder / SOURCE).write_text(self._text)
                command.append(str(self._folder / SOURCE))
            environment = {k: v for k, v in os.environ.items() if k not in PATH_VARIABLES}
            command += dependencies.request(listing)
            done = subprocess.run(command, capture_output=True, env=environment)
            if done.returncode or (self._text and done.stderr):
                if self._text and SOURCE.encode() in done.stderr:
                    (self._folder / "refused").touch()
                raise _Rejected
            files = dependencies.read(listing)
            text = b"\n".join(Path(file).read_bytes() for file in files)
            with cache.written_aside(self._folder / "words") as words:
                words.write_bytes(b" ".join([b"", *set(text.translate(_TO_WORDS).split()), b""]))
            probes = sorted(set(map(os.fsdecode, _PROBE.findall(text))))
            names = sorted({*probes, *self._included_as(files)})
            files += self._values_of("-include-pch")
            header.replace(self._stamped(files, probes or ["."]))
            lists = (files, names or ["."], probes or ["."])
            draft.write_bytes(os.fsencode("\0\0".join(map("\0".join, lists))))

    def _included_as(self, files: list[str]) -> list[str]:
        roots = [f"{root}/" for root in self.search_folders]
        return [file[len(root) :] for root in roots for file in files if file.startswith(root)]

    def mentions(self, name: str) -> bool:
        """Whether a name occurs in any file, or in the value of a macro that it is built with."""
        return os.fsencode(f" {name} ") in self._words

    @cached_property
    def _words(self) -> bytes:
        values = (word.partition("=")[2] for word in self._command if word.startswith("-D"))
        given = os.fsencode(" ".join([*values, ""])).translate(_TO_WORDS)
        return (self._folder / "words").read_bytes() + given

    def is_hidden_by(self, folder: str) -> bool:
        """Whether searching `folder` first could find another file for any `#include`."""
        if not Path(folder).is_dir() or folder in self._values_of("-isystem"):
            return False
        present = {entry.name for entry in Path(folder).iterdir()}
        candidates = (name for name in self._names if name.partition("/")[0] in present)
        return any(Path(folder, name).exists() for name in candidates)

    @cached_property
    def search_folders(self) -> list[str]:
        """Where its files were looked for."""
        own = toolchain.resource_folder() / "include"
        named = self._values_of("-isystem", "-stdlib++-isystem", "-idirafter")
        return [*named, str(own), str(own / "cuda_wrappers")]

    def _values_of(self, *flags: str) -> list[str]:
        given = zip(self._command, self._command[1:], strict=False)
        return [value for flag, value in given if flag in flags]


def _evict(folder: Path) -> None:
    """Keep the most recently used."""
    with contextlib.suppress(FileNotFoundError):  # another process is evicting too
        entries = sorted(folder.glob("[!.]*"), key=lambda entry: -entry.stat().st_mtime)
        size = 0
        for count, entry in enumerate(entries):
            size += sum(header.stat().st_size for header in entry.glob("*.pch"))
            if count >= KEPT or (size > KEPT_BYTES and count >= _IN_USE):
                shutil.rmtree(entry)
