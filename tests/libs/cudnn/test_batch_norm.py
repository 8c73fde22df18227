"""The values of batch normalisation, its statistics and its gradients."""

import numpy as np
import pytest

from tests.libs.cudnn import reference
from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close, exact, gradient
from tests.libs.cudnn.variants import PLAIN, Variant, combinations

EPSILON = 1e-3
every_shape = combinations(
    "shape",
    {
        "spatial": ((3, 5, 4, 3), "SPATIAL"),
        "per-activation": ((7, 3, 2, 3), "PER_ACTIVATION"),
        "volume": ((2, 3, 2, 3, 5), "SPATIAL_PERSISTENT"),
        "long": ((3, 1, 19, 19), "SPATIAL"),
    },
)


class Problem:
    """Random operands on the host, and the parameters' descriptor."""

    def __init__(self, dnn, random, shape, variant):
        self.dnn, self.variant, self.mode = dnn, variant, shape[1]
        self.x = (2 * random(shape[0]) + 1).astype(variant.dtype)
        self.mean, self.variance = reference.moments(exact(self.x), self.mode)
        self.inverse_deviation = (self.variance + EPSILON) ** -0.5
        self.scale, self.bias = exact(random((2, *self.mean.shape), variant.wide_dtype))
        self.descriptor = dnn.descriptor("Tensor")
        dnn.DeriveBNTensorDescriptor(self.descriptor, self.tensor(self.x), self.mode)

    def tensor(self, values):
        return self.dnn.tensor(values.astype(self.variant.dtype), self.variant.layout)

    def arrays(self, *values):
        wide, shape = self.variant.wide_dtype, self.mean.shape
        return [self.dnn.array(np.broadcast_to(each, shape).astype(wide)) for each in values]

    @property
    def parameters(self):
        return self.descriptor, *self.arrays(self.scale, self.bias)

    def forward(self, x=None, scale=None, bias=None):
        x = exact(self.x) if x is None else x
        scale, bias = self.scale if scale is None else scale, self.bias if bias is None else bias
        return reference.batch_norm(x, scale, bias, EPSILON, *reference.moments(x, self.mode))

    def gradients(self, dy, then=lambda y: y):
        """Those of x, the scale and the bias."""
        return [
            gradient(lambda value, name=name: then(self.forward(**{name: value})), values, dy)
            for name, values in (("x", self.x), ("scale", self.scale), ("bias", self.bias))
        ]


@every_shape
def test_inference(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    mean, variance = exact(random(p.mean.shape)), exact(np.abs(random(p.mean.shape)))
    prior = variant.prior(random, p.x.shape)
    y = p.tensor(prior)
    data = p.mode, variant.alpha, variant.beta, *p.tensor(p.x), *y
    dnn.BatchNormalizationForwardInference(*data, *p.parameters, *p.arrays(mean, variance), EPSILON)
    want = reference.batch_norm(exact(p.x), p.scale, p.bias, EPSILON, mean, variance)
    variant.check(y, want, prior)


@every_shape
def test_training(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    prior = variant.prior(random, p.x.shape)
    y, running, saved = p.tensor(prior), p.arrays(2, 3), p.arrays(np.nan, np.nan)
    data = p.mode, variant.alpha, variant.beta, *p.tensor(p.x), *y
    dnn.BatchNormalizationForwardTraining(*data, *p.parameters, 0.25, *running, EPSILON, *saved)
    variant.check(y, p.forward(), prior)
    count = p.x.size / p.mean.size
    assert_close(running[0].get(), 0.75 * 2 + 0.25 * p.mean)
    assert_close(running[1].get(), 0.75 * 3 + 0.25 * p.variance * count / (count - 1))
    assert_close(saved[0].get(), p.mean)
    assert_close(saved[1].get(), p.inverse_deviation)


def test_training_in_place_without_statistics(dnn, random):
    p = Problem(dnn, random, ((3, 5, 4, 3), "SPATIAL"), PLAIN)
    x, absent = p.tensor(p.x), (None, None)
    data = p.mode, 1.0, 0.0, *x, *x
    dnn.BatchNormalizationForwardTraining(*data, *p.parameters, 1.0, *absent, EPSILON, *absent)
    assert_close(x.get(), p.forward())


def test_a_large_mean_does_not_swamp_the_variance(dnn, random):
    p = Problem(dnn, random, ((3, 2, 5, 7), "SPATIAL"), PLAIN)
    values = p.x + np.float32(5000)
    x, saved = p.tensor(values), p.arrays(0, 0)
    data = p.mode, 1.0, 0.0, *x, *p.tensor(values)
    dnn.BatchNormalizationForwardTraining(*data, *p.parameters, 1.0, None, None, EPSILON, *saved)
    assert_close(saved[1].get(), (reference.moments(exact(values), p.mode)[1] + EPSILON) ** -0.5)


@every_shape
def test_backward_with_and_without_saved_statistics(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    dy, prior = random(p.x.shape, variant.dtype), variant.prior(random, p.x.shape)
    for_parameters = variant._replace(alpha=variant.alpha**2, beta=-variant.beta)
    parameter_prior = for_parameters.prior(random, p.mean.shape, variant.wide_dtype)
    blends = variant.alpha, variant.beta, for_parameters.alpha, for_parameters.beta
    want_dx, *wanted = p.gradients(dy)
    for saved in (p.arrays(p.mean, p.inverse_deviation), (None, None)):
        dx, results = p.tensor(prior), p.arrays(parameter_prior, parameter_prior)
        data = p.mode, *blends, *p.tensor(p.x), *p.tensor(dy), *dx
        dnn.BatchNormalizationBackward(*data, *p.parameters[:2], *results, EPSILON, *saved)
        variant.check(dx, want_dx, prior)
        for result, want in zip(results, wanted, strict=True):
            for_parameters.check(result, want, parameter_prior)


@pytest.mark.parametrize("variant", [PLAIN, Variant(np.float16, "NHWC")], ids=str)
@pytest.mark.parametrize("operations", ["OPS_BN", "BN_ACTIVATION", "BN_ADD_ACTIVATION"])
def test_ex_forms_add_and_activate(dnn, random, operations, variant):
    p = Problem(dnn, random, ((3, 4, 5, 3), "SPATIAL_PERSISTENT"), variant)
    adds, function = "ADD" in operations, "IDENTITY" if operations == "OPS_BN" else "RELU"
    residual, dy = exact(random((2, *p.x.shape), variant.dtype))
    unset = np.full(p.x.shape, np.nan)
    x, y, dx = p.tensor(p.x), p.tensor(unset), p.tensor(unset)
    z, dz = (p.tensor(residual), p.tensor(unset)) if adds else (None, None)
    relu = dnn.descriptor("Activation", "RELU", "NOT_PROPAGATE_NAN", 0.0)
    activation = None if function == "IDENTITY" else relu
    how = p.mode, operations

    def then(normalized, residual=residual):
        return reference.activation(normalized + adds * residual, function)

    def space(query, *descriptors):
        size = getattr(dnn, f"GetBatchNormalization{query}Size")(*how, *descriptors, OUT)
        return dnn.workspace(size), size

    reserve = space("TrainingExReserveSpace", activation, x)
    workspace = space("ForwardTrainingExWorkspace", x, z, y, p.descriptor, activation)
    saved = p.arrays(np.nan, np.nan)
    data = *how, 1.0, 0.0, *x, z, z, *y, *p.parameters, 1.0, None, None
    dnn.BatchNormalizationForwardTrainingEx(
        *data, EPSILON, *saved, activation, *workspace, *reserve
    )
    assert_close(y.get(), then(p.forward()))

    workspace = space("BackwardExWorkspace", x, y, y, dz, dx, p.descriptor, activation)
    results = p.arrays(np.nan, np.nan)
    data = *how, 1.0, 0.0, 1.0, 0.0, *x, *y, *p.tensor(dy), dz, dz, *dx, *p.parameters, *results
    dnn.BatchNormalizationBackwardEx(*data, EPSILON, *saved, activation, *workspace, *reserve)
    for result, want in zip((dx, *results), p.gradients(dy, then), strict=True):
        assert_close(result.get(), want, variant.dtype)
    if adds:
        assert_close(dz.get(), gradient(lambda z: then(p.forward(), z), residual, dy))
