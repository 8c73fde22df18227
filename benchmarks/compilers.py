"""The compilers that are compared. A function gives a command's first words, or None and a note."""

import functools
import importlib.metadata
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks import frame
from corpus import debian, rocm
from corpus import frame as corpus_frame
from kermes import cache, toolchain
from kermes_cli import toolkit

Command = list[str]
PACKAGES = ("hipcc", "hipify-perl", "libamdhip64-dev")
_LLVM_PROGRAMS = ("clang", "lld", "clang-offload-bundler")


def _for_targets(targets: Sequence[str]) -> Command:
    return [f"--offload-arch={target}" for target in targets]


def kermes(*targets: str) -> Command:
    """Our nvcc, at -O3."""
    return [str(toolkit.ensure() / "bin" / "nvcc"), "-O3", f"--offload-arch={','.join(targets)}"]


@functools.cache
def _nvidia_program() -> Path | None:
    path = Path(os.environ.get("NVIDIA_CUDA_HOME", "/usr/local/cuda"), "bin", "nvcc")
    if path.with_name("cudafe++").exists():
        return path
    frame.note(f"NVIDIA's nvcc is not at {path}, so its cells stay empty; set NVIDIA_CUDA_HOME")
    return None


def nvcc() -> Command | None:
    """NVIDIA's nvcc, at -O3, for the one chip that kermes presents."""
    path = _nvidia_program()
    return [str(path), "-O3", "-arch=sm_86"] if path else None


def _llvm_folder(root: Path) -> Path:
    return next(root.glob("usr/lib/llvm-*/bin/clang")).parent


def _patch(binary: Path, change: Sequence[str]) -> None:
    patchelf = next(f for f in importlib.metadata.files("patchelf") or () if f.name == "patchelf")
    subprocess.run([patchelf.locate(), *change, binary], check=True)


def _make_installation(root: Path, folder: Path) -> None:
    """Make hipcc start as an installed one would, with no loader or script before each step."""
    loader, _, libraries = rocm.loader(root)
    llvm = _llvm_folder(root)
    for program in (root / "usr" / "bin" / "hipcc", *(llvm / name for name in _LLVM_PROGRAMS)):
        change = ["--set-interpreter", loader, "--force-rpath", "--set-rpath", libraries]
        _patch(program, change)
    # These have search paths of their own, which would lead to this machine's libraries.
    for pattern in ("libLLVM.so.*", "libclang-cpp.so.*"):
        for library in {path.resolve() for path in Path(libraries).glob(pattern)}:
            _patch(library, ["--set-rpath", "$ORIGIN"])
    # HIP's headers alone, so that C's and C++'s are this machine's, as for the other compilers.
    links = {
        "include/hip": root / "usr" / "include" / "hip",
        "share/hip": root / "usr" / "share" / "hip",
        "amdgcn": next(llvm.parent.glob("lib/clang/*/amdgcn")),
        "bin/clang-offload-bundler": llvm / "clang-offload-bundler",
    }
    for name, original in links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(original)


@functools.cache
def hipcc_root() -> Path | None:
    """A Debian sid root with hipcc, made on first use. Its `hip` folder is HIP_PATH."""
    root = corpus_frame.folder("hipcc-root")
    try:
        if not root.exists():
            if not (shutil.which("mmdebstrap") and (mirror := debian.machine_mirror())):
                raise FileNotFoundError("fetching it needs mmdebstrap and a Debian mirror")
            debian.make_root(PACKAGES, mirror, root)
        cache.made_once(root / "hip", functools.partial(_make_installation, root))
    except (OSError, subprocess.CalledProcessError) as failure:
        frame.note(f"Debian's hipcc is missing, so its cells stay empty: {failure}")
        return None
    return root


def hipcc(*targets: str) -> Command | None:
    """Debian's hipcc, at -O3, with safe float atomics, as kermes has. It needs `hip_libraries`."""
    if not (root := hipcc_root()):
        return None
    paths = {"HIP_PATH": root / "hip", "ROCM_PATH": root / "hip"}
    settings = {**paths, "HIP_CLANG_PATH": _llvm_folder(root), "HIP_PLATFORM": "amd"}
    return [
        *("env", *(f"{name}={value}" for name, value in settings.items())),
        *(str(root / "usr" / "bin" / "hipcc"), "-O3", "-mno-unsafe-fp-atomics"),
        *_for_targets(targets),
    ]


def control(*targets: str) -> Command | None:
    """What hipcc runs, but with the clang and LLVM that kermes has, in HIP mode."""
    if not (root := hipcc_root()):
        return None
    return [
        *(toolchain.program("clang++"), "-O3", "-mno-unsafe-fp-atomics", *_for_targets(targets)),
        *("--no-offload-new-driver", f"-B{root / 'hip' / 'bin'}", f"--hip-path={root / 'hip'}"),
        f"--rocm-device-lib-path={toolchain.device_library('ocml').parent}",
        *("-include", str(rocm.HIP_6_HEADER)),
    ]


def hip_libraries() -> Command:
    """What links a program of `hipcc` or `control` to the same HIP that kermes's programs use."""
    libraries = toolchain.prefix() / "lib"
    return ["-no-hip-rt", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lamdhip64"]


def on_software_gpu(target: str) -> dict[str, str]:
    """The whole environment in which such a program, or one of kermes's, runs on `sim:target`."""
    simulator = toolkit.ensure() / "lib64" / "gfxsim" / "libhsa-runtime64.so.1"
    return {**os.environ, "KERMES_DEVICE": f"sim:{target}", "LD_PRELOAD": str(simulator)}


def hipify(source: Path, output: Path) -> Path | None:
    """Translate one file with hipify-perl. Name a main file `.hip`, which selects the language."""
    if not (root := hipcc_root()):
        return None
    command = ["perl", str(root / "usr" / "bin" / "hipify-perl"), "-quiet-warnings", str(source)]
    output.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return output
