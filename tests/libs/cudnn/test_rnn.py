"""Recurrent networks against rnn_reference.py."""

import numpy as np
import pytest

from tests.libs.cudnn.driver import BFLOAT16, DATA_TYPES, OUT
from tests.libs.cudnn.reference import assert_close
from tests.libs.cudnn.rnn_reference import Network

PACKED, BY_STEP, BY_SAMPLE = "SEQ_MAJOR_PACKED", "SEQ_MAJOR_UNPACKED", "BATCH_MAJOR_UNPACKED"
PADDING = -2.5
STEP = 1e-30


def settings_of(network, dtype=np.float32, dropout=None):
    types = (
        DATA_TYPES[np.dtype(dtype)],
        "DOUBLE" if dtype == np.float64 else "FLOAT",
        "DEFAULT_MATH",
    )
    modes = network.cell, network.bias, network.directions - 1, network.input_mode
    sizes = network.inputs, network.hidden, network.state, network.layers
    return "STANDARD", *modes, *types, *sizes, dropout, 1


class Problem:
    """A network with random weights and inputs, on the device."""

    def __init__(
        self, dnn, random, network, dtype=np.float32, layout=BY_STEP, lengths=(3, 2), dropout=None
    ):
        self.dnn, self.network, self.dtype = dnn, network, np.dtype(dtype)
        self.layout, self.lengths, self.left_out = layout, list(lengths), []
        settings = settings_of(network, dtype, dropout)
        self.rnn = dnn.descriptor("RNN", *settings, setter="SetRNNDescriptor_v8")
        if network.clip:
            dnn.RNNSetClip_v9(self.rnn, "MINMAX", -network.clip, network.clip)
        steps, batch = max(lengths), len(lengths)
        self.is_present = np.arange(steps)[:, None] < self.lengths
        self.x_layout = self._data_descriptor(network.inputs)
        self.y_layout = self._data_descriptor(network.state * network.directions)

        self.size = dnn.GetRNNWeightSpaceSize(self.rnn, OUT)
        self.w = dnn.array((random(self.size // self.dtype.itemsize) / 3).astype(dtype))
        self.places = self._places()
        states = network.layers * network.directions, batch
        self.x = random((steps, batch, network.inputs), dtype)
        self.hx = dnn.tensor(random((*states, network.state), dtype))
        self.cx = dnn.tensor(random((*states, network.hidden), dtype))

    def leave_out(self, names):
        """Pass null for these states and gradients."""
        self.left_out = names
        for name in {"hx", "cx"} & set(names):
            getattr(self, name).set(0)

    def given(self, **arrays):
        return [None if name in self.left_out else each for name, each in arrays.items()]

    def _data_descriptor(self, width):
        settings = DATA_TYPES[self.dtype], self.layout, *self.is_present.shape, width, self.lengths
        return self.dnn.descriptor("RNNData", *settings, np.array([PADDING], self.dtype))

    def _places(self):
        """The indexes of each weight in the weight space, as the library reports them."""
        dnn, network, places = self.dnn, self.network, {}
        matrix, bias = dnn.descriptor("Tensor"), dnn.descriptor("Tensor")
        numbers = 2 * network.gates + (network.cell == "LSTM")
        for pseudo, number in np.ndindex(network.layers * network.directions, numbers):
            query = self.rnn, pseudo, self.size, self.w, number, matrix, OUT, bias, OUT
            found = zip(
                ("matrix", "bias"), (matrix, bias), dnn.GetRNNWeightParams(*query), strict=True
            )
            for kind, descriptor, address in found:
                if address:
                    dims, strides = np.zeros((2, 3), np.int32)
                    dnn.GetTensorNdDescriptor(descriptor, 3, OUT, OUT, dims, strides)
                    first = (address - self.w.data.value) // self.dtype.itemsize
                    places[kind, pseudo, number] = first + np.arange(dims.prod()).reshape(dims[1:])
        assert {key: each.shape for key, each in places.items()} == network.shapes()
        assert sorted(np.concatenate(list(places.values()), None)) == list(range(self.w.shape[0]))
        return places

    def arranged(self, values, padding=np.nan):
        """Steps, samples and features in the problem's layout."""
        if self.layout == PACKED:
            return values[self.is_present]
        padded = np.where(self.is_present[..., None], values, padding).astype(values.dtype)
        return padded.swapaxes(0, 1) if self.layout == BY_SAMPLE else padded

    def blank(self, values):
        return self.dnn.array(np.full(values.shape, np.nan, self.dtype))

    def reference(self, w, x, hx, cx, factors=1):
        weights = {key: w[places] for key, places in self.places.items()}
        return self.network.run(weights, x, self.lengths, hx, cx, factors)

    def inputs(self):
        return [each.astype(float) for each in (self.w.get(), self.x, self.hx.get(), self.cx.get())]

    def forward_arguments(self, mode):
        sizes = self.dnn.GetRNNTempSpaceSizes(self.rnn, mode, self.x_layout, OUT, OUT)
        self.spaces = [each for size in sizes for each in (size, self.dnn.workspace(size))]
        shape = *self.is_present.shape, self.network.state * self.network.directions
        self.input, self.y = (
            self.dnn.array(self.arranged(self.x)),
            self.blank(self.arranged(np.zeros(shape))),
        )
        self.hy, self.cy = self.blank(self.hx), self.blank(self.cx)
        data = self.x_layout, self.input, self.y_layout, self.y
        states = (
            self.hx,
            *self.given(hx=self.hx, hy=self.hy),
            self.cx,
            *self.given(cx=self.cx, cy=self.cy),
        )
        return [self.rnn, mode, None, *data, *states, self.size, self.w, *self.spaces]

    def check_forward(self, mode, factors=1):
        self.dnn.RNNForward(*self.forward_arguments(mode))
        y, hy, cy = (each.real for each in self.reference(*self.inputs(), factors))
        assert_close(self.y.get(), self.arranged(y, PADDING))
        if "hy" not in self.left_out:
            assert_close(self.hy.get(), hy)
        if self.network.cell == "LSTM" and "cy" not in self.left_out:
            assert_close(self.cy.get(), cy)
        self.spaces[1].get()

    def check_backward(self, random, factors=1):
        """Compare each gradient with the reference's derivative along a random direction."""
        dnn, inputs = self.dnn, self.inputs()
        outputs = self.reference(*inputs, factors)
        dy, dhy, dcy = doutputs = [random(each.shape, self.dtype) for each in outputs]
        dx, dhx, dcx, dw = map(self.blank, (self.input, self.hx, self.cx, self.w))
        data = self.y_layout, self.y, dnn.array(self.arranged(dy)), self.x_layout, dx
        dhy *= "dhy" not in self.left_out
        dcy *= "dcy" not in self.left_out
        states = [self.hx, *self.given(hx=self.hx, dhy=dnn.array(dhy), dhx=dhx)]
        states += [self.cx, *self.given(cx=self.cx, dcy=dnn.array(dcy), dcx=dcx)]
        dnn.RNNBackwardData_v8(self.rnn, None, *data, *states, self.size, self.w, *self.spaces)
        data = self.x_layout, self.input, *states[:2], self.y_layout, self.y
        rest = None, *data, self.size, dw, *self.spaces
        dnn.RNNBackwardWeights_v8(self.rnn, "SET", *rest)
        gradients = [each.get().astype(float) for each in (dw, dx, dhx, dcx)]
        dnn.RNNBackwardWeights_v8(self.rnn, "ADD", *rest)
        assert_close(dw.get(), 2 * gradients[0])
        self.spaces[1].get(), self.spaces[3].get()

        parts = [(0, places) for places in self.places.values()] + [(1, ...)]
        parts += [(2, ...)] * ("dhx" not in self.left_out)
        parts += [(3, ...)] * ("dcx" not in self.left_out and self.network.cell == "LSTM")
        tolerance = {8: 1e-11, 4: 2e-5, 2: 2e-2 if self.dtype == BFLOAT16 else 3e-3}[
            self.dtype.itemsize
        ]
        for which, part in parts:
            direction = np.zeros(inputs[which].shape)
            direction[part] = random(direction[part].shape)
            moved = [
                each + 1j * STEP * direction if i == which else each
                for i, each in enumerate(inputs)
            ]
            pairs = zip(self.reference(*moved, factors), doutputs, strict=True)
            expected = sum(
                (each.imag / STEP * weight.astype(float)).sum() for each, weight in pairs
            )
            terms = gradients[which] * (self.arranged(direction, 0) if which == 1 else direction)
            assert abs(terms.sum() - expected) <= tolerance * (np.linalg.norm(terms) + 0.1), (
                which,
                part,
            )


@pytest.mark.parametrize(
    "network, dtype, layout, lengths",
    [
        (Network("RELU"), np.float32, PACKED, (4, 2, 2, 1)),
        (Network("TANH", layers=3, directions=1, bias="NO_BIAS"), np.float32, BY_STEP, (2, 0, 3)),
        (Network("LSTM"), np.float32, BY_SAMPLE, (2, 4, 1)),
        (Network("GRU"), np.float32, BY_STEP, (1, 4, 3)),
        (Network("GRU"), np.float32, PACKED, (4, 3, 1)),
        (Network("GRU", directions=1, bias="SINGLE_REC_BIAS"), np.float32, BY_STEP, (3, 3)),
        (Network("LSTM"), np.float32, PACKED, (4, 3, 1)),
        (Network("LSTM", directions=1), np.float32, PACKED, (33, 2)),
        (Network("TANH", layers=3, bias="NO_BIAS"), np.float32, BY_STEP, (2, 2)),
        (Network("LSTM", 1, 1, inputs=19, hidden=18), np.float32, PACKED, (2,) * 17),
        (Network("LSTM", projection=3, bias="SINGLE_INP_BIAS"), np.float64, PACKED, (3, 3, 1)),
        (Network("LSTM", layers=1, clip=0.5), np.float32, BY_STEP, (3, 2)),
        (
            Network("GRU", input_mode="SKIP_INPUT", inputs=5, bias="SINGLE_REC_BIAS"),
            np.float32,
            PACKED,
            (3, 1),
        ),
        (Network("LSTM", directions=1), np.float16, BY_SAMPLE, (2, 3)),
        (Network("GRU", layers=1), BFLOAT16, BY_STEP, (2, 3)),
    ],
)
def test_all_passes(dnn, random, network, dtype, layout, lengths):
    problem = Problem(dnn, random, network, dtype, layout, lengths)
    dnn.BuildRNNDynamic(problem.rnn, len(lengths))
    problem.check_forward("INFERENCE")
    problem.check_forward("TRAINING")
    problem.check_backward(random)


def test_dropout_between_layers_in_training_only(dnn, random):
    size = dnn.DropoutGetStatesSize(OUT)
    dropout, twin = (dnn.descriptor("Dropout", 0.5, dnn.workspace(size), size, 7) for _ in range(2))
    factors = dnn.tensor(np.ones((3, 2, 10), np.float32))
    dnn.DropoutForward(twin, *factors, *factors, dnn.workspace(1024), 1024)
    assert set(factors.get().flat) == {0, 2}
    problem = Problem(dnn, random, Network("GRU"), dropout=dropout)
    problem.check_forward("INFERENCE")
    problem.check_forward("TRAINING", factors.get())
    problem.check_backward(random, factors.get())


@pytest.mark.parametrize("cell", ["LSTM", "GRU"])
@pytest.mark.parametrize("layout", [PACKED, BY_SAMPLE])
@pytest.mark.parametrize(
    "left_out", ["hx cx dhy dcy hy cy dhx dcx", "hx dcy cy dhx", "cx dhy hy dcx"]
)
def test_states_that_are_left_out_are_zero(dnn, random, cell, layout, left_out):
    problem = Problem(dnn, random, Network(cell), layout=layout, lengths=(4, 3, 1))
    problem.leave_out(left_out.split())
    problem.check_forward("INFERENCE")
    problem.check_forward("TRAINING")
    problem.check_backward(random)


def test_inference_fits_in_the_workspace_of_training(dnn, random):
    problem = Problem(dnn, random, Network("LSTM"))
    arguments = problem.forward_arguments("TRAINING")
    dnn.RNNForward(problem.rnn, "INFERENCE", *arguments[2:-2], 0, None)
    assert_close(
        problem.y.get(), problem.arranged(problem.reference(*problem.inputs())[0].real, PADDING)
    )


def test_descriptors_keep_their_settings(dnn, random):
    problem = Problem(
        dnn, random, Network("LSTM", projection=4, bias="SINGLE_REC_BIAS"), np.float16, BY_SAMPLE
    )
    assert dnn.GetRNNDescriptor_v8(problem.rnn, *[OUT] * 14) == (
        0,
        2,
        3,
        1,
        0,
        2,
        0,
        0,
        3,
        5,
        4,
        2,
        None,
        1,
    )
    dnn.RNNSetClip_v8(problem.rnn, "MINMAX", "NOT_PROPAGATE_NAN", -1, 2)
    assert dnn.status("RNNSetClip_v9", problem.rnn, "MINMAX", 1, 0) == "BAD_PARAM"
    assert dnn.RNNGetClip_v8(problem.rnn, *[OUT] * 4) == (1, 0, -1, 2)
    assert dnn.RNNGetClip_v9(problem.rnn, *[OUT] * 3) == (1, -1, 2)
    lengths, padding = np.zeros(2, np.int32), np.zeros(1, np.float16)
    assert dnn.GetRNNDataDescriptor(problem.x_layout, *[OUT] * 5, 2, lengths, padding) == (
        2,
        2,
        3,
        2,
        3,
    )
    assert (list(lengths), padding[0]) == ([3, 2], PADDING)


def test_bad_descriptors(dnn):
    rnn, data = dnn.descriptor("RNN"), dnn.descriptor("RNNData")
    for network, status in [
        (Network("LSTM", layers=0), "BAD_PARAM"),
        (Network("LSTM", projection=6), "BAD_PARAM"),
        (Network("LSTM", input_mode="SKIP_INPUT"), "BAD_PARAM"),
        (Network("GRU", projection=2), "NOT_SUPPORTED"),
    ]:
        assert dnn.status("SetRNNDescriptor_v8", rnn, *settings_of(network)) == status
    assert dnn.status("GetRNNWeightSpaceSize", rnn, OUT) == "BAD_PARAM"
    for layout, lengths in (PACKED, [1, 2]), (BY_STEP, [3, 1]), (BY_STEP, [-1, 1]), (3, [1, 1]):
        assert (
            dnn.status("SetRNNDataDescriptor", data, "FLOAT", layout, 2, 2, 1, lengths, None)
            == "BAD_PARAM"
        )


def test_bad_arguments_leave_the_outputs(dnn, random):
    problem = Problem(dnn, random, Network("LSTM"))
    good = problem.forward_arguments("TRAINING")
    odd = dnn.tensor(random((4, 2, 6)))
    changes = {0: None, 1: 2, 3: problem.y_layout, 4: None, 5: problem.x_layout, 7: odd, 10: odd}
    changes |= {13: good[13] - 1, 14: None, 15: good[15] - 1, 17: 1, 18: None}
    for place, bad in changes.items():
        assert dnn.status("RNNForward", *good[:place], bad, *good[place + 1 :]) == "BAD_PARAM", (
            place
        )
    assert all(np.isnan(each.get()).all() for each in (problem.y, problem.hy, problem.cy))
