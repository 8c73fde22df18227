"""Linking libcudnn from C, its versions and reports, and what it says on stderr."""

import ctypes
import re

import numpy as np
import pytest

from kermes.status import Unsupported
from libmap import generate
from libmap.cudnn.api import CUDNN
from tests import harness
from tests.libs.cudnn.driver import OUT
from tests.runtime import support

REFUSED = [name for name, row in CUDNN.functions.items() if isinstance(row.status, Unsupported)]
PROGRAM = """
#include <assert.h>
#include <cudnn.h>
#include <stdio.h>

void (*every_function[])(void) = {%s};

int main(void) {
  float values[2] = {1, -2}, factor = 3, *memory;
  cudnnHandle_t handle;
  cudnnTensorDescriptor_t tensor;
  assert(!cudnnCreate(&handle) && !cudnnCreateTensorDescriptor(&tensor));
  assert(!cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 2, 1, 1));
  assert(!cudaMalloc((void**)&memory, sizeof values));
  assert(!cudaMemcpy(memory, values, sizeof values, cudaMemcpyDefault));
  for (int round = 0; round < 2; round++) {
    assert(!cudnnScaleTensor(handle, tensor, memory, &factor));
    %s
  }
  assert(!cudaMemcpy(values, memory, sizeof values, cudaMemcpyDefault));
  assert(values[0] == 9 && values[1] == -18);
  assert(!cudnnDestroyTensorDescriptor(tensor) && !cudnnDestroy(handle));
  puts("PASS");
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """A C program that links every function, and calls each refused one twice."""
    signatures = generate.signatures(CUDNN)
    addresses = ", ".join(f"(void (*)(void)){name}" for name in signatures)
    calls = [f"{name}({', '.join('0' * len(signatures[name].names))})" for name in REFUSED]
    checks = "\n".join(f"assert({call} == CUDNN_STATUS_NOT_SUPPORTED);" for call in calls)
    source = tmp_path_factory.mktemp("cudnn") / "program.c"
    source.write_text(PROGRAM % (addresses, checks))
    return support.host_build("gcc", source, source.with_suffix(""), "-lcudnn", "-lcudart")


def said_by(program, toolkit, device, **variables):
    done = harness.run_on(device, program, env={"LD_LIBRARY_PATH": toolkit / "lib64", **variables})
    assert done.stdout == "PASS\n", done.stderr
    return done.stderr


@pytest.mark.builtin
def test_every_function_links_and_a_refused_one_says_so_once(program, toolkit, device):
    said = said_by(program, toolkit, device, KERMES_LIBRARIES="builtin")
    assert re.findall(r"(cudnn\w+) is not supported: \w", said) == REFUSED
    assert "MIOpen" not in said


@pytest.mark.builtin
def test_one_line_says_that_miopen_is_absent(program, toolkit, device):
    lines = said_by(program, toolkit, device, KERMES_LIBRARIES="").splitlines()
    (notice,) = [line for line in lines if "MIOpen" in line]
    assert "cuDNN runs on slower built-in kernels" in notice


def test_versions(dnn):
    major, minor, patch = (
        dnn.GetProperty(part, OUT)
        for part in (0, 1, 2)  # MAJOR_VERSION to PATCH_LEVEL
    )
    assert major == 9
    assert dnn.library.cudnnGetVersion() == major * 10000 + minor * 100 + patch
    assert dnn.library.cudnnGetCudartVersion() == 12090
    assert dnn.library.cudnnGetMaxDeviceVersion() >= 860
    assert dnn.status("GetProperty", 3, OUT) == "INVALID_VALUE"
    for name in (name for name in CUDNN.functions if name.endswith("VersionCheck")):
        assert dnn.status(name.removeprefix("cudnn")) == "SUCCESS"


def test_each_status_has_its_name(dnn):
    name_of = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)(("cudnnGetErrorString", dnn.library))
    for name in dnn.enums["cudnnStatus_t"]:
        assert dnn.values[name_of(dnn.values[name]).decode()] == dnn.values[name]
    assert name_of(2000) == b"CUDNN_STATUS_BAD_PARAM"
    assert name_of(77) == b"CUDNN_UNKNOWN_STATUS"


def test_a_refusal_reaches_the_callback_and_the_last_error_string(dnn):
    heard = []
    kind = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
    callback = kind(lambda severity, data, _, message: heard.append((severity, data, message)))
    address, error = ctypes.cast(callback, ctypes.c_void_p), dnn.values["CUDNN_SEV_ERROR"]
    dnn.SetCallback(1 << error, ctypes.c_void_p(1234), address)
    try:
        assert dnn.GetCallback(OUT, OUT, OUT) == (1 << error, 1234, address.value)
        assert dnn.status("SetConvolutionGroupCount", dnn.descriptor("Convolution"), 0) != "SUCCESS"
    finally:
        dnn.SetCallback(0, None, None)
    text = ctypes.create_string_buffer(200)
    dnn.library.cudnnGetLastErrorString(text, ctypes.c_size_t(len(text)))
    assert re.match(b"cudnnSetConvolutionGroupCount: .*groups > 0", text.value)
    assert heard == [(error, 1234, text.value)]
    dnn.library.cudnnGetLastErrorString(text, ctypes.c_size_t(len(text)))
    assert text.value == b""


@pytest.mark.parametrize("beta", [0.0, 1.0])
def test_work_waits_its_turn_on_the_handles_stream(dnn, beta):
    """Each stream first sets x, behind a long memset. Work on another stream would be too early."""
    runtime, handle = dnn.runtime, dnn.Create(OUT)
    x, y = (dnn.tensor(np.full((1, 2, 1, 1), value, np.float32)) for value in (np.nan, 0))
    w, size = dnn.filter(np.ones((2, 2, 1, 1), np.float32)), ctypes.c_size_t(1 << 22)
    settings = 0, 0, 1, 1, 1, 1, "CROSS_CORRELATION", "DATA_FLOAT"
    convolution = dnn.descriptor("Convolution", *settings, setter="SetConvolution2dDescriptor")
    ballast, expected = dnn.allocate(size.value), 0
    for value in (1.0, 2.0, 3.0):
        stream, non_blocking = ctypes.c_void_p(), 1
        assert runtime.cudaStreamCreateWithFlags(ctypes.byref(stream), non_blocking) == 0
        dnn.SetStream(handle, stream)
        assert dnn.GetStream(handle, OUT) == stream.value
        source = dnn.array(np.full(2, value, np.float32))
        assert runtime.cudaMemsetAsync(ballast, 0, size, stream) == 0
        assert runtime.cudaMemcpyAsync(x.data, source.data, ctypes.c_size_t(8), 4, stream) == 0
        dnn.ConvolutionForward(handle, 1.0, *x, *w, convolution, 0, None, 0, beta, *y)
        assert dnn.QueryRuntimeError(handle, OUT, "ERRQUERY_BLOCKING", None) == 0
        expected = 2 * value + beta * expected
        assert (y.get() == expected).all()
        assert runtime.cudaStreamDestroy(stream) == 0
    dnn.Destroy(handle)
