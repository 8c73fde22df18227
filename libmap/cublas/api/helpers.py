"""The handle, copies and versions, and the enums that rocBLAS has too."""

from kermes.status import Ignored
from libmap.cublas.library import CUBLAS

for name, doc in {
    "Create_v2": "Makes a handle for the current device, and chooses its back end.",
    "Destroy_v2": "Frees a handle.",
    "GetVersion_v2": "The version that kermes presents.",
    "GetProperty": "One part of that version.",
    "GetCudartVersion": "The version of the runtime.",
    "GetStatusName": "The name of a status.",
    "GetStatusString": "The meaning of a status.",
}.items():
    CUBLAS.native(f"cublas{name}", doc)

for setting in ("Stream_v2", "PointerMode_v2", "AtomicsMode"):
    CUBLAS.native(f"cublasSet{setting}", "Changes a setting of the handle.")
    CUBLAS.native(f"cublasGet{setting}", "Reads a setting of the handle.")
for setting, why in {
    "MathMode": "products always have the full precision of their type",
    "EmulationStrategy": "nothing is emulated",
    "SmCountTarget": "it only tunes NVIDIA's choice of kernels",
}.items():
    CUBLAS.native(f"cublasSet{setting}", "Records a hint.", Ignored(why))
    CUBLAS.native(f"cublasGet{setting}", "Reads that hint back.")
CUBLAS.native(
    "cublasSetWorkspace_v2",
    "Offers scratch memory.",
    Ignored("rocBLAS needs other amounts than cuBLAS, and so keeps its own"),
)

for way, doc in (("Set", "to"), ("Get", "from")):
    for form in ("", "_64", "Async", "Async_64"):
        CUBLAS.native(f"cublas{way}Vector{form}", f"Copies a vector {doc} the device.")
        CUBLAS.native(f"cublas{way}Matrix{form}", f"Copies a matrix {doc} the device.")
    CUBLAS.unsupported(
        f"cublas{way}EmulationSpecialValuesSupport",
        *(
            f"cublas{way}FixedPointEmulation{setting}"
            for setting in ("MantissaControl", "MaxMantissaBitCount", "MantissaBitOffset")
        ),
        f"cublas{way}FixedPointEmulationMantissaBitCountPointer",
        why="kermes emulates no floating-point type",
    )
CUBLAS.unsupported(
    *("cublasLoggerConfigure", "cublasSetLoggerCallback", "cublasGetLoggerCallback"),
    why="kermes keeps no log; ROCBLAS_LAYER=1 turns on rocBLAS's",
)
CUBLAS.unsupported("cublasUint8gemmBias", why="it is obsolete; call cublasGemmEx")
CUBLAS.native("cublasXerbla", "Says on stderr which argument of a routine was bad.")


def _map(name: str, to: str, prefix: str, **members: str) -> None:
    values = {prefix + ours: f"{to}_{theirs}" for ours, theirs in members.items()}
    CUBLAS.enum_map(name, to=to, values=values)


_map(
    "cublasOperation_t",
    "rocblas_operation",
    "CUBLAS_OP_",
    N="none",
    T="transpose",
    C="conjugate_transpose",
)
_map("cublasFillMode_t", "rocblas_fill", "CUBLAS_FILL_MODE_", LOWER="lower", UPPER="upper")
_map("cublasDiagType_t", "rocblas_diagonal", "CUBLAS_DIAG_", NON_UNIT="non_unit", UNIT="unit")
_map("cublasSideMode_t", "rocblas_side", "CUBLAS_SIDE_", LEFT="left", RIGHT="right")
_map(
    "cublasPointerMode_t",
    "rocblas_pointer_mode",
    "CUBLAS_POINTER_MODE_",
    HOST="host",
    DEVICE="device",
)
_map(
    "cudaDataType",
    "rocblas_datatype",
    "CUDA_",
    **{"R_16F": "f16_r", "R_16BF": "bf16_r", "R_32F": "f32_r", "R_64F": "f64_r"},
    **{"C_32F": "f32_c", "C_64F": "f64_c", "R_8I": "i8_r", "R_32I": "i32_r"},
)
CUBLAS.enum_map(
    "cublasAtomicsMode_t",
    to="rocblas_atomics_mode",
    values={
        f"CUBLAS_ATOMICS_{m}": f"rocblas_atomics_{m.lower()}" for m in ("ALLOWED", "NOT_ALLOWED")
    },
)
CUBLAS.enum_map(
    "rocblas_status",
    to="cublasStatus_t",
    values={
        f"rocblas_status_{theirs}": f"CUBLAS_STATUS_{ours}"
        for ours, all_theirs in {
            "SUCCESS": ("success", "perf_degraded"),
            "NOT_INITIALIZED": ("invalid_handle",),
            "NOT_SUPPORTED": ("not_implemented", "excluded_from_build"),
            "INVALID_VALUE": ("invalid_pointer", "invalid_size", "invalid_value"),
            "ALLOC_FAILED": ("memory_error",),
            "ARCH_MISMATCH": ("arch_mismatch",),
        }.items()
        for theirs in all_theirs
    },
)
