"""cuDNN 8's names for batch normalisation."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close, gradient

SHAPE, EPSILON = (4, 3, 2, 3), 1e-3
AXES = {"PER_CHANNEL": (0, 2, 3), "PER_ACTIVATION": (0,)}


def derive(dnn, x, mode):
    parameters, statistics = dnn.descriptor("Tensor"), dnn.descriptor("Tensor")
    dnn.DeriveNormTensorDescriptor(parameters, statistics, x, mode, 1)
    return (
        parameters,
        statistics,
        [1 if axis in AXES[mode] else size for axis, size in enumerate(SHAPE)],
    )


@pytest.mark.parametrize(
    "mode, dtype", [("PER_CHANNEL", np.float16), ("PER_ACTIVATION", np.float32)]
)
def test_inference(dnn, random, mode, dtype):
    x = random(SHAPE, dtype)
    source, y = dnn.tensor(x), dnn.tensor(x)
    parameters, statistics, shape = derive(dnn, source, mode)
    scale, bias, mean, variance = (
        random(shape),
        random(shape),
        random(shape),
        abs(random(shape)) + 0.5,
    )
    arrays = (
        parameters,
        dnn.array(scale),
        dnn.array(bias),
        statistics,
        dnn.array(mean),
        dnn.array(variance),
    )
    rest = "STANDARD", 1.0, 0.0, *source, *arrays, None, None, None, *y, EPSILON
    for ops, groups in ("NORM", 2), ("NORM_ACTIVATION", 1):
        assert (
            dnn.status("NormalizationForwardInference", mode, ops, *rest, groups) == "NOT_SUPPORTED"
        )
    assert dnn.status("NormalizationForwardInference", 2, "NORM", *rest, 1) == "BAD_PARAM"
    np.testing.assert_array_equal(y.get(), x)
    dnn.NormalizationForwardInference(mode, "NORM", *rest, 1)
    assert_close(y.get(), (x.astype(float) - mean) / np.sqrt(variance + EPSILON) * scale + bias)


@pytest.mark.parametrize(
    "mode, ops, layout",
    [
        ("PER_ACTIVATION", "NORM", "NCHW"),
        ("PER_CHANNEL", "NORM", "NCHW"),
        ("PER_CHANNEL", "NORM_ACTIVATION", "NHWC"),
        ("PER_CHANNEL", "NORM_ADD_ACTIVATION", "NHWC"),
    ],
)
def test_training(dnn, random, mode, ops, layout):
    values = {name: random(SHAPE) for name in ("x", "z")}
    x, z, y, dy, dx, dz = (
        dnn.tensor(each, layout) for each in (*values.values(), *random((4, *SHAPE)))
    )
    parameters, statistics, shape = derive(dnn, x, mode)
    scale, bias, dscale, dbias, mean, variance, *saved = map(dnn.array, abs(random((8, *shape))))
    values = {
        name: each.get().astype(float)
        for name, each in {"x": x, "z": z, "scale": scale, "bias": bias}.items()
    }
    old_mean, doutput = mean.get(), dy.get()

    def normalize(x, z, scale, bias):
        centred = x - x.mean(AXES[mode], keepdims=True)
        y = centred / np.sqrt((centred**2).mean(AXES[mode], keepdims=True) + EPSILON) * scale + bias
        y = y + z * ("ADD" in ops)
        return y if ops == "NORM" else y * (y.real > 0)

    options, relu = (mode, ops, "STANDARD"), dnn.descriptor("Activation", "RELU", 0, 0)
    rest = parameters, relu, statistics, OUT, 1
    size = max(
        dnn.GetNormalizationForwardTrainingWorkspaceSize(*options, x, z, y, *rest),
        dnn.GetNormalizationBackwardWorkspaceSize(*options, x, y, dy, dz, dx, *rest),
    )
    reserve_size = dnn.GetNormalizationTrainingReserveSpaceSize(*options, relu, x, OUT, 1)
    spaces = dnn.workspace(size), size, dnn.workspace(reserve_size), reserve_size, 1
    arrays = parameters, scale, bias, 0.25, statistics, mean, variance, EPSILON, *saved
    dnn.NormalizationForwardTraining(*options, 1.0, 0.0, *x, *arrays, relu, *z, *y, *spaces)
    assert_close(y.get(), normalize(**values))
    assert_close(mean.get(), 0.75 * old_mean + 0.25 * values["x"].mean(AXES[mode], keepdims=True))

    arrays = parameters, scale, bias, dscale, dbias, EPSILON, statistics, *saved
    dnn.NormalizationBackward(
        *options, 1.0, 0.0, 1.0, 0.0, *x, *y, *dy, *dz, *dx, *arrays, relu, *spaces
    )
    for name, result in (
        {"x": dx, "scale": dscale, "bias": dbias} | ({"z": dz} if "ADD" in ops else {})
    ).items():
        expected = gradient(
            lambda moved, name=name: normalize(**values | {name: moved}), values[name], doutput
        )
        assert_close(result.get(), expected)
