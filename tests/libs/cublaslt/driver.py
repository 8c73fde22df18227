"""Calls libcublasLt in this process, and lays out matrices as its manual describes."""

import ctypes
import functools
import re

import numpy as np

from libmap import generate
from libmap.cublaslt.api import CUBLASLT
from tests.libs.arrays import DTYPES, Memory
from tests.libs.cublas.driver import SUCCESS, Cublas

signatures = functools.cache(lambda: generate.signatures(CUBLASLT))
TAGS = {np.dtype(dtype): tag for tag, dtype in DTYPES.items()}
PREFIXES = {
    "MatrixLayout": "CUBLASLT_MATRIX_LAYOUT_",
    "MatmulDesc": "CUBLASLT_MATMUL_DESC_",
    "MatrixTransformDesc": "CUBLASLT_MATRIX_TRANSFORM_DESC_",
    "MatmulPreference": "CUBLASLT_MATMUL_PREF_",
}
TILE_ROWS = {"COL32": 1, "COL4_4R2_8C": 8, "COL32_2R_4R4": 32}


def tile(order):
    """The place of each element in a tile, which has 32 columns."""
    places = np.arange(TILE_ROWS[order] * 32)
    if order == "COL4_4R2_8C":  # even or odd, 8 inner tiles, 4 rows, 4 columns
        places = places.reshape(2, 8, 4, 4).transpose(2, 0, 1, 3)
    if order == "COL32_2R_4R4":
        row, column = np.indices((32, 32))
        places = ((row % 8 // 2 * 4 + row // 8) * 2 + row % 2) * 32 + column
    return places.reshape(-1, 32)


def offsets(order, rows, columns):
    """The place of each element in a matrix, and a leading dimension with room to spare."""
    i, j = np.indices((rows, columns))
    if order in ("COL", "ROW"):
        ld = (rows if order == "COL" else columns) + 3
        return (i + j * ld if order == "COL" else j + i * ld), ld
    height = TILE_ROWS[order]
    ld = (rows // height + 1) * height * 32
    return j // 32 * ld + i // height * height * 32 + tile(order)[i % height, j % 32], ld


class Batch:
    """Matrices on the device, with their layout. What lies between them must stay as it is."""

    def __init__(self, lt, values, order="COL", indirect=False):
        count, rows, columns = values.shape
        self.places, ld = offsets(order, rows, columns)
        stride = self.places.max(initial=0) + 6
        self.stored = np.full((count, stride), 77, values.dtype)
        self.stored[:, self.places] = values
        self.memory = lt.device(self.stored)
        self.pointer = self.memory.members() if indirect else self.memory
        self.layout = lt.describe(
            *("MatrixLayout", TAGS[values.dtype], rows, columns, ld),
            ORDER=f"CUBLASLT_ORDER_{order}",
            BATCH_COUNT=np.int32(count),
            STRIDED_BATCH_OFFSET=np.int64(stride),
            BATCH_MODE=np.int32(indirect),
        )

    def __iter__(self):
        return iter((self.pointer, self.layout))

    def get(self):
        stored = self.memory.get()
        assert (np.delete(stored, self.places.ravel(), axis=1) == 77).all()
        return stored[:, self.places]


class CublasLt(Cublas):
    """`lt.Matmul(...)` passes the handle, and `lt.call("cublasLt...")` does not."""

    def __init__(self, toolkit):
        super().__init__(toolkit)
        self.cublas, self.cublas_handle = self.library, self.handle
        self.library = ctypes.CDLL(toolkit / "lib64" / "libcublasLt.so")
        for header in (toolkit / "include" / "kermes").glob("cublaslt_*.h"):
            pairs = re.findall(r"(CUBLASLT_\w+) = (\d+)", header.read_text())
            self.enums |= {name: int(value) for name, value in pairs}
        self.handle = ctypes.c_void_p()
        assert self.call("cublasLtCreate", ctypes.byref(self.handle)) == SUCCESS

    def call(self, symbol, *arguments):
        kinds = [kind.replace("uint64", "int64") for kind, _ in signatures()[symbol].parameters]
        return getattr(self.library, symbol)(*map(self._convert, kinds, arguments))

    def __getattr__(self, name):
        return functools.partial(self.call, f"cublasLt{name}", self.handle)

    def describe(self, kind, *arguments, **attributes):
        """A descriptor. An attribute is the name of an enum, a NumPy scalar or device memory."""
        descriptor = ctypes.c_void_p()
        assert self.call(f"cublasLt{kind}Create", ctypes.byref(descriptor), *arguments) == SUCCESS
        for name, value in attributes.items():
            assert self.set(kind, descriptor, name, value) == SUCCESS, name
        return descriptor

    def set(self, kind, descriptor, name, value):
        if isinstance(value, Memory):
            value = np.uint64(value.pointer.value)
        value = np.array(np.int32(self.enums[value]) if isinstance(value, str) else value)
        arguments = (descriptor, PREFIXES[kind] + name, value, value.nbytes)
        return self.call(f"cublasLt{kind}SetAttribute", *arguments)
