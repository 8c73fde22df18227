"""Triangular solves and products of sparse matrices, whose indices come in a random order."""

import itertools

import numpy as np
import pytest
import scipy.sparse

from tests.libs.arrays import assert_close, numbers
from tests.libs.cusparse.driver import INVALID_VALUE, H, N, T, dominant, holey, type_of, under

pytestmark = pytest.mark.rocm
ORDERS = ("ORDER_ROW", "ORDER_COL")


def triangle(sparse, A, a, is_upper, is_unit):
    """Sets A's attributes, and returns the matrix that it then stands for."""
    sparse.SpMatSetAttribute(A, "SPMAT_FILL_MODE", np.array(is_upper, np.int32), 4)
    sparse.SpMatSetAttribute(A, "SPMAT_DIAG_TYPE", np.array(is_unit, np.int32), 4)
    part = np.triu(a, 1) if is_upper else np.tril(a, -1)
    return part + np.diag(np.ones(len(a)) if is_unit else np.diag(a))


def analysed(sparse, name, *operands):
    """The arguments of the solve, once the stages before it have run."""
    call = *operands, 0, sparse.make(f"{name}_createDescr")
    buffer = sparse.buffer(getattr(sparse, f"{name}_bufferSize"), *call)
    sparse.run(f"{name}_analysis", *call, buffer)
    return call


@pytest.mark.parametrize("layout, index", [("Csr", "i4"), ("Csc", "i8"), ("Coo", "i4")])
def test_spsv(sparse, random, dtype, layout, index):
    for op, is_upper, is_unit in [(N, 0, 0), (N, 1, 1), (T, 0, 1), (H, 1, 0)]:
        a, x = dominant(random, 9, dtype), numbers(random, 9, dtype)
        A, X = sparse.matrix(a, layout, 1, index, shuffle=random), sparse.vector(x)
        system = under(op, triangle(sparse, A, a, is_upper, is_unit))
        Y = X if is_unit else sparse.vector(np.full_like(x, np.nan))
        call = analysed(sparse, "SpSV", op, np.array(2, dtype), A, X, Y, type_of(dtype))
        sparse.SpSV_solve(*call)
        assert_close(Y.values.get(), np.linalg.solve(system, 2 * x.astype(complex)), op)
        sparse.SpSV_destroyDescr(call[-1])


def test_spsv_of_an_empty_triangle_with_a_unit_diagonal(sparse, random):
    a, x = np.zeros((5, 5), "c8"), numbers(random, 5, np.complex64)
    A, Y = sparse.matrix(a), sparse.vector(np.zeros_like(x))
    triangle(sparse, A, a, is_upper=0, is_unit=1)
    operands = N, np.array(2, "c8"), A, sparse.vector(x), Y, "CUDA_C_32F"
    sparse.SpSV_solve(*analysed(sparse, "SpSV", *operands))
    assert_close(Y.values.get(), 2 * x)


@pytest.mark.parametrize("name", ["SpSV", "SpSM"])
def test_new_values_count_after_an_update(sparse, random, name):
    a, x = dominant(random, 9, np.complex64), numbers(random, 9, np.complex64)
    A = sparse.matrix(a, shuffle=random)
    if name == "SpSV":
        ops, X, Y = [T], sparse.vector(x), sparse.vector(x)
    else:
        ops, X, Y = [T, N], *(sparse.dense(x[:, None], "ORDER_COL") for _ in "XY")
    call = analysed(sparse, name, *ops, np.ones(1, "c8"), A, X, Y, "CUDA_C_32F")
    diagonal = np.arange(5, 14).astype("c8")
    for values, part, system in [
        (2 * A.values.get(), "GENERAL", 2 * np.tril(a)),
        (diagonal, "DIAGONAL", 2 * np.tril(a, -1) + np.diag(diagonal)),
    ]:
        new = sparse.device(values)
        sparse.run(f"{name}_updateMatrix", call[-1], new, f"{name.upper()}_UPDATE_{part}")
        sparse.run(f"{name}_solve", *call)
        assert_close(Y.values.get().ravel()[:9], np.linalg.solve(system.T, x))


@pytest.mark.parametrize("columns", [3, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.parametrize("opA", [N, pytest.param(H, marks=pytest.mark.long)])
def test_spsm(sparse, random, dtype, opA, columns):
    a, b = dominant(random, 7, dtype), numbers(random, (7, columns), dtype)
    A = sparse.matrix(a, shuffle=random)
    system = under(opA, triangle(sparse, A, a, is_upper=1, is_unit=0))
    for opB, orderB, orderC in itertools.product((N, T), ORDERS, ORDERS):
        B, C = sparse.dense(under(opB, b), orderB), sparse.dense(np.full_like(b, np.nan), orderC)
        call = analysed(sparse, "SpSM", opA, opB, np.array(2, dtype), A, B, C, type_of(dtype))
        sparse.SpSM_solve(*call)
        expected = np.linalg.solve(system, 2 * b.astype(complex))
        assert_close(sparse.read(C, orderC), expected, f"{opB} {orderB} {orderC}")
        sparse.SpSM_destroyDescr(call[-1])


def test_bad_systems_are_refused(sparse):
    A, x = sparse.matrix(np.eye(3, dtype="c8")), sparse.vector(np.ones(3, "c8"))
    call = N, np.ones(1, "c8"), A, x, x, "CUDA_C_32F", 0, sparse.make("SpSV_createDescr")
    assert sparse.status("SpSV_solve", *call) == INVALID_VALUE
    for offsets, indices in [([0, 1, 2, 3], [0, 3, 1]), ([0, 2, 1, 3], [0, 1, 2])]:
        arrays = sparse.device(np.int32(offsets), np.int32(indices))
        sparse.CsrSetPointers(A, *arrays, A.values)
        assert sparse.status("SpSV_analysis", *call, None) == INVALID_VALUE


def product_arrays(sparse, C, rows, dtype):
    nnz = sparse.nnz(C)
    arrays = sparse.device(np.full(rows + 1, -1, "i4"), np.full(nnz, -1, "i4"), np.ones(nnz, dtype))
    sparse.CsrSetPointers(C, *arrays)
    return arrays


def assert_holds(arrays, expected, base):
    offsets, indices, values = (each.get() for each in arrays)
    got = scipy.sparse.csr_array((values, indices - base, offsets - base), expected.shape)
    assert got.has_sorted_indices
    assert_close(got.toarray(), expected)


def product_operands(sparse, random, dtype, density):
    a, b = holey(random, (6, 5), dtype, density), holey(random, (5, 7), dtype)
    A, B = (sparse.matrix(each, base=1, shuffle=random) for each in (a, b))
    C = sparse.make("CreateCsr", 6, 7, 0, *[None] * 3, *["INDEX_32I"] * 2, 1, type_of(dtype))
    return a, b, A, B, C


@pytest.mark.parametrize("density", [0.4, 0])
def test_spgemm(sparse, random, dtype, density):
    a, b, A, B, C = product_operands(sparse, random, dtype, density)
    stages, size, terms = sparse.make("SpGEMM_createDescr"), np.zeros(1, "u8"), np.zeros(1, "i8")
    call = N, N, np.array(2, dtype), A, B, np.zeros(1, dtype), C, type_of(dtype), 0, stages
    assert sparse.status("SpGEMM_copy", *call) == INVALID_VALUE
    for stage in (sparse.SpGEMM_workEstimation, sparse.SpGEMM_compute):
        stage(*call, size, None)
        stage(*call, size, sparse.device(np.zeros(size[0], "u1")))
    sparse.SpGEMM_getNumProducts(stages, terms)
    assert terms == ((a != 0).astype(int) @ (b != 0)).sum()
    sizes = np.zeros((2, 1), "u8")
    sparse.SpGEMM_estimateMemory(*call, 0.5, sizes[0], None, None)
    sparse.SpGEMM_estimateMemory(*call, 0.5, sizes[0], sparse.device(sizes), sizes[1])
    assert sizes.all() and sparse.nnz(C) == np.count_nonzero(a @ b)
    arrays = product_arrays(sparse, C, 6, dtype)
    # The product is that of the values at `compute`.
    sparse.SpMatSetValues(B, sparse.device(5 * B.values.get()))
    call[2][...] = 7
    sparse.SpGEMM_copy(*call)
    assert_holds(arrays, 2 * a @ b, base=1)
    sparse.SpGEMM_destroyDescr(stages)


@pytest.mark.long
def test_spgemm_reuse(sparse, random, dtype):
    a, b, A, B, C = product_operands(sparse, random, dtype, 0.4)
    stages, size = sparse.make("SpGEMM_createDescr"), np.zeros(1, "u8")
    call, buffers = (N, N, A, B, C, 0, stages), (None, sparse.device(np.zeros(16, "u1")))
    for buffer in buffers:
        sparse.SpGEMMreuse_workEstimation(*call, size, buffer)
    for buffer in buffers:
        sparse.SpGEMMreuse_nnz(*call, *[size, buffer] * 3)
    arrays = product_arrays(sparse, C, 6, dtype)
    for buffer in buffers:
        sparse.SpGEMMreuse_copy(*call, size, buffer)
    assert_holds(arrays, a @ b != 0, base=1)
    one, zero = np.array([[1], [0]], dtype)
    sparse.SpGEMMreuse_compute(N, N, one, A, B, zero, C, type_of(dtype), 0, stages)
    assert_holds(arrays, a @ b, base=1)
    doubled = sparse.device(2 * B.values.get())
    sparse.SpMatSetValues(B, doubled)
    sparse.SpGEMMreuse_compute(N, N, one, A, B, 3 * one, C, type_of(dtype), 0, stages)
    assert_holds(arrays, 5 * a @ b, base=1)


@pytest.mark.parametrize("name", ["SpSV", "SpSM"])
def test_a_solve_divides_by_a_zero_on_the_diagonal(sparse, dtype, name):
    A, x = sparse.matrix(np.eye(3, dtype=dtype)), np.full((3, 2), 6, dtype)
    values, diagonal = sparse.device(*np.array([[2, 0, 4], [0, 2, 4]], dtype))
    sparse.SpMatSetValues(A, values)
    if name == "SpSV":
        ops, X, Y = [N], sparse.vector(x[:, 0]), sparse.vector(x[:, 0])
    else:
        ops, X, Y = [N, N], *(sparse.dense(x, "ORDER_COL") for _ in "XY")
    call = analysed(sparse, name, *ops, np.ones(1, dtype), A, X, Y, type_of(dtype))

    def solution():
        sparse.run(f"{name}_solve", *call)
        return [each if np.isfinite(each) else None for each in Y.values.get().ravel()[:3]]

    assert solution() == [3, None, 1.5]
    sparse.run(f"{name}_updateMatrix", call[-1], diagonal, f"{name.upper()}_UPDATE_DIAGONAL")
    assert solution() == [None, 3, 1.5]


def test_a_gap_in_the_diagonal_is_refused(sparse):
    A, y = sparse.matrix(np.diag([2, 0, 4]).astype("c8")), sparse.vector(np.ones(3, "c8"))
    call = N, np.ones(1, "c8"), A, y, y, "CUDA_C_32F", 0, sparse.make("SpSV_createDescr")
    assert sparse.status("SpSV_analysis", *call, None) == INVALID_VALUE
