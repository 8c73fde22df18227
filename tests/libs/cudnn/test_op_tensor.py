"""cudnnOpTensor against NumPy."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close

SHAPE = (3, 5, 2, 7)
OPERATIONS = {
    "ADD": np.add,
    "MUL": np.multiply,
    "MIN": np.minimum,
    "MAX": np.maximum,
    "SQRT": lambda a, b: np.sqrt(a),
    "NOT": lambda a, b: 1 - a,
}


def operation(dnn, name, compute="FLOAT", nan="NOT_PROPAGATE_NAN"):
    return dnn.descriptor("OpTensor", name, compute, nan)


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize(
    "dtype, layout, b_shape, beta",
    [
        (np.float32, "NCHW", SHAPE, 0.0),
        (np.float32, "NCHW", (1, 5, 1, 1), 0.0),
        (np.float32, "NCHW", SHAPE, -0.5),
        (np.float16, "NCHW", SHAPE, 0.0),
        (np.float16, "NHWC", (3, 1, 2, 1), 2.0),
        (np.float64, "gaps", (1, 1, 1, 7), 0.25),
    ],
)
def test_operations(dnn, random, name, dtype, layout, b_shape, beta):
    a, b, c = random(SHAPE, dtype), random(b_shape, dtype), random(SHAPE, dtype)
    a = abs(a) if name == "SQRT" else a
    alpha = 1.0 if name == "NOT" else 1.5
    op = operation(dnn, name, "DOUBLE" if dtype == np.float64 else "FLOAT")
    result = dnn.tensor(c if beta else np.full_like(c, np.nan), layout)
    dnn.OpTensor(op, alpha, *dnn.tensor(a, layout), -0.75, *dnn.tensor(b), beta, *result)
    expected = OPERATIONS[name](alpha * a.astype(float), -0.75 * b.astype(float))
    assert_close(result.get(), expected + beta * c.astype(float))


@pytest.mark.parametrize(
    "nan, reference", [("PROPAGATE_NAN", np.maximum), ("NOT_PROPAGATE_NAN", np.fmax)]
)
def test_nans_in_place(dnn, random, nan, reference):
    a, b = random(SHAPE), random(SHAPE)
    a[0], b[1] = np.nan, np.nan
    result = dnn.tensor(a)
    dnn.OpTensor(operation(dnn, "MAX", nan=nan), 1.0, *result, 1.0, *dnn.tensor(b), 0.0, *result)
    np.testing.assert_array_equal(result.get(), reference(a, b))


def test_descriptor_keeps_its_settings(dnn):
    op = operation(dnn, "MIN", "DOUBLE", "PROPAGATE_NAN")
    assert dnn.status("SetOpTensorDescriptor", op, 6, "FLOAT", 0) == "BAD_PARAM"
    assert dnn.GetOpTensorDescriptor(op, OUT, OUT, OUT) == (2, 1, 1)


def test_bad_arguments_leave_the_output(dnn, random):
    values = random(SHAPE)
    a, c, odd = dnn.tensor(values), dnn.tensor(values), dnn.tensor(random((3, 2, 2, 7)))
    for op, first, second, status in [
        (None, a, a, "BAD_PARAM"),
        (operation(dnn, "ADD"), odd, a, "BAD_PARAM"),
        (operation(dnn, "ADD"), a, odd, "BAD_PARAM"),
        (operation(dnn, "ADD", "HALF"), a, a, "NOT_SUPPORTED"),
        (operation(dnn, "NOT"), a, a, "NOT_SUPPORTED"),
    ]:
        assert dnn.status("OpTensor", op, 2.0, *first, 1.0, *second, 0.0, *c) == status
    np.testing.assert_array_equal(c.get(), values)
