"""Calls libcufft in this process: `fft.SetStream(plan, stream)` returns its status."""

import ctypes
import functools
import re

import numpy as np

from libmap import generate
from libmap.cufft.api import CUFFT
from tests.libs import binding
from tests.libs.arrays import Memory

FORWARD, INVERSE = -1, 1
DTYPES = {"C": np.complex64, "R": np.float32, "Z": np.complex128, "D": np.float64}
signatures = functools.cache(lambda: generate.signatures(CUFFT))


class Cufft:
    """Enums and statuses go by name, less CUFFT_. Lists are arrays of the parameter's type."""

    def __init__(self, toolkit):
        self.runtime, self.library = binding.load(toolkit, "cudart", "cufft")
        self.enums = binding.enums(toolkit, "cufft.h", "cufftXt.h", prefix="CUFFT_")
        text = (toolkit / "include" / "cufft.h").read_text()
        results = re.search(r"cufftResult_t {(.*?)}", text, re.DOTALL)[1]
        self.statuses = re.findall(r"CUFFT_(\w+)", results)

    def device(self, array):
        return Memory(self.runtime, array)

    def new(self, function, *arguments):
        """The handle that Create or a Plan function makes."""
        handle = ctypes.c_int()
        assert self.call(function, ctypes.byref(handle), *arguments) == "SUCCESS"
        return handle.value

    def size(self, function, *arguments):
        """The size that a function reports through its last parameter."""
        size = ctypes.c_size_t()
        assert self.call(function, *arguments, ctypes.byref(size)) == "SUCCESS"
        return size.value

    def call(self, function, *arguments):
        kinds = [kind for kind, _ in signatures()[f"cufft{function}"].parameters]
        converted = [self._convert(*pair) for pair in zip(kinds, arguments, strict=True)]
        return self.statuses[self.library[f"cufft{function}"](*converted)]

    def __getattr__(self, name):
        return functools.partial(self.call, name)

    def _convert(self, kind, value):
        integer = ctypes.c_int64 if kind.startswith(("long long", "size_t")) else ctypes.c_int
        if isinstance(value, Memory):
            return value.pointer
        if isinstance(value, list | tuple):
            return (integer * len(value))(*value)
        if isinstance(value, str):
            return self.enums[value]
        return integer(value) if isinstance(value, int) else value
