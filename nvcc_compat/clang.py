"""clang's arguments for the two sides of a CUDA file."""

from pathlib import Path
from typing import NamedTuple

from kermes import cache, toolchain
from nvcc_compat import host_compiler, search_paths
from nvcc_compat.job import Job

_BOTH_SIDES = (
    *("-x", "cuda", "--cuda-gpu-arch=sm_86", "--cuda-feature=+ptx88", "--no-offload-new-driver"),
    *("-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "-Xclang=-target-sdk-version=12.8"),
    # g++ 12 mangles some `enable_if` templates as clang 17 did.
    "-fclang-abi-compat=17",
    # What nvcc and gcc accept.
    *("-fgpu-defer-diag", "-Wno-c++11-narrowing", "-Wno-register"),
    *("-Wno-invalid-gnu-asm-cast", "-Wno-missing-template-arg-list-after-template-kw"),
    *("-Wno-error=parentheses", "-Wno-error=return-mismatch", "-Wno-elaborated-enum-base"),
    # nvcc takes a constexpr function that calls log, say, as long as no constant needs it.
    "-Wno-invalid-constexpr",
    # Without this, calling a function that lacks its `return` deletes the caller's code.
    "-fno-strict-return",
    *("-Qunused-arguments", "-Wno-unknown-cuda-version", "-Wno-unknown-warning-option"),
    *(
        "-Wno-unknown-pragmas",
        "-Wno-assume",
        "-Wno-invalid-source-encoding",
        "-Wno-vla-cxx-extension",
        "-Wno-inconsistent-missing-override",
    ),
    f"--warning-suppression-mappings={Path(__file__).with_name('quiet_headers.txt')}",
    *("-D__CUDACC__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1", *search_paths.VERSION_MACROS),
)
_DEVICE_SIDE = (
    *("--cuda-device-only", "-O3", "-fno-strict-aliasing"),
    # With `noundef`, shuffling a variable that only one lane set would delete that lane's test.
    "-Xclang=-no-enable-noundef-analysis",
    # Conversions saturate, even those of constants, which clang would fold to poison.
    "-fno-strict-float-cast-overflow",
    # Device code has no exceptions, so `new` gives null when the heap is full.
    "-fcheck-new",
    # Structs must have the host's layout. Arithmetic on this type is then an error.
    "-Xclang=-mlong-double-128",
    # Later stages report their errors by these, and then drop them.
    *("-Xclang=-debug-info-kind=line-tables-only", "-Xclang=-dwarf-version=5"),
    "-DCUDA_DOUBLE_MATH_FUNCTIONS",
)
# The host side also reads __device__ functions, whose `return` may be under `#if __CUDA_ARCH__`.
_LEFT_TO_THE_DEVICE_SIDE = ("-Wno-return-type", "-Wno-invalid-noreturn")
REPAIRED_WARNINGS = ("nvcc-compat", "shift-count-overflow", "shift-count-negative")
"""Where clang accepts a program and gives it another meaning than nvcc does."""
PRELUDE = "cuda_runtime.h"
"""What nvcc includes before every CUDA file."""


class Side(NamedTuple):
    """The arguments for parsing host or device code, less the prelude, the file and the action."""

    name: str
    arguments: list[str]


def sides(job: Job, source: str) -> tuple[Side, Side]:
    """The device side and the host side of a CUDA file."""
    options = job.options
    host_args, dropped = host_compiler.for_clang(options.host_args)
    if dropped:
        job.warn(f"clang compiles {source}, and goes without {', '.join(dropped)}")
    cuda_arch = job.architecture * 10
    common = [
        *_BOTH_SIDES,
        *(job.host.include_args if options.host_headers else []),
        *(job.host.openmp_args(job.toolkit) if options.host_headers else []),
        *("-U__CUDA_ARCH_LIST__", f"-D__CUDA_ARCH_LIST__={cuda_arch}"),
        *(["-fgpu-rdc", "-D__CUDACC_RDC__"] if options.relocatable else []),
        *(["-D__USE_FAST_MATH__"] if options.fast_math else []),
        *options.language_args,
        *options.cuda_args,
        *search_paths.preprocessor_args(job),
    ]
    rules = options.floating_point
    device = [
        *_DEVICE_SIDE,
        *("-U__CUDA_ARCH__", f"-D__CUDA_ARCH__={cuda_arch}"),
        *(["-fgpu-flush-denormals-to-zero", "-D__CUDA_FTZ=1"] if rules.flush_subnormals else []),
        f"-ffp-contract={'fast' if rules.fuse else 'off'}",
        *host_compiler.for_device(host_args),
    ]
    host = ["--cuda-host-only", "-fPIC", *host_args, *_LEFT_TO_THE_DEVICE_SIDE]
    return Side("device", _watched(common + device)), Side("host", _watched(common + host))


def _watched(arguments: list[str]) -> list[str]:
    """Make errors of the warnings that call for a repair, which -w must not hide."""
    quiet = ["-Wno-everything"] if "-w" in arguments else []
    errors = [f"-Werror={warning}" for warning in REPAIRED_WARNINGS]
    return [*(word for word in arguments if word != "-w"), *quiet, *errors]


def host_back_end(job: Job) -> list[str]:
    """The command that optimises the host side's bitcode and makes an object of it."""
    quiet = ["-w", "-Qunused-arguments"]
    host_args = host_compiler.for_clang(job.options.host_args)[0]
    return [toolchain.program("clang++"), "-c", "-fPIC", *quiet, *host_args, "-x", "ir"]


def unit_id(job: Job, source: str, output: str) -> str:
    """What tells this object's static device symbols from those of any other."""
    paths = (str(Path(path).absolute()) for path in (source, output))
    return (
        cache.digest(job.options.seed)
        if job.options.seed
        else cache.digest(*paths, *job.options.macros)
    )
