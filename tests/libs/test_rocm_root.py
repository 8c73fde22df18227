"""AMD's libraries, called directly. A failure here is the software GPU's or the root's."""

import ctypes
import os
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.rocm
NO_TRANSPOSE, DEFAULT_COPY = 111, 4


@pytest.fixture(scope="module")
def cudart(toolkit):
    library = ctypes.CDLL(str(toolkit / "lib64" / "libcudart.so"))
    assert library.cudaFree(None) == 0
    return library


@pytest.fixture(scope="module")
def handle(cudart):
    rocblas, created = ctypes.CDLL("librocblas.so.4"), c_void_p()
    assert rocblas.rocblas_create_handle(byref(created)) == 0
    yield created
    rocblas.rocblas_destroy_handle(created)


def upload(cudart, array):
    array, memory, size = np.asfortranarray(array), c_void_p(), c_size_t(array.nbytes)
    assert cudart.cudaMalloc(byref(memory), size) == 0
    assert cudart.cudaMemcpy(memory, c_void_p(array.ctypes.data), size, DEFAULT_COPY) == 0
    return memory


def download(cudart, memory, like):
    array, size = np.empty_like(like, order="F"), c_size_t(like.nbytes)
    assert cudart.cudaMemcpy(c_void_p(array.ctypes.data), memory, size, DEFAULT_COPY) == 0
    return array


def test_the_roots_hip_is_the_only_one(handle):
    mapped = {word for word in Path("/proc/self/maps").read_text().split() if "libamdhip64" in word}
    (hip,) = mapped
    assert Path(hip).is_relative_to(Path(os.environ["ROCM_PATH"]).resolve())


@pytest.mark.parametrize("letter, kind", [("h", "f2"), ("s", "f4"), ("d", "f8")])
def test_tensiles_kernels_multiply(cudart, handle, letter, kind):
    m, n, k = 70, 33, 45
    random = np.random.default_rng(0)
    a, b, c = (random.integers(-2, 3, shape).astype(kind) for shape in ((m, k), (k, n), (m, n)))
    one, result = np.ones(1, kind), upload(cudart, c)
    scale = c_void_p(one.ctypes.data)
    gemm = ctypes.CDLL("librocblas.so.4")[f"rocblas_{letter}gemm"]
    operands = upload(cudart, a), m, upload(cudart, b), k, scale, result, m
    assert gemm(handle, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, scale, *operands) == 0
    np.testing.assert_array_equal(download(cudart, result, c), a @ b + c)


def test_rocsolver_runs_though_its_code_may_be_for_a_whole_family(cudart, handle):
    n = 9
    a = np.random.default_rng(0).normal(size=(n, n))
    result, scales = upload(cudart, a), upload(cudart, np.zeros(n))
    assert ctypes.CDLL("librocsolver.so.0").rocsolver_dgeqrf(handle, n, n, result, n, scales) == 0
    np.testing.assert_allclose(np.triu(download(cudart, result, a)), np.linalg.qr(a).R, atol=1e-12)
