"""Makes a random call of any BLAS routine, with its operands laid out as the manual says."""

import re
from types import SimpleNamespace

import numpy as np

from libmap.cublas.signatures import BATCHED, ENUMS, STEPS
from tests.libs.arrays import DTYPES, assert_close, numbers
from tests.libs.cublas import reference

PREFIXES = {"uplo": "CUBLAS_FILL_MODE_", "side": "CUBLAS_SIDE_", "diag": "CUBLAS_DIAG_"}


def stem_of(export):
    """Such as "gemm" for cublasCgemm3mStridedBatched_64."""
    return re.sub(
        r"^I(\{l\})?|\{.\}|^Cs(?=scal|rot)|^Zd|^C(?=syrk|herk)|3m|Ex", "", export.routine.name
    ).lower()


class Operand:
    """Each member of a batch is a row of `data`. What is not an element must stay as it is."""

    def __init__(self, stem, name, v, dtype, random):
        rows, columns = reference.shape(stem, name, v)
        i, j = np.indices((rows, columns))
        self.v, self.mask = v, i >= 0
        self.kind, storage = reference.structure(stem, name)
        below, above = (v.kl, v.ku) if self.kind == "g" else (v.k, v.k)
        if self.kind != "g":
            self.mask = i >= j if v.uplo == "LOWER" else i <= j
            below, above = (below, 0) if v.uplo == "LOWER" else (0, above)
        if name in "xy":
            self.step = getattr(v, f"inc{name}")
            places = (i if self.step > 0 else rows - 1 - i) * abs(self.step)
        elif storage == "packed":
            places = (np.cumsum(self.mask.T) - 1).reshape(columns, rows).T
        elif storage == "band":
            self.mask = self.mask & (i - j <= below) & (j - i <= above)
            self.step = below + above + 1 + v.padding
            places = above + i - j + j * self.step
        else:
            self.step = rows + v.padding
            places = i + j * self.step
        self.places, diagonal = places[self.mask], places[i == j]
        self.data = numbers(random, (v.batchCount, self.places.max() + 4), dtype)
        if self.kind == "t":  # well conditioned
            self.data /= 4
            self.data[:, diagonal] += 2
        if self.kind == "h":
            self.data[:, diagonal] = self.data[:, diagonal].real

    def dense(self, member):
        matrix = np.zeros(self.mask.shape, complex)
        matrix[self.mask] = self.data[member, self.places].astype(complex)
        if self.kind in "sh":
            mirror = matrix.conj().T if self.kind == "h" else matrix.T
            return np.where(self.mask, matrix, mirror)
        if self.kind == "t" and self.v.diag == "UNIT":
            np.fill_diagonal(matrix, 1)
        return matrix


def _settings(stem, export, case, random):
    turns = ["N", "T", "C"]
    if stem[2:] in ("rk", "r2k", "rkx") and export.form.prefix in "CZ":
        turns.remove("T" if stem[0] == "h" else "C")
    m, n, k = map(int, random.permutation([5, 7, 11] if case % 4 else [3, 9, 35]))
    return SimpleNamespace(
        **{"m": m, "n": n, "k": 2 if stem[1] == "b" else k, "kl": 2, "ku": 1},
        **{"trans": turns[case % len(turns)], "transa": turns[case % len(turns)]},
        transb=str(random.choice(turns)),
        uplo=("LOWER", "UPPER")[case % 2],
        side=("LEFT", "RIGHT")[case // 2 % 2],
        diag=str(random.choice(["UNIT", "NON_UNIT"])),
        incx=(1, -2, 3, 2)[case % 4],
        incy=(1, 3, -1, -2)[case % 4],
        padding=case % 4,
        batchCount=3 if export.form.batching else 1,
    )


class Problem:
    """`types` gives what an Ex routine leaves open: by argument, or "" for the rest."""

    def __init__(self, blas, export, case, random, types=None):
        self.blas, self.export, self.stem = blas, export, stem_of(export)
        self.on_device = case % 2 == 1
        self.v = _settings(self.stem, export, case, random)
        self.values, self.operands, self.scalars, self.memory = {}, {}, {}, {}
        for argument in export.arguments:
            name = argument.name
            if argument.is_data:
                tag = argument.element.tag or types.get(name, types[""])
                self.values[f"{name}Type"] = tag
                (self._scalar if argument.is_scalar else self._operand)(
                    name, DTYPES[tag], case, random
                )
            elif name in ENUMS:
                self.values[name] = PREFIXES.get(name, "CUBLAS_OP_") + getattr(self.v, name)
            else:
                self.values[name] = getattr(self.v, name, None) or types.get(name, types[""])
        if self.stem == "herkx":  # its result must be Hermitian
            self.operands["B"].data = self.operands["A"].data * 2
            self.scalars["alpha"].imag = 0
        if "beta" in self.scalars and case % 4 == 2:
            self._ignore_output()

    def _scalar(self, name, dtype, case, random):
        self.scalars[name] = numbers(random, 5 if name == "param" else 1, dtype)
        if name == "param":
            self.scalars[name][0] = case % 4 - 2

    def _operand(self, name, dtype, case, random):
        operand = self.operands[name] = Operand(self.stem, name, self.v, dtype, random)
        if STEPS[name]:
            self.values[STEPS[name]] = operand.step
        self.values[f"stride{name}"] = operand.data.shape[1]

    def _ignore_output(self):
        """With beta = 0, what it scales need not be a number."""
        self.scalars["beta"][0] = 0
        scaled = self.operands["B" if self.stem == "geam" else list(self.operands)[-1]]
        if scaled.data.dtype.kind != "i":
            scaled.data[:, scaled.places] = np.nan

    def call(self, **changes):
        """Returns the status."""
        blas, values = self.blas, {"handle": self.blas.handle, **self.values}
        for name, operand in self.operands.items():
            memory = self.memory[name] = blas.device(operand.data)
            values[name] = memory.members() if self.export.form.batching == BATCHED else memory
        for name, scalar in self.scalars.items():
            values[name] = self.memory[name] = (
                blas.device(scalar) if self.on_device else scalar.copy()
            )
        values |= changes
        blas.SetPointerMode_v2(f"CUBLAS_POINTER_MODE_{'DEVICE' if self.on_device else 'HOST'}")
        status = blas.call(
            self.export.symbol, *(values[name] for name in self.export.prototype.names)
        )
        blas.SetPointerMode_v2("CUBLAS_POINTER_MODE_HOST")
        return status

    def _outputs(self, member):
        v = SimpleNamespace(**vars(self.v))
        for name, operand in self.operands.items():
            setattr(v, name[0], np.nan_to_num(operand.dense(member)))
        for name, scalar in self.scalars.items():
            setattr(v, name, scalar.astype(complex).squeeze()[()])
        return reference.MEANINGS[self.stem](v)

    def check(self, ran=True):
        """Compares all memory with the reference, or if it never `ran`, with what it was."""
        outputs = [self._outputs(member) for member in range(self.v.batchCount * ran)]
        for name, operand in self.operands.items():
            expected = operand.data.astype(complex)
            for member, output in enumerate(outputs):
                if name[0] in output:
                    expected[member, operand.places] = output[name[0]][operand.mask]
            assert_close(self.memory[name].get(), expected, f"{name} with {self.v}")
        for name, scalar in self.scalars.items():
            got = self.memory[name].get() if self.on_device else self.memory[name]
            expected = outputs[0]["result"] if ran and name == "result" else scalar.astype(complex)
            assert_close(got, expected, f"{name} with {self.v}")
