"""Builds the CUDA runtime: the headers, the core, and the libraries that forward to it."""

import shutil
import tempfile
from pathlib import Path

from kermes import CUDA_VERSION, native

HERE = Path(__file__).parent
INCLUDE, CORE, FORWARDER = HERE / "include", HERE / "core", HERE / "forwarder"
CORE_LIBRARY = "libkermes_runtime.so.1"
"""Not called libcudart, so that a search for it never finds NVIDIA's."""
C_ONLY = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
"""Code that is built so links with gcc, which leaves out the C++ library."""

ALIASES = {
    "cuda_runtime.h": (
        *("common_functions.h", "math_functions.h", "device_double_functions.h"),
        "device_atomic_functions.h",
        *(f"sm_{number}_atomic_functions.h" for number in (20, 32, 35, 60)),
        *(f"sm_{number}_intrinsics.h" for number in (20, 30, 32, 35, 61)),
    ),
    **{f"cuda_{name}.h": (f"cuda_{name}.hpp",) for name in ("fp16", "bf16", "fp8", "fp6", "fp4")},
}
"""Programs include these parts of NVIDIA's headers by name. Each stands for the whole."""


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("runtime_shim", ["runtime_shim"], _build)


def locating_object(source: Path, location: Path) -> Path:
    """Compile a file that includes `open_core.h`, for the toolkit that will be at `location`."""
    spelled = "".join(f"\\{byte:03o}" for byte in bytes(location))
    options = (*C_ONLY, f'-DBUILT_IN="{spelled}"', f'-DCORE_LIBRARY="{CORE_LIBRARY}"')
    return native.host_objects([source], *options, "-I", FORWARDER)[0]


def finish(draft: Path, location: Path) -> None:
    """Make libcudart and libcuda, which must know the toolkit `draft`'s final `location`."""
    libraries, loose = draft / "lib64", draft / "lib64" / "objects"
    locator = locating_object(FORWARDER / "locator.cpp", location)
    native.static_library(libraries / "libcudart_static.a", [loose / "static.o", locator])
    shared = libraries / f"libcudart.so.{CUDA_VERSION[0]}"
    native.shared_library(shared, [loose / "shared.o", locator], "-Wl,-rpath,$ORIGIN")
    (libraries / "libcudart.so").symlink_to(shared.name)
    driver = libraries / "libcuda.so.1"
    native.shared_library(driver, [loose / "driver.o", locator], "-Wl,-rpath,$ORIGIN")
    (libraries / "libcuda.so").symlink_to(driver.name)
    (libraries / "stubs").mkdir(exist_ok=True)
    (libraries / "stubs" / "libcuda.so").symlink_to(Path("..", driver.name))
    shutil.rmtree(loose)


def sanitized_core(output: Path, sanitizer: str) -> None:
    """Build the core under one of g++'s sanitizers, such as `address` or `thread`."""
    with tempfile.TemporaryDirectory() as name:
        _generate(Path(name), shutil.copytree(INCLUDE, Path(name, "include")))
        _link_core(output, Path(name), f"-fsanitize={sanitizer}", "-O0", "-g1", "-w")


def _includes(generated: Path) -> tuple[native.Argument, ...]:
    return ("-I", generated, "-I", INCLUDE, "-I", CORE, "-I", FORWARDER)


def _link_core(output: Path, generated: Path, *flags: str) -> None:
    includes, exports = _includes(generated), sorted(generated.glob("*exports.cpp"))
    # The linker keeps the first copy of an inline function, so the best optimised comes first.
    objects = [
        *native.grouped_objects(sorted(CORE.glob("*.cpp")), *includes, *flags),
        *native.host_objects(exports, *includes, *native.GENERATED_FLAGS, *flags),
    ]
    # The core holds the process's devices, so it outlives any library that loaded it.
    linking = f"-Wl,-z,nodelete,--gc-sections,--version-script={CORE / 'exports.map'}"
    native.shared_library(output, objects, linking, *flags)


def _build(folder: Path) -> None:
    shutil.copytree(INCLUDE, folder / "include")
    for header, aliases in ALIASES.items():
        for alias in aliases:
            (folder / "include" / alias).write_text(f'#include "{header}"\n')
    libraries, loose = folder / "lib64", folder / "lib64" / "objects"
    loose.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as name:
        generated = Path(name)
        _generate(generated, folder / "include")
        _link_core(libraries / CORE_LIBRARY, generated)
        includes = _includes(generated)
        for kind, visibility in (("static", "hidden"), ("shared", "default")):
            options = (*includes, *C_ONLY, *native.GENERATED_FLAGS, f'-DVISIBILITY="{visibility}"')
            (built,) = native.host_objects([generated / "forwarder.cpp"], *options)
            shutil.copyfile(built, loose / f"{kind}.o")
        options = (*includes, *C_ONLY, "-O0", '-DVISIBILITY="default"')
        (built,) = native.host_objects([generated / "driver_forwarder.cpp"], *options)
        shutil.copyfile(built, loose / "driver.o")
    # Build systems link this. Ours has no members, as the device runtime is in headers.
    (libraries / "libcudadevrt.a").write_text(native.EMPTY_ARCHIVE)


def _generate(folder: Path, include: Path) -> None:
    from runtime_shim import prototypes
    from runtime_shim.generate import driver, exports, tables

    cuda = prototypes.read(CORE / "exported_api.h", INCLUDE)
    hip = prototypes.read(CORE / "hip_api.h", INCLUDE)
    error_codes = (INCLUDE / "kermes" / "error_codes.h").read_text()
    api = driver.read(CORE / "exported_driver.h", INCLUDE)
    files = {
        folder / "driver_bodies.h": driver.bodies_header(api),
        folder / "driver_tables.h": driver.tables_header(api),
        folder / "driver_exports.cpp": driver.core(api, cuda.functions, hip.functions),
        folder / "driver_forwarder.cpp": exports.forwarding(
            driver.exports(api), "driver_symbols.h"
        ),
        folder / "driver_symbols.h": driver.symbols_header(api),
        include / "cudaTypedefs.h": driver.typedefs_header(api),
        include / "kermes" / "driver" / "per_thread_stream.h": driver.per_thread_header(api),
        folder / "tables.h": tables.header(cuda, hip, error_codes),
        folder / "bodies.h": exports.bodies_header(cuda.functions),
        folder / "exports.cpp": exports.core(cuda.functions, hip.functions),
        folder / "forwarder.cpp": exports.forwarder(cuda.functions),
        include / "kermes" / "error_texts.h": tables.error_texts(cuda, error_codes),
        include / "kermes" / "per_thread_stream.h": exports.per_thread_header(cuda.functions),
    }
    for path, text in files.items():
        path.write_text(text)
