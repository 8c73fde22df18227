"""Atomic operations on halves and vectors."""

from llvmlite import ir as llvm

from kermes.status import Differs
from ptx2llvm import formats
from ptx2llvm.builder import Builder, Pointer
from ptx2llvm.instructions.atomic import ATOM, RED, ordering
from ptx2llvm.instructions.memory import POLICY, hints_fit
from ptx2llvm.patterns import Form
from ptx2llvm.registry import instruction
from ptx2llvm.values import Value, llvm_type


class _BFloat(llvm.HalfType):  # type: ignore[misc]
    """The type that llvmlite lacks."""

    def __new__(cls) -> "_BFloat":
        return object.__new__(cls)

    def __str__(self) -> str:
        return "bfloat"


_ELEMENTS = {"f16": llvm.HalfType(), "bf16": _BFloat(), "f32": llvm.FloatType()}
_HALVES = "{type:f16|bf16|f16x2|bf16x2}"


def _patterns(modifiers: str, shape: str = "{}") -> tuple[str, str]:
    result, sources = shape.format("d"), f"[a], {shape.format('b')}, policy:b64?"
    return f"{ATOM}.{modifiers} {result}, {sources}", f"{RED}.{modifiers} {sources}"


@instruction(*_patterns(f"{{operation:add}}.noftz.{POLICY}.{_HALVES}"), where=hints_fit)
def update(ir: Builder, form: Form, pointer: Pointer, b: Value, policy: Value | None) -> Value:
    """Add to a half or a pair of halves in memory. `atom` also gives the old value."""
    [name] = formats.names(form)
    element = _ELEMENTS[name.removesuffix("x2")]
    held_as = llvm.VectorType(element, 2) if name.endswith("x2") else element
    operand = ir.llvm.bitcast(b.raw, held_as)
    template = f"atomicrmw f{form.operation} {{}}, {{}} {ordering(form)}, align {b.type.bits // 8}"
    old = ir.spelled(held_as, template, pointer.raw, operand)
    return Value(ir, ir.llvm.bitcast(old, llvm_type(b.type)), b.type)


def _is_legal_vector(form: Form) -> bool:
    return hints_fit(form) and form.space in ("", "global") and form.lanes * form.type.bits <= 128


@instruction(
    *_patterns(f"{{operation:add}}.{POLICY}.{{vec:v2|v4}}.f32", "{{{}}}"),
    where=_is_legal_vector,
    status=Differs("subnormals may be kept, where NVIDIA's GPUs flush them"),
)
@instruction(
    *_patterns(f"{{operation:add|min|max}}.noftz.{POLICY}.{{vec:v2|v4|v8}}.{_HALVES}", "{{{}}}"),
    where=_is_legal_vector,
)
def update_vector(
    ir: Builder, form: Form, pointer: Pointer, b: list[Value], policy: Value | None
) -> list[Value]:
    """Change a vector in global memory, each element in a step of its own."""
    start, size = ir.address(pointer, pointer.space), form.type.bits // 8
    places = [ir.pointer(start, pointer.space, index * size) for index in range(len(b))]
    return [update(ir, form, place, x, policy) for place, x in zip(places, b, strict=True)]
