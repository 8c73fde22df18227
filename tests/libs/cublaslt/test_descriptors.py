"""Attributes, algorithms and bad arguments, and the header against NVIDIA's."""

import ctypes

import numpy as np
import pytest

from tests.libs.arrays import assert_close
from tests.libs.cublas.driver import INVALID_VALUE, NOT_SUPPORTED, SUCCESS
from tests.libs.cublaslt import driver
from tests.libs.cublaslt.test_matmul import Case
from tests.libs.header_checks import (
    assertions,
    compiles,
    nvidias_folders,
)

RESULT = np.dtype([("algo", "8u8"), ("workspace", "u8"), ("state", "i4"), ("rest", "5i4")])
CREATED_WITH = {
    "MatrixLayout": ("CUDA_R_32F", 1, 1, 1),
    "MatmulDesc": ("CUBLAS_COMPUTE_32F", "CUDA_R_32F"),
    "MatrixTransformDesc": ("CUDA_R_32F",),
    "MatmulPreference": (),
}


@pytest.mark.parametrize("kind", CREATED_WITH)
def test_each_attribute_keeps_its_own_value(lt, random, kind):
    descriptor, prefix = lt.describe(kind, *CREATED_WITH[kind]), driver.PREFIXES[kind]
    get, size, values = f"cublasLt{kind}GetAttribute", np.uint64([0]), {}
    for name in (name for name in lt.enums if name.startswith(prefix)):
        assert lt.call(get, descriptor, name, None, 0, size) == SUCCESS
        values[name] = value = random.integers(0, 256, size, np.uint8)
        assert lt.set(kind, descriptor, name.removeprefix(prefix), value) == SUCCESS
        assert lt.set(kind, descriptor, name.removeprefix(prefix), value[1:]) == INVALID_VALUE
    for name, value in values.items():
        got = np.zeros_like(value)
        assert lt.call(get, descriptor, name, got, got.size, None) == SUCCESS
        assert (got == value).all(), name
    assert lt.call(get, descriptor, 99, None, 0, size) == INVALID_VALUE
    assert lt.call(f"cublasLt{kind}Destroy", descriptor) == SUCCESS


def recommended(lt, case):
    results, count = np.zeros(3, RESULT), np.int32([9])
    layouts = [each.layout for each in (case.A, case.B, case.C, case.D)]
    preference = lt.describe("MatmulPreference")
    status = lt.MatmulAlgoGetHeuristic(case.describe(), *layouts, preference, 3, results, count)
    return status, results[: count[0]]


def test_the_recommended_algorithm_runs(lt, random):
    case = Case(lt, random)
    status, (result,) = recommended(lt, case)
    assert (status, result["state"], result["workspace"]) == (SUCCESS, SUCCESS, 0)
    assert_close(case.run(algo=result["algo"]), case.sums)
    assert case.start(algo=np.zeros(8, np.uint64)) == INVALID_VALUE


def test_eight_bit_floats_have_no_algorithm(lt, random, capfd):
    case = Case(lt, random)
    for operand in (case.A, case.B):
        lt.set("MatrixLayout", operand.layout, "TYPE", "CUDA_R_8F_E4M3")
    status, results = recommended(lt, case)
    assert (status, len(results), case.start()) == (NOT_SUPPORTED, 0, NOT_SUPPORTED)
    assert "8-bit floats" in capfd.readouterr().err


@pytest.mark.parametrize(
    "name, value, status",
    [
        ("ROWS", np.int64(5), INVALID_VALUE),
        ("COLS", np.int64(-1), INVALID_VALUE),
        ("COLS", np.int64(2**40), NOT_SUPPORTED),
        ("LD", np.int64(36), INVALID_VALUE),
        ("ORDER", np.int32(9), INVALID_VALUE),
        ("BATCH_COUNT", np.int32(3), INVALID_VALUE),
        ("TYPE", "CUDA_R_16F", NOT_SUPPORTED),
        ("PLANE_OFFSET", np.int64(8), NOT_SUPPORTED),
        ("BATCH_MODE", np.int32(1), NOT_SUPPORTED),
    ],
)
def test_bad_layouts(lt, random, name, value, status):
    case = Case(lt, random)
    lt.set("MatrixLayout", case.A.layout, name, value)
    assert case.start() == status
    assert (case.D.get() == 1).all()


@pytest.mark.parametrize(
    "name, value, status",
    [
        ("EPILOGUE", np.int32(3), INVALID_VALUE),
        ("EPILOGUE", "CUBLASLT_EPILOGUE_BIAS", INVALID_VALUE),
        ("EPILOGUE", "CUBLASLT_EPILOGUE_GELU_AUX", INVALID_VALUE),
        ("POINTER_MODE", np.int32(5), INVALID_VALUE),
        ("SCALE_TYPE", "CUDA_R_64F", NOT_SUPPORTED),
        ("FILL_MODE", "CUBLAS_FILL_MODE_LOWER", NOT_SUPPORTED),
        ("A_SCALE_POINTER", np.int64(256), NOT_SUPPORTED),
    ],
)
def test_bad_products(lt, random, name, value, status):
    assert Case(lt, random).start(**{name: value}) == status


def test_c_is_d_only_in_the_same_layout(lt, random):
    case = Case(lt, random, orders=("COL", "COL", "ROW", "COL"))
    case.C = (case.D.pointer, case.C.layout)
    assert case.start() == INVALID_VALUE


def test_a_descriptor_may_be_in_the_programs_memory(lt):
    memory, got = np.zeros(8, np.uint64), ctypes.c_int64()
    init = "cublasLtMatrixLayoutInit_internal"
    assert lt.call(init, memory, 56, "CUDA_R_32F", 2, 3, 4) != SUCCESS
    assert lt.call(init, memory, 64, "CUDA_R_32F", 2, 3, 4) == SUCCESS
    name = "CUBLASLT_MATRIX_LAYOUT_LD"
    lt.call("cublasLtMatrixLayoutGetAttribute", memory, name, ctypes.byref(got), 8, None)
    assert got.value == 4


def test_values_and_signatures_are_nvidias(toolkit):
    cublas, runtime = nvidias_folders("nvidia-cublas", "cublas_v2.h")
    declared = "".join(
        f"using ::{name};\n{each.declare(name)};\n" for name, each in driver.signatures().items()
    )
    text = f'#include <cublasLt.h>\nextern "C" {{\n{declared}}}\n'
    for name in ("cublaslt_types.h", "cublaslt_algorithms.h"):
        text += assertions((toolkit / "include" / "kermes" / name).read_text())
    compiles(text, "-I", cublas, "-I", runtime)
