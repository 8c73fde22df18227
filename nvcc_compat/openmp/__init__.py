"""OpenMP in the host code of CUDA files.

clang's code calls the `__kmpc_` functions of LLVM's runtime, but programs link gcc's libgomp.
Each object gets a private adapter from the one to the other, and then links as if gcc had made it.
"""

from pathlib import Path

from kermes.diagnostics import Location, error
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Module

FOLDER = Path("nvvm", "openmp")
"""Where the toolkit has the adapter and omp.h."""
ADAPTER = FOLDER / "adapter.bc"

_CLANGS_CALLS = ("__kmpc_", "__tgt_")
_LOCK_PREFIX = ".gomp_critical_user_"

UNSUPPORTED = error(
    "unsupported-openmp",
    message="an OpenMP construct here is not supported in CUDA files: it needs {entry}",
    hint="move that code to a .cpp file, which the host compiler builds",
)


def adapt(host: Module, toolkit: Path, source: str) -> None:
    """Make a module's OpenMP constructs, if it has any, run on libgomp."""
    if not host.flag("openmp"):
        return
    for variable in host.variables():
        if values.name(variable).startswith(_LOCK_PREFIX):
            # Under gcc's name, a critical section excludes its namesakes in gcc's objects too.
            values.rename(variable, values.name(variable).removesuffix(".var"))
    for start in values.calls_to(host.function("__kmpc_omp_task_begin_if0")):
        # The next call runs the task's body, which the adapter has libgomp do.
        following = values.chain(c.GetNextInstruction(start), c.GetNextInstruction)
        c.InstructionEraseFromParent(next(filter(c.IsACallInst, following)))

    own = set(host.definitions())
    host.link(host.context.read_bitcode((toolkit / ADAPTER).read_bytes(), lazily=True))
    for function in set(host.definitions()) - own:
        c.SetComdat(function, None)
        c.SetLinkage(function, Linkage.INTERNAL)
        # LLVM's optimiser would take it for the function of LLVM's runtime.
        values.rename(function, f"kermes.{values.name(function)}")
    for function in host.functions():
        if values.name(function).startswith(_CLANGS_CALLS) and values.users(function):
            raise UNSUPPORTED.at(Location(source), entry=values.name(function))
