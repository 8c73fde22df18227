"""Flags about the language, and about host code."""

from kermes.status import Differs
from nvcc_compat.flags.registry import (
    BOOL,
    NUMBER,
    TEXT,
    Effect,
    choice,
    flag,
    ignored,
    setting,
    switch,
    unsupported,
)

setting(
    *("--x", "-x"),
    value=choice("c", "c++", "cu"),
    sets="language",
    doc="The language of every source, whatever its suffix.",
)


@flag(
    *("--std", "-std"),
    value=choice("c++03", "c++11", "c++14", "c++17", "c++20"),
    status=Differs("c++03 is compiled as c++11"),
)
def _standard(name: str) -> Effect:
    """The C++ standard. The default is C++17."""
    return {"language_args": (f"-std={name.replace('03', '11')}",)}


@flag("--optimize", "-O", value=NUMBER)
def _optimise(level: int) -> Effect:
    """The optimisation level of host code. Device code is always optimised, except under -G."""
    return {"host_args": (f"-O{min(level, 3)}",)}


@flag("--ftemplate-depth", "-ftemplate-depth", value=NUMBER)
def _template_depth(limit: int) -> Effect:
    """How deeply templates may nest."""
    return {"language_args": (f"-ftemplate-depth={limit}",)}


@flag("--ftemplate-backtrace-limit", "-ftemplate-backtrace-limit", value=NUMBER)
def _template_backtrace(limit: int) -> Effect:
    """How many template instantiations a diagnostic lists."""
    return {"language_args": (f"-ftemplate-backtrace-limit={limit}",)}


@flag("--default-stream", "-default-stream", value=choice("legacy", "null", "per-thread"))
def _default_stream(kind: str) -> Effect:
    """Whether stream 0 is the one legacy stream, or one for each host thread."""
    macro = "CUDA_API_PER_THREAD_DEFAULT_STREAM"
    return {"macros": (f"-D{macro}=1",) if kind == "per-thread" else ()}


switch("--debug", "-g", doc="Give host code debug information.", host_args=("-g",))
switch("--profile", "-pg", doc="Instrument host code for gprof.", host_args=("-pg",))
switch("--no-exceptions", "-noeh", doc="Turn off C++ exceptions.", host_args=("-fno-exceptions",))
switch(
    *("--expt-relaxed-constexpr", "-expt-relaxed-constexpr"),
    doc="Let host and device code call each other's constexpr functions.",
    status=Differs("that is allowed without the flag too"),
    cuda_args=("-D__CUDACC_RELAXED_CONSTEXPR__",),
)
switch(
    *("--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda"),
    doc="Allow __device__ and __host__ __device__ lambdas in host code.",
    status=Differs("they are allowed without the flag too"),
    cuda_args=("-D__CUDACC_EXTENDED_LAMBDA__",),
)

ignored("--machine", "-m", value=choice("64"), why="code is always 64-bit")
ignored("--m64", "-m64", why="code is always 64-bit")
ignored("--no-align-double", why="it concerns 32-bit hosts")
_ONLY_REJECTS = "it only makes nvcc reject more programs"
ignored("--no-host-device-initializer-list", "-nohdinitlist", why=_ONLY_REJECTS)
ignored("--no-host-device-move-forward", "-nohdmoveforward", why=_ONLY_REJECTS)
ignored(
    *("--static-global-template-stub", "-static-global-template-stub"),
    value=BOOL,
    why="a kernel template's stub has the linkage of the template, as in CUDA 12",
)
ignored(
    *("--device-entity-has-hidden-visibility", "-device-entity-has-hidden-visibility"),
    value=BOOL,
    why="kernels and device variables have the host compiler's visibility, as in CUDA 12",
)
unsupported("--qpp-config", "-qpp-config", value=TEXT, why="QNX is not a kermes platform")
