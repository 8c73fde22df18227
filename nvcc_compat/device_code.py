"""Finishes a whole program's device code: from a portable module to a fat binary."""

import sys

from kermes import fatbin, names, primitives
from kermes.llvm.api import c
from kermes.llvm.module import Module
from kermes.targets import PORTABLE, Target
from llvm2gfx import pipeline
from nvcc_compat import record
from nvcc_compat.job import Job


def announce(job: Job) -> None:
    """Name this step under -v. CMake reads the default architecture from it."""
    targets = ",".join(target.name for target in job.targets) or PORTABLE
    job.announce(["llvm2gfx", "-arch", f"compute_{job.architecture}", f"--offload-arch={targets}"])


def finish(job: Job, module: Module, stem: str) -> fatbin.FatBinary:
    """Compile a module for the job's targets. `stem` names what --keep saves."""

    def keep_ir(target: Target, optimised: Module) -> None:
        job.keep_ir(optimised, f"{stem}.{target.name}.ll")

    if not module.definitions() and all(map(c.IsDeclaration, module.variables())):
        return fatbin.FatBinary([])
    if not job.targets:  # the lines stay, for the errors that are yet to be found
        return fatbin.FatBinary([], module.bitcode())
    codes = pipeline.compile_all(
        module.bitcode(), job.targets, keep_ir if job.options.keep else None
    )
    if record.PATH:
        record.note_code(code.code_object for code in codes)
    for code in codes:
        job.keep(code.code_object, f"{stem}.{code.target}.co")
        if job.options.resource_usage:
            _print_resources(code)
    if not module.flag(primitives.KEEP_LINES):
        c.StripModuleDebugInfo(module.ref)
    return fatbin.FatBinary(codes, module.bitcode())


def _print_resources(code: fatbin.Code) -> None:
    readable = names.demangle(*(kernel.name for kernel in code.kernels))
    for name, kernel in zip(readable, code.kernels, strict=True):
        print(f"kermes info: {name} on {code.target}: {kernel.resources()}", file=sys.stderr)
