"""Hardware or the software GPU, and which HIP."""

import json
import sys

import pytest

from runtime_shim import build
from tests import harness
from tests.runtime import support

NO_DEVICE = "status 100: no CUDA-capable device is detected\n"
DISPLAY, ACCELERATOR, AUDIO = "0x030000", "0x120000", "0x040300"

# Starts HIP on the software GPU as another library might, so the core takes it for hardware.
AS_IF_HARDWARE = """
import ctypes, os, sys
toolkit, plugin, trace = sys.argv[1:]
ctypes.CDLL(toolkit + "/lib64/gfxsim/libhsa-runtime64.so.1")
hip = ctypes.CDLL(toolkit + "/toolchain/lib/libamdhip64.so.6")
value = ctypes.c_void_p()
assert hip.hipMalloc(ctypes.byref(value), 4) == hip.hipMemset(value, 0, 4) == 0
os.environ.update(KERMES_DEVICE="hardware", KERMES_TRACE=trace)
attributes = (ctypes.c_int * 6)()
assert ctypes.CDLL(toolkit + "/lib64/libcudart.so").cudaPointerGetAttributes(attributes, value) == 0
print(ctypes.CDLL(plugin).advanced(value), attributes[0])
"""


@pytest.fixture(scope="module")
def find_gpu(tmp_path_factory):
    output = tmp_path_factory.mktemp("runtime") / "find_gpu"
    return support.host_build("g++", support.PROGRAMS / "find_gpu.cpp", output, "-I", build.CORE)


@pytest.fixture
def no_gpu(find_gpu):
    if harness.run(find_gpu, "", check=True).stdout.startswith("yes"):
        pytest.skip("this machine has an AMD GPU")


@pytest.mark.parametrize(
    "vendor, kind, files, verdict",
    [
        ("0x10de", DISPLAY, [], "no: this machine has no AMD GPU"),
        ("0x1002", AUDIO, [], "no: this machine has no AMD GPU"),
        ("0x1002", DISPLAY, [], "yes: /dev/kfd is missing"),
        ("0x1002", ACCELERATOR, ["kfd"], "yes: no /dev/dri/renderD* can be opened"),
        ("0x1002", ACCELERATOR, ["kfd", "dri/renderD128"], "yes: HIP shows no device"),
    ],
)
def test_a_gpu_that_cannot_be_opened_has_its_cause_named(
    find_gpu, tmp_path, vendor, kind, files, verdict
):
    device = "sys/bus/pci/devices/0000:03:00.0"
    contents = {f"{device}/vendor": vendor, f"{device}/class": kind}
    for name, text in (contents | {f"dev/{name}": "" for name in files}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert harness.run(find_gpu, tmp_path, check=True).stdout.startswith(verdict)


def test_the_software_gpu_is_silent_when_asked_for(round_trip):
    done = harness.run_on("gfx942:3", round_trip, check=True)
    assert (done.stdout, done.stderr) == ("3 of Simulated AMD Instinct MI300X, 42\n", "")


def test_without_a_gpu_the_software_one_says_so(round_trip, no_gpu):
    done = harness.run(round_trip, env={"KERMES_DEVICE": ""}, check=True)
    (line,) = done.stderr.splitlines()
    assert "software GPU" in line and done.stdout.startswith("1 of Simulated")


def test_a_query_prints_nothing_that_cmake_would_take_for_an_architecture(build, no_gpu):
    program = build(
        "#include <cstdio>\n"
        "int main() {\n"
        "  int count;\n"
        "  cudaDeviceProp found;\n"
        "  if (cudaGetDeviceCount(&count) || cudaGetDeviceProperties(&found, 0)) return 1;\n"
        '  printf("%d%d", found.major, found.minor);\n'
        "}\n"
    )
    done = harness.run(program, env={"KERMES_DEVICE": ""}, check=True)
    assert (done.stdout + done.stderr).isdigit()


def test_asking_for_missing_hardware_never_falls_back(round_trip, no_gpu):
    done = harness.run(round_trip, env={"KERMES_DEVICE": "hardware"})
    assert done.stdout == NO_DEVICE and "this machine has no AMD GPU" in done.stderr


@pytest.mark.parametrize("choice", ["gpu", "simulator", "sim:gfx1", "sim:gfx942:0", "sim:gfx942:x"])
def test_a_bad_choice_is_named(round_trip, choice):
    done = harness.run(round_trip, env={"KERMES_DEVICE": choice})
    (line,) = done.stderr.splitlines()
    assert done.stdout == NO_DEVICE and f"error: KERMES_DEVICE={choice}:" in line


def test_rocm_path_comes_first_and_its_hip_is_checked(round_trip, tmp_path):
    (tmp_path / "lib").mkdir()
    library = tmp_path / "lib" / "libamdhip64.so.7"
    harness.run("gcc", "-shared", "-x", "c", "-", "-o", library, input="int nothing;", check=True)
    done = harness.run(round_trip, env={"KERMES_DEVICE": "hardware", "ROCM_PATH": tmp_path})
    assert done.stdout.startswith("status 35") and f"needs HIP 6 or 7: {library}" in done.stderr


@pytest.mark.parametrize("release, used", [("6.4.1", True), ("6.2.1", False), ("6.40.1", False)])
def test_the_software_gpu_takes_only_a_hip_that_it_knows(round_trip, tmp_path, release, used):
    library = tmp_path / "lib" / f"libamdhip64.so.{release}"
    library.parent.mkdir()
    library.with_name("libamdhip64.so.6").symlink_to(library)
    harness.run("gcc", "-shared", "-x", "c", "-", "-o", library, input="int nothing;", check=True)
    done = harness.run_on("gfx1100", round_trip, env={"ROCM_PATH": tmp_path})
    assert (str(library) in done.stderr, done.stdout.endswith("42\n")) == (used, not used)


def test_a_hip_that_is_loaded_already_is_shared_and_traced(toolkit, plugins, tmp_path):
    trace = tmp_path / "trace.json"
    script = [sys.executable, "-c", AS_IF_HARDWARE, toolkit, plugins[1], trace]
    assert harness.run_on("gfx1100", *script, check=True).stdout == "100 2\n"
    launch = json.loads(trace.read_text())
    assert "advance" in launch.pop("kernel") and launch == {"grid": [1, 1, 1], "block": [1, 1, 1]}
    summary = json.loads(trace.with_suffix(".json.summary").read_text())
    assert list(summary["kernels"].values()) == [{"launches": 1, "threads": 1}]
