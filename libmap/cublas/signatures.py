"""The short form of a BLAS routine's arguments, from which its C signatures are spelled.

`trans m n alpha A x beta y!` is gemv. A name gives the kind of argument. A matrix brings its
leading dimension and a vector its increment. `!` marks what is written. `:R` names a role in the
`Precision`, `:?` is a `void*` followed by its `cudaDataType`, and `:void` is a bare `void*`.
`name=type` is any other parameter, with `+` for a space and `INT` for the form's index type.
"""

from collections.abc import Iterator
from typing import NamedTuple

from runtime_shim.prototypes import Variable


class Element(NamedTuple):
    """A type of number, by its names in C, in `cudaDataType` and in rocBLAS."""

    c: str
    tag: str
    rocblas: str


FLOAT = Element("float", "CUDA_R_32F", "float")
DOUBLE = Element("double", "CUDA_R_64F", "double")
COMPLEX = Element("cuComplex", "CUDA_C_32F", "rocblas_float_complex")
DOUBLE_COMPLEX = Element("cuDoubleComplex", "CUDA_C_64F", "rocblas_double_complex")
HALF = Element("__half", "CUDA_R_16F", "rocblas_half")
BFLOAT = Element("__nv_bfloat16", "CUDA_R_16BF", "rocblas_bfloat16")
INDEXES = {
    False: Element("int", "CUDA_R_32I", "int"),
    True: Element("int64_t", "CUDA_R_64I", "int64_t"),
}


class Precision(NamedTuple):
    """The types that a routine's prefix stands for."""

    data: Element
    real: Element
    factor: Element
    output: Element


PRECISIONS = {
    "S": Precision(FLOAT, FLOAT, FLOAT, FLOAT),
    "D": Precision(DOUBLE, DOUBLE, DOUBLE, DOUBLE),
    "C": Precision(COMPLEX, FLOAT, COMPLEX, COMPLEX),
    "Z": Precision(DOUBLE_COMPLEX, DOUBLE, DOUBLE_COMPLEX, DOUBLE_COMPLEX),
    "H": Precision(HALF, HALF, HALF, HALF),
    "HSH": Precision(HALF, FLOAT, FLOAT, HALF),
    "HSS": Precision(HALF, FLOAT, FLOAT, FLOAT),
    "TST": Precision(BFLOAT, FLOAT, FLOAT, BFLOAT),
    "TSS": Precision(BFLOAT, FLOAT, FLOAT, FLOAT),
}
ENUMS = {
    **dict.fromkeys(("trans", "transa", "transb"), ("cublasOperation_t", "rocblas_operation")),
    "uplo": ("cublasFillMode_t", "rocblas_fill"),
    "side": ("cublasSideMode_t", "rocblas_side"),
    "diag": ("cublasDiagType_t", "rocblas_diagonal"),
}
SIZES = ("m", "n", "k", "kl", "ku", "nrhs", "batchCount")
STEPS = {"A": "lda", "B": "ldb", "C": "ldc", "x": "incx", "y": "incy", "AP": "", "tau": ""}
"""The operands, each with the parameter that follows it."""
STRIDE = "long long int"
BATCHED, STRIDED = "Batched", "StridedBatched"


class Form(NamedTuple):
    """One of the exports that a routine has."""

    prefix: str
    batching: str
    wide: bool
    """Its sizes have 64 bits."""


class Argument(NamedTuple):
    """One word of the short form, in one form."""

    name: str
    element: Element | None
    writable: bool
    parameters: tuple[Variable, ...]
    folded: str
    """It as one C++ value: see operands.h."""

    @property
    def is_scalar(self) -> bool:
        """Whether it is a factor or a result."""
        return self.name not in STEPS and self.parameters[0].type.endswith("*") and self.is_data

    @property
    def is_data(self) -> bool:
        """Whether it points to numbers."""
        return self.element is not None


_UNTYPED = Element("void", "", "void")


def arguments(words: str, form: Form) -> Iterator[Argument]:
    """The arguments after the handle."""
    index = INDEXES[form.wide].c
    for word in words.split():
        name, _, kind = word.partition("=")
        if word == "batchCount" and not form.batching:
            continue
        if kind or name in SIZES or name in ENUMS:
            kind = ENUMS[name][0] if name in ENUMS else kind.replace("+", " ") or "INT"
            yield Argument(name, None, False, (Variable(kind.replace("INT", index), name),), name)
        else:
            yield _data(word, form)


def _element(name: str, role: str, writable: bool, form: Form) -> Element:
    if role in ("?", "void"):
        return _UNTYPED
    if role == "I":
        return INDEXES[form.wide]
    precision = PRECISIONS[form.prefix]
    if role == "R":
        return precision.real
    if name not in STEPS:
        return precision.factor
    return precision.output if writable else precision.data


def _data(word: str, form: Form) -> Argument:
    name, _, role = word.replace("!", "").partition(":")
    writable, is_operand = "!" in word, name in STEPS
    element = _element(name, role, writable, form)
    indirect = is_operand and form.batching == BATCHED
    pointer = f"{'const ' * (not writable)}{element.c}*{' const*' * indirect}"
    parameters, tag = [Variable(pointer, name)], element.tag
    if role == "?":
        tag = f"{name}Type"
        parameters.append(Variable("cudaDataType", tag))
    fields = [f"(void*){name}", tag]
    if is_operand:
        if STEPS[name]:
            parameters.append(Variable(INDEXES[form.wide].c, STEPS[name]))
        if form.batching == STRIDED:
            parameters.append(Variable(STRIDE, f"stride{name}"))
        stride = f"stride{name}" if form.batching == STRIDED else "0"
        fields += [STEPS[name] or "1", stride, str(indirect).lower()]
    folded = f"{'Operand' if is_operand else 'Scalar'}{{{', '.join(fields)}}}"
    return Argument(name, element, writable, tuple(parameters), folded if tag else fields[0])
