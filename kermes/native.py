"""The one builder of native parts: host libraries with g++, device libraries with clang."""

import contextlib
import functools
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kermes import cache, fatbin, toolchain
from kermes.diagnostics import KermesError, error
from kermes.llvm.module import Context

if TYPE_CHECKING:
    from concurrent.futures import Executor

NO_COMPILER = error(
    "no-host-compiler",
    message="g++ is not on PATH",
    hint="install it, for example with `apt install g++` or `dnf install gcc-c++`",
)
BUILD_FAILED = error("native-build-failed", message="this command failed:\n{command}\n{output}")

HOST_FLAGS = ("-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-pthread", "-Wall")
GENERATED_FLAGS = ("-Og",)
"""For generated functions that only pass on their arguments, of which there are thousands."""
DEVICE_FLAGS = (
    *("-std=c++20", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-nostdlibinc", "-ffreestanding"),
    *("-O2", "-Xclang=-disable-llvm-passes", "-fconvergent-functions", "-fno-exceptions"),
    *("-fno-strict-aliasing", "-ffp-contract=off", "-Xclang=-no-enable-noundef-analysis"),
    *("-Xclang=-mcode-object-version=none", "-emit-llvm", "-Wall"),
)
EMPTY_ARCHIVE = "!<arch>\n"

Argument = str | Path
_CORES = len(os.sched_getaffinity(0))
_compiling = threading.Semaphore(_CORES)
_abandoned = threading.Event()


def part(name: str, sources: Sequence[str], build: Callable[[Path], None]) -> Path:
    """A folder that `build` fills, once for each state of the packages or folders `sources`."""

    def make(folder: Path) -> None:
        sys.stderr.write(f"kermes: building {name}\n")  # in one piece: parts build at once
        folder.mkdir()
        build(folder)

    key = cache.digest(*toolchain.PACKAGES, *map(cache.fingerprint, ["kermes", *sources]))
    return cache.made_once(cache.home() / "parts" / f"{name}-{key}", make)


class _Abandoned(Exception):
    """Ends a thread whose result nobody will read."""


@contextlib.contextmanager
def builders() -> Iterator["Executor"]:
    """Threads for building parts. After an exception, they start no further command."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor()
    try:
        yield pool
    except BaseException:
        _abandoned.set()
        raise
    finally:
        pool.shutdown()
        _abandoned.clear()


def run(command: Sequence[Argument]) -> bytes:
    """Run a build command and return what it printed."""
    if _abandoned.is_set():
        raise _Abandoned
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        output = done.stderr.decode(errors="replace")
        raise BUILD_FAILED(command=shlex.join(map(str, command)), output=output)
    return done.stdout


def host_compiler() -> str:
    """The machine's g++."""
    found = shutil.which("g++")
    if not found:
        raise NO_COMPILER()
    return found


def host_objects(sources: Iterable[Path], *flags: Argument) -> list[Path]:
    """Compile C++ files for the user's process. They can include `kermes/*.h`."""
    return _objects(host_compiler(), ([source] for source in sources), [*HOST_FLAGS, *flags])


def grouped_objects(sources: Iterable[Path], *flags: Argument) -> list[Path]:
    """The same for the files of one library, several to an object, in about half the time."""
    from kermes import unity

    # g++ takes every file but the last for a header, where private types would be a mistake.
    options = [*HOST_FLAGS, "-Wno-subobject-linkage", *flags]
    return _objects(host_compiler(), unity.groups(sources), options)


def shared_library(
    output: Path, objects: Iterable[Path], *flags: Argument, soname: str | None = None
) -> None:
    """Link a library with its own hidden libstdc++, so that it loads into any program."""
    output.parent.mkdir(parents=True, exist_ok=True)
    options = ["-shared", "-pthread", "-static-libstdc++", "-Wl,--exclude-libs,ALL,-z,defs"]
    name = f"-Wl,-soname,{soname or output.name}"
    run([host_compiler(), *options, name, "-o", output, *objects, *flags, "-ldl"])


def static_library(output: Path, objects: Iterable[Path]) -> None:
    """Archive objects."""
    output.parent.mkdir(parents=True, exist_ok=True)
    run([toolchain.program("llvm-ar"), "rcsD", output, *objects])


def device_bitcode(output: Path, sources: Iterable[Path], *flags: Argument) -> None:
    """Compile C++ files to one bitcode library for every AMD target."""
    alone = ([source] for source in sources)
    objects = _objects(toolchain.program("clang++"), alone, [*DEVICE_FLAGS, *flags])
    with Context() as context:
        output.write_bytes(context.read_linked(map(Path.read_bytes, objects)).bitcode())


def _objects(compiler: str, groups: Iterable[list[Path]], flags: Sequence[Argument]) -> list[Path]:
    extra = shlex.split(os.environ.get("KERMES_CXXFLAGS", ""))
    includes: list[Argument] = ["-I", Path(__file__).parent / "include", "-I", _generated_headers()]
    command = [compiler, *flags, *extra, *includes]
    # Paths matter only through the text that they bring in, which is part of the key.
    options = [flag for flag in command if isinstance(flag, str)]
    identity = cache.digest(run([compiler, "--version"]), *options)

    def compile_as_one(files: list[Path]) -> Path:
        inputs = [*(word for file in files[:-1] for word in ("-include", file)), files[-1]]

        def make(output: Path) -> None:
            with _compiling:
                run([*command, "-c", *inputs, "-o", output])

        key = cache.digest(identity, run([*command, "-E", "-P", *inputs]))
        return cache.made_once(cache.cache_folder() / "objects" / f"{files[0].stem}-{key}.o", make)

    def compile_group(files: list[Path]) -> list[Path]:
        try:
            return [compile_as_one(files)]
        except KermesError:
            if len(files) == 1:
                raise
        # One file's private name may clash with a header that only another includes.
        return [compile_as_one([file]) for file in files]

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_CORES) as pool:
        return [built for objects in pool.map(compile_group, groups) for built in objects]


@functools.cache
def _generated_headers() -> Path:
    text = fatbin.cxx_layout()

    def make(folder: Path) -> None:
        (folder / "kermes").mkdir(parents=True)
        (folder / "kermes" / "fatbin_layout.h").write_text(text)

    return cache.made_once(cache.cache_folder() / "headers" / cache.digest(text), make)
