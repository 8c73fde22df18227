"""cusolverDn on rocSOLVER, against LAPACK in SciPy and against each result's definition."""

import numpy as np
import pytest
import scipy.linalg

from tests.libs.arrays import numbers
from tests.libs.cusolver.driver import DTYPES, LOWER, UPPER, adjoint, assert_near, real

N = 37
"""Over one wave of 32, and within the sizes for which rocSOLVER has kernels of their own."""
VECTORS, BY_INDEX, BY_VALUE = 1, 1002, 1003
TRIANGLES = {LOWER: np.tril, UPPER: np.triu}
pytestmark = pytest.mark.rocm


# Each precision has its own kernels, which the software GPU must first translate.
@pytest.fixture(params=["S", *(pytest.param(p, marks=pytest.mark.long) for p in "DCZ")])
def p(request):
    return request.param


@pytest.fixture
def dtype(p):
    return DTYPES[p]


@pytest.fixture
def general(random, dtype):
    return lambda *shape: numbers(random, shape, dtype)


@pytest.fixture
def definite(general, dtype):
    def make(n, *batch):
        a = general(*batch, n, n)
        a = a @ adjoint(a) / n + np.eye(n, dtype=dtype)
        return (a + adjoint(a)) / 2

    return make


def only(uplo, a):
    """One triangle, with huge numbers in the other."""
    return np.where(TRIANGLES[uplo](np.ones(a.shape, bool)), a, a.dtype.type(1e30))


def assert_orthonormal(q):
    assert_near(adjoint(q) @ q, np.broadcast_to(np.eye(q.shape[-1]), (adjoint(q) @ q).shape))


def extremes(dtype):
    """Sizes whose squares the type cannot hold."""
    large = real(dtype).type(np.finfo(dtype).max ** 0.7)
    return large, 1 / large


@pytest.mark.parametrize("uplo", TRIANGLES)
def test_cholesky(solver, p, general, definite, uplo):
    n = 64 + N  # two blocks
    a, keep = definite(n), TRIANGLES[uplo]
    for style in ("X", "old", p):
        A, B = solver.matrix(only(uplo, a)), solver.matrix(general(n, 2))
        given = {"uplo": uplo, "n": n, "A": A}
        assert solver.dense(style, "potrf", **given) == 0
        assert_near(keep(A.get()), scipy.linalg.cholesky(a, lower=uplo == LOWER))
        assert solver.dense(style, "potrs", **given, nrhs=2, B=B) == 0
        assert_near(B.get(), np.linalg.solve(a, B.values))
    assert solver.dense(p, "potri", **given) == 0
    assert_near(keep(A.get()), keep(np.linalg.inv(a)))
    assert (A.get() == only(uplo, A.get())).all()
    a[70, 70] = -1
    assert solver.dense(p, "potrf", uplo=uplo, n=n, A=solver.matrix(a)) == 71


def test_batched_cholesky_names_a_bad_minor(solver, p, general, definite):
    a = definite(N, 3)
    a[1, 4, 4] = -1
    A, B = solver.matrix(a), solver.matrix(general(3, N, 1))
    given = {"uplo": LOWER, "n": N, "A": A, "batch": 3}
    assert solver.dense(p, "potrfBatched", 3, **given) == [0, 5, 0]
    assert solver.dense(p, "potrsBatched", **given, nrhs=1, B=B) == 0
    assert_near(B.get()[::2], np.linalg.solve(a, B.values)[::2])


@pytest.mark.parametrize("uplo", TRIANGLES)
def test_inverse_of_a_triangle(solver, dtype, definite, uplo):
    a = TRIANGLES[uplo](definite(N))
    A = solver.matrix(a)
    assert solver.dense("X", "trtri", uplo=uplo, diag=1, n=N, A=A) == 0
    expected = np.linalg.inv(a - np.diag(np.diag(a) - 1))
    assert_near(A.get(), expected + np.diag(np.diag(a) - 1))
    a[5, 5] = 0
    A = solver.matrix(a)
    assert solver.dense("X", "trtri", uplo=uplo, diag=0, n=N, A=A) == 6
    assert (A.get() == a).all()


@pytest.mark.parametrize("m, n", [(N, N), (70, 9), (5, 8)])
def test_lu(solver, p, general, m, n):
    for style, index in ((p, np.int32), ("X", np.int64)):
        A, pivots = solver.matrix(general(m, n)), solver.empty(index, min(m, n))
        assert solver.dense(style, "getrf", m=m, n=n, A=A, pivots=pivots) == 0
        factors, rows = scipy.linalg.lu_factor(A.values)
        assert (pivots.get() == rows + 1).all()
        assert_near(A.get(), factors)
        for trans, a in enumerate([A.values, A.values.T, adjoint(A.values)] * (m == n)):
            B = solver.matrix(general(n, 2))
            given = {"trans": trans, "n": n, "nrhs": 2, "A": A, "pivots": pivots, "B": B}
            assert solver.dense(style, "getrs", **given) == 0
            # A random matrix may be ill-conditioned, so this bounds the backward error.
            bound = n * np.finfo(a.dtype).eps * (abs(a) @ abs(B.get()))
            assert (abs(a @ B.get() - B.values) <= bound).all()


def test_lu_without_pivoting_and_with_a_zero_pivot(solver, p, general, definite):
    A, B, pivots = solver.matrix(definite(N)), solver.matrix(general(N, 1)), solver.empty("i", N)
    assert solver.dense(p, "getrf", m=N, n=N, A=A) == 0
    assert solver.dense(p, "getrs", trans=0, n=N, nrhs=1, A=A, B=B) == 0
    assert_near(B.get(), np.linalg.solve(A.values, B.values))
    A = solver.matrix(general(N, N) * (np.arange(N) != 3))
    assert solver.dense(p, "getrf", m=N, n=N, A=A, pivots=pivots) == 4


def test_row_exchanges(solver, p, general):
    A, pivots = solver.matrix(general(4, 3)), solver.device(np.int32([3, 4]))
    solver.run(f"Dn{p}laswp", n=3, A=A, first=1, last=2, pivots=pivots, step=1)
    assert (A.get() == A.values[[2, 3, 0, 1]]).all()


@pytest.mark.parametrize("uplo", TRIANGLES)
def test_symmetric_factors(solver, p, general, uplo):
    a = general(N, N)
    A, pivots = solver.matrix(a + a.T), solver.empty("i", N)
    assert solver.dense(p, "sytrf", uplo=uplo, n=N, A=A, pivots=pivots) == 0
    factors, rows, _ = scipy.linalg.get_lapack_funcs("sytrf", [a])(A.values, lower=uplo == LOWER)
    assert (pivots.get() == rows).all()
    assert_near(A.get(), factors)


def test_qr_of_columns_whose_squares_are_out_of_range(solver, p, dtype, general):
    a, sizes = general(N, 4), np.array([1, *extremes(dtype), 1], real(dtype))
    q, r = scipy.linalg.qr(a)
    for style in ("X", p):
        A, tau = solver.matrix(a * sizes), solver.empty(dtype, 4)
        assert solver.dense(style, "geqrf", m=N, n=4, A=A, tau=tau) == 0
        assert_near(np.triu(A.get()) / sizes, r)
    for side, trans, c in ((0, 2, general(N, 3)), (1, 0, general(3, N))):
        C, (m, n) = solver.matrix(c), c.shape
        assert (
            solver.dense(p, "ormqr", side=side, trans=trans, m=m, n=n, k=4, A=A, tau=tau, C=C) == 0
        )
        assert_near(C.get(), c @ q if side else adjoint(q) @ c)
    assert solver.dense(p, "orgqr", m=N, n=4, k=4, A=A, tau=tau) == 0
    assert_near(A.get(), q[:, :4])


def test_bidiagonal_form(solver, p, dtype, general):
    m, n = N, 6
    A = solver.matrix(general(m, n) * extremes(dtype)[0])
    D, E = solver.empty(real(dtype), n), solver.empty(real(dtype), n - 1)
    tauq, taup = solver.empty(dtype, n), solver.empty(dtype, n)
    assert solver.dense(p, "gebrd", m=m, n=n, A=A, D=D, E=E, tauq=tauq, taup=taup) == 0
    middle, P = np.diag(D.get()) + np.diag(E.get(), 1), solver.matrix(A.get()[:n])
    assert_near(np.tril(np.triu(A.get()), 1)[:n], middle)
    assert solver.dense(p, "orgbr", side=0, m=m, n=n, k=n, A=A, tau=tauq) == 0
    assert solver.dense(p, "orgbr", side=1, m=n, n=n, k=m, A=P, tau=taup) == 0
    assert_near(A.get() @ middle @ P.get(), A.values)


@pytest.mark.parametrize("uplo", TRIANGLES)
def test_tridiagonal_form(solver, p, dtype, general, definite, uplo):
    n = 9
    a = definite(n) * extremes(dtype)[uplo]
    A, C, tau = solver.matrix(only(uplo, a)), solver.matrix(general(n, 2)), solver.empty(dtype, n)
    D, E = solver.empty(real(dtype), n), solver.empty(real(dtype), n - 1)
    given = {"uplo": uplo, "n": n, "A": A, "tau": tau}
    assert solver.dense(p, "sytrd", **given, D=D, E=E) == 0
    assert (A.get() == only(uplo, A.get())).all()
    assert solver.dense(p, "ormtr", **given | {"side": 0, "trans": 0, "m": n, "n": 2, "C": C}) == 0
    assert solver.dense(p, "orgtr", **given) == 0
    q, middle = A.get(), np.diag(D.get()) + np.diag(E.get(), 1) + np.diag(E.get(), -1)
    assert_near(q @ middle @ adjoint(q), a)
    assert_near(C.get(), q @ C.values)


def check_svd(a, u, s, vt):
    k = s.shape[-1]
    assert_near(s, np.linalg.svd(a, compute_uv=False))
    assert_near(u[..., :k] * s[..., None, :] @ vt[..., :k, :], a)
    assert_orthonormal(u)
    assert_orthonormal(adjoint(vt))


@pytest.mark.parametrize("job, m, n, extreme", [("A", 9, 7, 0), ("S", N, 5, 1), ("O", 9, 7, 0)])
def test_singular_values(solver, p, dtype, general, job, m, n, extreme):
    for style in (p, "X"):
        A, S = solver.matrix(general(m, n) * extremes(dtype)[extreme]), solver.empty(real(dtype), n)
        U, V = solver.matrix(general(m, m if job == "A" else n)), solver.matrix(general(n, n))
        assert solver.dense(style, "gesvd", jobu=job, jobvt="A", m=m, n=n, A=A, S=S, U=U, V=V) == 0
        check_svd(A.values, (A if job == "O" else U).get(), S.get(), V.get())


@pytest.mark.parametrize(
    "stem, econ, m, n", [("gesvdj", 1, 5, 8), ("gesvdjBatched", 0, 6, 4), ("gesvdp", 0, 5, 8)]
)
def test_jacobi_forms_of_svd_give_v_itself(solver, p, dtype, general, stem, econ, m, n):
    batch, k = 2 if "Batched" in stem else 1, min(m, n)
    A, S = solver.matrix(general(batch, m, n)), solver.empty(real(dtype), batch, k)
    U, V = (solver.matrix(general(batch, rows, k if econ else rows)) for rows in (m, n))
    given = {
        "jobz": VECTORS,
        "econ": econ,
        "m": m,
        "n": n,
        "A": A,
        "S": S,
        "U": U,
        "V": V,
        "batch": batch,
    }
    assert not np.any(solver.dense("X" if stem == "gesvdp" else p, stem, batch, **given))
    check_svd(A.values, U.get(), S.get(), adjoint(V.get()))


def test_gesvdj_keeps_small_singular_values(solver, p, dtype, general):
    values = np.geomspace(1, 100 * np.finfo(dtype).eps, 6).astype(real(dtype))
    u, v = np.linalg.qr(general(2, 6, 6)).Q
    A, S = solver.matrix(u * values @ v), solver.empty(real(dtype), 6)
    assert solver.dense(p, "gesvdj", jobz=0, econ=0, m=6, n=6, A=A, S=S) == 0
    np.testing.assert_allclose(S.get(), values, rtol=0.05)


def check_eigen(a, w, v):
    assert_near(w, np.linalg.eigvalsh(a))
    assert_near(v * w[..., None, :] @ adjoint(v), a)
    assert_orthonormal(v)


@pytest.mark.parametrize("stem", ["syevd", "syevj"])
@pytest.mark.parametrize("uplo, n", [(LOWER, N), (UPPER, 6), (UPPER, 1)])
def test_eigenvalues(solver, p, dtype, definite, stem, uplo, n):
    a = definite(n) * extremes(dtype)[uplo]
    A, W = solver.matrix(only(uplo, a)), solver.empty(real(dtype), n)
    settings = solver.create("DnCreateSyevjInfo")
    assert solver.dense(p, stem, jobz=VECTORS, uplo=uplo, n=n, A=A, W=W, settings=settings) == 0
    check_eigen(a, W.get(), A.get())
    solver.run("DnDestroySyevjInfo", settings=settings)


@pytest.mark.parametrize("stem", ["syevBatched", "syevjBatched"])
def test_eigenvalues_of_a_batch(solver, p, dtype, definite, stem):
    a = definite(6, 4) * np.array([1, *extremes(dtype), 0], real(dtype))[:, None, None]
    A, W = solver.matrix(a), solver.empty(real(dtype), 4, 6)
    given = {"jobz": VECTORS, "uplo": LOWER, "n": 6, "A": A, "W": W, "batch": 4}
    settings = solver.create("DnCreateSyevjInfo")
    assert solver.dense(p if "j" in stem else "X", stem, 4, **given, settings=settings) == [0] * 4
    for member in zip(a, W.get(), A.get(), strict=True):
        check_eigen(*member)


@pytest.mark.parametrize("m, n", [(N, N), (20, 20), (N, 15), (60, 20)])
def test_matrices_of_ones_keep_orthogonal_vectors(solver, p, dtype, m, n):
    """Each reflector leaves only rounding errors of the one before, down to subnormal squares."""
    a = np.ones((m, n), dtype)
    A, W = solver.matrix(a[:n]), solver.empty(real(dtype), n)
    assert solver.dense(p, "syevd", jobz=VECTORS, uplo=LOWER, n=n, A=A, W=W) == 0
    check_eigen(a[:n], W.get(), A.get())
    A, tau = solver.matrix(a), solver.empty(dtype, n)
    assert solver.dense(p, "geqrf", m=m, n=n, A=A, tau=tau) == 0
    assert solver.dense(p, "orgqr", m=m, n=n, k=n, A=A, tau=tau) == 0
    assert_orthonormal(A.get())
    A, U, V = solver.matrix(a), solver.matrix(a), solver.matrix(a[:n])
    assert solver.dense(p, "gesvd", jobu="S", jobvt="A", m=m, n=n, A=A, S=W, U=U, V=V) == 0
    check_svd(a, U.get(), W.get(), V.get())


def test_entries_with_subnormal_squares_do_not_spoil_the_rest(solver, p, dtype, definite):
    a = definite(6)
    a[0, 1:] = a[1:, 0] = 2.5 * np.sqrt(np.finfo(dtype).smallest_subnormal)
    A, W = solver.matrix(a), solver.empty(real(dtype), 6)
    assert solver.dense(p, "syevd", jobz=VECTORS, uplo=LOWER, n=6, A=A, W=W) == 0
    check_eigen(a, W.get(), A.get())
    A, U, V = (solver.matrix(a) for _ in range(3))
    assert solver.dense(p, "gesvd", jobu="A", jobvt="A", m=6, n=6, A=A, S=W, U=U, V=V) == 0
    check_svd(a, U.get(), W.get(), V.get())


@pytest.mark.long
def test_sizes_at_which_rocsolver_works_in_blocks(solver, p, dtype, general, definite):
    n = 300
    A, pivots = solver.matrix(general(n, n)), solver.empty("i", n)
    assert solver.dense(p, "getrf", m=n, n=n, A=A, pivots=pivots) == 0
    rows = np.arange(n)
    for row, other in enumerate(pivots.get() - 1):
        rows[[row, other]] = rows[[other, row]]
    assert_near((np.tril(A.get(), -1) + np.eye(n)) @ np.triu(A.get()), A.values[rows], dtype)
    A, tau = solver.matrix(general(n, 140)), solver.empty(dtype, 140)
    assert solver.dense(p, "geqrf", m=n, n=140, A=A, tau=tau) == 0
    r = np.triu(A.get()[:140])
    assert solver.dense(p, "orgqr", m=n, n=140, k=140, A=A, tau=tau) == 0
    assert_near(A.get() @ r, A.values)
    n = 140
    A, W = solver.matrix(definite(n)), solver.empty(real(dtype), n)
    assert solver.dense(p, "syevd", jobz=VECTORS, uplo=LOWER, n=n, A=A, W=W) == 0
    check_eigen(A.values, W.get(), A.get())
    n = 70
    A, U, V = (solver.matrix(general(n, n)) for _ in range(3))
    S = solver.empty(real(dtype), n)
    assert solver.dense(p, "gesvd", jobu="A", jobvt="A", m=n, n=n, A=A, S=S, U=U, V=V) == 0
    check_svd(A.values, U.get(), S.get(), V.get())


@pytest.mark.parametrize("kind", [BY_INDEX, BY_VALUE])
def test_a_range_of_eigenvalues(solver, p, dtype, definite, kind):
    a = definite(6)
    values = np.linalg.eigvalsh(a)
    low, high = (values[:-1] + values[1:])[[1, 4], None] / 2
    for style, index, vl, vu in ((p, "i", low[0], high[0]), ("X", "q", low, high)):
        A, W, found = solver.matrix(a), solver.empty(real(dtype), 6), np.zeros(1, index)
        given = {
            "range": kind,
            "vl": vl,
            "vu": vu,
            "il": 3,
            "iu": 5,
            "found": found,
            "A": A,
            "W": W,
        }
        assert solver.dense(style, "syevdx", jobz=VECTORS, uplo=UPPER, n=6, **given) == 0
        assert found == 3
        assert_near(W.get()[:3], values[2:5])
        assert_near(a @ A.get()[:, :3], A.get()[:, :3] * values[2:5])
        assert_orthonormal(A.get()[:, :3])


@pytest.mark.parametrize("uplo", TRIANGLES)
@pytest.mark.parametrize("stem, itype", [("sygvd", 1), ("sygvj", 2), ("sygvdx", 3)])
def test_eigenvalues_of_a_pair(solver, p, dtype, definite, stem, itype, uplo):
    a, b = definite(6, 2)
    A, B, W = (
        solver.matrix(only(uplo, a)),
        solver.matrix(only(uplo, b)),
        solver.empty(real(dtype), 6),
    )
    given = {
        "itype": itype,
        "jobz": VECTORS,
        "uplo": uplo,
        "n": 6,
        "A": A,
        "W": W,
        "found": np.zeros(1, "i"),
    }
    given |= {
        "range": 1001,
        "vl": 0,
        "vu": 0,
        "il": 0,
        "iu": 0,
        "settings": solver.create("DnCreateSyevjInfo"),
    }
    assert solver.dense(p, stem, **given, B=B) == 0
    w, v = W.get(), A.get()
    assert_near(w, scipy.linalg.eigvalsh(a, b, type=itype))
    assert_near({1: np.linalg.solve(b, a), 2: a @ b, 3: b @ a}[itype] @ v, v * w)
    assert_near(adjoint(v) @ (np.linalg.inv(b) if itype == 3 else b) @ v, np.eye(6))
    b[2, 2] = -1
    assert solver.dense(p, stem, **given, B=solver.matrix(b)) == 6 + 3


@pytest.mark.parametrize("stem", ["potrf", "potri", "getrf", "geqrf", "gebrd", "syevd", "gesvd"])
def test_empty_matrices(solver, p, dtype, stem):
    A = solver.matrix(np.ones((1, 1), dtype))
    assert solver.dense(p, stem, jobz=VECTORS, jobu="N", jobvt="N", uplo=LOWER, m=0, n=0, A=A) == 0
    assert A.get() == 1
