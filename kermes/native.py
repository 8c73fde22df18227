"""The one builder of native parts: host libraries with g++, device libraries with clang."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from kermes import cache, fatbin, toolchain
from kermes.diagnostics import error
from kermes.llvm.module import Context

NO_COMPILER = error(
    "no-host-compiler",
    message="g++ is not on PATH",
    hint="install it, for example with `apt install g++` or `dnf install gcc-c++`",
)
BUILD_FAILED = error("native-build-failed", message="this command failed:\n{command}\n{output}")

HOST_FLAGS = ("-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-pthread", "-Wall")
DEVICE_FLAGS = (
    *("-std=c++20", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-nostdlibinc", "-ffreestanding"),
    *("-O2", "-Xclang=-disable-llvm-passes", "-fconvergent-functions", "-fno-exceptions"),
    *("-fno-strict-aliasing", "-ffp-contract=off", "-Xclang=-no-enable-noundef-analysis"),
    *("-Xclang=-mcode-object-version=none", "-emit-llvm", "-Wall"),
)

Argument = str | Path


def part(name: str, sources: Sequence[str], build: Callable[[Path], None]) -> Path:
    """A folder that `build` fills, once for each state of the packages or folders `sources`."""

    def make(folder: Path) -> None:
        sys.stderr.write(f"kermes: building {name}\n")  # in one piece: parts build at once
        folder.mkdir()
        build(folder)

    key = cache.digest(*toolchain.PACKAGES, *map(cache.fingerprint, ["kermes", *sources]))
    return cache.made_once(cache.home() / "parts" / f"{name}-{key}", make)


def run(command: Sequence[Argument]) -> bytes:
    """Run a build command and return what it printed."""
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
    return _objects(host_compiler(), sources, [*HOST_FLAGS, *flags])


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
    objects = _objects(toolchain.program("clang++"), sources, [*DEVICE_FLAGS, *flags])
    with Context() as context:
        output.write_bytes(context.read_linked(map(Path.read_bytes, objects)).bitcode())


def _objects(compiler: str, sources: Iterable[Path], flags: Sequence[Argument]) -> list[Path]:
    extra = shlex.split(os.environ.get("KERMES_CXXFLAGS", ""))
    includes: list[Argument] = ["-I", Path(__file__).parent / "include", "-I", _generated_headers()]
    command = [compiler, *flags, *extra, *includes]
    # Paths matter only through the text that they bring in, which is part of the key.
    options = [flag for flag in command if isinstance(flag, str)]
    identity = cache.digest(run([compiler, "--version"]), *options)

    def compile_one(source: Path) -> Path:
        key = cache.digest(identity, run([*command, "-E", "-P", source]))
        return cache.made_once(
            cache.cache_folder() / "objects" / f"{source.stem}-{key}.o",
            lambda output: run([*command, "-c", source, "-o", output]),
        )

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(compile_one, sources))


@functools.cache
def _generated_headers() -> Path:
    text = fatbin.cxx_layout()

    def make(folder: Path) -> None:
        (folder / "kermes").mkdir(parents=True)
        (folder / "kermes" / "fatbin_layout.h").write_text(text)

    return cache.made_once(cache.cache_folder() / "headers" / cache.digest(text), make)
