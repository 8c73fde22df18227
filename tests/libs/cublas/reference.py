"""What each BLAS routine means, in NumPy and SciPy, on dense matrices."""

import numpy as np
import scipy.linalg


def op(trans, matrix):
    return {"N": matrix, "T": matrix.T, "C": matrix.conj().T}[trans]


def shape(stem, name, v):
    """The rows and columns of an operand. `v` has the enums and sizes."""

    def turned(trans, rows, columns):
        return (rows, columns) if trans == "N" else (columns, rows)

    if name in "xy":
        if stem in ("gemv", "gbmv"):
            return turned(v.trans, v.m, v.n)[name == "x"], 1
        is_m = (stem.startswith("ger") and name == "x") or (stem == "dgmm" and v.side == "LEFT")
        return v.m if is_m else v.n, 1
    if stem in ("gemm", "geam") and name != "C":
        product = (v.m, v.k) if name == "A" else (v.k, v.n)
        trans = v.transa if name == "A" else v.transb
        return turned(trans, *(product if stem == "gemm" else (v.m, v.n)))
    if stem[2:] in ("rk", "r2k", "rkx"):
        return (v.n, v.n) if name == "C" else turned(v.trans, v.n, v.k)
    if stem in ("symm", "hemm", "trmm", "trsm") and name == "A":
        return (v.m, v.m) if v.side == "LEFT" else (v.n, v.n)
    return (v.m, v.n) if stem[0] in "gd" or stem[2:] in ("mm", "sm") else (v.n, v.n)


def structure(stem, name):
    """A matrix's kind (g, s, h or t: general, symmetric, Hermitian, triangular) and storage."""
    structured = "C" if stem[2:] in ("rk", "r2k", "rkx") else "A"
    if name[0] != structured or stem == "dgmm":
        return "g", "full"
    return stem[0], {"b": "band", "p": "packed"}.get(stem[1], "full")


def _sided(v, A, B):
    return A @ B if v.side == "LEFT" else B @ A


def _rotate(v, h11, h12, h21, h22):
    return {"x": h11 * v.x + h12 * v.y, "y": h21 * v.x + h22 * v.y}


def _rotm(v):
    flag, h11, h21, h12, h22 = v.param
    forms = {-1: (h11, h12, h21, h22), 0: (1, h12, h21, 1), 1: (h11, 1, -1, h22), -2: (1, 0, 0, 1)}
    return _rotate(v, *forms[flag.real])


def _trsm(v):
    A = op(v.trans, v.A)
    if v.side == "LEFT":
        return {"B": scipy.linalg.solve(A, v.alpha * v.B)}
    return {"B": scipy.linalg.solve(A.T, v.alpha * v.B.T).T}


def _outer(v, turn, A, B):
    """A B^T or A^T B, or the same with conjugates."""
    return A @ op(turn, B) if v.trans == "N" else op(turn, A) @ B


def _magnitudes(v):
    return abs(v.x.real) + abs(v.x.imag)


def _twice(alpha, product, turn):
    return alpha * product + op(turn, alpha * product)


_MEANINGS = {
    "amax": lambda v: {"result": (v.incx > 0) * (1 + _magnitudes(v).argmax())},
    "amin": lambda v: {"result": (v.incx > 0) * (1 + _magnitudes(v).argmin())},
    "asum": lambda v: {"result": (v.incx > 0) * _magnitudes(v).sum()},
    "nrm2": lambda v: {"result": (v.incx > 0) * np.linalg.norm(v.x)},
    "dot dotu": lambda v: {"result": (v.x * v.y).sum()},
    "dotc": lambda v: {"result": np.vdot(v.x, v.y)},
    "axpy": lambda v: {"y": v.alpha * v.x + v.y},
    "copy": lambda v: {"y": v.x},
    "swap": lambda v: {"x": v.y, "y": v.x},
    "scal": lambda v: {"x": v.alpha * v.x if v.incx > 0 else v.x},
    "rot": lambda v: _rotate(v, v.c.real, v.s, -np.conj(v.s), v.c.real),
    "rotm": _rotm,
    "gemv gbmv": lambda v: {"y": v.alpha * op(v.trans, v.A) @ v.x + v.beta * v.y},
    "symv hemv sbmv hbmv spmv hpmv": lambda v: {"y": v.alpha * v.A @ v.x + v.beta * v.y},
    "trmv tbmv tpmv": lambda v: {"x": op(v.trans, v.A) @ v.x},
    "trsv tbsv tpsv": lambda v: {"x": scipy.linalg.solve(op(v.trans, v.A), v.x)},
    "ger geru": lambda v: {"A": v.A + v.alpha * v.x @ v.y.T},
    "gerc": lambda v: {"A": v.A + v.alpha * v.x @ v.y.conj().T},
    "syr spr": lambda v: {"A": v.A + v.alpha * v.x @ v.x.T},
    "her hpr": lambda v: {"A": v.A + v.alpha * v.x @ v.x.conj().T},
    "syr2 spr2": lambda v: {"A": v.A + _twice(v.alpha, v.x @ v.y.T, "T")},
    "her2 hpr2": lambda v: {"A": v.A + _twice(v.alpha, v.x @ v.y.conj().T, "C")},
    "gemm": lambda v: {"C": v.alpha * op(v.transa, v.A) @ op(v.transb, v.B) + v.beta * v.C},
    "geam": lambda v: {"C": v.alpha * op(v.transa, v.A) + v.beta * op(v.transb, v.B)},
    "dgmm": lambda v: {"C": _sided(v, np.diagflat(v.x), v.A)},
    "symm hemm": lambda v: {"C": v.alpha * _sided(v, v.A, v.B) + v.beta * v.C},
    "trmm": lambda v: {"C": v.alpha * _sided(v, op(v.trans, v.A), v.B)},
    "trsm": _trsm,
    "syrk": lambda v: {"C": v.alpha * _outer(v, "T", v.A, v.A) + v.beta * v.C},
    "herk": lambda v: {"C": v.alpha * _outer(v, "C", v.A, v.A) + v.beta * v.C},
    "syrkx": lambda v: {"C": v.alpha * _outer(v, "T", v.A, v.B) + v.beta * v.C},
    "herkx": lambda v: {"C": v.alpha * _outer(v, "C", v.A, v.B) + v.beta * v.C},
    "syr2k": lambda v: {"C": _twice(v.alpha, _outer(v, "T", v.A, v.B), "T") + v.beta * v.C},
    "her2k": lambda v: {"C": _twice(v.alpha, _outer(v, "C", v.A, v.B), "C") + v.beta * v.C},
}
MEANINGS = {stem: meaning for stems, meaning in _MEANINGS.items() for stem in stems.split()}
