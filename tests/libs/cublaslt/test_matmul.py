"""cublasLtMatmul and cublasLtMatrixTransform, against NumPy."""

import ctypes
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ml_dtypes import bfloat16

from tests.libs.arrays import assert_close, numbers
from tests.libs.cublas.driver import SUCCESS
from tests.libs.cublaslt.driver import TAGS, TILE_ROWS, Batch

M, N, K, COUNT = 37, 11, 6, 2
OPERATIONS = {"N": lambda x: x, "T": lambda x: x.mT, "C": lambda x: x.mT.conj()}


def wide(values):
    return values.astype(complex if values.dtype.kind == "c" else float)


class Case:
    """A product with random operands. `sums` is alpha A B + beta C."""

    def __init__(
        self,
        lt,
        random,
        dtype=np.float32,
        output=None,
        *,
        scale=np.float32,
        compute="32F",
        orders=("COL",) * 4,
        operations="NN",
        shape=(M, N, K),
        indirect=False,
    ):
        self.lt, self.scale, self.compute, self.operations = lt, scale, compute, operations
        (m, n, k), output = shape, output or dtype
        a, b = numbers(random, (COUNT, m, k), dtype), numbers(random, (COUNT, k, n), dtype)
        c = numbers(random, (COUNT, m, n), output)
        stored = (OPERATIONS[operations[0]](a), OPERATIONS[operations[1]](b), c, np.ones_like(c))
        self.A, self.B, self.C, self.D = (
            Batch(lt, *each, indirect) for each in zip(stored, orders, strict=True)
        )
        self.a, self.b, self.c = wide(a), wide(b), wide(c)
        self.alpha, self.beta = np.array([2], scale), np.array([-3], scale)
        self.product = self.a @ self.b
        self.sums = 2 * self.product - 3 * self.c

    def start(self, *, algo=None, workspace=(None, 0), stream=None, handle=None, **attributes):
        descriptor = self.describe(**attributes)
        operands = (self.alpha, *self.A, *self.B, self.beta, *self.C, *self.D)
        return self.lt.call(
            "cublasLtMatmul",
            handle or self.lt.handle,
            descriptor,
            *operands,
            algo,
            *workspace,
            stream,
        )

    def describe(self, **attributes):
        transa, transb = (f"CUBLAS_OP_{letter}" for letter in self.operations)
        types = (f"CUBLAS_COMPUTE_{self.compute}", TAGS[np.dtype(self.scale)])
        return self.lt.describe("MatmulDesc", *types, TRANSA=transa, TRANSB=transb, **attributes)

    def run(self, epilogue="DEFAULT", **options):
        assert self.start(EPILOGUE=f"CUBLASLT_EPILOGUE_{epilogue}", **options) == SUCCESS
        return self.D.get()


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def vector(lt, values):
    """Device memory for one vector a member, and the attributes that name it."""
    memory = lt.device(values)
    return memory, {"BIAS_POINTER": memory, "BIAS_BATCH_STRIDE": np.int64(values.shape[1])}


def auxiliary(memory, ld):
    sizes = {"LD": np.int64(ld), "BATCH_STRIDE": np.int64(ld * N), "POINTER": memory}
    return {f"EPILOGUE_AUX_{name}": value for name, value in sizes.items()}


def test_every_order_and_transposition(lt, random):
    for orders in itertools.product(["COL", "ROW"], repeat=4):
        operations = "".join(random.choice(["N", "T"], 2))
        case = Case(lt, random, orders=orders, operations=operations)
        assert_close(case.run(), case.sums, f"{orders} {operations}")
        assert_close(case.C.get(), case.c)


@pytest.mark.parametrize("orders", list(itertools.product(["COL", "ROW"], repeat=2)))
def test_conjugation(lt, random, orders):
    case = Case(lt, random, np.complex64, scale=np.complex64, orders=orders * 2, operations="CC")
    case.beta[0] = 1 + 2j
    assert_close(case.run(), 2 * case.product + (1 + 2j) * case.c)


@pytest.mark.parametrize(
    "dtype, output, scale, compute",
    [
        (np.float64, np.float64, np.float64, "64F"),
        (np.int8, np.int32, np.int32, "32I"),
        (bfloat16, np.float32, np.float32, "32F"),
        pytest.param(np.float16, np.float16, np.float16, "16F", marks=pytest.mark.long),
        pytest.param(np.float16, np.float16, np.float32, "32F", marks=pytest.mark.long),
        pytest.param(np.int8, np.float32, np.float32, "32F", marks=pytest.mark.long),
        pytest.param(np.complex128, np.complex128, np.complex128, "64F", marks=pytest.mark.long),
    ],
)
def test_types(lt, random, dtype, output, scale, compute):
    case = Case(lt, random, dtype, output, scale=scale, compute=compute)
    assert_close(case.run(), case.sums)


@pytest.mark.parametrize("order", TILE_ROWS)
def test_tiled_bytes_round_and_saturate(lt, random, order):
    orders = ("COL32", order, "COL32", "COL32")
    case = Case(
        lt, random, np.int8, compute="32I", orders=orders, operations="NT", shape=(9, 35, 40)
    )
    case.alpha[0] = 0.5
    assert (case.run() == np.rint(0.5 * case.product - 3 * case.c).clip(-128, 127)).all()


def test_c_may_be_d_or_absent(lt, random):
    case = Case(lt, random)
    case.D = case.C
    assert_close(case.run(), case.sums)
    case.C, case.beta = (None, case.C.layout), np.float32([0])
    assert_close(case.run(), 2 * case.product)


def test_arrays_of_pointers(lt, random):
    case = Case(lt, random, orders=("ROW", "COL", "COL", "ROW"), indirect=True)
    assert_close(case.run(), case.sums)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
def test_no_terms(lt, random, dtype):
    case = Case(lt, random, dtype, shape=(M, N, 0))
    assert_close(case.run("RELU"), case.sums.clip(0))


def test_factors_on_the_device(lt, random):
    case = Case(lt, random)
    alpha, beta = numbers(random, (2, COUNT, M, 1), np.float32)
    for mode, expected in {
        "DEVICE": alpha[0, 0] * case.product + beta[0, 0] * case.c,
        "DEVICE_VECTOR": alpha[0] * case.product + beta[0] * case.c,
        "ALPHA_DEVICE_VECTOR_BETA_ZERO": alpha[0] * case.product,
    }.items():
        case.alpha, case.beta = lt.device(alpha), lt.device(beta)
        assert_close(case.run(POINTER_MODE=f"CUBLASLT_POINTER_MODE_{mode}"), expected, mode)
    case.beta, mode = np.float32([5]), "CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"
    got = case.run(POINTER_MODE=mode, ALPHA_VECTOR_BATCH_STRIDE=np.int64(M))
    assert_close(got, alpha * case.product + 5 * case.c)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
class TestEpilogues:
    def test_bias_and_activations(self, lt, random, dtype):
        case, bias = Case(lt, random, dtype, operations="TN"), numbers(random, (COUNT, M), dtype)
        _memory, attributes = vector(lt, bias)
        x, biased = case.sums, case.sums + wide(bias)[..., None]
        for epilogue, expected in {
            "BIAS": biased,
            "RELU": x.clip(0),
            "RELU_BIAS": biased.clip(0),
            "GELU": gelu(x),
            "GELU_BIAS": gelu(biased),
        }.items():
            assert_close(case.run(epilogue, **attributes), expected, epilogue)

    def test_gelu_forward_and_back(self, lt, random, dtype):
        case, aux = Case(lt, random, dtype), lt.device(np.zeros((COUNT, N, 40), dtype))
        assert_close(case.run("GELU_AUX", **auxiliary(aux, 40)), gelu(case.sums))
        kept = aux.get().mT[:, :M]
        assert_close(kept, case.sums)
        slope = (gelu(wide(kept) + 1e-6) - gelu(wide(kept) - 1e-6)) / 2e-6
        self.check_gradient(Case(lt, random, dtype), "DGELU", slope, auxiliary(aux, 40), dtype)

    def test_relu_forward_and_back(self, lt, random, dtype):
        case, aux = Case(lt, random, dtype), lt.device(np.zeros((COUNT, N, 16), np.uint8))
        assert_close(case.run("RELU_AUX", **auxiliary(aux, 128)), case.sums.clip(0))
        bits = np.unpackbits(aux.get(), axis=-1, bitorder="little").mT[:, :M]
        assert (bits == (case.sums > 0)).all()
        self.check_gradient(Case(lt, random, dtype), "DRELU", bits, auxiliary(aux, 128), dtype)

    def test_what_is_kept_includes_the_bias(self, lt, random, dtype):
        case, bias = Case(lt, random, dtype), numbers(random, (COUNT, M), dtype)
        _memory, attributes = vector(lt, bias)
        x, aux = case.sums + wide(bias)[..., None], lt.device(np.zeros((COUNT, N, 40), dtype))
        assert_close(case.run("GELU_AUX_BIAS", **auxiliary(aux, 40), **attributes), gelu(x))
        assert_close(aux.get().mT[:, :M], x)
        mask = lt.device(np.zeros((COUNT, N, 16), np.uint8))
        assert_close(case.run("RELU_AUX_BIAS", **auxiliary(mask, 128), **attributes), x.clip(0))
        assert (np.unpackbits(mask.get(), axis=-1, bitorder="little").mT[:, :M] == (x > 0)).all()

    def check_gradient(self, case, epilogue, slope, aux, dtype):
        assert_close(case.run(epilogue, **aux), case.sums * slope)
        gradient, attributes = vector(case.lt, np.zeros((COUNT, M), dtype))
        got = case.run(f"{epilogue}_BGRAD", **aux, **attributes)
        assert_close(got, case.sums * slope)
        assert_close(gradient.get(), wide(got).sum(2))


def test_gradients_of_the_operands(lt, random):
    case = Case(lt, random, operations="NT", shape=(M, N, 19))
    for epilogue, expected in {"BGRADA": case.a.sum(2), "BGRADB": case.b.sum(1)}.items():
        gradient, attributes = vector(lt, np.zeros(expected.shape, np.float32))
        assert_close(case.run(epilogue, **attributes), case.sums)
        assert_close(gradient.get(), expected)


def test_sums_are_rounded_only_after_the_bias(lt, random):
    case = Case(lt, random, bfloat16, shape=(1, 1, 2))
    case.A = Batch(lt, np.array([[[1024, 1]]] * COUNT, bfloat16))
    case.B, case.beta = Batch(lt, np.ones((COUNT, 2, 1), bfloat16)), np.float32([0])
    bias = lt.device(np.float32([-2048]))
    assert (case.run("BIAS", BIAS_POINTER=bias, BIAS_DATA_TYPE="CUDA_R_32F") == 2).all()


@pytest.mark.parametrize("operations", ["NN", "NT"])
def test_a_small_workspace_takes_a_panel_at_a_time(lt, random, operations):
    case = Case(lt, random, bfloat16, shape=(3, 1030, 2), operations=operations)
    workspace = lt.device(np.full((1025, 3), np.nan, np.float32))
    assert_close(case.run("RELU", workspace=(workspace, 1024 * 3 * 4)), case.sums.clip(0))
    assert np.isnan(workspace.get()).all(axis=1).nonzero()[0].tolist() == [1024]


def test_a_cublas_handle_serves_and_keeps_its_settings(lt, random):
    case, handle, found = Case(lt, random), lt.cublas_handle, ctypes.c_size_t()
    lt.cublas.cublasSetPointerMode_v2(handle, 1)
    per_thread = ctypes.c_void_p(2)
    assert_close(case.run(handle=handle, stream=per_thread), case.sums)
    lt.cublas.cublasGetStream_v2(handle, ctypes.byref(found))
    assert found.value == 0
    lt.cublas.cublasGetPointerMode_v2(handle, ctypes.byref(found))
    assert found.value == 1


def test_threads_share_a_handle(lt, random):
    cases = [Case(lt, random, bfloat16) for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda case: case.run("RELU", stream=ctypes.c_void_p(2)), cases)
    for case, got in zip(cases, results, strict=True):
        assert_close(got, case.sums.clip(0))


def test_a_graph_replays_a_product_and_its_epilogue(lt, random):
    case, cuda = Case(lt, random, bfloat16), lt.runtime
    stream, graph, executable = (ctypes.c_void_p() for _ in range(3))
    cuda.cudaStreamCreate(ctypes.byref(stream))
    cuda.cudaStreamBeginCapture(stream, 0)
    status = case.start(stream=stream, EPILOGUE="CUBLASLT_EPILOGUE_GELU")
    assert (cuda.cudaStreamEndCapture(stream, ctypes.byref(graph)), status) == (0, SUCCESS)
    assert (case.D.get() == 1).all()
    assert cuda.cudaGraphInstantiate(ctypes.byref(executable), graph, ctypes.c_size_t(0)) == 0
    assert cuda.cudaGraphLaunch(executable, stream) == 0
    assert_close(case.D.get(), gelu(case.sums))


@pytest.mark.parametrize("order", ["ROW", *TILE_ROWS])
def test_transform_changes_order_and_type(lt, random, order):
    a, b = numbers(random, (COUNT, 35, 41), np.int8), numbers(random, (COUNT, 41, 35), np.float16)
    A, B, C = Batch(lt, a, order), Batch(lt, b), Batch(lt, np.zeros(b.shape, np.float32), order)
    descriptor = lt.describe("MatrixTransformDesc", "CUDA_R_32F", TRANSA="CUBLAS_OP_T")
    two, three, zero = np.float32([[2], [3], [0]])
    assert lt.MatrixTransform(descriptor, two, *A, three, *B, *C, None) == SUCCESS
    assert_close(C.get(), 2 * a.mT + 3 * wide(b))
    assert lt.MatrixTransform(descriptor, two, *A, zero, None, None, *C, None) == SUCCESS
    assert_close(C.get(), 2 * a.mT)
