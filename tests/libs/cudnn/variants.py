"""The types, layouts and scaling factors with which the tests run each operation."""

from typing import NamedTuple

import numpy as np
import pytest

from tests.libs.cudnn.driver import BFLOAT16
from tests.libs.cudnn.reference import assert_close, exact


class Variant(NamedTuple):
    dtype: type
    layout: str
    alpha: float = 1.0
    beta: float = 0.0

    def __str__(self):
        return f"{np.dtype(self.dtype).name}-{self.layout}-{self.alpha:g}-{self.beta:g}"

    @property
    def wide_dtype(self):
        """The type of the arithmetic, and of batch normalisation's parameters."""
        return np.float64 if self.dtype == np.float64 else np.float32

    def prior(self, random, shape, dtype=None):
        """What an output holds before the call: NaN where it must not be read."""
        values = random(shape, dtype or self.dtype)
        return values if self.beta else np.full_like(values, np.nan)

    def check(self, output, result, prior):
        """Check that `output` holds the blend of `result` and `prior`."""
        want = self.alpha * result + (self.beta * exact(prior) if self.beta else 0)
        assert_close(output.get(), want, self.dtype)


PLAIN = Variant(np.float32, "NCHW")
VARIANTS = [
    PLAIN,
    Variant(np.float32, "NCHW", 0.75, -1.5),
    Variant(np.float32, "NHWC"),
    Variant(np.float32, "gaps", -2.0, 1.0),
    Variant(np.float16, "NCHW"),
    Variant(np.float16, "NHWC", 0.5, 0.25),
    Variant(np.float64, "gaps", 0.1, 0.3),
    Variant(BFLOAT16, "NCHW", 2.0, 0.0),
]


def combinations(name, cases):
    """Parametrize over `name` and `variant`, without the whole product.

    The first case meets every variant, and each other one meets PLAIN and two more in turn.
    """
    others = VARIANTS[1:]
    chosen = []
    for number, (label, case) in enumerate(cases.items()):
        extra = [others[(2 * number + i) % len(others)] for i in range(2)] if number else others
        chosen += [pytest.param(case, each, id=f"{label}-{each}") for each in (PLAIN, *extra)]
    return pytest.mark.parametrize((name, "variant"), chosen)
