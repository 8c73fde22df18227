"""The handle, copies, versions and refusals."""

import ctypes

import numpy as np
import pytest

from kermes.status import Unsupported
from libmap.cublas.api import CUBLAS
from tests.libs.cublas import driver
from tests.libs.cublas.driver import INVALID_VALUE, NOT_INITIALIZED, NOT_SUPPORTED, SUCCESS, Cublas


@pytest.mark.parametrize(
    "setting, value",
    [
        ("PointerMode_v2", "CUBLAS_POINTER_MODE_DEVICE"),
        ("AtomicsMode", "CUBLAS_ATOMICS_ALLOWED"),
        ("MathMode", "CUBLAS_TF32_TENSOR_OP_MATH"),
        ("EmulationStrategy", "CUBLAS_EMULATION_STRATEGY_EAGER"),
        ("SmCountTarget", 1),
    ],
)
def test_a_setting_starts_at_zero_and_refuses_bad_values(toolkit, setting, value):
    blas, got = Cublas(toolkit), np.full(1, 99, np.int32)
    get, put = getattr(blas, f"Get{setting}"), getattr(blas, f"Set{setting}")
    assert (get(got), *got) == (SUCCESS, 0)
    assert (put(value), put(-1), get(None)) == (SUCCESS, INVALID_VALUE, INVALID_VALUE)
    assert (get(got), *got) == (SUCCESS, blas.enums.get(value, value))
    assert blas.call(f"cublasGet{setting}", None, got) == NOT_INITIALIZED
    assert blas.Destroy_v2() == SUCCESS


def test_one_handle_serves_many_streams(toolkit):
    blas = Cublas(toolkit)
    streams, got = [ctypes.c_void_p() for _ in range(10)], np.zeros(1, np.int64)
    for stream in streams:
        assert blas.runtime.cudaStreamCreate(ctypes.byref(stream)) == 0
    legacy, per_thread = ctypes.c_void_p(1), ctypes.c_void_p(2)
    x, results = blas.device(np.arange(99.0)), []
    assert blas.SetPointerMode_v2("CUBLAS_POINTER_MODE_DEVICE") == SUCCESS
    for n, stream in enumerate([*streams, legacy, per_thread], 80):
        assert (blas.SetStream_v2(stream), blas.GetStream_v2(got), *got) == (0, 0, stream.value)
        results.append((blas.device([0.0]), sum(i * i for i in range(n))))
        assert blas.Ddot_v2(n, x, 1, x, 1, results[-1][0]) == SUCCESS
    assert all(result.get() == expected for result, expected in results)
    assert blas.SetWorkspace_v2(x, 256) == SUCCESS
    assert blas.SetWorkspace_v2(ctypes.c_void_p(x.pointer.value + 8), 256) == INVALID_VALUE
    assert blas.Destroy_v2() == SUCCESS


@pytest.mark.parametrize("form", ["", "_64", "Async", "Async_64"])
def test_copies(blas, form):
    def copy(name, *arguments):
        status = blas.call(f"cublas{name}{form}", *arguments, *[None] * ("Async" in form))
        assert blas.runtime.cudaDeviceSynchronize() == 0
        return status

    source, there, back = np.arange(1.0, 21), blas.device(np.zeros(20)), np.zeros(20)
    assert copy("SetVector", 5, 8, source, 2, there, 3) == SUCCESS
    assert copy("GetVector", 5, 8, there, 3, back, 1) == SUCCESS
    assert list(there.get()[:15:3]) == list(back[:5]) == [1, 3, 5, 7, 9] and not back[5:].any()
    assert copy("SetMatrix", 2, 3, 8, source, 4, there, 5) == SUCCESS
    assert copy("GetMatrix", 2, 3, 8, there, 5, back, 2) == SUCCESS
    assert copy("GetVector", 5, 8, there, 0, back, 1) == INVALID_VALUE
    assert copy("GetMatrix", -1, 3, 8, there, 5, back, 2) == INVALID_VALUE
    assert list(back[:7]) == [1, 2, 5, 6, 9, 10, 0]


def test_versions_and_names(blas, capfd):
    got, library = np.zeros(1, np.int32), blas.library
    assert (blas.GetVersion_v2(got), *got) == (SUCCESS, 120900)
    assert (blas.call("cublasGetProperty", 1, got), *got) == (SUCCESS, 9)
    assert library.cublasGetCudartVersion() == 12090
    library.cublasGetStatusName.restype = library.cublasGetStatusString.restype = ctypes.c_char_p
    assert library.cublasGetStatusName(7) == b"CUBLAS_STATUS_INVALID_VALUE"
    assert b"bad value" in library.cublasGetStatusString(7)
    library.cublasXerbla(b"SGEMM", 3)
    assert "argument 3 of SGEMM" in capfd.readouterr().err


def test_an_unmapped_function_says_so_once(blas, capfd):
    for name, row in CUBLAS.functions.items():
        if isinstance(row.status, Unsupported):
            nulls = [0] * len(driver.signatures()[name].parameters)
            assert blas.call(name, *nulls) == blas.call(name, *nulls) == NOT_SUPPORTED
            assert capfd.readouterr().err == f"kermes: {name} is not supported: {row.status.why}\n"


def test_empty_problems_and_unknown_types(blas):
    plain, one, C = "CUBLAS_OP_N", np.ones(1), blas.device(np.ones(4))
    assert blas.Dgemm_v2(plain, plain, 0, 2, 2, one, None, 1, None, 2, one, None, 1) == SUCCESS
    assert blas.Dgemm_v2(plain, plain, 2, 2, 0, one, None, 2, None, 1, one * 3, C, 2) == SUCCESS
    assert (blas.Dnrm2_v2(-1, C, 1, one), *one) == (SUCCESS, 0)
    mixed = (C, "CUDA_R_64F", 2, C, "CUDA_R_32F", 2, one, C, "CUDA_R_64F", 2, "CUBLAS_COMPUTE_64F")
    assert blas.GemmEx(plain, plain, 2, 2, 2, one, *mixed, -1) == NOT_SUPPORTED
    assert list(C.get()) == [3] * 4
