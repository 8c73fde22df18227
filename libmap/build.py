"""Builds CUDA's libraries: their headers, and a shared library for each."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import runtime_shim.build as runtime
from kermes import native
from libmap import kernel_sources, static_forms

if TYPE_CHECKING:
    from libmap.declarations import Library

COMMON = Path(__file__).parent / "common"
NVTX = Path(__file__).parent / "nvtx"
# These libraries only check and pass on arguments, so a quick build matters more than tuning.
OPTIONS = ("-O1", "-ffunction-sections")
INCLUDES = ("-I", COMMON, "-I", runtime.INCLUDE, "-I", runtime.HERE)


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("libmap", ["libmap", "runtime_shim"], _build)


def _build(folder: Path) -> None:
    from libmap.libraries import LIBRARIES

    shared = [runtime.CORE / "notices.cpp", runtime.CORE / "record.cpp", *COMMON.glob("*.cpp")]
    kernel_sources.copy_into(folder)
    _build_nvtx(folder)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        common = pool.submit(native.grouped_objects, sorted(shared), *OPTIONS, *INCLUDES)
        jobs = []
        for library in LIBRARIES:
            shutil.copytree(library.folder / "include", folder / "include", dirs_exist_ok=True)
            _generate(library, Path(name, library.name), folder)
            jobs.append(pool.submit(_compile, library, Path(name, library.name), folder))
        for library, job in zip(LIBRARIES, jobs, strict=True):
            exports = Path(name, library.name, "exports.map")
            _link(library, [*common.result(), *job.result()], exports, folder / "lib64")


def _compile(library: "Library", generated: Path, public: Path) -> list[Path]:
    flags = (*OPTIONS, "-I", generated, "-I", library.folder, "-I", public / "include", *INCLUDES)
    return [
        *native.grouped_objects(sorted(library.folder.rglob("*.cpp")), *flags),
        *native.host_objects(sorted(generated.glob("*.cpp")), *flags, *native.GENERATED_FLAGS),
    ]


def _build_nvtx(folder: Path) -> None:
    shutil.copytree(NVTX / "include", folder / "include", dirs_exist_ok=True)
    includes = ("-I", NVTX / "include", "-I", runtime.INCLUDE)
    shared = folder / "lib64" / "libnvToolsExt.so.1"
    native.shared_library(shared, native.host_objects([NVTX / "library.cpp"], *includes))
    shared.with_suffix("").symlink_to(shared.name)


def _generate(library: "Library", private: Path, public: Path) -> None:
    from libmap import generate

    for name, text in generate.files(library).items():
        path = (public if name.startswith("include/") else private) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def _link(library: "Library", objects: list[Path], exports: Path, folder: Path) -> None:
    shared = folder / f"{library.file_name}.{library.version}"
    core = runtime.part() / "lib64" / runtime.CORE_LIBRARY
    # ROCm's libraries and our kernels stay loaded, so the library that knows them does too.
    options = f"-Wl,-z,nodelete,--gc-sections,-rpath,$ORIGIN,--version-script={exports}"
    used = [folder / each.file_name for each in library.uses]
    native.shared_library(shared, objects, *used, core, options)
    (folder / library.file_name).symlink_to(shared.name)
    static_forms.add_stubs(shared, [*library.functions, *library.private])
