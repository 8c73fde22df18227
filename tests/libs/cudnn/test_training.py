"""examples/train_cnn.cu learns step by step as the same network does in NumPy."""

import functools
import math
import re

import numpy as np

from tests import harness
from tests.libs.cudnn import reference

BATCH, SIDE, PERIOD, CLASSES, STEPS, RATE = 16, 8, 3, 4, 24, 0.2
LABELS = np.arange(BATCH) % CLASSES


class Minstd:
    """C++'s std::minstd_rand, and the example's noise from it."""

    state = 1

    def draw(self):
        self.state = self.state * 48271 % (2**31 - 1)
        return self.state

    def noise(self, *shape):
        return np.reshape([self.draw() % 2001 / 1000 - 1 for _ in range(math.prod(shape))], shape)


def image(generator, label):
    y, x = np.indices((SIDE, SIDE))
    stripes = [y, x, x + y, x - y][label] % PERIOD == generator.draw() % PERIOD
    return stripes + 0.2 * generator.noise(1, SIDE, SIDE)


def normalized_edges(x, w):
    x = reference.convolution(x, w, (1, 1), (1, 1))
    return reference.batch_norm(x, 1, 0, 1e-5, *reference.moments(x, "SPATIAL"))


def shifted_and_pooled(x, shift):
    return reference.pooling(reference.activation(x + shift, "RELU"), "MAX", (2, 2), (0, 0), (2, 2))


def loss_of_dense_layer(x, w):
    log_probabilities = reference.softmax(x.reshape(BATCH, -1) @ w.T, "LOG", "CHANNEL")
    return -log_probabilities[np.arange(BATCH), LABELS].mean()


# Each takes the result of the one before and one parameter.
LAYERS = [
    normalized_edges,
    np.multiply,
    shifted_and_pooled,
    lambda x, w: reference.convolution(x, w, (0, 0), (1, 1)),
    lambda x, bias: np.tanh(x + bias),
    loss_of_dense_layer,
]


def loss_from(start, x, later, parameter):
    for layer, each in zip(LAYERS[start:], [parameter, *later], strict=True):
        x = layer(x, each)
    return x


def reference_losses():
    generator = Minstd()
    first, second = 0.3 * generator.noise(4, 1, 3, 3), 0.3 * generator.noise(6, 4, 3, 3)
    scale, shift, bias = (0.1 * generator.noise(1, channels, 1, 1) for channels in (4, 4, 6))
    parameters = [first, 1 + scale, shift, second, bias, 0.2 * generator.noise(CLASSES, 24)]
    for _ in range(STEPS):
        x = np.array([image(generator, label) for label in LABELS])
        for i, (layer, parameter) in enumerate(zip(LAYERS, parameters, strict=True)):
            loss = functools.partial(loss_from, i, x, parameters[i + 1 :])
            parameters[i] = parameter - RATE * reference.gradient(loss, parameter, 1)
            x = layer(x, parameter)
        yield x


def test_the_examples_loss_falls_as_in_numpy(tmp_path, device):
    source = harness.ROOT / "examples" / "train_cnn.cu"
    program = harness.build(source, tmp_path / "train_cnn", "-lcudnn", "-lcublas")
    printed = harness.run_on(device, program, check=True).stdout
    losses = [float(each) for each in re.findall(r"loss (\S+)", printed)]
    np.testing.assert_allclose(losses, list(reference_losses()), rtol=1e-3)
    assert losses[-1] < losses[0] / 4
