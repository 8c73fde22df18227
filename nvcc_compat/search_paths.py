"""Header and library folders, with kermes's in place of any of NVIDIA's that a build names."""

from collections.abc import Iterable
from pathlib import Path

from kermes import CUDA_VERSION
from nvcc_compat.job import Job

VERSION_MACROS = (
    *("-D__NVCC__", "-D__KERMES__", "-D__CUDACC_VER_BUILD__=0"),
    *(f"-D__{name}_VER_MAJOR__={CUDA_VERSION[0]}" for name in ("CUDACC", "CUDA_API")),
    *(f"-D__{name}_VER_MINOR__={CUDA_VERSION[1]}" for name in ("CUDACC", "CUDA_API")),
)


def is_nvidias(folder: str) -> bool:
    """Whether a folder is, or is directly in, the `include` or `lib64` of NVIDIA's toolkit."""
    path = Path(folder).resolve()
    inner = path.parent if path.name in ("stubs", "cccl") else path
    has_headers = (inner.parent / "include" / "crt" / "host_config.h").exists()
    # A distribution or conda may put the toolkit among other packages, where ours comes first.
    is_shared = (inner.parent / "conda-meta").exists() or inner.parent == Path("/usr")
    return has_headers and not is_shared and inner.name in ("include", "lib", "lib64")


def _usable(job: Job, folders: Iterable[str]) -> list[str]:
    # Our headers must be read by one path, as the precompiled header has them.
    ours = (job.toolkit / "include").resolve()
    return [each for each in folders if not is_nvidias(each) and Path(each).resolve() != ours]


def include_args(job: Job) -> list[str]:
    """The -I and -isystem arguments for every compiler."""
    ours = str(job.toolkit / "include")
    arguments = []
    for folder in _usable(job, job.options.include_folders):
        if Path(folder, "crt", "host_config.h").exists():
            arguments += ["-isystem", ours, "-isystem", folder]
        else:
            arguments += ["-I", folder]
    for folder in (ours, *_usable(job, job.options.system_folders)):
        arguments += ["-isystem", folder]
    return arguments


def library_folders(job: Job) -> list[str]:
    """Where the linker looks for -l libraries."""
    return [str(job.toolkit / "lib64"), *_usable(job, job.options.library_folders)]


def preprocessor_args(job: Job) -> list[str]:
    """The user's folders, macros and pre-included files."""
    pre_includes = [word for path in job.options.pre_includes for word in ("-include", path)]
    return [*include_args(job), *job.options.macros, *pre_includes]
