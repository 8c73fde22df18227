"""The C++ variables and functions that PTX names."""

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.enums import CallingConvention, TypeKind
from kermes.llvm.module import Module
from kermes.llvm.values import Ref
from kermes.primitives import MANAGED
from ptx2llvm.builder import SPACES
from ptx2llvm.syntax.nodes import Declaration, Signature, Storage
from ptx2llvm.syntax.scopes import Variable
from ptx2llvm.types import AGGREGATE, B8, B64, F32, F64, POINTER, Type

SERIAL = 0
"""That of every symbol, and of no declaration in PTX."""
_SPACE_NAMES = {number: name or "global" for name, number in SPACES.items()}
_SCALARS = {TypeKind.FLOAT: F32, TypeKind.DOUBLE: F64, TypeKind.POINTER: POINTER}


def is_kernel(function: Ref) -> bool:
    """Whether a function of clang's NVPTX module is `__global__`."""
    return bool(c.GetFunctionCallConv(function) == CallingConvention.PTX_KERNEL)


def find(module: Module, name: str) -> Variable | None:
    """The variable or device function with this linker name."""
    if function := module.function(name):
        if is_kernel(function):
            return None
        storage = Storage("function", B8, signature=_signature(function))
    elif (variable := module.variable(name)) and not _is_managed(variable):
        storage = Storage(_SPACE_NAMES[c.GetPointerAddressSpace(c.TypeOf(variable))], B8)
    else:
        return None
    return Variable(name, Declaration(name, B64, storage=storage), SERIAL)


def _is_managed(variable: Ref) -> bool:
    return bool(c.GetSection(variable) == MANAGED.encode())


def _signature(function: Ref) -> Signature:
    kind = c.GlobalGetValueType(function)
    result = c.GetReturnType(kind)
    parameters = [
        AGGREGATE if attributes.get(function, "byval", index) else _scalar(c.TypeOf(parameter))
        for index, parameter in enumerate(values.parameters(function), 1)
    ]
    parameters += [AGGREGATE] * bool(c.IsFunctionVarArg(kind))
    is_void = c.GetTypeKind(result) == TypeKind.VOID
    return Signature(() if is_void else (_scalar(result),), tuple(parameters))


def _scalar(kind: Ref) -> Type:
    if c.GetTypeKind(kind) == TypeKind.INTEGER:
        return Type("b", c.GetIntTypeWidth(kind))
    return _SCALARS.get(c.GetTypeKind(kind), AGGREGATE)
