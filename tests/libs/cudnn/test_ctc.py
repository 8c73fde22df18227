"""The CTC loss against its definition: a sum over every path that spells the label."""

import itertools
import math

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT
from tests.libs.cudnn.reference import assert_close, gradient

STEPS, SYMBOLS = 5, 4
LABELS = [[1, 2], [3, 3, 1], [], [2], [1, 2, 1, 3]]
LENGTHS = [5, 5, 3, 1, 4]


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def paths_of(label, steps):
    every = itertools.product(range(SYMBOLS), repeat=steps)
    return np.array(
        [path for path in every if [s for s, _ in itertools.groupby(path) if s] == label]
    )


def losses(probabilities, paths):
    chances = [
        probabilities[np.arange(each.shape[1]), i, each].prod(1).sum()
        for i, each in enumerate(paths)
    ]
    return -np.log(np.array(chances))


def descriptor(dnn, normalization="SOFTMAX", mode="ZERO_OOB_GRADIENTS", longest=4):
    settings = "FLOAT", normalization, mode, longest
    return dnn.descriptor("CTCLoss", *settings, setter="SetCTCLossDescriptor_v9")


def run(dnn, version, ctc, x, labels, lengths, gradients):
    """The costs. Version 7 takes the labels on the host, and version 8 on the device."""
    lists = [*itertools.chain(*labels), 0], [len(each) for each in labels], lengths
    arrays = [np.array(each, np.int32) for each in lists]
    costs = dnn.array(np.full(len(labels), np.nan, np.float32))
    outputs = costs, gradients, gradients
    if version == 7:
        size = dnn.GetCTCLossWorkspaceSize(x, gradients, *arrays, 0, ctc, OUT)
        dnn.CTCLoss(*x, *arrays, *outputs, 0, ctc, work := dnn.workspace(size), size)
    else:
        size = dnn.GetCTCLossWorkspaceSize_v8(1, ctc, x, gradients, OUT)
        dnn.CTCLoss_v8(
            1, ctc, *x, *map(dnn.array, arrays), *outputs, size, work := dnn.workspace(size)
        )
    work.get()
    return costs.get()


@pytest.mark.parametrize("version, layout", [(7, "NCHW"), (7, "gaps"), (8, "NCHW")])
def test_costs_and_gradients(dnn, random, version, layout):
    x, paths = random((STEPS, len(LABELS), SYMBOLS)), list(map(paths_of, LABELS, LENGTHS))
    gradients = dnn.tensor(np.full_like(x, np.nan), layout)
    costs = run(dnn, version, descriptor(dnn), dnn.tensor(x, layout), LABELS, LENGTHS, gradients)
    assert_close(costs, losses(softmax(x.astype(float)), paths))
    expected = gradient(lambda x: losses(softmax(x), paths), x, np.ones(len(LABELS)))
    assert_close(gradients.get(), expected)


@pytest.mark.parametrize("version", [7, 8])
def test_probabilities_give_costs_but_no_gradients(dnn, random, version):
    x, paths = softmax(random((STEPS, len(LABELS), SYMBOLS))), map(paths_of, LABELS, LENGTHS)
    problem = dnn, version, descriptor(dnn, "NONE"), dnn.tensor(x), LABELS, LENGTHS
    assert_close(run(*problem, None), losses(x.astype(float), paths))
    with pytest.raises(AssertionError, match="NOT_SUPPORTED"):
        run(*problem, dnn.tensor(x))


def test_label_with_more_states_than_a_block_has_threads(dnn):
    steps, length = 140, 130
    x = dnn.tensor(np.zeros((steps, 1, 3), np.float32))
    gradients = dnn.tensor(x.get())
    costs = run(dnn, 7, descriptor(dnn), x, [[1, 2] * (length // 2)], [steps], gradients)
    # All paths are equally likely, and without repeats there are (T + L) choose 2L of them.
    expected = steps * math.log(3) - math.log(math.comb(steps + length, 2 * length))
    np.testing.assert_allclose(costs, expected, rtol=1e-5)
    np.testing.assert_allclose(gradients.get().sum(-1), 0, atol=1e-3)


@pytest.mark.parametrize("version", [7, 8])
@pytest.mark.parametrize("mode, left", [("ZERO_OOB_GRADIENTS", 0), ("SKIP_OOB_GRADIENTS", 7)])
def test_sample_too_short_for_its_label(dnn, random, version, mode, left):
    x = dnn.tensor(random((2, 1, SYMBOLS)))
    gradients = dnn.tensor(np.full(x.shape, 7, np.float32))
    assert run(dnn, version, descriptor(dnn, mode=mode), x, [[1, 1]], [2], gradients) == 0
    assert (gradients.get() == left).all()


@pytest.mark.parametrize("label, length", [([SYMBOLS], 3), ([0], 3), ([1], STEPS + 1), ([1], -1)])
def test_bad_labels_and_lengths(dnn, random, label, length):
    values = random((STEPS, 1, SYMBOLS))
    x, gradients, ctc = dnn.tensor(values), dnn.tensor(values), descriptor(dnn)
    costs, work = dnn.array(np.float32([7])), dnn.workspace(4096)
    arguments = *x, label, [1], [length], costs, *gradients, 0, ctc, work, 4096
    assert dnn.status("CTCLoss", *arguments) == "BAD_PARAM"
    assert costs.get() == 7 and (gradients.get() == values).all()
    assert np.isnan(run(dnn, 8, ctc, x, [label], [length], gradients))


def test_each_version_of_the_descriptor(dnn):
    ctc = dnn.descriptor("CTCLoss", "FLOAT")
    assert dnn.GetCTCLossDescriptor(ctc, OUT) == 0
    assert dnn.GetCTCLossDescriptorEx(ctc, OUT, OUT, OUT) == (0, 0, 0)
    dnn.SetCTCLossDescriptorEx(ctc, "FLOAT", "SOFTMAX", "PROPAGATE_NAN")
    assert dnn.GetCTCLossDescriptor_v9(ctc, OUT, OUT, OUT, None) == (0, 1, 1)
    dnn.SetCTCLossDescriptor_v8(ctc, "FLOAT", "NONE", "PROPAGATE_NAN", 9)
    assert dnn.status("SetCTCLossDescriptor_v9", ctc, "FLOAT", 2, 0, 9) == "BAD_PARAM"
    assert dnn.GetCTCLossDescriptor_v8(ctc, *[OUT] * 4) == (0, 0, 1, 9)
