"""Batched factorisations, against LAPACK in SciPy."""

import numpy as np
import pytest
import scipy.linalg

from tests.libs.arrays import assert_close, numbers
from tests.libs.cublas import reference
from tests.libs.cublas.driver import INVALID_VALUE, NOT_SUPPORTED, SUCCESS

BATCH, PADDING = 2, 2
DTYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
every_precision = pytest.mark.parametrize("p", DTYPES)


class Matrices:
    """A batch on the device. `*it` is the array of pointers and the leading dimension."""

    def __init__(self, blas, values):
        self.values, self.rows = values, values.shape[1]
        self.memory = blas.device(np.pad(values.swapaxes(1, 2), ((0, 0), (0, 0), (0, PADDING))))

    def __iter__(self):
        return iter((self.memory.members(), self.rows + PADDING))

    def get(self):
        stored = self.memory.get().swapaxes(1, 2)
        assert not stored[:, self.rows :].any()
        return stored[:, : self.rows]


@pytest.fixture
def matrices(blas, random, p):
    def make(rows, columns, shuffled=False):
        values = numbers(random, (BATCH, rows, columns), DTYPES[p]) / 4
        values += 3 * np.eye(rows, columns, dtype=DTYPES[p])
        return Matrices(blas, random.permutation(values, axis=1) if shuffled else values)

    return make


def integers(blas, *shape):
    return blas.device(np.full((BATCH, *shape), 99, np.int32))


@pytest.mark.rocm
@pytest.mark.parametrize("n, pivoting", [(37, True), (7, True), (37, False)])
@every_precision
def test_lu_solve_and_inverse(blas, matrices, p, n, pivoting):
    A, info = matrices(n, n, pivoting), integers(blas)
    pivots = integers(blas, n) if pivoting else None
    assert getattr(blas, f"{p}getrfBatched")(n, *A, pivots, info, BATCH) == SUCCESS
    factors, rows = zip(*map(scipy.linalg.lu_factor, A.values), strict=True)
    assert_close(A.get(), factors)
    assert not info.get().any()
    assert not pivoting or (pivots.get() == np.add(rows, 1)).all()
    for trans in "NTC":
        B, bad = matrices(n, 3), np.array([99], np.int32)
        solve = getattr(blas, f"{p}getrsBatched")
        assert solve(f"CUBLAS_OP_{trans}", n, 3, *A, pivots, *B, bad, BATCH) == SUCCESS == bad[0]
        assert_close(B.get(), np.linalg.solve([reference.op(trans, a) for a in A.values], B.values))
    inverse, info = matrices(n, n), integers(blas)
    assert getattr(blas, f"{p}getriBatched")(n, *A, pivots, *inverse, info, BATCH) == SUCCESS
    assert_close(inverse.get(), np.linalg.inv(A.values))
    assert_close(A.get(), factors)
    assert not info.get().any()


@pytest.mark.rocm
@pytest.mark.parametrize("n", [7, 20])
def test_lu_of_many_small_matrices(blas, random, n):
    """rocSOLVER puts several of these in a block, where some span two waves."""
    count = 16
    values = numbers(random, (count, n, n), np.float32) / 4 + 3 * np.eye(n, dtype=np.float32)
    A = Matrices(blas, random.permutation(values, axis=1))
    pivots, info = (blas.device(np.zeros(size, np.int32)) for size in (count * n, count))
    assert blas.SgetrfBatched(n, *A, pivots, info, count) == SUCCESS
    assert_close(A.get(), [scipy.linalg.lu_factor(each)[0] for each in A.values])


@pytest.mark.rocm
@every_precision
def test_matinv_names_the_column_of_a_zero_pivot(blas, matrices, p):
    values = matrices(7, 7, shuffled=True).values
    values[1, :, 3] = 0
    A, inverse, info = Matrices(blas, values), matrices(7, 7), integers(blas)
    assert getattr(blas, f"{p}matinvBatched")(7, *A, *inverse, info, BATCH) == SUCCESS
    assert list(info.get()) == [0, 4]
    assert_close(inverse.get()[0], np.linalg.inv(values[0]))
    assert_close(A.get(), values)


@pytest.mark.rocm
@every_precision
def test_qr_and_least_squares(blas, matrices, p):
    A, tau, bad = matrices(9, 5), matrices(5, 1), np.array([99], np.int32)
    assert getattr(blas, f"{p}geqrfBatched")(9, 5, *A, tau.memory.members(), bad, BATCH) == SUCCESS
    reflectors, factors = zip(*(scipy.linalg.qr(a, mode="raw")[0] for a in A.values), strict=True)
    assert_close(A.get(), reflectors)
    assert_close(tau.get()[..., 0], factors)
    for ranks in (integers(blas), None):
        A, C, fit = matrices(9, 5), matrices(9, 3), getattr(blas, f"{p}gelsBatched")
        assert fit("CUBLAS_OP_N", 9, 5, 3, *A, *C, bad, ranks, BATCH) == SUCCESS == bad[0]
        assert_close(C.get()[:, :5], np.linalg.pinv(A.values) @ C.values)
        assert not ranks or not ranks.get().any()


@pytest.mark.parametrize("p", "S")
def test_bad_arguments_are_reported_by_position(blas, matrices):
    A, B, bad, info = matrices(5, 5), matrices(5, 5), np.zeros(1, np.int32), integers(blas)
    a, b, plain = A.memory.members(), B.memory.members(), "CUBLAS_OP_N"
    assert (blas.SgetrsBatched(plain, 5, 1, a, 4, None, *B, bad, 2), *bad) == (INVALID_VALUE, -5)
    assert (blas.SgeqrfBatched(5, -1, *A, b, bad, 2), *bad) == (INVALID_VALUE, -2)
    assert (blas.SgelsBatched(plain, 5, 5, 1, *A, b, 4, bad, info, 2), *bad) == (INVALID_VALUE, -8)
    assert blas.SgelsBatched(plain, 3, 5, 1, *A, *B, bad, info, 2) == NOT_SUPPORTED
    assert blas.SgetrfBatched(5, a, 4, None, info, 2) == INVALID_VALUE
    assert blas.SgetriBatched(5, *A, None, b, 4, info, 2) == INVALID_VALUE
    assert blas.SmatinvBatched(33, a, 33, b, 33, info, 2) == INVALID_VALUE
    assert (A.get() == A.values).all() and (B.get() == B.values).all() and (info.get() == 99).all()


@pytest.mark.builtin
@pytest.mark.parametrize("p", "D")
def test_without_rocsolver_the_package_is_named(blas, matrices, capfd):
    A = matrices(5, 5)
    assert blas.DgetrfBatched(5, *A, None, None, BATCH) == NOT_SUPPORTED
    assert "Install the package rocsolver" in capfd.readouterr().err
    assert_close(A.get(), A.values)
