"""The values of adding, setting, scaling and transforming tensors."""

import itertools

import numpy as np
import pytest

from tests.libs.cudnn.driver import BFLOAT16
from tests.libs.cudnn.reference import assert_close, exact
from tests.libs.cudnn.variants import combinations

SIZES = {"image": (3, 5, 7, 3), "volume": (2, 3, 2, 3, 5)}
BROADCASTS = {
    "bias": ((1, 5, 1, 1), (3, 5, 7, 3)),
    "same": ((3, 5, 7, 3), (3, 5, 7, 3)),
    "sample": ((1, 5, 7, 3), (3, 5, 7, 3)),
    "scalar": ((1, 1, 1, 1), (3, 5, 7, 3)),
    "alternate": ((2, 1, 2, 1, 5), (2, 3, 2, 3, 5)),
}


@combinations("sizes", BROADCASTS)
def test_add(dnn, random, sizes, variant):
    values, prior = random(sizes[0], variant.dtype), variant.prior(random, sizes[1])
    a, c = dnn.tensor(values, variant.layout), dnn.tensor(prior, variant.layout)
    dnn.AddTensor(variant.alpha, *a, variant.beta, *c)
    variant.check(c, np.broadcast_to(exact(values), sizes[1]), prior)


@combinations("sizes", SIZES)
def test_scale_and_set(dnn, random, sizes, variant):
    values = random(sizes, variant.dtype)
    y = dnn.tensor(values, variant.layout)
    dnn.ScaleTensor(*y, -0.3)
    assert_close(y.get(), -0.3 * exact(values))
    value = np.array([0.1], variant.dtype)  # unlike a scaling factor, it has the tensor's type
    dnn.SetTensor(*y, value)
    np.testing.assert_array_equal(exact(y.get()), np.full(sizes, exact(value)))


@pytest.mark.parametrize("layout", ["NHWC", "gaps"])
@combinations("sizes", SIZES)
def test_transform_changes_the_layout(dnn, random, sizes, variant, layout):
    values, prior = random(sizes, variant.dtype), variant.prior(random, sizes)
    y = dnn.tensor(prior, layout)
    dnn.TransformTensor(variant.alpha, *dnn.tensor(values, variant.layout), variant.beta, *y)
    variant.check(y, exact(values), prior)


@pytest.mark.parametrize("types", [*itertools.permutations([np.float32, np.float16, BFLOAT16], 2)])
def test_transform_rounds_to_the_nearest_of_another_type(dnn, random, types):
    values = random(SIZES["image"], types[0])
    y = dnn.tensor(np.zeros(values.shape, types[1]), "NHWC")
    dnn.TransformTensor(1.0, *dnn.tensor(values), 0.0, *y)
    np.testing.assert_array_equal(exact(y.get()), exact(values.astype(np.float32).astype(types[1])))


def test_transform_between_any_orders_of_eight_axes(dnn):
    generator = np.random.default_rng(8)
    for _ in range(10):
        values = generator.standard_normal(generator.integers(1, 4, 8), np.float32)
        layouts = []
        for order in (generator.permutation(8), generator.permutation(8)):
            stored = np.empty([values.shape[axis] for axis in order], np.uint8)
            layouts.append(list(stored.transpose(np.argsort(order)).strides))
        y = dnn.tensor(np.zeros_like(values), layouts[1])
        dnn.TransformTensor(1.0, *dnn.tensor(values, layouts[0]), 0.0, *y)
        np.testing.assert_array_equal(y.get(), values)
