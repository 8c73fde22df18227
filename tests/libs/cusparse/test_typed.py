"""The products, solves and factorisations that have S, D, C and Z forms."""

import functools

import numpy as np
import pytest
import scipy.sparse

from tests.libs.arrays import assert_close, numbers
from tests.libs.cusparse.driver import (
    LETTERS,
    MATRIX_TYPE_NOT_SUPPORTED,
    NOT_SUPPORTED,
    ZERO_PIVOT,
    N,
    T,
    dominant,
    holey,
    under,
)

pytestmark = pytest.mark.rocm
ROW, LEVELS = "DIRECTION_ROW", "SOLVE_POLICY_USE_LEVEL"
long = pytest.mark.long


def blocks_of(a):
    return scipy.sparse.bsr_array(a, blocksize=(2, 2))


def test_products_of_blocks(sparse, random, dtype):
    run, (alpha, beta) = sparse.typed(dtype), numbers(random, (2, 1), dtype)
    a, b, c = holey(random, (8, 6), dtype), *(numbers(random, (3, n), dtype) for n in (6, 8))
    blocks = blocks_of(a)
    nnzb, (values, offsets, indices) = len(blocks.data), sparse.arrays(blocks, 1)
    A, B = (alpha, sparse.general(1), values, offsets, indices, 2), sparse.device(b)
    expected, (y, masked, C) = alpha * b @ a.T + beta * c, sparse.device(c[0], c[0], c)
    run("bsrmv", ROW, N, 4, 3, nnzb, *A, B, beta, y)
    assert_close(y.get(), expected[0])
    run("bsrmm", ROW, N, N, 4, 3, 3, nnzb, *A, B, 6, beta, C, 8)
    assert_close(C.get(), expected)
    mask, ends = sparse.device(np.int32([2]), blocks.indptr[1:] + 1)
    run("bsrxmv", ROW, N, 1, 4, 3, nnzb, *A[:3], mask, offsets, ends, indices, 2, B, beta, masked)
    assert_close(masked.get(), np.where(np.arange(8) // 2 == 1, expected[0], c[0]))


@long
def test_gemvi(sparse, random, dtype):
    run, at = sparse.typed(dtype), np.int32([0, 2, 5])
    a, x, y, factors = (numbers(random, shape, dtype) for shape in ((6, 4), 3, 4, (2, 1)))
    A, X, indices, Y = sparse.device(a, x, at, y)
    buffer = sparse.buffer(run, "gemvi_bufferSize", N, 4, 6, 3)
    run("gemvi", N, 4, 6, factors[0], A, 4, 3, X, indices, factors[1], Y, 0, buffer)
    assert_close(Y.get(), factors[0] * x @ a[at] + factors[1] * y)


@pytest.mark.parametrize("density", [0.4, 0])
def test_csrgeam2(sparse, random, dtype, density):
    run, (alpha, beta) = sparse.typed(dtype), numbers(random, (2, 1), dtype)
    a, b = holey(random, (6, 7), dtype, density), holey(random, (6, 7), dtype)
    A, B = (
        (sparse.general(base), int((m != 0).sum()), *sparse.arrays(scipy.sparse.csr_array(m), base))
        for m, base in ((a, 0), (b, 1))
    )
    terms, descr = (6, 7, alpha, *A, beta, *B), sparse.general()
    offsets, nnz = sparse.device(np.zeros(7, "i4")), np.zeros(1, "i4")
    buffer = sparse.buffer(run, "csrgeam2_bufferSizeExt", *terms, descr, None, offsets, None)
    sparse.Xcsrgeam2Nnz(6, 7, *A[:2], *A[3:], *B[:2], *B[3:], descr, offsets, nnz, buffer)
    values, indices = sparse.device(np.zeros(nnz, dtype), np.zeros(nnz, "i4"))
    run("csrgeam2", *terms, descr, values, offsets, indices, buffer)
    got = scipy.sparse.csr_array((values.get(), indices.get(), offsets.get()), (6, 7))
    assert_close(got.toarray(), alpha * a + beta * b)


def staged(sparse, run, name, operands):
    """Runs the analysis. The result is the arguments that end the next stage, and the info."""
    info = sparse.make(f"Create{name.capitalize()}Info")
    query = functools.partial(sparse.buffer, run)
    buffer, again = (query(f"{name}_bufferSize{end}", *operands, info) for end in ("", "Ext"))
    assert buffer.array.size == again.array.size
    run(f"{name}_analysis", *operands, info, LEVELS, buffer)
    return info, (LEVELS, buffer)


def assert_regular(sparse, name, info):
    position = np.zeros(1, "i4")
    sparse.run(f"X{name}_zeroPivot", info, position)
    assert position == -1
    sparse.run(f"Destroy{name.capitalize()}Info", info)


FACTORISATIONS = [
    pytest.param(name, LETTERS[letter], marks=[] if letter == "S" and "csr" in name else long)
    for name in ("csrilu02", "csric02", "bsrilu02", "bsric02")
    for letter in ("SD" if "ic" in name else "SDCZ")
]


@pytest.mark.parametrize("name, dtype", FACTORISATIONS)
def test_incomplete_factors_multiply_to_the_matrix_at_its_entries(sparse, random, dtype, name):
    a, run, is_blocked = dominant(random, 8, dtype), sparse.typed(dtype), name.startswith("bsr")
    a = a + a.T if "ic" in name else a
    matrix = blocks_of(a) if is_blocked else scipy.sparse.csr_array(a)
    arrays = sparse.arrays(matrix)
    operands = len(matrix.indptr) - 1, len(matrix.data), sparse.general(), *arrays
    operands = (ROW, *operands, 2) if is_blocked else operands
    info, ending = staged(sparse, run, name, operands)
    run(name, *operands, info, *ending)
    assert_regular(sparse, name, info)
    matrix.data = arrays[0].get()
    both, stored = matrix.toarray(), a != 0
    if "ic" in name:
        product = np.tril(both) @ np.tril(both).T
    else:
        product = (np.tril(both, -1) + np.eye(8)) @ np.triu(both)
    assert_close(product.astype(dtype)[stored], a[stored])


@pytest.mark.parametrize("name, dtype", [each for each in FACTORISATIONS if not each.marks])
def test_a_factorisation_ignores_the_fill_mode(sparse, dtype, name):
    """The rows form a chain longer than the GPU holds at once, so a wrong order never ends."""
    matrix = scipy.sparse.diags_array(
        [1, 4, 1], offsets=[-1, 0, 1], shape=(6000, 6000), dtype=dtype
    )
    descr, run, arrays = sparse.general(), sparse.typed(dtype), sparse.arrays(matrix.tocsr())
    sparse.SetMatFillMode(descr, "FILL_MODE_UPPER")
    operands = 6000, matrix.nnz, descr, *arrays
    info, ending = staged(sparse, run, name, operands)
    run(name, *operands, info, *ending)
    pivot = 2 + 3**0.5  # the limit of p = 4 - 1 / p
    assert_close(arrays[0].get()[-1:], pivot**0.5 if "ic" in name else pivot)


@pytest.mark.parametrize("name", ["csrilu02", pytest.param("bsrilu02", marks=long)])
def test_a_zero_pivot_is_found_or_boosted(sparse, dtype, name):
    run, position = sparse.typed(dtype), np.zeros(1, "i4")
    for boosts in (False, True):
        arrays = sparse.arrays(
            scipy.sparse.csr_array(np.array([[1, 1, 0], [1, 1, 0], [0, 1, 1]], dtype)), 1
        )
        operands = 3, 6, sparse.general(1), *arrays
        operands = (ROW, *operands, 1) if name == "bsrilu02" else operands
        info, ending = staged(sparse, run, name, operands)
        tolerance, boost = np.array(1e-3), np.array(4, dtype)
        run(f"{name}_numericBoost", info, int(boosts), tolerance, boost)
        tolerance[...] = boost[...] = 99  # the call has taken its copies
        run(name, *operands, info, *ending)
        if boosts:
            assert_close(arrays[0].get(), [1, 1, 1, 4, 0.25, 1])
        else:
            assert sparse.status(f"X{name}_zeroPivot", info, position) == ZERO_PIVOT
            assert position == 2


@long
@pytest.mark.parametrize("op", [N, T])
def test_solves_of_blocks(sparse, random, dtype, op):
    a, b, run = dominant(random, 8, dtype), numbers(random, (3, 8), dtype), sparse.typed(dtype)
    blocks, alpha = blocks_of(a), np.array(2, dtype)
    A, nnzb = (sparse.general(), *sparse.arrays(blocks), 2), len(blocks.data)
    expected = np.linalg.solve(under(op, np.tril(a)), 2 * b.T.astype(complex)).T
    B, y, X = sparse.device(b, np.zeros(8, dtype), np.zeros_like(b))
    info, ending = staged(sparse, run, "bsrsv2", (ROW, op, 4, nnzb, *A))
    run("bsrsv2_solve", ROW, op, 4, nnzb, alpha, *A, info, B, y, *ending)
    assert_close(y.get(), expected[0])
    assert_regular(sparse, "bsrsv2", info)
    info, ending = staged(sparse, run, "bsrsm2", (ROW, op, N, 4, 3, nnzb, *A))
    run("bsrsm2_solve", ROW, op, N, 4, 3, nnzb, alpha, *A, info, B, 8, X, 8, *ending)
    assert_close(X.get(), expected)
    assert_regular(sparse, "bsrsm2", info)


def banded(random, dtype, reach):
    """Three systems of 9 unknowns: their matrices, bands and right-hand sides."""
    offsets = range(-reach, reach + 1)
    dense = np.triu(np.tril(numbers(random, (3, 9, 9), dtype), reach), -reach)
    dense += 6 * np.eye(9, dtype=dtype)
    bands = [
        np.pad(np.diagonal(dense, k, 1, 2), [(0, 0), (max(-k, 0), max(k, 0))]) for k in offsets
    ]
    right = numbers(random, (3, 9), dtype)
    return dense.astype(complex), bands, right


def solve(sparse, dtype, name, *arguments):
    run = sparse.typed(dtype)
    run(name, *arguments, sparse.buffer(run, f"{name}_bufferSizeExt", *arguments))


@pytest.mark.parametrize("name", [pytest.param("gtsv2", marks=long), "gtsv2_nopivot"])
def test_a_tridiagonal_system(sparse, random, dtype, name):
    dense, bands, right = banded(random, dtype, 1)
    B = sparse.device(right)
    solve(sparse, dtype, name, 9, 3, *sparse.device(*(band[0] for band in bands)), B, 9)
    assert_close(B.get(), np.linalg.solve(dense[0], right.T).T)


@long
@pytest.mark.parametrize(
    "name, algorithm",
    [("gtsv2Strided", None), *(("gtsvInterleaved", n) for n in range(3)), ("gpsvInterleaved", 0)],
)
def test_batches_of_banded_systems(sparse, random, dtype, name, algorithm):
    dense, bands, right = banded(random, dtype, 2 if "gpsv" in name else 1)
    expected = np.linalg.solve(dense, right[..., None])[..., 0]
    if algorithm is None:
        arrays = sparse.device(*bands, right)
        solve(sparse, dtype, f"{name}Batch", 9, *arrays, 3, 9)
    else:
        arrays, expected = sparse.device(*(each.T for each in (*bands, right))), expected.T
        solve(sparse, dtype, f"{name}Batch", algorithm, 9, *arrays, 3)
    assert_close(arrays[-1].get(), expected)


def test_only_general_matrices_are_taken(sparse):
    descr, info = sparse.general(), sparse.make("CreateCsric02Info")
    sparse.SetMatType(descr, "MATRIX_TYPE_SYMMETRIC")
    query = "Scsric02_bufferSize", 3, 3, descr, None, None, None, info, np.zeros(1, "i4")
    assert sparse.status(*query) == MATRIX_TYPE_NOT_SUPPORTED


@long
def test_blocks_by_column_and_transposed_operands(sparse, random, dtype):
    a, b, run = dominant(random, 8, dtype), numbers(random, (8, 3), dtype), sparse.typed(dtype)
    blocks, (one, zero) = blocks_of(a), np.array([[1], [0]], dtype)
    _, *indices = sparse.arrays(blocks)
    A = sparse.general(), sparse.device(blocks.data.swapaxes(1, 2)), *indices, 2
    nnzb, (B, C, X) = len(blocks.data), sparse.device(b, np.full_like(b.T, np.nan), 0 * b)
    run("bsrmm", "DIRECTION_COLUMN", N, T, 4, 3, 4, nnzb, one, *A, B, 3, zero, C, 8)
    assert_close(C.get().T, a @ b)
    sizes = "DIRECTION_COLUMN", N, T, 4, 3, nnzb
    info, ending = staged(sparse, run, "bsrsm2", (*sizes, *A))
    run("bsrsm2_solve", *sizes, one, *A, info, B, 3, X, 3, *ending)
    assert_close(X.get(), np.linalg.solve(np.tril(a), b))


def test_transposes_that_rocsparse_lacks_are_refused(sparse):
    one, x, at = np.ones(1, "f4"), *sparse.device(np.ones(4, "f4"), np.int32([0, 1]))
    blocks = sparse.general(), x, at, at, 2
    assert sparse.status("Sbsrmv", ROW, T, 1, 1, 1, one, *blocks, x, one, x) == NOT_SUPPORTED
    assert sparse.status("Sgemvi", T, 2, 2, one, x, 2, 2, x, at, one, x, 0, x) == NOT_SUPPORTED
