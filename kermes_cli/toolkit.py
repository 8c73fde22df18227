"""The toolkit folder: kermes in the shape that build systems expect of CUDA."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from kermes import CUDA_VERSION, allocator, cache, toolchain

PACKAGES = (
    *("gfxsim", "kermes", "kermes_cli", "libmap", "llvm2gfx"),
    *("nvcc_compat", "ptx2llvm", "runtime_shim"),
)
CCCL_FOLDERS = ("cub", "cuda", "nv", "thrust")
CCCL_PACKAGES = ("cccl", "cub", "libcudacxx", "thrust")
CCACHE_CHECK = "kermes-compiler-check"
_TARGET = "targets/x86_64-linux"  # where Meson looks


def location() -> Path:
    """Where this installation's toolkit is, or will be. Its contents never change."""
    key = cache.digest(sys.executable, str(cache.PACKAGES_ROOT), *map(cache.fingerprint, PACKAGES))
    return cache.home() / "toolkits" / key[:16]


def ensure() -> Path:
    """The toolkit folder, built if need be."""
    folder = location()
    if not folder.exists():
        cache.made_once(folder, _assemble)
        # Programs that were built elsewhere look for the runtime here.
        with cache.written_aside(cache.home() / "toolkit") as link:
            link.symlink_to(folder.relative_to(cache.home()))
    return folder


def _assemble(folder: Path) -> None:
    import gfxsim.build
    import libmap.build
    import libmap.static_forms
    import llvm2gfx.build
    import nvcc_compat.openmp.build
    import runtime_shim.build
    from kermes import native

    with native.builders() as pool:
        # These two need only g++, so they build while the toolchain arrives.
        parts = [pool.submit(each.part) for each in (runtime_shim.build, libmap.build)]
        tools = Path("..", "..", toolchain.prefix().name)
        for each in (gfxsim.build, llvm2gfx.build, nvcc_compat.openmp.build):
            parts.append(pool.submit(each.part))
        for part in parts:
            shutil.copytree(part.result(), folder, symlinks=True, dirs_exist_ok=True)
    for name in ("bin", "include", "lib64", "nvvm/libdevice", _TARGET):
        (folder / name).mkdir(parents=True, exist_ok=True)
    runtime_shim.build.finish(folder, location())
    libmap.static_forms.finish(folder, location())
    (folder / "toolchain").symlink_to(tools)
    (folder / "lib").symlink_to("lib64")
    for name in ("include", "lib"):
        (folder / _TARGET / name).symlink_to(Path("..", "..", name))
    for name in CCCL_FOLDERS:
        (folder / "include" / name).symlink_to(Path("..", "toolchain", "include", name))
    for name in CCCL_PACKAGES:  # not linked, since they find the headers from their own place
        package = Path("lib", "cmake", name)
        shutil.copytree(toolchain.prefix() / package, folder / package)
    (folder / "version.txt").write_text("CUDA Version {}.{}.0\n".format(*CUDA_VERSION))
    _write_launcher(folder / "bin" / "nvcc", "nvcc")
    _write_launcher(folder / "bin" / "kermes-service", "service")
    shutil.copyfile(Path(__file__).with_name("compiler_check.sh"), folder / "bin" / CCACHE_CHECK)
    (folder / "bin" / CCACHE_CHECK).chmod(0o755)


def _write_launcher(path: Path, command: str) -> None:
    # Builds run this under their own PYTHONPATH and working folder, so the import path is fixed.
    folders = list(filter(_holds_libraries, sys.path))
    program = (
        f"import sys; sys.path[:] = {[*folders, str(cache.PACKAGES_ROOT)]!a}; "
        f"from kermes_cli.launched import run; run({toolchain.program('clang++')!a})"
    )
    words = shlex.join([sys.executable, "-I", "-S", "-c", program, command])
    home = f"KERMES_HOME={shlex.quote(str(cache.home()))}"
    tuning = f'{allocator.VARIABLE}="{allocator.PREFIX}${allocator.VARIABLE}"'
    path.write_bytes(os.fsencode(f'#!/bin/sh\n{home} {tuning} exec {words} "$@"\n'))
    path.chmod(0o755)


def _holds_libraries(entry: str) -> bool:
    """Whether an entry of the import path is Python's own, or has installed packages."""
    folder = Path(entry)
    is_pythons = folder.is_relative_to(sys.base_prefix) or folder.is_relative_to(
        sys.base_exec_prefix
    )
    return folder.is_absolute() and (is_pythons or any(folder.glob("*.*-info")))
