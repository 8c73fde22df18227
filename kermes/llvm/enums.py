"""The values of LLVM-C's enumerations that kermes uses."""

from enum import IntEnum


class Op(IntEnum):
    """LLVMOpcode."""

    RET, SWITCH, UNREACHABLE = 1, 3, 7
    ADD, FADD, SUB, FSUB, MUL, FMUL, UDIV, SDIV, FDIV, UREM, SREM = range(8, 19)
    SHL, LSHR, ASHR, AND, OR, XOR, ALLOCA, LOAD, STORE, GEP = range(20, 30)
    TRUNC, ZEXT, SEXT, FPTOUI, FPTOSI, UITOFP, SITOFP, FPTRUNC, FPEXT = range(30, 39)
    PTRTOINT, INTTOPTR, BITCAST, ICMP, FCMP, PHI, CALL, SELECT = range(39, 47)
    VAARG, EXTRACT_ELEMENT, INSERT_ELEMENT, SHUFFLE_VECTOR = range(49, 53)
    EXTRACT_VALUE, INSERT_VALUE, FENCE, CMPXCHG, ATOMIC_RMW = range(53, 58)
    ADDRSPACECAST, FNEG, FREEZE, BR = 60, 66, 68, 71  # BR is the conditional branch


class TypeKind(IntEnum):
    """LLVMTypeKind."""

    VOID, HALF, FLOAT, DOUBLE, X86_FP80, FP128 = range(6)
    INTEGER, FUNCTION, STRUCT, ARRAY, POINTER, VECTOR = range(8, 14)
    BFLOAT = 18


class Linkage(IntEnum):
    """LLVMLinkage."""

    EXTERNAL, AVAILABLE_EXTERNALLY, LINKONCE_ANY, LINKONCE_ODR = range(4)
    WEAK_ANY, WEAK_ODR, APPENDING, INTERNAL, PRIVATE = range(5, 10)


class Visibility(IntEnum):
    """LLVMVisibility."""

    DEFAULT, HIDDEN, PROTECTED = range(3)


class Compare(IntEnum):
    """LLVMIntPredicate, and three of LLVMRealPredicate."""

    FLOAT_EQ, UNORDERED, FLOAT_NE = 1, 8, 14
    EQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT, SLE = range(32, 42)


class CallingConvention(IntEnum):
    """LLVMCallConv."""

    C, PTX_KERNEL, AMDGPU_KERNEL = 0, 71, 91
