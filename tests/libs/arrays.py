"""The libraries' operands: their types, random values, and copies on the device."""

import ctypes

import ml_dtypes
import numpy as np

DTYPES = {
    "CUDA_R_32F": np.float32,
    "CUDA_R_64F": np.float64,
    "CUDA_C_32F": np.complex64,
    "CUDA_C_64F": np.complex128,
    "CUDA_R_16F": np.float16,
    "CUDA_R_16BF": ml_dtypes.bfloat16,
    "CUDA_R_8I": np.int8,
    "CUDA_R_32I": np.int32,
    "CUDA_R_64I": np.int64,
}


def numbers(random, shape, dtype):
    """Random values of a type, about 1 in size."""
    if np.issubdtype(dtype, np.integer):
        return random.integers(-9, 9, shape).astype(dtype)
    real, imaginary = random.uniform(-1, 1, (2, *np.atleast_1d(shape)))
    is_complex = np.issubdtype(dtype, np.complexfloating)
    return (real + 1j * imaginary if is_complex else real).astype(dtype)


def assert_close(got, expected, note=""):
    tolerances = {"bfloat16": 3e-2, "float16": 1e-2, "float32": 3e-5, "complex64": 3e-5}
    tolerance = tolerances.get(got.dtype.name, 1e-12)
    np.testing.assert_allclose(got.astype(complex), expected, tolerance, tolerance, err_msg=note)


class Memory:
    """A copy of an array on the device."""

    def __init__(self, runtime, array):
        self.runtime, self.array = runtime, np.array(array, order="C")
        self.pointer = ctypes.c_void_p()
        assert (
            runtime.cudaMalloc(ctypes.byref(self.pointer), ctypes.c_size_t(self.array.nbytes)) == 0
        )
        self._copy(self.pointer, self.array.ctypes)

    def _copy(self, to, source):
        assert self.runtime.cudaMemcpy(to, source, ctypes.c_size_t(self.array.nbytes), 4) == 0

    def get(self):
        assert self.runtime.cudaDeviceSynchronize() == 0
        result = np.empty_like(self.array)
        self._copy(result.ctypes, self.pointer)
        return result

    def members(self):
        """A device array of pointers, one for each index of the first axis."""
        offsets = np.arange(len(self.array)) * self.array[0].nbytes
        return Memory(self.runtime, offsets + self.pointer.value)

    def __del__(self):
        self.runtime.cudaFree(self.pointer)
