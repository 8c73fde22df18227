"""cuDNN's core in NumPy, from the formulas of its manual.

Only forward passes are written down. `gradient` differentiates them numerically, so the expected
gradients share no algebra with the kernels. For that, every function also takes complex numbers.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

TOLERANCES = {"float64": 1e-12, "float32": 1e-5, "float16": 3e-3, "bfloat16": 2e-2}


def exact(values):
    return np.asarray(values).astype(np.float64)


def gradient(function, x, dy):
    """The gradient of sum(function(x) * dy), by a complex step in each element of x in turn."""
    step, dy = 1e-100, exact(dy)
    x, result = exact(x).astype(np.complex128), np.empty(x.shape)
    for index in np.ndindex(x.shape):
        x[index] += step * 1j
        result[index] = (function(x).imag * dy).sum() / step
        x[index] = x[index].real
    return result


def assert_close(got, want, precision=None):
    """Compare, relative to the largest value, to the accuracy of `precision` or of got's type."""
    assert got.shape == want.shape
    largest = np.abs(want[np.isfinite(want)]).max(initial=0)
    tolerance = TOLERANCES[np.dtype(precision or got.dtype).name]
    np.testing.assert_allclose(exact(got), want, rtol=0, atol=tolerance * largest)


def windows(x, sizes, pads, strides, dilations=None, padding=0):
    """The values under each window. The axes are sample, channel, position..., tap..."""
    dilations = dilations or [1] * len(sizes)
    padded = np.pad(x, [(0, 0), (0, 0), *((pad, pad) for pad in pads)], constant_values=padding)
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations, strict=True)]
    view = sliding_window_view(padded, spans, axis=tuple(range(2, x.ndim)))
    return view[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]


def convolution(x, w, pads, strides, dilations=None, groups=1, mode="CROSS_CORRELATION"):
    if mode == "CONVOLUTION":
        w = np.flip(w, tuple(range(2, w.ndim)))
    patches = windows(x, w.shape[2:], pads, strides, dilations)
    positions, taps = patches.shape[2 : x.ndim], w[0, 0].size
    patches = patches.reshape(len(x), groups, w.shape[1], -1, taps)
    y = np.einsum("ngcpt,gkct->ngkp", patches, w.reshape(groups, -1, w.shape[1], taps))
    return y.reshape(len(x), len(w), *positions)


def pooling(x, mode, sizes, pads, strides):
    """Of equal maxima the first is taken. A NaN counts as the largest value."""

    def under_windows(values, padding):
        view = windows(values, sizes, pads, strides, padding=padding)
        return view.reshape(*view.shape[: x.ndim], -1)

    if mode.startswith("MAX"):
        values = under_windows(x, -np.inf)
        return np.take_along_axis(values, values.real.argmax(-1)[..., None], -1)[..., 0]
    counted = under_windows(np.ones(x.shape), 1 if mode == "INCLUDE_PADDING" else 0)
    return under_windows(x, 0).sum(-1) / counted.sum(-1)


def activation(x, mode, parameter=0):
    return {
        "IDENTITY": lambda: x,
        "SIGMOID": lambda: (1 + np.tanh(x / 2)) / 2,
        "TANH": lambda: np.tanh(x),
        "RELU": lambda: np.where(x.real > 0, x, 0),
        "CLIPPED_RELU": lambda: np.where(x.real >= parameter, parameter, activation(x, "RELU")),
        "ELU": lambda: np.where(x.real > 0, x, parameter * (np.exp(x) - 1)),
        "SWISH": lambda: x * activation(parameter * x, "SIGMOID"),
    }[mode]()


def softmax(x, algorithm, mode):
    axes = 1 if mode == "CHANNEL" else tuple(range(1, x.ndim))
    x = x - x.real.max(axes, keepdims=True)
    logarithm = x - np.log(np.exp(x).sum(axes, keepdims=True))
    return logarithm if algorithm == "LOG" else np.exp(logarithm)


def moments(x, mode):
    """The mean and the biased variance, shaped like batch normalisation's parameters."""
    axes = 0 if mode == "PER_ACTIVATION" else (0, *range(2, x.ndim))
    mean = x.mean(axes, keepdims=True)
    return mean, ((x - mean) ** 2).mean(axes, keepdims=True)


def batch_norm(x, scale, bias, epsilon, mean, variance):
    return bias + scale * (x - mean) / np.sqrt(variance + epsilon)
