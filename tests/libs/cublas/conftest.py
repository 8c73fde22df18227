import zlib

import numpy as np
import pytest

from tests.libs.cublas.driver import Cublas


@pytest.fixture(scope="session")
def blas(toolkit, device):
    return Cublas(toolkit)


@pytest.fixture
def random(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
