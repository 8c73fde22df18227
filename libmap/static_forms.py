"""The libraries' static forms, such as libcublas_static.a.

Each holds stubs that load the shared library on their first call, as libcudart_static.a does. So a
program needs no rpath, and has one copy of a library's state however its parts were linked.
"""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import runtime_shim.build as runtime
from kermes import native

BINDER = Path(__file__).with_name("static_binder.cpp")
EMPTY = ("culibos", "cusolver_lapack_static", "cusolver_metis_static", "nvrtc-builtins_static")
"""Parts of NVIDIA's static libraries that link lines name."""
ALIASES = {"cufft_static_nocallback": "cufft_static"}
_LOOSE = "static-stubs"

# Assembly passes on any arguments, and takes no time to build. The data is a `Slot` of the binder.
_STUB = """
.text; .globl {name}; .type {name}, @function
{name}: endbr64; lea 1f(%rip), %r11; jmp *(%r11)
.size {name}, . - {name}
.data; .balign 8
1: .quad __kermes_first_call, 2f, .Llibrary
.section .rodata
2: .string "{name}"
"""


def add_stubs(shared: Path, functions: Iterable[str]) -> None:
    """Leave the stubs of a shared library beside it, for `finish`."""
    text = f'.pushsection .rodata\n.Llibrary: .string "{shared.name}"'
    text += "".join(_STUB.format(name=name) for name in functions)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "stubs.cpp")
        source.write_text(f'asm(R"({text}.popsection)");\n')
        (stubs,) = native.host_objects([source])
    (shared.parent / _LOOSE).mkdir(exist_ok=True)
    shutil.copyfile(stubs, shared.parent / _LOOSE / f"{shared.name.partition('.')[0]}.o")


def finish(draft: Path, location: Path) -> None:
    """Make the archives, which must know the toolkit `draft`'s final `location`."""
    libraries = draft / "lib64"
    binder = runtime.locating_object(BINDER, location)
    for stubs in (libraries / _LOOSE).iterdir():
        native.static_library(libraries / f"{stubs.stem}_static.a", [stubs, binder])
    shutil.rmtree(libraries / _LOOSE)
    for name in EMPTY:
        (libraries / f"lib{name}.a").write_text(native.EMPTY_ARCHIVE)
    for name, meant in ALIASES.items():
        if (libraries / f"lib{meant}.a").exists():
            (libraries / f"lib{name}.a").symlink_to(f"lib{meant}.a")
