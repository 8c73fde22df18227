"""The generic vector routines, products and conversions, against NumPy."""

import itertools

import numpy as np
import pytest
import scipy.sparse

from tests.libs.arrays import assert_close, numbers
from tests.libs.cusparse.driver import (
    INVALID_VALUE,
    NOT_SUPPORTED,
    H,
    N,
    Operand,
    T,
    holey,
    type_of,
    under,
)

pytestmark = pytest.mark.rocm
LAYOUTS = ("Csr", "Csc", "Coo")
ORDERS = ("ORDER_ROW", "ORDER_COL")
INDICES = (np.int32, pytest.param(np.int64, marks=pytest.mark.long))


@pytest.fixture(params=["HOST", pytest.param("DEVICE", marks=pytest.mark.long)])
def scalar(request, sparse):
    """Sets a pointer mode, and puts scalars where it says."""
    sparse.SetPointerMode(f"POINTER_MODE_{request.param}")
    yield sparse.device if request.param == "DEVICE" else np.array
    sparse.SetPointerMode("POINTER_MODE_HOST")


@pytest.mark.parametrize("count", [0, 4])
def test_vectors(sparse, random, dtype, scalar, count):
    at = random.permutation(9)[:count].astype(np.int32)
    x, y, (alpha, beta) = (numbers(random, size, dtype) for size in (count, 9, 2))
    X, Y = sparse.sparse_vector(9, at, x, base=1), sparse.vector(y)
    for op in (N, H):
        result = scalar(np.full(1, np.nan, dtype))
        sparse.SpVV(op, X, Y, result, type_of(dtype), None)
        assert_close(result if scalar is np.array else result.get(), under(op, x) @ y[at])
    sparse.Axpby(scalar(alpha), X, scalar(beta), Y)
    y *= beta
    y[at] += alpha * x
    assert_close(Y.values.get(), y)
    sparse.Rot(scalar(dtype(0.6)), scalar(dtype(0.8)), X, Y)
    x, y[at] = 0.6 * x + 0.8 * y[at], 0.6 * y[at] - 0.8 * x
    assert_close(X.values.get(), x)
    sparse.Gather(Y, X)
    assert_close(X.values.get(), y[at])
    blank = sparse.vector(np.zeros(9, dtype))
    sparse.Scatter(X, blank)
    assert_close(blank.values.get(), y * np.isin(np.arange(9), at))


def factors(random, dtype, old):
    """alpha, beta, what the output holds, and its share of the result. Beta 0 must hide a NaN."""
    alpha, beta = numbers(random, 2, dtype)
    return [(alpha, beta, old, beta * old), (alpha, dtype(0), np.full_like(old, np.nan), 0)]


@pytest.mark.parametrize("index", INDICES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_spmv(sparse, random, dtype, scalar, layout, index):
    for op, density in itertools.product((N, T, H), (0.4, 0)):
        a = holey(random, (11, 7), dtype, density)
        A = sparse.matrix(a, layout, 1, index, shuffle=random)
        y, x = (numbers(random, size, dtype) for size in under(op, a).shape)
        for alpha, beta, old, share in factors(random, dtype, y):
            Y = sparse.vector(old)
            call = op, scalar(alpha), A, sparse.vector(x), scalar(beta), Y, type_of(dtype), 0
            buffer = sparse.buffer(sparse.SpMV_bufferSize, *call)
            sparse.SpMV_preprocess(*call, buffer)
            sparse.SpMV(*call, buffer)
            assert_close(Y.values.get(), alpha * under(op, a) @ x + share, f"{op} {density} {beta}")


@pytest.mark.long
@pytest.mark.parametrize(
    "kinds", [("i1", "i1", "i4"), ("i1", "i1", "f4"), ("f4", "c8", "c8"), ("f4", "f8", "f8")]
)
@pytest.mark.parametrize("layout", ["Csr", "Coo"])
def test_spmv_of_mixed_types(sparse, random, kinds, layout):
    a, x = holey(random, (6, 5), np.dtype(kinds[0])), numbers(random, 5, np.dtype(kinds[1]))
    Y, (alpha, beta) = sparse.vector(np.ones(6, kinds[2])), np.array([[2], [3]], kinds[2])
    compute = type_of(np.dtype(kinds[2]))
    sparse.SpMV(N, alpha, sparse.matrix(a, layout), sparse.vector(x), beta, Y, compute, 0, None)
    assert_close(Y.values.get(), 2 * a.astype(complex) @ x + 3)


SOME = [(N, N, *ORDERS), (H, T, *ORDERS[::-1])]
EVERY = list(itertools.product((N, T, H), (N, T, H), ORDERS, ORDERS))
CASES = [pytest.param(SOME, id="some"), pytest.param(EVERY, id="every", marks=pytest.mark.long)]


@pytest.mark.parametrize("cases", CASES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_spmm(sparse, random, dtype, layout, cases):
    for (opA, opB, orderB, orderC), density in itertools.product(cases, (0.4, 0)):
        a, b = holey(random, (9, 7), dtype, density), numbers(random, (7, 5), dtype)
        A = sparse.matrix(under(opA, a), layout, 1, shuffle=random)
        B = sparse.dense(under(opB, b), orderB)
        for alpha, beta, old, share in factors(random, dtype, numbers(random, (9, 5), dtype)):
            C = sparse.dense(old, orderC)
            call = opA, opB, np.array(alpha), A, B, np.array(beta), C, type_of(dtype), 0
            buffer = sparse.buffer(sparse.SpMM_bufferSize, *call)
            sparse.SpMM_preprocess(*call, buffer)
            sparse.SpMM(*call, buffer)
            note = f"{opA} {opB} {orderB} {orderC} {density} {beta}"
            assert_close(sparse.read(C, orderC), alpha * a @ b + share, note)


@pytest.mark.parametrize("layout", ["Csr", "Coo"])
def test_spmm_of_batches(sparse, random, layout):
    dtype, one, zero = np.complex64, np.ones(1, "c8"), np.zeros(1, "c8")
    a, b = holey(random, (9, 7), dtype), numbers(random, (2, 7, 5), dtype)
    A, C = sparse.matrix(a, layout), sparse.dense(np.zeros((2, 9, 5), dtype), "ORDER_COL")
    call = N, N, one, A, sparse.dense(b), zero, C, type_of(dtype), 0, None
    sparse.SpMM(*call)
    assert_close(sparse.read(C, "ORDER_COL"), a @ b)
    values, nnz = A.values.get(), sparse.nnz(A)
    arrays = sparse.device(np.tile(A.outer.get(), 2), np.tile(A.inner.get(), 2), [values, -values])
    sparse.run(f"{layout}SetPointers", A, *arrays)
    sparse.run(f"{layout}SetStridedBatch", A, 2, *([10, nnz] if layout == "Csr" else [nnz]))
    sparse.SpMM(*call)
    assert_close(sparse.read(C, "ORDER_COL"), [a, -a] @ b)


@pytest.mark.long
@pytest.mark.parametrize("order", ORDERS)
def test_products_of_blocks(sparse, random, dtype, order):
    a, b = holey(random, (9, 6), dtype, 0.2), numbers(random, (6, 4), dtype)
    blocks = scipy.sparse.bsr_array(a, blocksize=(3, 3))
    values, *indices = sparse.arrays(blocks)
    if order == "ORDER_COL":
        values = sparse.device(blocks.data.swapaxes(1, 2))
    shape, kind = (3, 2, len(blocks.data), 3, 3), type_of(dtype)
    A = sparse.make("CreateBsr", *shape, *indices, values, "INDEX_32I", "INDEX_32I", 0, kind, order)
    one, zero = np.array([[1], [0]], dtype)
    Y = sparse.vector(np.full(9, np.nan, dtype))
    sparse.SpMV(N, one, A, sparse.vector(b[:, 0]), zero, Y, kind, 0, None)
    assert_close(Y.values.get(), a @ b[:, 0])
    for opB, orderB, orderC in itertools.product((N, T), ORDERS, ORDERS):
        C = sparse.dense(np.full((9, 4), np.nan, dtype), orderC)
        sparse.SpMM(N, opB, one, A, sparse.dense(under(opB, b), orderB), zero, C, kind, 0, None)
        assert_close(sparse.read(C, orderC), a @ b, f"{opB} {orderB} {orderC}")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sddmm(sparse, random, dtype, scalar, layout):
    c = holey(random, (9, 5), dtype)
    a, b = numbers(random, (9, 7), dtype), numbers(random, (7, 5), dtype)
    product = (a @ b).T[c.T != 0] if layout == "Csc" else (a @ b)[c != 0]
    for opA, opB, orderA, orderB in itertools.product((N, T), (N, T), ORDERS, ORDERS):
        A, B = sparse.dense(under(opA, a), orderA), sparse.dense(under(opB, b), orderB)
        C = sparse.matrix(c, layout, 1)
        for alpha, beta, old, share in factors(random, dtype, C.values.get()):
            values = sparse.device(old)
            sparse.SpMatSetValues(C, values)
            call = opA, opB, scalar(alpha), A, B, scalar(beta), C, type_of(dtype), 0
            buffer = sparse.buffer(sparse.SDDMM_bufferSize, *call)
            sparse.SDDMM_preprocess(*call, buffer)
            sparse.SDDMM(*call, buffer)
            assert_close(values.get(), alpha * product + share, f"{opA} {opB} {orderA} {orderB}")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_to_dense_and_back(sparse, random, dtype, layout):
    for order, density, base in itertools.product(ORDERS, (0.4, 0), (0, 1)):
        a = holey(random, (9, 6), dtype, density)
        A, B = sparse.matrix(a, layout, base), sparse.dense(np.ones_like(a), order)
        sparse.SparseToDense(A, B, 0, sparse.buffer(sparse.SparseToDense_bufferSize, A, B, 0))
        np.testing.assert_array_equal(sparse.read(B, order), a)

        types = ["INDEX_32I"] * (1 if layout == "Coo" else 2)
        descr = sparse.make(f"Create{layout}", 9, 6, 0, *[None] * 3, *types, base, type_of(dtype))
        buffer = sparse.buffer(sparse.DenseToSparse_bufferSize, B, descr, 0)
        sparse.DenseToSparse_analysis(B, descr, 0, buffer)
        assert sparse.nnz(descr) == np.count_nonzero(a)
        wanted = [each.get() for each in (A.outer, A.inner, A.values)]
        arrays = sparse.device(*(np.full_like(each, -1) for each in wanted))
        sparse.run(f"{layout}SetPointers", descr, *arrays)
        sparse.DenseToSparse_convert(B, descr, 0, buffer)
        for got, expected in zip(arrays, wanted, strict=True):
            np.testing.assert_array_equal(got.get(), expected, f"{order} {density} {base}")


def test_bad_products_are_refused(sparse):
    one, A = np.ones(1, "f4"), sparse.matrix(np.eye(3, 2, dtype="f4"))
    x, y = (sparse.vector(np.ones(size, "f4")) for size in (2, 3))
    halves = Operand(sparse.make("CreateDnVec", 2, x.values, "CUDA_R_16F"), x.values)
    for op, right, status in [
        (T, x, INVALID_VALUE),
        (7, x, INVALID_VALUE),
        (N, y, INVALID_VALUE),
        (N, None, INVALID_VALUE),
        (N, halves, NOT_SUPPORTED),
        (N, sparse.vector(np.ones(2)), NOT_SUPPORTED),
    ]:
        assert sparse.status("SpMV", op, one, A, right, one, y, "CUDA_R_32F", 0, None) == status
    assert y.values.get().tolist() == [1, 1, 1]
