"""Links in what a module needs of our device library and of ROCm's maths library."""

import functools
from pathlib import Path

from kermes import toolchain
from kermes.llvm import attributes, rewriting, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Context, Module
from kermes.primitives import CONSTANT
from kermes.targets import Target
from llvm2gfx import build, retarget

RUNTIME_LINKS = ("__kermes_runtime", "__kermes_heap_for_malloc", "__kermes_heap_for_free")
"""The variables through which the runtime reaches device code."""
ATTRIBUTE = "kermes-library"
"""Marks the libraries' functions."""

_read = functools.cache(Path.read_bytes)


def defined_names(context: Context) -> set[str]:
    """The functions that `link` can define."""
    paths = (build.part() / build.LIBRARY, toolchain.device_library("ocml"))
    libraries = [context.read_bitcode(_read(path), lazily=True) for path in paths]
    return {values.name(function) for each in libraries for function in each.definitions()}


def link(module: Module, target: Target) -> None:
    """Define the library functions that a retargeted module calls."""
    own = set(module.definitions())
    module.link(module.context.read_bitcode(_read(build.part() / build.LIBRARY), lazily=True))
    if any(values.name(function).startswith("__ocml_") for function in module.functions()):
        ocml = _read(toolchain.device_library("ocml"))
        module.link(module.context.read_bitcode(ocml, lazily=True))

    for value in (*module.functions(), *module.variables()):
        if c.GetLinkage(value) == Linkage.LINKONCE_ODR:
            c.SetComdat(value, None)
            c.SetLinkage(value, Linkage.INTERNAL)
    for function in set(module.definitions()) - own:
        for name in ("target-features", "amdgpu-waves-per-eu", "uniform-work-group-size"):
            attributes.remove(function, name)
        attributes.add(function, ATTRIBUTE)
    for variable in filter(None, map(module.variable, RUNTIME_LINKS)):
        retarget.export(variable)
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
