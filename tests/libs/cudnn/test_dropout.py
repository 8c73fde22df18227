"""Dropout: the scale, the statistics of the mask, and the generator's state."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close

SHAPE = (4, 5, 20, 21)


def seeded(dnn, probability, seed=1):
    """A descriptor and its states."""
    size = dnn.DropoutGetStatesSize(OUT)
    states = dnn.workspace(size)
    return dnn.descriptor("Dropout", probability, states, size, seed), states


def forward(dnn, dropout, x, layout="NCHW"):
    """The output and the reserve space."""
    source, y = dnn.tensor(x, layout), dnn.tensor(x, layout)
    reserve = dnn.workspace(dnn.DropoutGetReserveSpaceSize(source, OUT))
    dnn.DropoutForward(dropout, *source, *y, reserve, reserve.nbytes)
    return y.get(), reserve


def mask(dnn, dropout):
    return forward(dnn, dropout, np.ones(SHAPE, np.float32))[0] != 0


def assert_rate(events, probability):
    """Within five standard deviations."""
    assert abs(events.mean() - probability) <= 5 * np.sqrt(
        probability * (1 - probability) / events.size
    )


@pytest.mark.parametrize(
    "dtype, layout, probability",
    [
        (np.float32, "NCHW", 0.25),
        (np.float16, "NHWC", 0.5),
        (np.float64, "gaps", 0.875),
        (np.float32, "NCHW", 0.0),
        (np.float32, "NCHW", 1.0),
    ],
)
def test_both_passes_use_one_mask(dnn, random, dtype, layout, probability):
    x, dy = abs(random(SHAPE, dtype)) + 1, random(SHAPE, dtype)
    dropout, _ = seeded(dnn, probability)
    y, reserve = forward(dnn, dropout, x, layout)
    assert_rate(y == 0, probability)
    factor = (y != 0) / ((1 - probability) or 1)
    assert_close(y, x * factor)
    dx = dnn.tensor(dy)
    dnn.DropoutBackward(dropout, *dx, *dx, reserve, reserve.nbytes)
    assert_close(dx.get(), dy * factor)
    reserve.get()


def test_masks_are_independent_and_follow_the_seed(dnn):
    dropout, _ = seeded(dnn, 0.5)
    first, second = mask(dnn, dropout), mask(dnn, dropout)
    assert_rate(first == second, 0.5)
    assert_rate(first == np.roll(first, 1), 0.5)
    assert_rate(first == mask(dnn, seeded(dnn, 0.5, seed=2)[0]), 0.5)
    np.testing.assert_array_equal(first, mask(dnn, seeded(dnn, 0.5)[0]))


def test_restored_states_go_on_where_they_were(dnn):
    dropout, states = seeded(dnn, 0.5, seed=1 << 40)
    mask(dnn, dropout)
    restored, copy = dnn.descriptor("Dropout"), dnn.array(states.get())
    dnn.RestoreDropoutDescriptor(restored, 0.5, copy, copy.nbytes, 1 << 40)
    np.testing.assert_array_equal(mask(dnn, restored), mask(dnn, dropout))
    assert dnn.GetDropoutDescriptor(restored, OUT, OUT, OUT) == (0.5, copy.data.value, 1 << 40)


def test_probability_changes_without_new_states(dnn):
    dropout, _ = seeded(dnn, 0.5)
    dnn.SetDropoutDescriptor(dropout, 0.125, None, 0, 0)
    assert_rate(~mask(dnn, dropout), 0.125)


def test_bad_arguments_leave_the_output(dnn, random):
    dropout, states = seeded(dnn, 0.5)
    assert dnn.status("SetDropoutDescriptor", dropout, 1.5, states, states.nbytes, 0) == "BAD_PARAM"
    assert dnn.status("SetDropoutDescriptor", dropout, 0.5, states, 1, 0) == "INVALID_VALUE"
    values = random((2, 3, 4, 5))
    y, reserve = dnn.tensor(values), dnn.workspace(1024)
    unseeded = dnn.descriptor("Dropout", 0.5, None, 0, 0)
    assert dnn.status("DropoutForward", unseeded, *y, *y, reserve, 1024) == "BAD_PARAM"
    for name in "DropoutForward", "DropoutBackward":
        assert dnn.status(name, dropout, *y, *y, reserve, 1) == "BAD_PARAM"
        assert dnn.status(name, dropout, *dnn.tensor(values[:1]), *y, reserve, 1024) == "BAD_PARAM"
    np.testing.assert_array_equal(y.get(), values)
