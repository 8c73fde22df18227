"""Uses AMD's own saturating conversions, which LLVM surrounds with six more instructions."""

from kermes.llvm import values
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op

_SATURATING = {
    f"llvm.{name}.sat.i32.{source}": op
    for name, op in (("fptosi", Op.FPTOSI), ("fptoui", Op.FPTOUI))
    for source in ("f32", "f64")
}


def use_native(ir: Builder) -> None:
    """Run last: the freezes keep the code generator from assuming that values are in range."""
    for name, op in _SATURATING.items():
        for call in values.calls_to(ir.module.function(name)):
            source = ir.before(call).freeze(values.arguments(call)[0])
            values.replace(call, ir.freeze(ir.cast(op, source, ir.i32)))
