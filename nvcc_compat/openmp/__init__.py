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
_ATOMIC_CASE = 2

UNSUPPORTED = error(
    "unsupported-openmp",
    message="an OpenMP construct here is not supported in CUDA files: it needs {entry}",
    hint="move that code to a .cpp file, which the host compiler builds",
)


def adapt(host: Module, toolkit: Path, source: str) -> None:
    """Make a module's OpenMP constructs, if it has any, run on libgomp."""
    if not host.flag("openmp"):
        return
    _name_locks_as_gcc_does(host)
    _leave_undeferred_tasks_to_libgomp(host)
    _drop_atomic_reductions(host)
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


def _name_locks_as_gcc_does(host: Module) -> None:
    """A critical section then excludes its namesakes in gcc's objects too."""
    for variable in host.variables():
        if values.name(variable).startswith(_LOCK_PREFIX):
            values.rename(variable, values.name(variable).removesuffix(".var"))


def _leave_undeferred_tasks_to_libgomp(host: Module) -> None:
    """Remove the direct call of the body that follows the start of each `task if(false)`."""
    for start in values.calls_to(host.function("__kmpc_omp_task_begin_if0")):
        following = values.chain(c.GetNextInstruction(start), c.GetNextInstruction)
        c.InstructionEraseFromParent(next(filter(c.IsACallInst, following)))


def _drop_atomic_reductions(host: Module) -> None:
    """The adapter never chooses this way to reduce, which needs libatomic for wide types."""
    for name in ("__kmpc_reduce", "__kmpc_reduce_nowait"):
        for call in values.calls_to(host.function(name)):
            (switch,) = values.users(call)
            c.SetSuccessor(switch, _ATOMIC_CASE, c.GetSuccessor(switch, 0))
