"""Each algorithm that a search offers computes the convolution, in the workspace it asks for."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import exact, gradient
from tests.libs.cudnn.test_convolution import SHAPES, Problem, Shape
from tests.libs.cudnn.variants import PLAIN, Variant

RESULT = np.dtype(
    [
        *(("algo", "i4"), ("status", "i4"), ("time", "f4"), ("memory", "u8")),
        *(("determinism", "i4"), ("mathType", "i4"), ("reserved", "i4", 3)),
    ],
    align=True,
)
PASSES = {"Forward": 8, "BackwardData": 6, "BackwardFilter": 7}
"""Each with the number of its algorithms."""


def operands(p, name):
    """A pass's two inputs, what makes its output, and the right output."""
    x, w, dy = p.tensor(p.x), p.filter(p.w), p.tensor(p.dy)
    if name == "Forward":
        return x, w, p.tensor, p.y
    if name == "BackwardData":
        return w, dy, p.tensor, gradient(lambda x: p.forward(x, exact(p.w)), p.x, p.dy)
    return x, dy, p.filter, gradient(lambda w: p.forward(exact(p.x), w), p.w, p.dy)


@pytest.mark.parametrize("search", ["Get{}Algorithm_v7", "Find{}Algorithm", "Find{}AlgorithmEx"])
@pytest.mark.parametrize("name", PASSES)
def test_every_algorithm_that_is_offered_works(dnn, random, name, search):
    p = Problem(dnn, random, SHAPES["padded"], PLAIN)
    a, b, make_output, want = operands(p, name)
    prior, function = PLAIN.prior(random, want.shape), search.format(f"Convolution{name}")
    output, is_ex = make_output(prior), search.endswith("Ex")
    problem = (*a, *b, p.descriptor, *output) if is_ex else (a, b, p.descriptor, output)
    lent = (dnn.workspace(100), 100) if is_ex else ()
    count = getattr(dnn, f"GetConvolution{name}AlgorithmMaxCount")(OUT)
    assert count == PASSES[name]

    results = np.zeros(count + 1, RESULT)
    assert dnn.status(function, *problem, 0, OUT, results, *lent) == "BAD_PARAM"
    assert getattr(dnn, function)(*problem, 2, OUT, results, *lent) == 2
    assert not any(results[2:].tobytes())
    assert getattr(dnn, function)(*problem, count + 1, OUT, results, *lent) == count
    results = results[:count]
    assert sorted(results["algo"]) == list(range(count))
    assert not results["status"].any() and results["determinism"].any()
    assert list(results["time"]) == sorted(results["time"])
    assert search.startswith("Get") or results["time"].min() > 0
    assert not is_ex or results["memory"].max() <= 100
    for algorithm, size in results[["algo", "memory"]].tolist():
        output, workspace = make_output(prior), dnn.workspace(size)
        how = p.descriptor, algorithm, workspace, size
        getattr(dnn, f"Convolution{name}")(1.0, *a, *b, *how, 0.0, *output)
        PLAIN.check(output, want, prior)
        workspace.get()  # checks the bytes around it


@pytest.mark.parametrize("name", PASSES)
@pytest.mark.parametrize(
    ("x", "w"),
    [
        ((2, 1, 4, 3), (3, 1, 2, 2)),
        ((2, 3, 4, 3), (1, 3, 2, 2)),
        ((2, 3, 4, 3), (2, 3, 1, 1)),
        ((2, 3, 4, 3), (2, 3, 4, 3)),
        ((2, 3, 1, 1), (2, 3, 1, 1)),
    ],
)
def test_nhwc_tensors_whose_strides_also_fit_nchw(dnn, random, name, x, w):
    variant = Variant(np.float32, "NHWC")
    p = Problem(dnn, random, Shape(x, w, (0, 0), (1, 1), (1, 1)), variant)
    a, b, make_output, want = operands(p, name)
    p.check(name, 1, a, b, make_output, variant.prior(random, want.shape), want)
