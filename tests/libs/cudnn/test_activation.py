"""The values of the activation functions, softmax and their gradients."""

import numpy as np
import pytest

from tests.libs.cudnn import reference
from tests.libs.cudnn.reference import assert_close, exact, gradient
from tests.libs.cudnn.variants import combinations

MODES = ["SIGMOID", "RELU", "TANH", "CLIPPED_RELU", "ELU", "SWISH"]
PARAMETER = 0.75
SIZES = {"image": (2, 3, 7, 5), "volume": (2, 3, 2, 3, 5)}


def describe(dnn, mode, nan="NOT_PROPAGATE_NAN"):
    activation = dnn.descriptor("Activation", mode, nan, 0.0 if mode == "SWISH" else PARAMETER)
    if mode == "SWISH":
        dnn.SetActivationDescriptorSwishBeta(activation, PARAMETER)
    return activation


def check_both_passes(dnn, random, sizes, variant, function, forward, backward):
    def tensor(values):
        return dnn.tensor(values.astype(variant.dtype), variant.layout)

    values, prior = random(sizes, variant.dtype), variant.prior(random, sizes)
    x, y, want = tensor(values), tensor(prior), function(exact(values))
    forward(variant.alpha, *x, variant.beta, *y)
    variant.check(y, want, prior)

    dy, dx = random(sizes, variant.dtype), tensor(prior)
    backward(tensor(want), tensor(dy), x, dx)
    variant.check(dx, gradient(function, values, dy), prior)


@pytest.mark.parametrize("mode", MODES)
@combinations("sizes", SIZES)
def test_activation(dnn, random, sizes, variant, mode):
    activation = describe(dnn, mode)

    def function(x):
        return reference.activation(x, mode, PARAMETER)

    def forward(*arguments):
        dnn.ActivationForward(activation, *arguments)

    def backward(y, dy, x, dx):
        dnn.ActivationBackward(activation, variant.alpha, *y, *dy, *x, variant.beta, *dx)

    check_both_passes(dnn, random, sizes, variant, function, forward, backward)


@pytest.mark.parametrize("mode", MODES[:-1])
def test_activation_in_place(dnn, random, mode):
    activation, values, dy = describe(dnn, mode), random((3, 2, 5, 3)), random((3, 2, 5, 3))
    x, dx = dnn.tensor(values), dnn.tensor(dy)
    dnn.ActivationForward(activation, 1.0, *x, 0.0, *x)
    assert_close(x.get(), reference.activation(exact(values), mode, PARAMETER))
    dnn.ActivationBackward(activation, 1.0, *x, *dx, *x, 0.0, *dx)
    assert_close(dx.get(), gradient(lambda x: reference.activation(x, mode, PARAMETER), values, dy))


@pytest.mark.parametrize("mode", MODES)
def test_activation_of_large_values(dnn, mode):
    values = np.float32([-600, -100, 0, 100, 600]).reshape(1, 5, 1, 1)
    x, y = dnn.tensor(values), dnn.tensor(values)
    dnn.ActivationForward(describe(dnn, mode), 1.0, *x, 0.0, *y)
    want = reference.activation(exact(values), mode, PARAMETER)
    np.testing.assert_allclose(y.get(), want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("mode", ["RELU", "CLIPPED_RELU"])
@pytest.mark.parametrize(
    ("nan", "want"), [("CUDNN_PROPAGATE_NAN", np.nan), ("NOT_PROPAGATE_NAN", 0)]
)
def test_a_rectifier_keeps_nan_only_if_asked(dnn, mode, nan, want):
    values = np.float32([-1, np.nan, 0.5]).reshape(1, 3, 1, 1)
    x, y = dnn.tensor(values), dnn.tensor(np.ones_like(values))
    dnn.ActivationForward(describe(dnn, mode, nan), 1.0, *x, 0.0, *y)
    np.testing.assert_array_equal(y.get().ravel(), [0, want, 0.5])


@pytest.mark.parametrize(
    ("algorithm", "mode"),
    [("FAST", "CHANNEL"), ("ACCURATE", "INSTANCE"), ("LOG", "CHANNEL"), ("LOG", "INSTANCE")],
)
@combinations("sizes", SIZES | {"classes": (5, 37, 1, 1)})
def test_softmax(dnn, random, sizes, variant, algorithm, mode):
    check_softmax(dnn, random, sizes, variant, algorithm, mode)


@combinations("sizes", {"long": (1, 1031, 1, 1)})
def test_softmax_of_a_row_for_a_whole_block(dnn, random, sizes, variant):
    check_softmax(dnn, random, sizes, variant, "ACCURATE", "CHANNEL")


def check_softmax(dnn, random, sizes, variant, algorithm, mode):
    def function(x):
        return reference.softmax(x, algorithm, mode)

    def forward(*arguments):
        dnn.SoftmaxForward(algorithm, mode, *arguments)

    def backward(y, dy, _, dx):
        dnn.SoftmaxBackward(algorithm, mode, variant.alpha, *y, *dy, variant.beta, *dx)

    check_both_passes(dnn, random, sizes, variant, function, forward, backward)


@pytest.mark.parametrize("algorithm", ["ACCURATE", "LOG"])
def test_softmax_in_place_of_huge_and_masked_values(dnn, random, algorithm):
    values = random((3, 9, 1, 2)) + np.float32([1000, 0, -1000]).reshape(3, 1, 1, 1)
    values[1, 4] = -np.inf
    x = dnn.tensor(values)
    dnn.SoftmaxForward(algorithm, "CHANNEL", 1.0, *x, 0.0, *x)
    assert_close(x.get(), reference.softmax(exact(values), algorithm, "CHANNEL"))
