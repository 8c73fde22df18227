"""Each argument of each call in the core is spoiled in turn. No such call may write anything."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import Tensor

X, W, Y, CHANNELS = (2, 4, 5, 3), (4, 4, 2, 2), (2, 4, 4, 2), (1, 4, 1, 1)
NO_MEMBER = 99


class Calls:
    """Makes the valid arguments of a call, without the handle. A Tensor stands for two."""

    def __init__(self, dnn, random):
        self.dnn, self.random = dnn, random

    def of(self, name):
        dnn = self.dnn
        x, dx, other, y, dy = (dnn.tensor(self.random(shape)) for shape in (X, X, X, Y, Y))
        w, bias = dnn.filter(self.random(W)), dnn.tensor(self.random(CHANNELS))
        a, b, c, d, e = (dnn.array(abs(self.random(CHANNELS))) for _ in range(5))
        settings = 0, 0, 1, 1, 1, 1, "CROSS_CORRELATION", "DATA_FLOAT"
        convolution = dnn.descriptor("Convolution", *settings, setter="SetConvolution2dDescriptor")
        how = convolution, 0, None, 0
        relu = dnn.descriptor("Activation", "RELU", 0, 0.0)
        pooling = dnn.descriptor("Pooling", 0, 0, 2, 2, 0, 0, 1, 1, setter="SetPooling2dDescriptor")
        one, norm = 1.0, ("SPATIAL", 1.0, 0.5)
        return {
            "SetTensor": [*x, one],
            "ScaleTensor": [*x, one],
            "AddTensor": [one, *bias, one, *x],
            "TransformTensor": [one, *x, one, *dx],
            "ConvolutionForward": [one, *x, *w, *how, one, *y],
            "ConvolutionBackwardData": [one, *w, *dy, *how, one, *dx],
            "ConvolutionBackwardFilter": [one, *x, *dy, *how, one, *w],
            "ConvolutionBackwardBias": [one, *dy, one, *bias],
            "ConvolutionBiasActivationForward": [one, *x, *w, *how, one, *dy, *bias, relu, *y],
            "ActivationForward": [relu, one, *x, one, *dx],
            "ActivationBackward": [relu, one, *x, *other, *x, one, *dx],
            "SoftmaxForward": ["LOG", "CHANNEL", one, *x, one, *dx],
            "SoftmaxBackward": ["LOG", "CHANNEL", one, *x, *other, one, *dx],
            "PoolingForward": [pooling, one, *x, one, *y],
            "PoolingBackward": [pooling, one, *y, *dy, *x, one, *dx],
            "BatchNormalizationForwardInference": [*norm, *x, *dx, *bias, a, b, c, 0.1],
            "BatchNormalizationForwardTraining": [*norm, *x, *dx, *bias, a, 0.5, b, c, 0.1, d, e],
            "BatchNormalizationBackward": [
                *norm,
                one,
                one,
                *x,
                *other,
                *dx,
                *bias,
                a,
                b,
                0.1,
                d,
                e,
            ],
        }[name]

    def spoiled(self, kind, name, value, is_alone):
        """Bad values for a parameter. A call's only tensor may have any shape and type."""
        dnn = self.dnn
        if kind in dnn.enums:
            yield from (NO_MEMBER, -1)
        elif name == "epsilon":
            yield from (-1e-3, np.nan)
        elif kind.endswith(("*", "_t")) and kind != "size_t" and value is not None:
            yield None
        if kind.endswith("Descriptor_t") and kind != "cudnnActivationDescriptor_t":
            yield dnn.descriptor(kind.removeprefix("cudnn").removesuffix("Descriptor_t"))  # not set
        if kind.endswith("Descriptor_t") and isinstance(value, Tensor) and not is_alone:
            make = dnn.filter if "Filter" in kind else dnn.tensor
            yield make(self.random((value.shape[0], 7, *value.shape[2:])))
            yield make(self.random((*value.shape, 1)))


NAMES = [
    *("SetTensor", "ScaleTensor", "AddTensor", "TransformTensor"),
    *(f"Convolution{name}" for name in ("Forward", "BiasActivationForward")),
    *(f"ConvolutionBackward{name}" for name in ("Data", "Filter", "Bias")),
    *(f"{a}{b}" for a in ("Activation", "Softmax", "Pooling") for b in ("Forward", "Backward")),
    *(f"BatchNormalization{name}" for name in ("ForwardInference", "ForwardTraining", "Backward")),
]


def contents(arguments):
    return [each.get().tobytes() for each in arguments if isinstance(each, Tensor)]


@pytest.mark.parametrize("name", NAMES)
def test_a_spoiled_argument_is_a_bad_param(dnn, random, name):
    calls = Calls(dnn, random)
    good = [dnn.handle, *calls.of(name)]
    before, is_alone = contents(good), name in ("SetTensor", "ScaleTensor")
    for place, (kind, parameter) in enumerate(dnn.functions[f"cudnn{name}"].parameters):
        for bad in calls.spoiled(kind, parameter, good[place], is_alone):
            status = dnn.status(name, *good[:place], bad, *good[place + 1 :])
            assert status == "BAD_PARAM", (parameter, bad)
    assert contents(good) == before
    assert dnn.status(name, *good) == "SUCCESS"


@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith("Tensor")])
def test_tensors_of_different_types_are_a_bad_param(dnn, random, name):
    arguments = Calls(dnn, random).of(name)
    place = next(place for place, each in enumerate(arguments) if isinstance(each, Tensor))
    make = dnn.filter if name == "ConvolutionBackwardData" else dnn.tensor
    arguments[place] = make(random(arguments[place].shape, np.float16))
    before = contents(arguments)
    assert dnn.status(name, *arguments) == "BAD_PARAM"
    assert contents(arguments) == before


def test_integers_and_overlapping_outputs_are_not_supported(dnn, random):
    ones = np.ones(X, np.float32)
    for x, y in (
        (dnn.tensor(ones.astype(np.int8)), dnn.tensor(ones.astype(np.int8))),
        (dnn.tensor(random(X)), dnn.tensor(ones, [15, 15, 3, 1])),
    ):
        assert dnn.status("AddTensor", 1.0, *x, 1.0, *y) == "NOT_SUPPORTED"
        assert dnn.status("SoftmaxForward", 0, 0, 1.0, *x, 0.0, *y) == "NOT_SUPPORTED"
        assert (y.get() == 1).all()


def test_one_address_with_two_layouts_is_a_bad_param(dnn, random):
    values = random(X)
    x, other = dnn.tensor(values), dnn.tensor(values, "NHWC")
    relu = dnn.descriptor("Activation", "RELU", 0, 0.0)
    assert dnn.status("ActivationForward", relu, 1.0, *x, 0.0, other, x) == "BAD_PARAM"
    assert dnn.status("TransformTensor", 1.0, *x, 0.0, other, x) == "BAD_PARAM"
    assert (x.get() == values).all()
