"""A libcurand through ctypes: ours, or NVIDIA's, whose host generators need no GPU."""

import ctypes
from ctypes import byref, c_double, c_float, c_size_t, c_ulonglong, c_void_p

import numpy as np

TYPES = {
    **{"xorwow": 101, "mrg32k3a": 121, "mtgp32": 141, "mt19937": 142, "philox": 161},
    **{"sobol32": 201, "scrambled32": 202, "sobol64": 203, "scrambled64": 204},
}
BEST, DEFAULT, SEEDED, LEGACY, DYNAMIC, QUASI = 100, 101, 102, 103, 104, 201
NOT_INITIALIZED, TYPE_ERROR, OUT_OF_RANGE, NOT_SUPPORTED = 101, 103, 104, 204
SETTERS = {
    "seed": "SetPseudoRandomGeneratorSeed",
    "offset": "SetGeneratorOffset",
    "ordering": "SetGeneratorOrdering",
    "dimensions": "SetQuasiRandomGeneratorDimensions",
    "stream": "SetStream",
    "seeds": "GenerateSeeds",
}
FORMS = {
    **{"": "u4", "LongLong": "u8", "Poisson": "u4", "Uniform": "f4", "UniformDouble": "f8"},
    **{"Normal": "f4", "NormalDouble": "f8", "LogNormal": "f4", "LogNormalDouble": "f8"},
}
GUARD = 4


class Memory:
    """An array between guards. Given the runtime, it is on the device."""

    def __init__(self, count, kind, runtime=None):
        self.runtime = runtime
        self.image = np.full((count + 2 * GUARD) * np.dtype(kind).itemsize, 0xCD, "u1").view(kind)
        self.base = c_void_p(self.image.ctypes.data)
        if runtime:
            assert not runtime.cudaMalloc(byref(self.base), c_size_t(self.image.nbytes))
            self._copy(self.base, self.image.ctypes)
        self.data = c_void_p(self.base.value + GUARD * self.image.itemsize)

    def __del__(self):
        if self.runtime:
            self.runtime.cudaFree(self.base)

    def _copy(self, to, source):
        assert not self.runtime.cudaMemcpy(to, source, c_size_t(self.image.nbytes), 4)

    def get(self):
        if self.runtime:
            assert not self.runtime.cudaDeviceSynchronize()
            self._copy(self.image.ctypes, self.base)
        assert (np.r_[self.image[:GUARD], self.image[-GUARD:]].view("u1") == 0xCD).all()
        return self.image[GUARD:-GUARD].copy()


class Generator:
    """Given the runtime, a device generator. Otherwise a host generator."""

    def __init__(self, library, name, runtime=None, **settings):
        self.library, self.runtime, self.handle = library, runtime, c_void_p()
        create = library.curandCreateGenerator if runtime else library.curandCreateGeneratorHost
        assert create(byref(self.handle), TYPES[name]) == 0
        for setting, value in settings.items():
            assert self.set(setting, value) == 0

    def __del__(self):
        self.library.curandDestroyGenerator(self.handle)

    def set(self, setting, *value):
        return self.library[f"curand{SETTERS[setting]}"](self.handle, *map(c_ulonglong, value))

    def fill(self, form, memory, count, *parameters):
        real = c_float if FORMS[form] == "f4" else c_double
        function = self.library[f"curandGenerate{form}"]
        return function(self.handle, memory.data, c_size_t(count), *map(real, parameters))

    def call(self, name, *arguments):
        """The status of a setter or a form, and the numbers that it gave."""
        if name in SETTERS:
            return self.set(name, *arguments), np.zeros(0)
        memory = Memory(arguments[0], FORMS[name], self.runtime)
        status = self.fill(name, memory, *arguments)
        return status, np.zeros(0) if status else memory.get()

    def __call__(self, form, count, *parameters):
        status, numbers = self.call(form, count, *parameters)
        assert status == 0
        return numbers


def direction_vectors(library, bits, scrambled=False):
    address = c_void_p()
    choice = (101 if bits == 32 else 103) + scrambled
    assert library[f"curandGetDirectionVectors{bits}"](byref(address), choice) == 0
    table = ctypes.string_at(address, 20000 * bits * bits // 8)
    return np.frombuffer(table, f"u{bits // 8}").reshape(20000, bits)


def assert_same(form, got, expected):
    """Equal, but for the rounding of the functions that make normal numbers."""
    if "Normal" not in form:
        np.testing.assert_array_equal(got, expected, err_msg=form)
    else:
        tolerance = 1e-13 if "Double" in form else 1e-5
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, err_msg=form)
