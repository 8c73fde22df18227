"""Local response normalisation against the manual's formula."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close, gradient

MODE = "CROSS_CHANNEL_DIM1"
ALPHA, POWER, K = 0.8, 0.75, 1.5


def normalize(x, window):
    behind = (window - 1) // 2
    windows = [x[:, max(c - behind, 0) : c - behind + window] for c in range(x.shape[1])]
    squares = np.stack([(each * each).sum(1) for each in windows], 1)
    return x / (K + ALPHA / window * squares) ** POWER


@pytest.mark.parametrize(
    "dtype, layout, shape, window, alpha, beta",
    [
        (np.float32, "NCHW", (2, 7, 3, 5), 5, 1.0, 0.0),
        (np.float32, "NCHW", (2, 7, 3, 5), 3, 0.5, 2.0),
        (np.float32, "NCHW", (2, 7, 3, 2), 4, 1.0, 0.0),
        (np.float32, "NCHW", (2, 2, 3, 2), 7, 1.0, 0.0),
        (np.float32, "NCHW", (2, 3, 1, 1), 1, 1.0, 0.0),
        (np.float16, "NCHW", (2, 7, 3, 2), 5, 1.0, 0.0),
        (np.float16, "NHWC", (2, 6, 3, 2), 3, 2.0, 0.5),
        (np.float64, "gaps", (2, 5, 2, 2, 3), 16, -1.0, 1.0),
    ],
)
def test_both_passes(dnn, random, dtype, layout, shape, window, alpha, beta):
    x, dy, old = (random(shape, dtype) for _ in range(3))
    lrn = dnn.descriptor("LRN", window, ALPHA, POWER, K)
    source, result = dnn.tensor(x, layout), dnn.tensor(old, layout)
    dnn.LRNCrossChannelForward(lrn, MODE, alpha, *source, beta, *result)
    y = normalize(x.astype(float), window)
    assert_close(result.get(), alpha * y + beta * old.astype(float))

    dx = gradient(lambda x: normalize(x, window), x, dy)
    result.set(old)
    output, doutput = dnn.tensor(y.astype(dtype), layout), dnn.tensor(dy, layout)
    for target, before in (result, old), (doutput, dy):
        dnn.LRNCrossChannelBackward(lrn, MODE, alpha, *output, *doutput, *source, beta, *target)
        assert_close(target.get(), alpha * dx + beta * before.astype(float))


def test_descriptor_has_the_manuals_defaults_and_limits(dnn):
    lrn = dnn.descriptor("LRN")
    for settings in (0, 1, 1, 1), (17, 1, 1, 1), (3, 1, 0.001, 1), (3, 1, 1, 1e-6):
        assert dnn.status("SetLRNDescriptor", lrn, *settings) == "BAD_PARAM"
    assert dnn.GetLRNDescriptor(lrn, *[OUT] * 4) == (5, 1e-4, 0.75, 2)
    dnn.SetLRNDescriptor(lrn, 3, ALPHA, POWER, K)
    assert dnn.GetLRNDescriptor(lrn, *[OUT] * 4) == (3, ALPHA, POWER, K)


def test_bad_arguments_leave_the_output(dnn, random):
    values = random((2, 3, 4, 5))
    lrn, good, odd = dnn.descriptor("LRN"), dnn.tensor(values), dnn.tensor(random((2, 4, 4, 5)))
    y = dnn.tensor(values)
    assert dnn.status("LRNCrossChannelForward", lrn, MODE, 1.0, *odd, 0.0, *y) == "BAD_PARAM"
    assert dnn.status("LRNCrossChannelForward", lrn, 1, 1.0, *good, 0.0, *y) == "BAD_PARAM"
    backward = lrn, MODE, 1.0, *good, *odd, *good, 0.0, *y
    assert dnn.status("LRNCrossChannelBackward", *backward) == "BAD_PARAM"
    np.testing.assert_array_equal(y.get(), values)
