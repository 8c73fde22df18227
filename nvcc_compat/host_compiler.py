"""The user's host compiler, and how to make clang stand in for it."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kermes import cache, toolchain
from nvcc_compat import diagnostics, openmp

_WITH_SEPARATE_VALUE = (
    "--param",
    "-D",
    "-U",
    "-I",
    "-isystem",
    "-include",
    "-iquote",
    "-idirafter",
)
_SHAPES_THE_LANGUAGE = re.compile(
    r"-[DUIm]|-i[a-z]|-std=|-pthread$|-w$|-Wno-|-f(no-)?("
    r"(un)?signed-char|short-|pack-struct|exceptions|rtti|ms-extensions|permissive|char8_t|"
    r"operator-names|template-|constexpr-|sized-deallocation|aligned-new|(file|macro)-prefix-map)"
)
_PREPROCESSOR_MACROS = re.compile(r"-Wp(,-[DU][^,]+)+")
OPENMP_VERSION = 201511


class HostCompiler:
    """g++, or what -ccbin or NVCC_CCBIN names."""

    def __init__(self, name: str | None) -> None:
        name = name or os.environ.get("NVCC_CCBIN") or "g++"
        found = shutil.which(Path(name, "g++") if Path(name).is_dir() else name)
        if not found:
            raise diagnostics.NO_HOST_COMPILER(name=name)
        self.path = str(found)

    @cached_property
    def include_args(self) -> list[str]:
        """Arguments that give clang this compiler's C++ library and system headers."""
        facts = Path(self.path).stat()
        key = ("includes", self.path, f"{facts.st_size} {facts.st_mtime_ns}")
        # clang's <limits.h> leads to gcc's, which goes on to the C library's only with this macro.
        arguments = ["-nostdlibinc", "-D_GCC_NEXT_LIMITS_H"]
        for folder in cache.remembered(key, self._search_path).splitlines():
            arguments += ["-stdlib++-isystem" if "/c++" in folder else "-idirafter", folder]
        return arguments

    def openmp_args(self, toolkit: Path) -> list[str]:
        """Arguments that give clang this compiler's omp.h."""
        for folder in self.include_args:
            if (header := Path(folder, "omp.h")).is_file():
                ours = toolkit / openmp.FOLDER / "include"
                return ["-isystem", str(ours), f'-D__KERMES_HOST_OMP_H__="{header}"']
        return []

    def _search_path(self) -> str:
        # clang reads these variables too, and must see their value of the moment.
        dynamic = ("CPATH", "CPLUS_INCLUDE_PATH")
        environment = {name: value for name, value in os.environ.items() if name not in dynamic}
        command = [self.path, "-E", "-v", "-x", "c++", os.devnull]
        done = subprocess.run(command, capture_output=True, env={**environment, "LC_ALL": "C"})
        listing = re.search(
            r"<\.\.\.> search starts here:\n(.*)End", os.fsdecode(done.stderr), re.S
        )
        if not listing:
            raise diagnostics.NO_HOST_COMPILER(name=self.path)
        return "\n".join(os.path.realpath(line.strip()) for line in listing[1].splitlines())


def _grouped(arguments: Sequence[str]) -> list[tuple[str, ...]]:
    words = iter(arguments)
    return [(w, next(words, "")) if w in _WITH_SEPARATE_VALUE else (w,) for w in words]


def for_clang(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split a host compiler's options into those that clang takes and those that it lacks."""
    kept, dropped = [], []
    for option in _grouped(arguments):
        # clang warns of other things than gcc, and gcc cannot link its LTO objects.
        if option == ("-Werror",) or option[0].startswith("-flto"):
            continue
        if _PREPROCESSOR_MACROS.fullmatch(option[0]):  # the device side and the prelude need them
            kept += option[0].split(",")[1:]
        elif option[0].startswith("-fopenmp") and option[0] != "-fopenmp-simd":
            kept += ["-fopenmp=libomp", "-U_OPENMP", f"-D_OPENMP={OPENMP_VERSION}"]
        elif re.match(r"-[DUIWw]|-O[0-3s]?$|-g$|-i[a-z]|-fPIC$", option[0]) or _clang_takes(option):
            kept += option
        else:
            dropped.append(" ".join(option))
    return kept, dropped


def _clang_takes(option: tuple[str, ...]) -> bool:
    if re.match(r"-*coverage|-fprofile|-ftest-coverage", option[0]):  # gcc would link no runtime
        return False

    def probe() -> str:
        strict = ["-Werror=ignored-optimization-argument", "-fsyntax-only", "-x", "c++", os.devnull]
        command = [toolchain.program("clang++"), *option, *strict]
        complaint = subprocess.run(command, capture_output=True).stderr
        return (
            "no" if re.search(rb"error: (unknown|unsupported|optimization)", complaint) else "yes"
        )

    return cache.remembered(("clang-takes", *toolchain.PACKAGES, *option), probe) == "yes"


def for_device(arguments: Sequence[str]) -> list[str]:
    """Of clang's host options, those that change how the device side must read the source."""
    shaping = [option for option in _grouped(arguments) if _SHAPES_THE_LANGUAGE.match(option[0])]
    return [word for option in shaping for word in option]
