"""Flags about nvcc's own conduct."""

from kermes.status import Differs
from nvcc_compat.flags.registry import (
    NUMBER,
    PATH,
    PATHS,
    Effect,
    flag,
    ignored,
    setting,
    switch,
    unsupported,
)
from nvcc_compat.flags.tools import OPTIONS

switch("--help", "-h", doc="Print this text.", query="help")
switch("--version", "-V", doc="Print the version.", query="version")
switch("--list-gpu-code", "-code-ls", doc="List the sm_NN names that are taken.", query="sm")
switch("--list-gpu-arch", "-arch-ls", doc="List the compute_NN names.", query="compute")
switch("--verbose", "-v", doc="Print each step.", verbose=True)
switch("--dryrun", "-dryrun", doc="Print each step, and run none.", verbose=True, dry_run=True)
switch(
    *("--keep", "-keep", "--save-temps", "-save-temps"),
    doc="Keep intermediate files.",
    status=Differs("they are the LLVM IR of both sides, the code objects and the fat binary"),
    keep=True,
)
setting("--keep-dir", "-keep-dir", value=PATH, sets="keep_folder", doc="Where --keep writes.")


@flag("--run-args", "-run-args", value=OPTIONS)
def _run_arguments(words: tuple[str, ...]) -> Effect:
    """Arguments for the program under -run."""
    return {"run_args": words}


@flag("--options-file", "-optf", value=PATHS)
def _options_file(path: str) -> Effect:
    """Read more options from a file."""
    return {"options_file": path}


_PARALLEL = "the two sides of a file, and its targets, always use all cores"
ignored("--threads", "-t", value=NUMBER, why=_PARALLEL)
ignored("--split-compile", "-split-compile", value=NUMBER, why=_PARALLEL)
ignored("--split-compile-extended", "-split-compile-extended", value=NUMBER, why=_PARALLEL)
ignored("--jobserver", "-jobserver", why=_PARALLEL)
_TIMING = "it times the phases of NVIDIA's compiler"
ignored("--time", "-time", value=PATH, why=_TIMING)
ignored("--fdevice-time-trace", "-fdevice-time-trace", value=PATH, why=_TIMING)
unsupported("--clean-targets", "-clean", why="kermes deletes no files; remove the outputs yourself")
