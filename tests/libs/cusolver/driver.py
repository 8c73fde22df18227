"""Calls libcusolver in this process, with arguments by name.

`solver.dense("D", "potrf", uplo=LOWER, n=3, A=matrix)` runs that routine and returns its `info`.
Handles, types, leading dimensions and workspaces are filled in.
"""

import ctypes

import numpy as np

from libmap.cusolver.api import CUSOLVER
from libmap.cusolver.routines import dense_name
from tests.libs import binding
from tests.libs.arrays import DTYPES as TAGS
from tests.libs.arrays import Memory

DTYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
SUCCESS, NOT_INITIALIZED, INVALID_VALUE, WRONG_MATRIX_TYPE = 0, 1, 3, 8
NOT_SUPPORTED, ZERO_PIVOT = 9, 10
LOWER, UPPER = 0, 1
PADDING = 2


def real(dtype):
    return np.finfo(dtype).dtype


def adjoint(matrix):
    return matrix.conj().swapaxes(-1, -2)


def assert_near(got, expected, dtype=None):
    """Equal to within rounding, beside the largest expected number."""
    tolerance = 400 * np.finfo(dtype or got.dtype).eps * float(np.abs(expected).max())
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance, equal_nan=False)


class Matrix(Memory):
    """A column-major matrix on the device, or a batch, with padding that must stay as it is."""

    def __init__(self, runtime, values):
        self.values, self.rows = values, values.shape[-2]
        self.step = self.rows + PADDING
        widths = [(0, 0)] * (values.ndim - 1) + [(0, PADDING)]
        super().__init__(runtime, np.pad(values.swapaxes(-1, -2), widths, constant_values=7))

    def get(self):
        stored = super().get().swapaxes(-1, -2)
        assert (stored[..., self.rows :, :] == 7).all()
        return stored[..., : self.rows, :]


class Cusolver:
    """The library, with a dense handle and a sparse one."""

    def __init__(self, toolkit):
        names = "cudart", "cusolver", "cusparse"
        self.runtime, self.library, self.cusparse = binding.load(toolkit, *names)
        values = binding.enums(toolkit)
        self.tags = {np.dtype(dtype): values[tag] for tag, dtype in TAGS.items()}
        self.handles = {part: self.create(f"{part}Create") for part in ("Dn", "Sp")}

    def create(self, name):
        made = ctypes.c_void_p()
        assert getattr(self.library, f"cusolver{name}")(ctypes.byref(made)) == SUCCESS
        return made

    def device(self, array):
        return Memory(self.runtime, array)

    def matrix(self, values):
        return Matrix(self.runtime, values)

    def empty(self, dtype, *shape):
        return self.device(np.full(shape, 99, dtype))

    def call(self, name, **given):
        """The status of `cusolver<name>`."""
        given.setdefault("handle", self.handles.get(name[:2]))
        arguments = [
            self._convert(kind, self._find(parameter, given))
            for kind, parameter in CUSOLVER.functions[f"cusolver{name}"].prototype.parameters
        ]
        return getattr(self.library, f"cusolver{name}")(*arguments)

    def run(self, name, **given):
        assert self.call(name, **given) == SUCCESS, name

    def dense(self, style, stem, members=1, **given):
        name = dense_name(stem, style).removeprefix("cusolver")
        if f"cusolver{name}_bufferSize" in CUSOLVER.functions:
            sizes = {each: np.zeros(1, np.int64) for each in ("size", "hostSize")}
            self.run(f"{name}_bufferSize", **given, **sizes)
            assert sizes["size"] > 0
        info = self.empty(np.int32, members)
        self.run(name, info=info, **given)
        return info.get().squeeze().tolist()

    def _find(self, name, given):
        if name in given:
            return given[name]
        if name == "compute" or name.startswith("type"):
            array = given.get("A" if name == "compute" else name[4:])
            return self.tags[array.array.dtype] if array else 0
        if name.startswith("ld"):
            return getattr(given.get(name[2:]), "step", 0)
        return {"lwork": 1, "bytes": 1, "hostBytes": 0}.get(name)

    def _convert(self, kind, value):
        if isinstance(value, Matrix) and kind.endswith("**"):
            value.pointers = value.members()
            return value.pointers.pointer
        if isinstance(value, Memory):
            return value.pointer
        if isinstance(value, np.ndarray):
            return value.ctypes
        return binding.BY_VALUE[kind](value) if kind in binding.BY_VALUE else value
