"""Runs the library tests on Debian's rocBLAS, rocSOLVER and MIOpen, on the software GPU.

Those libraries need Debian sid's C library. So the tests, and the programs that they build, start
through the dynamic loader of a sid root. Everything else, compilers too, runs as it always does.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from corpus import debian
from kermes import cache, toolchain
from kermes_cli import toolkit

TARGETS = ("gfx1100", "gfx90a")
PACKAGES = (
    *("libamdhip64-dev", "librocblas-dev", "librocsolver-dev", "libmiopen-dev"),
    *("librocrand-dev", "librocfft-dev", "librocsparse-dev", "libcxsparse4"),
)
_TESTS = Path(__file__).parent.parent / "tests" / "libs"
LIBRARIES = Path("usr", "lib", "x86_64-linux-gnu")
HIP_6_HEADER = Path(__file__).with_name("hip6.h")
"""With this included first, the toolchain's clang can read HIP 6's headers."""

_COMPILER = "miopen-clang"
# MIOpen compiles kernels as it runs. Debian's names a compiler that existed only while it was
# built, and puts /usr/include ahead of the C++ library's headers, which breaks <cmath>.
_MENDS = {
    rb"/build/reproducible-path/[^\0]*/clang-\d+(?=\0)": _COMPILER.encode(),
    rb"/usr/bin/clang\+\+-\d+(?=\0)": _COMPILER.encode(),
    rb"-isystem /usr/include": b"",
}


def _mend_miopen(library: Path) -> None:
    data = original = library.read_bytes()
    for pattern, replacement in _MENDS.items():
        for found in set(re.findall(pattern, data)):
            data = data.replace(found, replacement.rjust(len(found)))
    if data != original:
        draft = library.with_name(f".{library.name}.{os.getpid()}")
        draft.write_bytes(data)
        draft.replace(library)


def _compiler_folder(root: Path) -> Path:
    """A folder with the compiler that the mended MIOpen calls: the toolchain's clang."""
    words = [
        toolchain.program("clang"),
        f"--rocm-device-lib-path={toolchain.prefix() / 'lib' / 'amdgcn' / 'bitcode'}",
        f"--hip-path={root / 'usr'}",
        "--no-gpu-bundle-output",
        "-Wno-everything",
        *("-include", str(HIP_6_HEADER)),
    ]
    script = f"""#!/bin/sh
case "$*" in *=gfx9* | *" -mwavefrontsize64"*) lanes=-DKERMES_WAVE64 ;; *) lanes= ;; esac
exec {shlex.join(words)} $lanes "$@"
"""

    def make(folder: Path) -> None:
        folder.mkdir()
        (folder / _COMPILER).write_text(script)
        (folder / _COMPILER).chmod(0o755)

    return cache.made_once(cache.cache_folder() / "miopen" / cache.digest(script), make)


def loader(root: Path, *first: Path) -> list[str]:
    """What goes before a command, so that it finds libraries in `first` and then in the root."""
    folders = os.pathsep.join(map(str, [*first, root / LIBRARIES]))
    return [str(root / LIBRARIES / "ld-linux-x86-64.so.2"), "--library-path", folders]


def settings(root: Path, target: str) -> dict[str, str]:
    """The environment of the tests. KERMES_TEST_LOADER goes before a program's own command."""
    compiler = _compiler_folder(root)
    return {
        "KERMES_DEVICE": f"sim:{target}",
        "KERMES_TEST_TARGETS": target,
        "KERMES_TEST_LOADER": shlex.join(loader(root)),
        "ROCM_PATH": str(root / "usr"),
        "PATH": f"{compiler}{os.pathsep}{os.environ['PATH']}",
        # rocFFT's compiler process would start outside the root. Its kernels take a second each.
        "ROCFFT_RTC_PROCESS": "0",
        "ROCFFT_RTC_CACHE_PATH": str(compiler / "rocfft.db"),
        "MIOPEN_USER_DB_PATH": str(compiler / "found"),
        "MIOPEN_CUSTOM_CACHE_DIR": str(compiler / "kernels"),
    }


def _run(root: Path, target: str, command: list[str]) -> int:
    variables = settings(root, target)
    program = shutil.which(command[0]) or command[0]
    print(f"== Debian's ROCm on sim:{target}", file=sys.stderr, flush=True)
    words = [*loader(root), program, *command[1:]]
    return subprocess.run(words, env=os.environ | variables).returncode


def add_root_options(parser: argparse.ArgumentParser) -> None:
    """The options that `ensure_root` reads."""
    parser.add_argument("--root", type=Path, help="the root; the default is under KERMES_HOME")
    parser.add_argument("--mirror", help="a Debian mirror; the default is this machine's")


def ensure_root(parser: argparse.ArgumentParser, given: argparse.Namespace) -> Path:
    """The root, made if it is missing."""
    root: Path = (given.root or cache.home() / "corpus" / "rocm-root").absolute()
    if not root.exists():
        if not shutil.which("mmdebstrap"):
            parser.error("this needs mmdebstrap")
        debian.make_root(PACKAGES, debian.chosen_mirror(parser, given.mirror), root)
    return root


def main() -> int:
    """Make the root if it is missing, and run on each target. The status is 1 if any failed."""
    parser = argparse.ArgumentParser(
        prog="python -m corpus.rocm",
        description=__doc__,
        epilog="Other arguments go to pytest.",
        allow_abbrev=False,
    )
    add_root_options(parser)
    parser.add_argument("--target", choices=TARGETS, help="only this target")
    parser.add_argument("--run", nargs=argparse.REMAINDER, help="a command, in place of pytest")
    given, rest = parser.parse_known_args()

    root = ensure_root(parser, given)
    miopen = root / LIBRARIES / "libMIOpen.so.1"
    if not miopen.exists():
        parser.error(f"{root} is not a Debian root with {', '.join(PACKAGES)}")
    _mend_miopen(miopen.resolve())

    toolkit.ensure()
    if not any(Path(word.partition("::")[0]).exists() for word in rest):
        rest.append(str(_TESTS))
    command = given.run or [sys.executable, "-m", "pytest", *rest]
    statuses = [_run(root, target, command) for target in TARGETS if given.target in (None, target)]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
