"""The maths behind `__builtin_sinf` and its kin, on which the C++ library's headers are built.

LLVM would turn some of these into AMD's rough instructions, and has no code for the others.
"""

from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder

_FUNCTIONS = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("asinh", "acosh", "atanh", "exp", "exp2", "exp10", "expm1", "log", "log2", "log10"),
    *("log1p", "logb", "ilogb", "pow", "cbrt", "hypot", "erf", "erfc", "tgamma", "lgamma"),
    *("fdim", "remainder", "nextafter", "scalbn"),
)
_OCML = {
    spelling: f"__ocml_{name}_{kind}"
    for name in _FUNCTIONS
    for kind, suffix in (("f32", "f"), ("f64", ""))
    for spelling in (f"llvm.{name}.{kind}", name + suffix)
}


def has(name: str) -> bool:
    """Whether device code may call this function of the C library."""
    return name in _OCML


def use_ocml(ir: Builder) -> None:
    """Call ROCm's functions in place of LLVM's intrinsics and of the C library."""
    for function in list(ir.module.functions()):
        name = _OCML.get(values.name(function))
        if name and c.IsDeclaration(function):
            for call in values.calls_to(function):
                arguments = values.arguments(call)
                ocml = ir.declare(name, c.TypeOf(call), [*map(c.TypeOf, arguments)])
                values.replace(call, ir.before(call).call(ocml, *arguments))
