"""The stock compilers and the HIP runtime that kermes drives, installed on first use."""

import functools
from pathlib import Path

from kermes import cache

LLVM_MAJOR = 23
PACKAGES = (
    "clang-23 23.1.*",
    "lld 22.1.*",
    "llvm-tools 22.1.*",
    "libclang13 23.1.*",
    "rocm-device-libs 6.4.*",
    "hip-runtime-amd 6.3.*",
    "cccl ==2.8.5",
)


@functools.cache
def prefix() -> Path:
    """The toolchain's folder, installed if need be."""
    folder = cache.home() / f"toolchain-{cache.digest(*PACKAGES)[:8]}"
    # Conda packages record their final path, so they cannot be installed aside and renamed.
    complete = folder / ".complete"
    if not complete.exists():
        from kermes import installer

        with cache.locked(folder):
            if not complete.exists():
                installer.install(PACKAGES, folder)
                complete.touch()
    return folder


def program(name: str) -> str:
    """The path of `clang++`, `clang`, `ld.lld` or an LLVM tool."""
    versioned = f"{name}-{LLVM_MAJOR}" if name.startswith("clang") else name
    return str(prefix() / "bin" / versioned)


def resource_folder() -> Path:
    """Where clang keeps its own headers."""
    return prefix() / "lib" / "clang" / str(LLVM_MAJOR)


def libllvm() -> Path:
    """LLVM's shared library."""
    return prefix() / "lib" / f"libLLVM-{LLVM_MAJOR}.so"


def libclang() -> Path:
    """Clang's C interface."""
    return prefix() / "lib" / "libclang.so.13"


def device_library(name: str) -> Path:
    """One of ROCm's bitcode libraries, such as `ocml`."""
    return prefix() / "lib" / "amdgcn" / "bitcode" / f"{name}.bc"
