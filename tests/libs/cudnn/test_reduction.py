"""cudnnReduceTensor against NumPy."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close

REDUCTIONS = {
    "ADD": lambda rows: rows.sum(1),
    "MUL": lambda rows: rows.prod(1),
    "MIN": lambda rows: rows.min(1),
    "MAX": lambda rows: rows.max(1),
    "AMAX": lambda rows: abs(rows).max(1),
    "AVG": lambda rows: rows.mean(1),
    "NORM1": lambda rows: abs(rows).sum(1),
    "NORM2": lambda rows: np.linalg.norm(rows, axis=1),
    "MUL_NO_ZEROS": lambda rows: np.where(rows == 0, 1, rows).prod(1),
}
SELECTIONS = {"MIN": np.negative, "MAX": np.positive, "AMAX": np.abs}


def rows_of(a, shape):
    """A row for each element of the result, holding what is reduced to it."""
    reduced = [axis for axis, size in enumerate(shape) if size == 1]
    moved = np.moveaxis(a.astype(float), reduced, range(-len(reduced), 0))
    return moved.reshape(np.prod(shape), -1)


def reduction(dnn, name, indices="NO_INDICES", nan="NOT_PROPAGATE_NAN", compute="FLOAT"):
    return dnn.descriptor("ReduceTensor", name, compute, nan, indices, "32BIT_INDICES")


def reduce(dnn, descriptor, a, c, alpha=1.0, beta=0.0):
    """Run a reduction and return its indices."""
    size = dnn.GetReductionIndicesSize(descriptor, a, c, OUT)
    work_size = dnn.GetReductionWorkspaceSize(descriptor, a, c, OUT)
    indices = dnn.workspace(size)
    alpha, beta = np.array([[alpha], [beta]], np.promote_types(c.dtype, np.float32))
    dnn.ReduceTensor(
        descriptor, indices, size, dnn.workspace(work_size), work_size, alpha, *a, beta, *c
    )
    return indices.get()[:size].view(np.uint32)


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize(
    "dtype, layout, shape, alpha, beta",
    [
        (np.float32, "NCHW", (3, 1, 2, 1), 1.0, 0.0),
        (np.float16, "NHWC", (1, 5, 2, 3), 0.5, 2.0),
        (np.float64, "gaps", (3, 5, 1, 1), -1.5, 0.5),
    ],
)
def test_reductions(dnn, random, name, dtype, layout, shape, alpha, beta):
    a, c = random((3, 5, 2, 3), dtype), random(shape, dtype)
    a[0, 0, 0, 0] = 0
    result = dnn.tensor(c if beta else np.full_like(c, np.nan), layout)
    descriptor = reduction(dnn, name, compute="DOUBLE" if dtype == np.float64 else "FLOAT")
    assert reduce(dnn, descriptor, dnn.tensor(a, layout), result, alpha, beta).size == 0
    expected = REDUCTIONS[name](rows_of(a, shape)).reshape(shape)
    assert_close(result.get(), alpha * expected + beta * c.astype(float))


@pytest.mark.parametrize(
    "name, shape, beta",
    [("AVG", (1, 1, 1, 1), 0.0), ("AVG", (1, 1, 1, 1), 0.5), ("NORM2", (1, 2, 1, 1), -2.0)],
)
def test_rows_for_several_blocks(dnn, random, name, shape, beta):
    a, c = random((3, 2, 61, 67)) + 1, random(shape)
    result = dnn.tensor(c if beta else np.full_like(c, np.nan))
    reduce(dnn, reduction(dnn, name), dnn.tensor(a), result, 1.5, beta)
    assert_close(result.get(), 1.5 * REDUCTIONS[name](rows_of(a, shape)).reshape(shape) + beta * c)


@pytest.mark.parametrize("name", SELECTIONS)
@pytest.mark.parametrize(
    "layout, shape", [("NHWC", (3, 1, 1, 41)), ("NHWC", (1, 5, 3, 1)), ("NCHW", (1, 1, 1, 1))]
)
def test_indices_name_the_first_of_equals(dnn, random, name, layout, shape):
    a = random((3, 5, 3, 41)).round()
    result = dnn.tensor(random(shape), layout)
    indices = reduce(dnn, reduction(dnn, name, "FLATTENED_INDICES"), dnn.tensor(a, layout), result)
    rows = rows_of(a, shape)
    np.testing.assert_array_equal(indices, SELECTIONS[name](rows).argmax(1))
    np.testing.assert_array_equal(result.get().ravel(), REDUCTIONS[name](rows))


@pytest.mark.parametrize(
    "nan, value, index", [("PROPAGATE_NAN", np.nan, 1), ("NOT_PROPAGATE_NAN", 3, 2)]
)
def test_nans(dnn, nan, value, index):
    a = dnn.tensor(np.float32([1, np.nan, 3, 2]).reshape(1, 4, 1, 1))
    result = dnn.tensor(np.zeros((1, 1, 1, 1), np.float32))
    assert list(reduce(dnn, reduction(dnn, "MAX", "FLATTENED_INDICES", nan), a, result)) == [index]
    np.testing.assert_array_equal(result.get().item(), value)


def test_descriptor_keeps_its_settings(dnn):
    descriptor = dnn.descriptor(
        "ReduceTensor", "NORM1", "DOUBLE", "PROPAGATE_NAN", 1, "8BIT_INDICES"
    )
    assert dnn.status("SetReduceTensorDescriptor", descriptor, 9, 0, 0, 0, 0) == "BAD_PARAM"
    assert dnn.GetReduceTensorDescriptor(descriptor, *[OUT] * 5) == (6, 1, 1, 1, 3)


def test_bad_arguments_leave_the_output(dnn, random):
    values = random((2, 1, 1, 1))
    a, c, indices = dnn.tensor(random((2, 3, 4, 5))), dnn.tensor(values), dnn.workspace(8)
    wide = dnn.descriptor("ReduceTensor", "MAX", "FLOAT", 0, "FLATTENED_INDICES", "64BIT_INDICES")
    for descriptor, source, size, status in [
        (None, a, 8, "BAD_PARAM"),
        (reduction(dnn, "ADD"), dnn.tensor(random((3, 3, 4, 5))), 8, "BAD_PARAM"),
        (reduction(dnn, "MAX", "FLATTENED_INDICES"), a, 7, "INVALID_VALUE"),
        (wide, a, 8, "NOT_SUPPORTED"),
    ]:
        arguments = descriptor, indices, size, None, 0, 1.0, *source, 0.0, *c
        assert dnn.status("ReduceTensor", *arguments) == status
    np.testing.assert_array_equal(c.get(), values)
