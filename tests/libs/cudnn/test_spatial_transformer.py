"""Affine grids and bilinear sampling against their definitions."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import DATA_TYPES
from tests.libs.cudnn.reference import assert_close, gradient

INPUT, OUTPUT = (2, 3, 4, 5), (2, 3, 3, 6)
GRID = (2, 3, 6, 2)


def affine_grid(theta):
    x, y = np.meshgrid(np.linspace(-1, 1, GRID[2]), np.linspace(-1, 1, GRID[1]))
    return np.einsum("nij,jhw->nhwi", theta, np.stack([x, y, np.ones_like(x)]))


def tents(coordinates, size):
    """The weight of every pixel along one axis."""
    distance = (coordinates[..., None] + 1) * (size - 1) / 2 - np.arange(size)
    return (1 - distance * np.sign(distance.real)) * (abs(distance.real) < 1)


def sample(x, grid):
    rows, columns = tents(grid[..., 1], x.shape[2]), tents(grid[..., 0], x.shape[3])
    return np.einsum("ncij,nhwi,nhwj->nchw", x, rows, columns)


def transformer(dnn, dtype):
    settings = "BILINEAR", DATA_TYPES[np.dtype(dtype)], 4, OUTPUT
    return dnn.descriptor(
        "SpatialTransformer", *settings, setter="SetSpatialTransformerNdDescriptor"
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_grid(dnn, random, dtype):
    theta, dgrid = random((2, 2, 3), dtype), random(GRID, dtype)
    grid, dtheta = dnn.array(dgrid), dnn.array(theta)
    dnn.SpatialTfGridGeneratorForward(transformer(dnn, dtype), dnn.array(theta), grid)
    assert_close(grid.get(), affine_grid(theta.astype(float)))
    dnn.SpatialTfGridGeneratorBackward(transformer(dnn, dtype), dnn.array(dgrid), dtheta)
    assert_close(dtheta.get(), gradient(affine_grid, theta, dgrid))


@pytest.mark.parametrize(
    "dtype, layout, alpha, beta",
    [
        (np.float32, "NCHW", 1.0, 0.0),
        (np.float16, "NHWC", 0.5, 2.0),
        (np.float64, "gaps", -1.0, 0.5),
    ],
)
def test_sampler(dnn, random, dtype, layout, alpha, beta):
    x, dy, grid = random(INPUT, dtype), random(OUTPUT, dtype), random(GRID, dtype)
    descriptor, source, points = transformer(dnn, dtype), dnn.tensor(x, layout), dnn.array(grid)
    y, dx, dgrid = dnn.tensor(dy, layout), dnn.tensor(x, layout), dnn.array(grid)
    dnn.SpatialTfSamplerForward(descriptor, alpha, *source, points, beta, *y)
    doutput = dnn.tensor(dy, layout)
    dnn.SpatialTfSamplerBackward(
        descriptor, alpha, *source, beta, *dx, 1.5, *doutput, points, -beta, dgrid
    )
    x, dy, grid = (each.astype(float) for each in (x, dy, grid))
    assert_close(y.get(), alpha * sample(x, grid) + beta * dy)
    assert_close(dx.get(), alpha * gradient(lambda x: sample(x, grid), x, dy) + beta * x)
    assert_close(dgrid.get(), 1.5 * gradient(lambda grid: sample(x, grid), grid, dy) - beta * grid)


def test_bad_arguments_leave_the_output(dnn, random):
    values, descriptor = random(INPUT), transformer(dnn, np.float32)
    x, y, grid = dnn.tensor(values), dnn.tensor(values), dnn.array(random(GRID))
    assert dnn.status("SpatialTfSamplerForward", descriptor, 1.0, *x, grid, 0.0, *y) == "BAD_PARAM"
    assert dnn.status("SpatialTfGridGeneratorForward", descriptor, None, y) == "BAD_PARAM"
    volume = descriptor, "BILINEAR", "FLOAT", 5, [1] * 5
    assert dnn.status("SetSpatialTransformerNdDescriptor", *volume) == "NOT_SUPPORTED"
    np.testing.assert_array_equal(y.get(), values)
