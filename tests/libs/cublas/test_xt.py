"""cuBLASXt, against NumPy."""

import ctypes
from itertools import product

import numpy as np
import pytest

from libmap.cublas.api import CUBLAS
from libmap.cublas.api.xt import Staged
from tests.libs.arrays import assert_close, numbers
from tests.libs.cublas.driver import INVALID_VALUE, NOT_INITIALIZED, SUCCESS

N, T, C = "CUBLAS_OP_N", "CUBLAS_OP_T", "CUBLAS_OP_C"
LOWER, PLAIN = "CUBLAS_FILL_MODE_LOWER", "CUBLAS_DIAG_NON_UNIT"
TWO, HALF = np.float32([2]), np.float32([0.5])


@pytest.fixture
def unselected(blas):
    handle = ctypes.c_void_p()
    assert blas.call("cublasXtCreate", ctypes.byref(handle)) == SUCCESS
    yield lambda name, *arguments: blas.call(f"cublasXt{name}", handle, *arguments)
    assert blas.call("cublasXtDestroy", handle) == SUCCESS


@pytest.fixture
def xt(unselected):
    assert unselected("DeviceSelect", 1, np.int32([0])) == SUCCESS
    return unselected


def matrix(random, rows, columns, dtype=np.float32):
    """In column order, with two spare rows. The arguments for it, and a view of it."""
    stored = numbers(random, (columns, rows + 2), dtype)
    return (stored, rows + 2), stored.T[:rows]


@pytest.mark.parametrize("on_device", [False, True])
def test_gemm_takes_either_memory_and_leaves_the_spare_rows(blas, xt, random, on_device):
    (A, a), (B, b), (stored, c) = (matrix(random, *shape) for shape in [(4, 3), (4, 5), (3, 5)])
    expected = stored[0].astype(float)
    expected.T[:3] = 2 * a.T @ b + 0.5 * c
    result = blas.device(stored[0]) if on_device else stored[0]
    assert xt("Sgemm", T, N, 3, 5, 4, TWO, *A, *B, HALF, result, stored[1]) == SUCCESS
    assert_close(result.get() if on_device else result, expected)


def test_trsm_from_the_right(xt, random):
    (A, a), (B, b) = matrix(random, 5, 5), matrix(random, 3, 5)
    a += 4 * np.eye(5)
    expected = 2 * b @ np.linalg.inv(np.tril(a))
    assert xt("Strsm", "CUBLAS_SIDE_RIGHT", LOWER, N, PLAIN, 3, 5, TWO, *A, *B) == SUCCESS
    assert_close(b, expected)


@pytest.mark.rocm
def test_herk_leaves_the_other_triangle(xt, random):
    (A, a), (stored, c) = matrix(random, 4, 3, np.complex64), matrix(random, 3, 3, np.complex64)
    np.fill_diagonal(c, 1)
    expected = np.tril(2 * a.conj().T @ a + 0.5 * c) + np.triu(c, 1)
    assert xt("Cherk", LOWER, C, 3, 4, TWO, *A, HALF, *stored) == SUCCESS
    assert_close(c, expected)


def test_bad_arguments(unselected, random):
    (x, _), _ = matrix(random, 3, 3)

    def gemm(m=3, lda=5):
        return unselected("Sgemm", N, N, m, 3, 3, TWO, x, lda, x, 5, HALF, x.copy(), 5)

    assert gemm() == NOT_INITIALIZED
    assert unselected("DeviceSelect", 1, np.int32([7])) == INVALID_VALUE
    assert unselected("DeviceSelect", 1, np.int32([0])) == SUCCESS
    assert unselected("SetBlockDim", 0) == INVALID_VALUE
    assert [gemm(lda=2), gemm(lda=-1), gemm(m=-1), gemm(m=0)] == [INVALID_VALUE] * 3 + [SUCCESS]


@pytest.mark.rocm
@pytest.mark.parametrize(
    "name",
    [
        name
        for name, row in CUBLAS.functions.items()
        if isinstance(row.body, Staged) and name[8] == "C"
    ],
)
def test_every_matrix_is_copied_whole(blas, xt, random, name):
    """The namesake, which other tests hold against NumPy, needs no copies."""
    row = CUBLAS.functions[name]
    flipped = C if "her" in name else T
    for (m, n, k), (side, trans) in product(
        [(2, 3, 5), (5, 3, 2)], [("LEFT", N), ("RIGHT", flipped)]
    ):
        values = {
            "m": m,
            "n": n,
            "k": k,
            "side": f"CUBLAS_SIDE_{side}",
            "uplo": LOWER,
            "diag": PLAIN,
        }
        values |= dict.fromkeys(("trans", "transa", "transb"), trans)
        values |= dict.fromkeys(("lda", "ldb", "ldc"), 6)
        values |= dict.fromkeys(("alpha", "beta"), np.complex64([2]))
        host = {letter: numbers(random, (6, 6), np.complex64) for letter in "ABC"}
        device = {letter: blas.device(each) for letter, each in host.items()}
        ours, theirs = (
            [(values | each)[key] for key in row.prototype.names[1:]] for each in (host, device)
        )
        assert xt(name.removeprefix("cublasXt"), *ours) == SUCCESS
        assert blas.call(row.body.export.symbol, blas.handle, *theirs) == SUCCESS
        for letter in "ABC":
            assert_close(host[letter], device[letter].get(), f"{letter} {values}")
