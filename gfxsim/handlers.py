"""Compiles the handlers into a shared library for one level of x86-64."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from llvmlite import ir

import gfxsim.instructions  # noqa: F401 (fills the registries)
from gfxsim.step import HANDLERS, Step
from kermes import cache, native, toolchain

_PASSES = "-passes=early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
# Handlers jump to each other, so only those that leave for other code clear the vector state.
_FEATURES = "-mattr=-vzeroupper,-prefer-256-bit"
_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}


def host_cpu() -> str:
    """The level that the executor will choose on this machine."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return "x86-64-v4" if flags >= _AVX512 else "x86-64-v3"


def _family_ir(family: str) -> str:
    module = ir.Module(family)
    module.triple = "x86_64-unknown-linux-gnu"
    for name, handler in HANDLERS.items():
        if handler.family == family:
            step = Step(module, name)
            handler.emit(step)
            if not step.ir.block.is_terminated:
                step.go_on()
    return str(module)


def _compile(text: str, cpu: str) -> Path:
    options = [f"-mcpu={cpu}", _FEATURES]

    def make(output: Path) -> None:
        source, optimised = output.with_suffix(".ll"), output.with_suffix(".bc")
        source.write_text(text)
        native.run([toolchain.program("opt"), *options, _PASSES, source, "-o", optimised])
        output_options = ["-filetype=obj", "-relocation-model=pic", "-align-all-functions=5"]
        native.run([toolchain.program("llc"), *options, *output_options, optimised, "-o", output])

    key = cache.digest(*toolchain.PACKAGES, _PASSES, *options, text)
    return cache.made_once(cache.cache_folder() / "objects" / f"handlers-{key}.o", make)


def library(cpu: str) -> Path:
    """The library, which exports each handler under its name and needs no other."""
    families = dict.fromkeys(handler.family for handler in HANDLERS.values())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(_compile, _family_ir(family), cpu) for family in families]
        objects = [job.result() for job in jobs]

    options = ["-shared", "-Bsymbolic", "-z", "defs", "-z", "noexecstack"]

    def link(output: Path) -> None:
        native.run([toolchain.program("ld.lld"), *options, *objects, "-o", output])

    key = cache.digest(*options, *(path.name for path in objects))
    return cache.made_once(cache.cache_folder() / "objects" / f"handlers-{key}.so", link)
