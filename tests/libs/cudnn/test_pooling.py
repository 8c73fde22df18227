"""The values of pooling and its gradient."""

import numpy as np
import pytest

from tests.libs.cudnn import reference
from tests.libs.cudnn.reference import assert_close, exact, gradient
from tests.libs.cudnn.variants import PLAIN, combinations

MODES = ["MAX", "MAX_DETERMINISTIC", "INCLUDE_PADDING", "EXCLUDE_PADDING"]
# The sizes of x, then the window, the padding and the strides.
SHAPES = {
    "overlapping": ((2, 3, 7, 5), (3, 2), (1, 1), (2, 1)),
    "skipping": ((1, 5, 7, 8), (2, 2), (0, 0), (3, 2)),
    "global": ((3, 2, 5, 3), (5, 3), (0, 0), (1, 1)),
    "volume": ((2, 2, 4, 3, 5), (2, 3, 3), (1, 0, 1), (2, 1, 2)),
}


def describe(dnn, mode, window, nan="NOT_PROPAGATE_NAN"):
    settings = mode, nan, len(window[0]), *window
    return dnn.descriptor("Pooling", *settings, setter="SetPoolingNdDescriptor")


def check_both_passes(dnn, random, values, mode, window, variant):
    def tensor(values):
        return dnn.tensor(values.astype(variant.dtype), variant.layout)

    def forward(x):
        return reference.pooling(x, mode, *window)

    pooling, want = describe(dnn, mode, window), forward(exact(values))
    prior = variant.prior(random, want.shape)
    x, y = tensor(values), tensor(prior)
    dnn.PoolingForward(pooling, variant.alpha, *x, variant.beta, *y)
    variant.check(y, want, prior)

    dy, prior = random(want.shape, variant.dtype), variant.prior(random, values.shape)
    dx = tensor(prior)
    dnn.PoolingBackward(pooling, variant.alpha, *tensor(want), *tensor(dy), *x, variant.beta, *dx)
    variant.check(dx, gradient(forward, values, dy), prior)


@pytest.mark.parametrize("mode", MODES)
@combinations("shape", SHAPES)
def test_both_passes(dnn, random, shape, variant, mode):
    check_both_passes(dnn, random, random(shape[0], variant.dtype), mode, shape[1:], variant)


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes(dnn, random, seed):
    draw = np.random.default_rng(seed).integers
    taps, strides = draw(1, 5, (2, draw(2, 4)))
    pads = draw(0, taps)
    image = np.maximum(taps - 2 * pads, 1) + draw(0, 5, len(taps))
    window = taps.tolist(), pads.tolist(), strides.tolist()
    check_both_passes(dnn, random, random((2, 3, *image)), MODES[1 + seed % 3], window, PLAIN)


@pytest.mark.parametrize("mode", MODES[:2])
def test_only_the_first_of_equal_maxima_gets_the_gradient(dnn, random, mode):
    sizes, *window = SHAPES["overlapping"]
    check_both_passes(dnn, random, np.sign(random(sizes)) - 2, mode, window, PLAIN)


@pytest.mark.parametrize("nan", ["CUDNN_PROPAGATE_NAN", "NOT_PROPAGATE_NAN"])
def test_a_nan_is_the_maximum_only_if_it_propagates(dnn, random, nan):
    window = (2, 2), (0, 0), (2, 2)
    values = random((1, 2, 4, 6))
    for row, column in ((0, 0), (0, 3), (1, 4), (3, 1)):  # one in each place of a window
        values[0, 0, row, column] = np.nan
    ranked = np.nan_to_num(exact(values), nan=-np.inf) if nan.startswith("NOT") else exact(values)
    want = reference.pooling(ranked, "MAX", *window)
    y = dnn.tensor(np.zeros(want.shape, np.float32))
    dnn.PoolingForward(describe(dnn, "MAX", window, nan), 1.0, *dnn.tensor(values), 0.0, *y)
    assert_close(y.get(), want)


def test_an_output_that_was_rounded_up_takes_the_partial_windows(dnn, random):
    window, values = ((2, 2), (0, 0), (2, 2)), random((2, 3, 5, 7))
    padded = np.pad(exact(values), [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=-np.inf)
    y = dnn.tensor(np.zeros((2, 3, 3, 4), np.float32))
    dnn.PoolingForward(describe(dnn, "MAX", window), 1.0, *dnn.tensor(values), 0.0, *y)
    assert_close(y.get(), reference.pooling(padded, "MAX", *window))


def test_the_gradient_of_an_average_needs_neither_x_nor_y(dnn, random):
    sizes, *window = SHAPES["overlapping"]
    dy, dx = random((2, 3, 4, 6)), dnn.tensor(random(sizes))
    pooling = describe(dnn, "EXCLUDE_PADDING", window)
    dnn.PoolingBackward(pooling, 1.0, None, None, *dnn.tensor(dy), None, None, 0.0, *dx)
    want = gradient(lambda x: reference.pooling(x, "EXCLUDE_PADDING", *window), np.zeros(sizes), dy)
    assert_close(dx.get(), want)
