"""The routines that make rotations, against the BLAS in SciPy and their defining property."""

import numpy as np
import pytest
import scipy.linalg.blas

from tests.libs.arrays import DTYPES, assert_close
from tests.libs.cublas.driver import SUCCESS

TAGS = {"S": "CUDA_R_32F", "D": "CUDA_R_64F", "C": "CUDA_C_32F", "Z": "CUDA_C_64F"}


@pytest.fixture(params=["HOST", "DEVICE"])
def call(blas, request):
    """Calls a function on scalars in either memory, and returns them afterwards."""

    def call_on(function, arrays):
        given = [blas.device(each) for each in arrays] if request.param == "DEVICE" else arrays
        assert function(*given) == SUCCESS
        return [each.get() for each in given] if request.param == "DEVICE" else given

    blas.SetPointerMode_v2(f"CUBLAS_POINTER_MODE_{request.param}")
    yield call_on
    blas.SetPointerMode_v2("CUBLAS_POINTER_MODE_HOST")


@pytest.mark.parametrize("name", ["S", "D", "C", "Z", "SEx", "DEx"])
def test_rotg(blas, call, name):
    tag = TAGS[name[0]]
    dtype = DTYPES[tag]
    function = getattr(blas, f"{name}rotg_v2")
    if name.endswith("Ex"):
        function = lambda a, b, c, s: blas.RotgEx(a, b, tag, c, s, tag, tag)  # noqa: E731
    for a, b in (
        [(3 + 1j, 4 - 2j), (-5 + 2j, 2j + 1)] if name in "CZ" else [(3, 4), (-5, 2), (0, 2)]
    ):
        arrays = [np.array([each], dtype) for each in (a, b, 9, 9)]
        arrays[2] = arrays[2].real.copy()
        r, _, c, s = call(function, arrays)
        cosine, sine = getattr(scipy.linalg.blas, f"{name[0].lower()}rotg")(a, b)
        assert_close(c, cosine.real)
        assert_close(s, sine)
        assert_close(r, cosine.real * a + sine * b)


@pytest.mark.parametrize("name", ["S", "D", "SEx", "DEx"])
def test_rotmg(blas, call, name):
    tag = TAGS[name[0]]
    function = getattr(blas, f"{name}rotmg_v2")
    if name.endswith("Ex"):
        function = lambda *given: blas.RotmgEx(*(e for g in given for e in (g, tag)), tag)  # noqa: E731
    for inputs in [(2, 3, 5, 1), (2, 3, 1, 5), (2, 3, 1, 0)]:
        arrays = [np.array(each, DTYPES[tag], ndmin=1) for each in (*inputs, [0] * 5)]
        assert_close(call(function, arrays)[4], scipy.linalg.blas.drotmg(*inputs))
