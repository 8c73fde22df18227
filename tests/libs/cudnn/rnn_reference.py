"""Recurrent networks by the manual's equations, one sample at a time. Takes complex numbers too."""

from dataclasses import dataclass

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


@dataclass(frozen=True)
class Network:
    cell: str
    layers: int = 2
    directions: int = 2
    bias: str = "DOUBLE_BIAS"
    input_mode: str = "LINEAR_INPUT"
    inputs: int = 3
    hidden: int = 5
    projection: int = 0
    clip: float = 0

    @property
    def gates(self):
        return {"LSTM": 4, "GRU": 3}.get(self.cell, 1)

    @property
    def state(self):
        return self.projection or self.hidden

    def shapes(self):
        """The shape of each weight, by kind ("matrix" or "bias"), pseudo-layer and linLayerID."""
        found = {}
        for pseudo in range(self.layers * self.directions):
            is_first = pseudo < self.directions
            inputs = self.inputs if is_first else self.state * self.directions
            for gate in range(self.gates):
                if not (is_first and self.input_mode == "SKIP_INPUT"):
                    found["matrix", pseudo, gate] = self.hidden, inputs
                found["matrix", pseudo, self.gates + gate] = self.hidden, self.state
                if self.bias in ("DOUBLE_BIAS", "SINGLE_INP_BIAS"):
                    found["bias", pseudo, gate] = self.hidden, 1
                if self.bias in ("DOUBLE_BIAS", "SINGLE_REC_BIAS"):
                    found["bias", pseudo, self.gates + gate] = self.hidden, 1
            if self.projection:
                found["matrix", pseudo, 8] = self.projection, self.hidden
        return found

    def run(self, weights, x, lengths, hx, cx, factors=1):
        """y (with zeros as padding), hy and cy. `factors` multiply what passes between layers."""
        hy, cy = hx.astype(complex), cx.astype(complex)
        for layer in range(self.layers):
            y = np.zeros((*x.shape[:2], self.directions, self.state), complex)
            for direction, sample in np.ndindex(self.directions, len(lengths)):
                pseudo = layer * self.directions + direction
                h, c = hy[pseudo, sample], cy[pseudo, sample]
                for time in range(lengths[sample])[:: -1 if direction else 1]:
                    h, c = self._step(weights, pseudo, x[time, sample], h, c)
                    y[time, sample, direction] = h
                hy[pseudo, sample], cy[pseudo, sample] = h, c
            y = y.reshape(*x.shape[:2], -1)
            x = y * factors
        return y, hy, cy

    def _step(self, weights, pseudo, x, h, c):
        def linear(number, vector):
            matrix, bias = (weights.get((kind, pseudo, number)) for kind in ("matrix", "bias"))
            return (vector if matrix is None else matrix @ vector) + (
                0 if bias is None else bias[:, 0]
            )

        w = [linear(gate, x) for gate in range(self.gates)]
        r = [linear(self.gates + gate, h) for gate in range(self.gates)]
        sums = np.add(w, r)
        if self.cell == "RELU":
            return sums[0] * (sums[0].real > 0), c
        if self.cell == "TANH":
            return np.tanh(sums[0]), c
        if self.cell == "GRU":
            update = sigmoid(sums[1])
            return (1 - update) * np.tanh(w[2] + sigmoid(sums[0]) * r[2]) + update * h, c
        c = sigmoid(sums[1]) * c + sigmoid(sums[0]) * np.tanh(sums[2])
        if self.clip:
            c = np.where(abs(c.real) > self.clip, np.sign(c.real) * self.clip, c)
        return linear(8, sigmoid(sums[3]) * np.tanh(c)), c
