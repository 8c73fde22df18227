"""Every BLAS routine in every form, against NumPy and SciPy."""

import numpy as np
import pytest

from kermes.status import Unsupported
from libmap.cublas.api import CUBLAS
from libmap.cublas.routines import EXPORTS
from libmap.cublas.signatures import ENUMS, SIZES
from libmap.declarations import BUILT_IN
from tests.libs.cublas import driver
from tests.libs.cublas.problems import Problem, stem_of
from tests.libs.cublas.reference import MEANINGS

S, D, C, Z = "CUDA_R_32F", "CUDA_R_64F", "CUDA_C_32F", "CUDA_C_64F"
H, B, I8, I32 = "CUDA_R_16F", "CUDA_R_16BF", "CUDA_R_8I", "CUDA_R_32I"
MAPPED = [each for each in EXPORTS if not isinstance(each.routine.status, Unsupported)]
ROUTINES = [each for each in MAPPED if stem_of(each) in MEANINGS]
every_routine = pytest.mark.parametrize("export", ROUTINES, ids=lambda each: each.symbol)


def product(inputs, output, factors, compute):
    named = {"A": inputs, "B": inputs, "C": output, "computeType": f"CUBLAS_COMPUTE_{compute}"}
    return {"": factors, "algo": "CUBLAS_GEMM_DEFAULT", **named}


def types_of(export):
    """The combinations of types that an Ex routine takes."""
    stem, prefix = stem_of(export), export.form.prefix
    if "Ex" not in export.name:
        return [None]
    if prefix == "C":
        return [{"": C}]
    if stem == "gemm":
        floats = [(S, S), (H, H), (H, S), (B, B), (B, S), (I8, S)]
        others = [(H, H, H, "16F"), (I8, I32, I32, "32I"), (D, D, D, "64F_PEDANTIC")]
        others += [(C, C, C, "32F_FAST_TF32"), (Z, Z, Z, "64F")]
        combinations = [(*pair, S, "32F") for pair in floats] + ([] if prefix else others)
        return [product(*each) for each in combinations]
    if stem == "rotm":
        return [{"": S}, {"": D}]
    halves = [{"": each, "alpha": S, "executionType": S} for each in (H, B)]
    real = stem in ("asum", "nrm2")
    pairs = ((S, S), (D, D), (C, S), (Z, D))
    return halves + [{"": kind, "result": part if real else kind} for kind, part in pairs]


def test_the_rest_has_tests_of_its_own():
    others = {stem_of(each) for each in MAPPED} - set(MEANINGS)
    assert others == {"rotg", "rotmg", "getrf", "getrs", "getri", "matinv", "geqrf", "gels"}


@every_routine
def test_values(blas, backend, random, export):
    combinations = types_of(export)
    runs = backend == "rocm" or BUILT_IN in CUBLAS.functions[export.symbol].backends
    first = 4 * export.form.wide
    for case in range(first, first + (max(4, len(combinations)) if runs else 1)):
        problem = Problem(blas, export, case, random, combinations[case % len(combinations)])
        assert problem.call() == (driver.SUCCESS if runs else driver.NOT_SUPPORTED), problem.values
        problem.check(runs)


@pytest.mark.parametrize("size", [1e25, 1e-25])
def test_nrm2_survives_squares_that_no_float_holds(blas, size):
    x, lengths = blas.device(np.float32([3 * size, 4 * size])), np.zeros((3, 1), np.float32)
    assert blas.Snrm2_v2(2, x, 1, lengths[0]) == driver.SUCCESS
    assert blas.Scnrm2_v2(1, x, 1, lengths[1]) == driver.SUCCESS
    assert blas.Nrm2Ex(2, x, S, 1, lengths[2], S, S) == driver.SUCCESS
    np.testing.assert_allclose(lengths, 5 * size, rtol=1e-6)


@every_routine
def test_bad_arguments_change_nothing(blas, random, export):
    problem = Problem(blas, export, 0, random, types_of(export)[0])
    assert problem.call(handle=None) == driver.NOT_INITIALIZED
    is_level_1 = not {"A", "AP"} & set(problem.operands)
    for name in export.prototype.names:
        if name in ENUMS:
            bad = 111
        elif name in SIZES and not is_level_1:
            bad = -1
        elif name in ("lda", "ldb", "ldc"):
            bad = problem.values[name] - 1
        elif name in ("incx", "incy") and not is_level_1 and problem.stem != "dgmm":
            bad = 0
        elif name in problem.scalars:
            bad = None
        else:
            continue
        assert problem.call(**{name: bad}) == driver.INVALID_VALUE, name
    problem.check(ran=False)
