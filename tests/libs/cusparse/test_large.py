"""Sizes at which rocSPARSE changes to other kernels: long rows, and systems of many blocks."""

import numpy as np
import pytest
import scipy.linalg

from tests.libs.arrays import assert_close, numbers
from tests.libs.cusparse.driver import N, T, holey, under
from tests.libs.cusparse.test_staged import analysed, assert_holds, product_arrays
from tests.libs.cusparse.test_typed import solve

pytestmark = [pytest.mark.rocm, pytest.mark.long]
ONE, ZERO, TYPE = np.ones(1), np.zeros(1), "CUDA_R_64F"


@pytest.mark.parametrize("layout", ["Csr", "Coo"])
@pytest.mark.parametrize("op", [N, T])
def test_products_with_long_rows(sparse, random, layout, op):
    a = holey(random, (150, 300), np.float64, np.linspace(0, 1, 150)[:, None])
    A, (rows, cols) = sparse.matrix(a, layout, shuffle=random), under(op, a).shape
    b, Y = numbers(random, (cols, 70), np.float64), sparse.vector(np.zeros(rows))
    sparse.SpMV(op, ONE, A, sparse.vector(b[:, 0]), ZERO, Y, TYPE, 0, None)
    assert_close(Y.values.get(), under(op, a) @ b[:, 0])
    for order in ("ORDER_ROW", "ORDER_COL"):
        C = sparse.dense(np.zeros((rows, 70)), order)
        sparse.SpMM(op, N, ONE, A, sparse.dense(b, order), ZERO, C, TYPE, 0, None)
        assert_close(sparse.read(C, order), under(op, a) @ b)


def test_a_coo_product_with_more_columns_than_a_short_grid(sparse, random):
    a, b = numbers(random, (2, 2), np.float64), numbers(random, (2, 66000), np.float64)
    A, C = sparse.matrix(a, "Coo", shuffle=random), sparse.dense(np.zeros_like(b))
    sparse.SpMM(N, N, ONE, A, sparse.dense(b), ZERO, C, TYPE, 0, None)
    assert_close(sparse.read(C), a @ b)


def test_a_product_whose_rows_outgrow_the_hash_tables(sparse, random):
    a, b = np.tril(numbers(random, (4, 4), np.float64)), holey(random, (4, 12000), np.float64, 0.3)
    A, B = (sparse.matrix(each, shuffle=random) for each in (a, b))
    C = sparse.make("CreateCsr", 4, 12000, 0, *[None] * 3, *["INDEX_32I"] * 2, 0, TYPE)
    call = N, N, ONE, A, B, ZERO, C, TYPE, 0, sparse.make("SpGEMM_createDescr")
    for stage in (sparse.SpGEMM_workEstimation, sparse.SpGEMM_compute):
        stage(*call, np.array(16), sparse.device(np.zeros(2)))
    arrays = product_arrays(sparse, C, 4, np.float64)
    sparse.SpGEMM_copy(*call)
    assert_holds(arrays, a @ b, base=0)


def test_a_solve_whose_blocks_wait_for_each_other(sparse, random):
    a = np.tril(holey(random, (300, 300), np.float64, 0.3), -1) / 20 + np.eye(300)
    A, b = sparse.matrix(a, shuffle=random), numbers(random, (300, 70), np.float64)
    Y, C = sparse.vector(b[:, 0]), sparse.dense(b)
    sparse.SpSV_solve(*analysed(sparse, "SpSV", N, ONE, A, Y, Y, TYPE))
    assert_close(Y.values.get(), np.linalg.solve(a, b[:, 0]))
    sparse.SpSM_solve(*analysed(sparse, "SpSM", N, N, ONE, A, C, C, TYPE))
    assert_close(sparse.read(C), np.linalg.solve(a, b))


@pytest.mark.parametrize("name, diagonal", [("gtsv2", 0), ("gtsv2_nopivot", 4)])
def test_a_long_tridiagonal_system(sparse, random, name, diagonal):
    # With a zero diagonal, no step can do without pivoting.
    lower, upper, right = 1 + numbers(random, (3, 1100), np.float64) / 50
    lower[0] = upper[-1] = 0
    bands, B = [lower, np.full(1100, float(diagonal)), upper], sparse.device(right)
    solve(sparse, np.float64, name, 1100, 1, *sparse.device(*bands), B, 1100)
    packed = [np.roll(upper, 1), bands[1], np.roll(lower, -1)]
    np.testing.assert_allclose(B.get(), scipy.linalg.solve_banded((1, 1), packed, right), 0, 1e-9)
