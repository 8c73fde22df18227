"""The values of convolution and its gradients."""

from typing import NamedTuple

import numpy as np
import pytest

from tests.libs.cudnn import reference
from tests.libs.cudnn.driver import DATA_TYPES, OUT
from tests.libs.cudnn.reference import assert_close, exact, gradient
from tests.libs.cudnn.variants import PLAIN, combinations


class Shape(NamedTuple):
    x: tuple
    w: tuple
    pads: tuple
    strides: tuple
    dilations: tuple
    groups: int = 1
    mode: str = "CROSS_CORRELATION"


SHAPES = {
    "padded": Shape((2, 3, 7, 5), (5, 3, 3, 2), (1, 2), (2, 1), (1, 1)),
    "mirrored": Shape((2, 2, 6, 7), (3, 2, 2, 3), (0, 1), (1, 3), (2, 1), mode="CONVOLUTION"),
    "groups": Shape((1, 10, 5, 4), (12, 5, 3, 1), (1, 0), (1, 1), (1, 1), groups=2),
    "depthwise": Shape((2, 3, 7, 6), (6, 1, 3, 3), (2, 1), (2, 2), (2, 2), groups=3),
    "pointwise": Shape((3, 7, 3, 5), (9, 7, 1, 1), (0, 0), (1, 1), (1, 1)),
    "volume": Shape((2, 2, 3, 4, 5), (3, 2, 2, 3, 2), (1, 0, 1), (1, 1, 2), (1, 1, 2)),
    "line": Shape((2, 3, 11), (2, 3, 4), (3,), (2,), (1,), mode="CONVOLUTION"),
}
every_shape = combinations("shape", SHAPES)


class Problem:
    """Random operands on the host, and the descriptor."""

    def __init__(self, dnn, random, shape, variant):
        self.dnn, self.shape, self.variant = dnn, shape, variant
        self.x, self.w = random(shape.x, variant.dtype), random(shape.w, variant.dtype)
        self.y = self.forward(exact(self.x), exact(self.w))
        self.dy = random(self.y.shape, variant.dtype)
        compute_type = DATA_TYPES[np.dtype(variant.wide_dtype)]
        settings = len(shape.pads), shape.pads, shape.strides, shape.dilations, shape.mode
        self.descriptor = dnn.descriptor(
            "Convolution", *settings, compute_type, setter="SetConvolutionNdDescriptor"
        )
        dnn.SetConvolutionGroupCount(self.descriptor, shape.groups)

    def forward(self, x, w):
        return reference.convolution(x, w, *self.shape[2:])

    def tensor(self, values):
        return self.dnn.tensor(values, self.variant.layout)

    def filter(self, values):
        return self.dnn.filter(values, "NHWC" if self.variant.layout == "NHWC" else "NCHW")

    def algorithm(self, name, algorithm, a, b, output):
        """The arguments from the descriptor to the size of the workspace."""
        size_of = getattr(self.dnn, f"GetConvolution{name}WorkspaceSize")
        size = size_of(a, b, self.descriptor, output, algorithm, OUT)
        return self.descriptor, algorithm, self.dnn.workspace(size), size

    def check(self, name, algorithm, a, b, make_output, prior, want):
        output, variant = make_output(prior), self.variant
        how = self.algorithm(name, algorithm, a, b, output)
        getattr(self.dnn, f"Convolution{name}")(variant.alpha, *a, *b, *how, variant.beta, *output)
        variant.check(output, want, prior)


@every_shape
def test_forward(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    prior = variant.prior(random, p.y.shape)
    p.check("Forward", "IMPLICIT_GEMM", p.tensor(p.x), p.filter(p.w), p.tensor, prior, p.y)


@every_shape
def test_backward_data(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    want = gradient(lambda x: p.forward(x, exact(p.w)), p.x, p.dy)
    prior = variant.prior(random, shape.x)
    p.check("BackwardData", "ALGO_0", p.filter(p.w), p.tensor(p.dy), p.tensor, prior, want)


@combinations(
    "shape", SHAPES | {"long": Shape((3, 2, 23, 19), (2, 2, 2, 1), (0, 0), (1, 1), (1, 1))}
)
def test_backward_filter(dnn, random, shape, variant):
    p = Problem(dnn, random, shape, variant)
    want = gradient(lambda w: p.forward(exact(p.x), w), p.w, p.dy)
    prior = variant.prior(random, shape.w)
    p.check("BackwardFilter", "ALGO_0", p.tensor(p.x), p.tensor(p.dy), p.filter, prior, want)


@combinations("sizes", {"image": (3, 5, 7, 2), "volume": (2, 3, 2, 3, 5), "long": (3, 2, 23, 19)})
def test_backward_bias(dnn, random, sizes, variant):
    dy = random(sizes, variant.dtype)
    prior = variant.prior(random, (1, sizes[1], *[1] * (len(sizes) - 2)))
    db = dnn.tensor(prior, variant.layout)
    dnn.ConvolutionBackwardBias(variant.alpha, *dnn.tensor(dy, variant.layout), variant.beta, *db)
    want = gradient(lambda bias: np.broadcast_to(bias, sizes), np.zeros(prior.shape), dy)
    variant.check(db, want, prior)


@pytest.mark.parametrize(("mode", "in_place"), [("RELU", False), ("IDENTITY", True)])
@combinations("shape", {name: SHAPES[name] for name in ("padded", "groups", "volume")})
def test_bias_and_activation(dnn, random, shape, variant, mode, in_place):
    p = Problem(dnn, random, shape, variant)
    bias = random((1, shape.w[0], *[1] * len(shape.pads)), variant.dtype)
    residual = variant.prior(random, p.y.shape)
    x, w, z = p.tensor(p.x), p.filter(p.w), p.tensor(residual)
    y = z if in_place else p.tensor(PLAIN.prior(random, p.y.shape, variant.dtype))
    how = p.algorithm("Forward", "IMPLICIT_PRECOMP_GEMM", x, w, y)
    activation = dnn.descriptor("Activation", mode, "NOT_PROPAGATE_NAN", 0.0)
    dnn.ConvolutionBiasActivationForward(
        variant.alpha, *x, *w, *how, variant.beta, *z, *dnn.tensor(bias), activation, *y
    )
    total = variant.alpha * p.y + variant.beta * np.nan_to_num(exact(residual)) + exact(bias)
    assert_close(y.get(), reference.activation(total, mode))


def random_shape(seed):
    draw = np.random.default_rng(seed).integers
    rank, groups, samples, inputs, outputs = draw([2, 1, 1, 1, 1], [4, 4, 3, 3, 6]).tolist()
    taps, pads, strides, dilations = draw([[1], [0], [1], [1]], [[4], [3], [4], [3]], (4, rank))
    image = np.maximum((taps - 1) * dilations + 1 - 2 * pads, 1) + draw(0, 6 - rank, rank)
    x, w = (samples, groups * inputs, *image.tolist()), (groups * outputs, inputs, *taps.tolist())
    mode = "CONVOLUTION" if seed % 4 == 0 else "CROSS_CORRELATION"
    return Shape(x, w, pads.tolist(), strides.tolist(), dilations.tolist(), groups, mode)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("check", [test_forward, test_backward_data, test_backward_filter])
def test_random_shapes(dnn, random, check, seed):
    check(dnn, random, random_shape(seed), PLAIN._replace(layout="NCHW" if seed % 3 else "NHWC"))


def test_input_and_output_may_differ_in_layout(dnn, random):
    p = Problem(dnn, random, SHAPES["padded"], PLAIN)
    prior = PLAIN.prior(random, p.y.shape)
    p.check(
        "Forward", "IMPLICIT_GEMM", dnn.tensor(p.x, "NHWC"), p.filter(p.w), p.tensor, prior, p.y
    )


def test_the_reference_agrees_with_numpys_own_convolution(random):
    x, w = random(9, np.float64), random(4, np.float64)
    for mode, numpys in (("CONVOLUTION", np.convolve), ("CROSS_CORRELATION", np.correlate)):
        y = reference.convolution(x[None, None], w[None, None], [3], [1], mode=mode)
        assert_close(y[0, 0], numpys(x, w, "full"))
