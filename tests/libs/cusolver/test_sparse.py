"""cusolverSp and cusolverRf, against dense arithmetic in NumPy."""

import ctypes

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse

from tests.libs.arrays import Memory, numbers
from tests.libs.cusolver.driver import (
    DTYPES,
    INVALID_VALUE,
    NOT_SUPPORTED,
    WRONG_MATRIX_TYPE,
    ZERO_PIVOT,
    adjoint,
    assert_near,
    real,
)

N = 30
every_precision = pytest.mark.parametrize("p", DTYPES)
both_sides = pytest.mark.parametrize("side", ["", "Host"])
needs_cxsparse = pytest.mark.usefixtures("cxsparse")


@pytest.fixture(scope="session")
def cxsparse():
    for version in (4, 3):
        try:
            return ctypes.CDLL(f"libcxsparse.so.{version}")
        except OSError:
            continue
    pytest.skip("needs SuiteSparse's CXSparse")


def thin(random, p, rows=N, columns=N):
    """A sparse matrix with a strong diagonal, as a dense one."""
    a = numbers(random, (rows, columns), DTYPES[p]) * (random.random((rows, columns)) < 0.1)
    return a + 4 * np.eye(rows, columns, dtype=a.dtype)


def descriptor(solver, base):
    made = ctypes.c_void_p()
    assert solver.cusparse.cusparseCreateMatDescr(ctypes.byref(made)) == 0
    assert solver.cusparse.cusparseSetMatIndexBase(made, base) == 0
    return made


def placed(solver, side, **arrays):
    return {name: each.copy() if side else solver.device(each) for name, each in arrays.items()}


def fetched(array):
    return array.get() if isinstance(array, Memory) else array


def csr(solver, a, side="Host", base=1, suffix=""):
    stored = scipy.sparse.csr_array(a)
    arrays = {
        "values": stored.data,
        "starts": stored.indptr + base,
        "columns": stored.indices + base,
    }
    given = placed(solver, side, **arrays) | {"nnz": stored.nnz, "descr": descriptor(solver, base)}
    return {name + suffix: each for name, each in given.items()} | {"m": len(a), "n": a.shape[1]}


def as_dense(values, columns, starts, base):
    return scipy.sparse.csr_array((values, columns - base, starts - base), (N, N)).toarray()


def solve(solver, p, stem, side, a, b, reorder=0):
    vectors, singularity = placed(solver, side, b=b, x=0 * b), np.zeros(1, "i")
    given = csr(solver, a, side, reorder % 2) | vectors | {"tolerance": 1e-5, "reorder": reorder}
    solver.run(f"Sp{p}csrlsv{stem}{side}", **given, singularity=singularity)
    return fetched(vectors["x"]), singularity[0]


SOLVERS = [("chol", ""), ("chol", "Host"), ("qr", ""), ("qr", "Host"), ("lu", "Host")]


@needs_cxsparse
@pytest.mark.parametrize("stem, side", SOLVERS)
@every_precision
def test_systems(solver, random, p, stem, side):
    a, b = thin(random, p), numbers(random, N, DTYPES[p])
    a = a + adjoint(a) if stem == "chol" else random.permutation(a)
    for reorder in range(4):
        stored = np.tril(a) + 9 * np.triu(a, 1) if stem == "chol" else a
        x, singularity = solve(solver, p, stem, side, stored, b, reorder)
        assert singularity == -1
        assert_near(x, np.linalg.solve(a, b))


@needs_cxsparse
@pytest.mark.parametrize("stem, side", SOLVERS)
@pytest.mark.parametrize("position", [0, 17, N - 1])
def test_the_first_zero_pivot_is_named(solver, random, stem, side, position):
    a = thin(random, "D")
    a += a.T
    a[position] = a[:, position] = 0
    assert solve(solver, "D", stem, side, a, np.ones(N))[1] == position
    assert solve(solver, "D", stem, side, 0 * a, np.ones(N))[1] == 0


def steps(solver, p, stem, side, a):
    """The arguments of the low-level calls, after the analysis."""
    given = csr(solver, a, side) | {"factors": solver.create(f"SpCreateCsr{stem}Info{side}")}
    solver.run(f"SpXcsr{stem}Analysis{side}", **given)
    sizes = {name: np.zeros(1, "q") for name in ("internal", "size")}
    solver.run(f"Sp{p}csr{stem}BufferInfo{side}", **given, **sizes)
    assert sizes["size"] > 0
    return given


def solve_by_steps(solver, p, stem, side, given, b):
    position, vectors = np.zeros(1, "i"), placed(solver, side, b=b, x=0 * b[: given["n"]])
    solver.run(f"Sp{p}csr{stem}ZeroPivot{side}", **given, tolerance=1e-5, position=position)
    assert position == -1
    solver.run(f"Sp{p}csr{stem}Solve{side}", **given, **vectors)
    solver.run(f"SpDestroyCsr{stem}Info{side}", **given)
    return fetched(vectors["x"])


@needs_cxsparse
@both_sides
@every_precision
def test_the_steps_of_cholesky(solver, random, p, side):
    a, b = thin(random, p), numbers(random, N, DTYPES[p])
    a += adjoint(a)
    given = steps(solver, p, "chol", side, a)
    assert solver.call(f"Sp{p}csrcholSolve{side}", **given, b=b, x=b) == INVALID_VALUE
    solver.run(f"Sp{p}csrcholFactor{side}", **given | csr(solver, -a, side))
    assert solver.call(f"Sp{p}csrcholSolve{side}", **given, b=b, x=b) == ZERO_PIVOT
    solver.run(f"Sp{p}csrcholFactor{side}", **given)
    if not side:
        diagonal = solver.empty(real(a.dtype), N)
        solver.run(f"Sp{p}csrcholDiag", **given, diagonal=diagonal)
        assert_near(diagonal.get(), np.diag(np.linalg.cholesky(a)).real)
    assert_near(solve_by_steps(solver, p, "chol", side, given, b), np.linalg.solve(a, b))


@needs_cxsparse
@both_sides
@every_precision
def test_the_steps_of_shifted_least_squares(solver, random, p, side):
    a, b = thin(random, p, N, 20), numbers(random, N, DTYPES[p])
    a[3, 3], shift = 0, -2 + 1j if p in "CZ" else -2
    expected = np.linalg.lstsq(a - shift * np.eye(N, 20), b)[0]
    given, vectors = steps(solver, p, "qr", side, a), placed(solver, side, b=b, x=0 * b[:20])
    solver.run(f"Sp{p}csrqrSetup{side}", **given, shift=shift)
    solver.run(f"Sp{p}csrqrFactor{side}", **given, **vectors)
    assert_near(fetched(vectors["x"]), expected)
    assert_near(solve_by_steps(solver, p, "qr", side, given, b), expected)


@needs_cxsparse
@every_precision
def test_the_steps_of_lu(solver, random, p):
    a, b = random.permutation(thin(random, p)), numbers(random, N, DTYPES[p])
    given = steps(solver, p, "lu", "Host", a)
    solver.run(f"Sp{p}csrluFactorHost", **given, threshold=1)
    counts = {"lower": np.zeros(1, "i"), "upper": np.zeros(1, "i")}
    solver.run("SpXcsrluNnzHost", **given, **counts)
    out = {"p": np.zeros(N, "i"), "q": np.zeros(N, "i")}
    for name, (count,), base in zip("LU", counts.values(), (0, 1), strict=True):
        out[f"values{name}"], out[f"columns{name}"] = np.zeros(count, a.dtype), np.zeros(count, "i")
        out[f"starts{name}"], out[f"descr{name}"] = np.zeros(N + 1, "i"), descriptor(solver, base)
    solver.run(f"Sp{p}csrluExtractHost", **given, **out)
    L, U = (
        as_dense(out[f"values{name}"], out[f"columns{name}"], out[f"starts{name}"], base)
        for base, name in enumerate("LU")
    )
    assert not np.triu(L).any() and not np.tril(U, -1).any()
    assert_near(L @ U + U, a[out["p"]][:, out["q"]])
    assert_near(solve_by_steps(solver, p, "lu", "Host", given, b), np.linalg.solve(a, b))


def reordered(solver, stem, a):
    order = np.zeros(len(a), "i")
    solver.run(f"SpXcsr{stem}Host", **csr(solver, a), order=order)
    assert sorted(order) == list(range(len(a)))
    return a[order][:, order]


def test_symrcm_finds_the_band_of_shuffled_paths(solver, random):
    a, order = np.eye(N) + np.diag(np.arange(N - 1) % 9 != 0, 1), random.permutation(N)
    assert (
        np.abs(np.subtract(*reordered(solver, "symrcm", a[order][:, order]).nonzero())).max() == 1
    )


@needs_cxsparse
@pytest.mark.parametrize("stem", ["symamd", "symmdq", "metisnd"])
def test_an_arrow_is_ordered_so_that_it_does_not_fill(solver, stem):
    a = N * np.eye(N)
    a[0, 1:] = a[1:, 0] = 1
    assert np.count_nonzero(np.linalg.cholesky(reordered(solver, stem, a))) == 2 * N - 1


def test_symmetry_and_permutation(solver, random):
    a, answer = thin(random, "D"), np.full(1, 9, "i")
    for matrix, expected in ((a, 0), (a + 2 * a.T, 1)):
        given = csr(solver, matrix)
        solver.run("SpXcsrissymHost", **given, ends=given["starts"][1:], answer=answer)
        assert answer == expected
    given, (p, q) = csr(solver, a), (random.permutation(N).astype("i") for _ in range(2))
    entries = np.arange(given["nnz"], dtype="i")
    solver.run("SpXcsrperm_bufferSizeHost", **given, p=p, q=q, size=np.zeros(1, "q"))
    assert solver.call("SpXcsrpermHost", **given, p=p, q=q // 2, map=entries) == INVALID_VALUE
    solver.run("SpXcsrpermHost", **given, p=p, q=q, map=entries)
    expected = csr(solver, np.ascontiguousarray(a[p][:, q]))
    given["values"] = given["values"][entries]
    assert all((given[name] == expected[name]).all() for name in ("starts", "columns", "values"))


def test_bad_matrices_are_refused(solver, random):
    a, order = thin(random, "D") + np.eye(N, k=1), np.zeros(N, "i")
    for name, index, value in [
        *(("columns", 0, column) for column in (0, N + 1, 2, -(2**31))),
        *(("starts", row, start) for row, start in ((0, 0), (5, 1), (5, 10**6), (N, 10**6))),
    ]:
        given = csr(solver, a)
        given[name][index] = value
        assert solver.call("SpXcsrsymrcmHost", **given, order=order) == INVALID_VALUE
    given = csr(solver, a)
    assert solver.cusparse.cusparseSetMatType(given["descr"], 1) == 0
    assert solver.call("SpXcsrsymrcmHost", **given, order=order) == WRONG_MATRIX_TYPE


@pytest.mark.parametrize("side, setup", [("Host", "Host"), ("", "Device")])
def test_refactorisation(solver, random, side, setup):
    a, b = random.permutation(thin(random, "D")), random.normal(size=(N, 2))
    q = random.permutation(N).astype("i")
    rows, L, U = scipy.linalg.lu(a[:, q], p_indices=True)
    p, rf = np.argsort(rows).astype("i"), {"handle": solver.create("RfCreate")}
    orders = placed(solver, "", p=p, q=q)
    given = placed(solver, side, p=p, q=q)
    for name, matrix in {"A": a, "L": L, "U": U}.items():
        given |= csr(solver, matrix, side, 0, name)
    assert solver.call("RfSetMatrixFormat", **rf, format=1, diagonal=0) == NOT_SUPPORTED
    solver.run(f"RfSetup{setup}", **rf, **given)
    solver.run("RfAnalyze", **rf)

    def reset(matrix):
        return solver.call("RfResetValues", **rf, **orders, **csr(solver, matrix, "", 0, "A"))

    def assert_solves(matrix):
        X = solver.matrix(b)
        solver.run("RfSolve", **rf, **orders, nrhs=2, X=X)
        assert_near(X.get(), np.linalg.solve(matrix, b))

    assert_solves(a)
    a *= random.uniform(0.9, 1.1, a.shape)
    assert reset(np.ones((N, N))) == INVALID_VALUE and not reset(a)
    solver.run("RfRefactor", **rf)
    assert_solves(a)

    a[p[0], q[0]], report = 0, np.zeros(1, "i")
    assert not reset(a) and solver.call("RfRefactor", **rf) == ZERO_PIVOT
    solver.run("RfSetNumericProperties", **rf, zero=0, boost=4)
    solver.run("RfRefactor", **rf)
    solver.run("RfGetNumericBoostReport", **rf, report=report)
    assert report == 1
    a[p[0], q[0]] = 4
    assert_solves(a)
    solver.run("RfDestroy", **rf)
