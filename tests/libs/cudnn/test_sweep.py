"""Random and larger shapes. MIOpen picks other kernels for them, and caches kernels by shape."""

import ml_dtypes
import numpy as np
import pytest

from tests.libs.cudnn import reference, test_activation, test_batch_norm, test_pooling, test_tensors
from tests.libs.cudnn.driver import BFLOAT16
from tests.libs.cudnn.reference import assert_close, exact
from tests.libs.cudnn.test_algorithms import PASSES, operands
from tests.libs.cudnn.test_convolution import Problem, Shape
from tests.libs.cudnn.variants import PLAIN, Variant

pytestmark = pytest.mark.rocm
HALF = Variant(np.float16, "NCHW")


def mostly_slow(name, values, quick):
    """MIOpen compiles anew for most shapes, so only the first few run by default."""
    slow = [pytest.param(value, marks=pytest.mark.slow) for value in values[quick:]]
    return pytest.mark.parametrize(name, [*values[:quick], *slow], ids=str)


def draws(seed):
    """Gives `count` random numbers from `low` to `high`."""
    generator = np.random.default_rng(seed)
    return lambda low, high, count: tuple(map(int, generator.integers(low, high + 1, count)))


@mostly_slow("seed", range(40), quick=8)
def test_convolution(dnn, random, seed):
    draw, rank = draws(seed), 3 if seed % 5 == 0 else 2
    n, c, k, groups = draw(1, 3, 4)
    window = (1,) * rank if seed % 3 == 0 else draw(1, 3, rank)
    x, w = (n, c * groups, *draw(5, 8 - rank + 1, rank)), (k * groups, c, *window)
    pads = draw(0, 0 if seed % 6 == 0 else 2, rank)
    shape = Shape(x, w, pads, draw(1, 3, rank), draw(1, 2, rank), groups)
    variant = Variant([np.float32, np.float16][seed % 7 == 0], ["NCHW", "NHWC"][seed % 4 == 1])
    p = Problem(dnn, random, shape, variant)
    for name in PASSES:
        a, b, make_output, want = operands(p, name)
        p.check(name, seed % 2, a, b, make_output, variant.prior(random, want.shape), want)


@pytest.mark.parametrize("dtype", [np.float16, BFLOAT16])
def test_a_filters_gradient_is_rounded_once_however_large_the_batch(dnn, random, dtype):
    """In 16 bits, adding the later samples one by one to the first would change nothing."""
    shape = Shape((33, 1, 2, 2), (1, 1, 2, 2), (0, 0), (1, 1), (1, 1))
    p = Problem(dnn, random, shape, Variant(dtype, "NCHW"))
    first = 2.0 ** (ml_dtypes.finfo(dtype).nmant + 3)
    p.x[...], p.dy[...], p.dy[0] = 1, 1, first
    x, dy, dw = p.tensor(p.x), p.tensor(p.dy), p.filter(p.w)
    how = p.algorithm("BackwardFilter", 0, x, dy, dw)
    dnn.ConvolutionBackwardFilter(1.0, *x, *dy, *how, 0.0, *dw)
    assert (exact(dw.get()) == first + 32).all()


@mostly_slow("seed", range(24), quick=2)
def test_pooling_windows(dnn, random, seed):
    draw, rank = draws(seed), 3 if seed % 4 == 0 else 2
    window = draw(1, 7 - rank, rank)
    pads = [draw(0, size - 1, 1)[0] for size in window]
    variant, mode = HALF if seed % 5 == 0 else PLAIN, test_pooling.MODES[1 + seed % 3]
    values = random((*draw(1, 2, 2), *draw(5, 6 if rank == 3 else 18, rank)), variant.dtype)
    settings = window, pads, draw(1, 4, rank)
    test_pooling.check_both_passes(dnn, random, values, mode, settings, variant)


@mostly_slow(
    "sizes",
    [(2, 300, 3, 1), (1, 1, 1, 1), (3, 1, 5, 2), (4, 6, 1, 1), (6, 4, 1, 1), (2, 3, 37, 41)],
    quick=1,
)
def test_tensors_and_softmax(dnn, random, sizes):
    for added in (sizes, (1, sizes[1], 1, 1)):
        test_tensors.test_add(dnn, random, (added, sizes), Variant(np.float32, "NCHW", 2.0, 0.5))
    test_tensors.test_scale_and_set(dnn, random, sizes, PLAIN)
    values = random(sizes)
    x, y, bias = dnn.tensor(values), dnn.tensor(values), dnn.tensor(random((1, sizes[1], 1, 1)))
    dnn.ConvolutionBackwardBias(1.0, *x, 0.0, *bias)
    assert_close(bias.get(), exact(values).sum((0, 2, 3), keepdims=True))
    dnn.ActivationForward(test_activation.describe(dnn, "RELU"), 1.0, *x, 0.0, *y)
    assert (y.get() == np.maximum(values, 0)).all()
    for mode, axes in (("CHANNEL", 1), ("INSTANCE", (1, 2, 3))):
        dnn.SoftmaxForward("ACCURATE", mode, 1.0, *x, 0.0, *y)
        powers = np.exp(exact(values))
        assert_close(y.get(), powers / powers.sum(axes, keepdims=True))


@pytest.mark.parametrize("variant", [PLAIN, HALF], ids=str)
@mostly_slow(
    "sizes",
    [
        *((1, 2, 9, 7), (3, 2, 33, 35), (2, 2, 65, 65), (2, 2, 70, 70)),
        *((2, 3, 1, 1), (70, 2, 4, 4), (4, 2, 24, 24), (33, 2, 24, 24), (5, 3, 7, 7)),
        *((3, 2, 10, 10), (70, 2, 14, 14), (800, 2, 14, 14)),
    ],
    quick=3,
)
def test_batch_normalisation(dnn, random, sizes, variant):
    test_batch_norm.test_inference(dnn, random, (sizes, "SPATIAL"), variant)
    test_batch_norm.test_training(dnn, random, (sizes, "SPATIAL"), variant)
    p = test_batch_norm.Problem(dnn, random, (sizes, "SPATIAL"), variant)
    dy, epsilon = exact(random(sizes, variant.dtype)), test_batch_norm.EPSILON
    normal = reference.batch_norm(exact(p.x), 1, 0, epsilon, p.mean, p.variance)
    dscale, dbias = (each.sum((0, 2, 3), keepdims=True) for each in (dy * normal, dy))
    want = p.scale * p.inverse_deviation * (dy - (dbias + normal * dscale) * sizes[1] / dy.size)
    for saved in (p.arrays(p.mean, p.inverse_deviation), (None, None)):
        dx, results = p.tensor(dy * np.nan), p.arrays(np.nan, np.nan)
        data = p.mode, 1.0, 0.0, 1.0, 0.0, *p.tensor(p.x), *p.tensor(dy), *dx
        dnn.BatchNormalizationBackward(*data, *p.parameters[:2], *results, epsilon, *saved)
        for result, expected in zip([dx, *results], [want, dscale, dbias], strict=True):
            assert_close(result.get(), expected, variant.dtype)
