"""Calls libcusparse in this process: `sparse.Gather(y, x)` asserts that the call succeeds."""

import ctypes
import functools
import re
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from libmap.cusparse.api import CUSPARSE
from tests.libs import binding
from tests.libs.arrays import DTYPES, Memory, numbers

LETTERS = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
SUCCESS, NOT_INITIALIZED, INVALID_VALUE = 0, 1, 3
MATRIX_TYPE_NOT_SUPPORTED, ZERO_PIVOT, NOT_SUPPORTED = 8, 9, 10
N, T, H = (f"OPERATION_{op}TRANSPOSE" for op in ("NON_", "", "CONJUGATE_"))


def type_of(dtype):
    return next(name for name, each in DTYPES.items() if each == dtype)


def index_type_of(dtype):
    return f"INDEX_{8 * np.dtype(dtype).itemsize}I"


def under(op, matrix):
    return {N: matrix, T: matrix.T, H: matrix.conj().T}[op]


def holey(random, shape, dtype, density=0.4):
    """A dense array of which most elements are zero."""
    return numbers(random, shape, dtype) * (random.random(shape) < density)


def dominant(random, n, dtype):
    """A square one whose diagonal outweighs the rest, so that its triangles solve well."""
    return holey(random, (n, n), dtype) / 4 + np.diag(3 + numbers(random, n, dtype))


@dataclass
class Operand:
    """A descriptor, and the arrays that it points to."""

    descr: ctypes.c_void_p
    values: Memory
    outer: Memory = None
    inner: Memory = None


class Cusparse:
    """The library and one handle. Enums go by name, and NumPy arrays are host memory."""

    def __init__(self, toolkit):
        self.runtime, self.library = binding.load(toolkit, "cudart", "cusparse")
        self.enums = binding.enums(toolkit, "kermes/cusparse_types.h", prefix="CUSPARSE_")
        self.handle = self.make("Create")

    def status(self, name, *arguments):
        """Call a function, with the handle first if it takes one."""
        kinds = [kind for kind, _ in CUSPARSE.functions[f"cusparse{name}"].prototype.parameters]
        if len(arguments) < len(kinds) and kinds[0] == "cusparseHandle_t":
            arguments = (self.handle, *arguments)
        converted = [self._convert(*pair) for pair in zip(kinds, arguments, strict=True)]
        return self.invoke(name, converted)

    def invoke(self, name, arguments):
        return self.library[f"cusparse{name}"](*arguments)

    def run(self, name, *arguments):
        assert self.status(name, *arguments) == SUCCESS, name

    def __getattr__(self, name):
        return functools.partial(self.run, name)

    def typed(self, dtype):
        """Like `run`, with the type's letter before the name."""
        letter = next(letter for letter, each in LETTERS.items() if each == dtype)
        return lambda name, *arguments: self.run(letter + name, *arguments)

    def make(self, name, *arguments):
        made = ctypes.c_void_p()
        self.run(name, ctypes.byref(made), *arguments)
        return made

    def device(self, *arrays):
        copies = [Memory(self.runtime, array) for array in arrays]
        return copies if len(copies) > 1 else copies[0]

    def buffer(self, query, *arguments):
        """The memory that a query asks for. The answer may be an int or a size_t."""
        size = np.zeros(1, np.uint64)
        query(*arguments, size)
        return self.device(np.full(max(int(size[0]), 1), 0xFF, np.uint8))

    def general(self, base=0):
        descr = self.make("CreateMatDescr")
        self.SetMatIndexBase(descr, base)
        return descr

    def arrays(self, matrix, base=0):
        """The values, offsets and indices of one of SciPy's compressed matrices."""
        matrix.sort_indices()
        return self.device(matrix.data, matrix.indptr + base, matrix.indices + base)

    def vector(self, array):
        values = self.device(array)
        return Operand(self.make("CreateDnVec", len(array), values, type_of(array.dtype)), values)

    def sparse_vector(self, size, indices, array, base=0):
        values, inner = self.device(array, indices + base)
        types = index_type_of(indices.dtype), base, type_of(array.dtype)
        descr = self.make("CreateSpVec", size, len(array), inner, values, *types)
        return Operand(descr, values, inner=inner)

    def dense(self, array, order="ORDER_ROW"):
        """A matrix or a batch of them, with a spare element after each row or column."""
        lines = array if order == "ORDER_ROW" else array.swapaxes(-1, -2)
        values = self.device(np.pad(lines, [(0, 0)] * (array.ndim - 1) + [(0, 1)]))
        shape = *array.shape[-2:], lines.shape[-1] + 1
        descr = self.make("CreateDnMat", *shape, values, type_of(array.dtype), order)
        if array.ndim == 3:
            self.DnMatSetStridedBatch(descr, len(array), values.array[0].size)
        return Operand(descr, values)

    def read(self, operand, order="ORDER_ROW"):
        stored = operand.values.get()
        assert not stored[..., -1].any()
        return stored[..., :-1] if order == "ORDER_ROW" else stored[..., :-1].swapaxes(-1, -2)

    def matrix(self, array, layout="Csr", base=0, index=np.int32, shuffle=None):
        """A generator as `shuffle` mixes up the entries of each line, or all those of COO."""
        lines = scipy.sparse.csr_array(array.T if layout == "Csc" else array)
        rows = lines.tocoo().row
        order = np.lexsort((shuffle.random(lines.nnz) if shuffle else lines.indices, rows))
        if shuffle and layout == "Coo":
            order = shuffle.permutation(order)
        outer = rows[order] if layout == "Coo" else lines.indptr
        values = self.device(lines.data[order])
        outer, inner = self.device(
            *((a + base).astype(index) for a in (outer, lines.indices[order]))
        )
        types = [index_type_of(index)] * (1 if layout == "Coo" else 2)
        descr = self.make(
            *(f"Create{layout}", *array.shape, lines.nnz, outer, inner, values),
            *(*types, base, type_of(array.dtype)),
        )
        return Operand(descr, values, outer, inner)

    def nnz(self, operand):
        sizes = np.zeros((3, 1), np.int64)
        self.SpMatGetSize(operand, *sizes)
        return int(sizes[2, 0])

    def _convert(self, kind, value):
        if isinstance(value, Operand):
            return value.descr
        if isinstance(value, Memory):
            return value.pointer
        if isinstance(value, np.ndarray):
            return value.ctypes
        if isinstance(value, str):
            return self.enums[value]
        if isinstance(value, int) and kind.endswith("*"):
            return ctypes.c_void_p(value)
        return binding.BY_VALUE[kind](value) if kind in binding.BY_VALUE else value


class Capturing(Cusparse):
    """Runs each routine as a graph, except those that the manual says cannot be captured."""

    REFUSED = re.compile(
        r".*(analysis|zeroPivot|Boost|[nN]nz|compress|SpGEMM|DenseToSparse|SpVV|"
        r"coosort|prune|bsr2csr|2bsr|2gebs|Csr2csc|SpSM_solve|gtsv2$)"
    )

    def __init__(self, toolkit):
        super().__init__(toolkit)
        self.stream = ctypes.c_void_p()
        assert self.runtime.cudaStreamCreate(ctypes.byref(self.stream)) == 0
        self.SetStream(self.stream)

    def invoke(self, name, arguments):
        if self.REFUSED.match(name) or not CUSPARSE.functions[f"cusparse{name}"].backends:
            return super().invoke(name, arguments)
        cuda, graph, launchable = self.runtime, ctypes.c_void_p(), ctypes.c_void_p()
        assert cuda.cudaStreamBeginCapture(self.stream, 0) == 0
        status = super().invoke(name, arguments)
        assert cuda.cudaStreamEndCapture(self.stream, ctypes.byref(graph)) == 0
        assert cuda.cudaGraphInstantiate(ctypes.byref(launchable), graph, ctypes.c_uint64()) == 0
        assert cuda.cudaGraphLaunch(launchable, self.stream) == 0
        assert cuda.cudaStreamSynchronize(self.stream) == 0
        assert cuda.cudaGraphExecDestroy(launchable) == cuda.cudaGraphDestroy(graph) == 0
        return status
