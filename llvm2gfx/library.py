"""Links in what a module needs of our device library and of ROCm's maths library."""

import functools
from collections.abc import Iterable
from pathlib import Path

from kermes import toolchain
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Module
from kermes.primitives import CONSTANT
from kermes.targets import Target
from llvm2gfx import build, retarget

RUNTIME_LINK = "__kermes_runtime"
"""The variable through which the runtime reaches device code."""

_read = functools.cache(Path.read_bytes)


def link(module: Module, target: Target, *, except_for: Iterable[str] = ()) -> None:
    """Define the library functions that a module calls, apart from those named."""
    held_back = {name: found for name in except_for if (found := module.function(name))}
    for name, function in held_back.items():
        values.rename(function, f"{name}.later")
    module.link(module.context.read_bitcode(_read(build.part() / build.LIBRARY), lazily=True))
    if any(values.name(function).startswith("__ocml_") for function in module.functions()):
        ocml = _read(toolchain.device_library("ocml"))
        module.link(module.context.read_bitcode(ocml, lazily=True))

    for value in (*module.functions(), *module.variables()):
        if c.GetLinkage(value) == Linkage.LINKONCE_ODR:
            c.SetComdat(value, None)
            c.SetLinkage(value, Linkage.INTERNAL)
            if c.IsAFunction(value):
                attributes.remove(value, "target-features")
                attributes.remove(value, "amdgpu-waves-per-eu")
                attributes.remove(value, "uniform-work-group-size")
                # What is private is not matched by name, so a later link brings its own copy.
                values.rename(value, values.name(value) + ".linked")
    for name, function in held_back.items():
        values.rename(function, name)
    if runtime := module.variable(RUNTIME_LINK):
        retarget.export(runtime)
    _define_constants(Builder(module), target)


def _define_constants(ir: Builder, target: Target) -> None:
    major, minor, stepping = target.version
    constants = {
        "__oclc_ISA_version": major * 1000 + minor * 100 + stepping,
        "__oclc_wavefrontsize64": target.wave_size == 64,
        "__oclc_correctly_rounded_sqrt32": True,
        "__oclc_daz_opt": False,
        "__oclc_finite_only_opt": False,
        "__oclc_unsafe_math_opt": False,
        "__kermes_wave_size": target.wave_size,
        "__kermes_realtime_mhz": target.realtime_mhz,
    }
    for name, value in constants.items():
        if declared := ir.module.variable(name):
            kind = c.GlobalGetValueType(declared)
            initial = ir.constant(kind, value)
            defined = rewriting.replace_variable(ir.module, declared, kind, CONSTANT, initial)
            c.SetGlobalConstant(defined, True)
            c.SetLinkage(defined, Linkage.PRIVATE)
            values.rename(defined, "")
