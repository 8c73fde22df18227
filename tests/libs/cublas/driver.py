"""Calls libcublas in this process: `blas.Saxpy_v2(n, alpha, x, 1, y, 1)` returns its status."""

import ctypes
import functools

import numpy as np

from libmap import generate
from libmap.cublas.api import CUBLAS
from tests.libs import binding
from tests.libs.arrays import Memory

SUCCESS, NOT_INITIALIZED, INVALID_VALUE, NOT_SUPPORTED = 0, 1, 7, 15
signatures = functools.cache(lambda: generate.signatures(CUBLAS))


class Cublas:
    """The library and one handle. Enums go by name, and NumPy arrays are host memory."""

    def __init__(self, toolkit):
        self.runtime, self.library = binding.load(toolkit, "cudart", "cublas")
        self.enums = binding.enums(toolkit, "kermes/cublas_types.h")
        self.handle = ctypes.c_void_p()
        assert self.library.cublasCreate_v2(ctypes.byref(self.handle)) == SUCCESS

    def device(self, array):
        return Memory(self.runtime, array)

    def call(self, symbol, *arguments):
        kinds = [kind for kind, _ in signatures()[symbol].parameters]
        pairs = zip(kinds, arguments, strict=True)
        return getattr(self.library, symbol)(*(self._convert(*pair) for pair in pairs))

    def __getattr__(self, name):
        return functools.partial(self.call, f"cublas{name}", self.handle)

    def _convert(self, kind, value):
        if isinstance(value, Memory):
            return value.pointer
        if isinstance(value, np.ndarray):
            return value.ctypes
        if isinstance(value, str):
            return self.enums[value]
        return ctypes.c_int64(value) if kind in ("int64_t", "long long int", "size_t") else value
