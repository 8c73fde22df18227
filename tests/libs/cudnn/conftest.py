import zlib

import numpy as np
import pytest

from tests.libs.cudnn.driver import Cudnn


@pytest.fixture(scope="session")
def cudnn_library(toolkit, device):
    return Cudnn(toolkit)


@pytest.fixture
def dnn(cudnn_library):
    """The library, as driver.py describes it. What a test makes is freed after it."""
    yield cudnn_library
    cudnn_library.release()


@pytest.fixture
def random(request):
    """Makes arrays of normally distributed numbers, seeded by the test's name."""
    generator = np.random.default_rng(zlib.crc32(request.node.name.encode()))
    return lambda shape, dtype=np.float32: generator.standard_normal(shape).astype(dtype)
