"""Flags that name files, folders and macros."""

from nvcc_compat.flags.registry import (
    LIST,
    PATH,
    PATHS,
    TEXT,
    Effect,
    choice,
    flag,
    ignored,
    setting,
)

setting("--output-file", "-o", value=PATH, sets="output", doc="The file to write.")
setting("--output-directory", "-odir", value=PATH, sets="output_folder", doc="Where to write.")
setting("--pre-include", "-include", value=PATHS, sets="pre_includes", doc="Include this first.")
setting("--include-path", "-I", value=PATHS, sets="include_folders", doc="A folder of headers.")
setting(
    *("--system-include", "-isystem"),
    value=PATHS,
    sets="system_folders",
    doc="A folder of system headers.",
)
setting("--library", "-l", value=LIST, sets="libraries", doc="A library to link.")
setting("--library-path", "-L", value=PATHS, sets="library_folders", doc="A folder of libraries.")
setting(
    *("--cudart", "-cudart"),
    value=choice("none", "shared", "static"),
    sets="cudart",
    doc="How to link the CUDA runtime. The default is static.",
)
setting(
    *("--cudadevrt", "-cudadevrt"),
    value=choice("none", "static"),
    sets="cudadevrt",
    doc="Whether to link the device runtime.",
)


@flag("--define-macro", "-D", value=LIST)
def _define(definition: str) -> Effect:
    """Define a macro."""
    return {"macros": (f"-D{definition}",)}


@flag("--undefine-macro", "-U", value=LIST)
def _undefine(name: str) -> Effect:
    """Undefine a macro."""
    return {"macros": (f"-U{name}",)}


ignored("--objdir-as-tempdir", "-objtemp", why="temporary paths never reach the output")
ignored("--libdevice-directory", "-ldir", value=PATH, why="device maths comes from ROCm's ocml")
ignored("--target-directory", "-target-dir", value=TEXT, why="the toolkit has one target folder")

_WINDOWS = "it concerns Windows"
ignored("--use-local-env", "-use-local-env", why=_WINDOWS)
ignored("--force-cl-env-setup", "-force-cl-env-setup", why=_WINDOWS)
ignored("--input-drive-prefix", "-idp", value=TEXT, why=_WINDOWS)
ignored("--dependency-drive-prefix", "-ddp", value=TEXT, why=_WINDOWS)
ignored("--drive-prefix", "-dp", value=TEXT, why=_WINDOWS)
