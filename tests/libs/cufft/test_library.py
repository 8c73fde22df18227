"""What needs no transform: headers, handles, sizes and bad arguments."""

import ctypes
import re

import pytest

from libmap.cufft.api import CUFFT
from tests.libs.cufft import driver
from tests.libs.header_checks import (
    assertions,
    compiles,
    compiles_as_c,
    nvidias_folders,
    rocms_folder,
)

PACKED = None, 0, 0, None, 0, 0


def test_the_headers_are_c(toolkit):
    compiles_as_c(toolkit, "#include <cufftXt.h>\n")


def test_values_layouts_and_signatures_are_nvidias(toolkit):
    library, runtime = nvidias_folders("nvidia-cufft-cu12", "cufftXt.h")
    ours = "".join(path.read_text() for path in (CUFFT.folder / "include").glob("*.h"))
    declarations = "".join(
        f'using ::{name}; extern "C" {each.declare(name)};\n'
        for name, each in driver.signatures().items()
    )
    text = f"#include <cstddef>\n#include <cufftXt.h>\n{declarations}{assertions(ours)}"
    for body, name in re.findall(r"typedef struct \w+ {(.*?)} (\w+);", ours, re.DOTALL):
        text += f"struct Our{name} {{{body}}}; static_assert(sizeof(Our{name}) == sizeof({name}));"
        for field in re.findall(r"(\w+)(?:\[\w+\])?[,;]", body):
            text += f"static_assert(offsetof(Our{name}, {field}) == offsetof({name}, {field}));\n"
    compiles(text, "-I", library, "-I", runtime)


@pytest.mark.rocm
def test_the_binding_is_rocms(tmp_path):
    ours = (CUFFT.folder / "rocfft_api.h").read_text()
    functions = ours[ours.index("#ifdef __cplusplus") :]
    text = f"#include <rocfft/rocfft.h>\n{assertions(ours)}{functions}"
    compiles(text, "-I", rocms_folder(tmp_path, "rocfft"))


@pytest.mark.builtin
def test_a_plan_without_rocfft_names_the_package(fft, capfd):
    handle = ctypes.c_int()
    assert fft.Plan1d(ctypes.byref(handle), 8, "C2C", 1) == "NOT_SUPPORTED"
    assert "librocfft-dev" in capfd.readouterr().err
    assert fft.Destroy(handle) == "INVALID_PLAN"


def test_the_version_has_its_parts(fft):
    version, parts = ctypes.c_int(), [ctypes.c_int() for _ in range(3)]
    assert fft.GetVersion(ctypes.byref(version)) == "SUCCESS"
    assert all(fft.GetProperty(i, ctypes.byref(each)) == "SUCCESS" for i, each in enumerate(parts))
    assert version.value == 1000 * parts[0].value + 100 * parts[1].value + parts[2].value == 11401


def test_every_form_reports_the_same_size(fft):
    plan, size = fft.new("Create"), ctypes.c_size_t()
    for form, lengths, rest in (("1d", [40], [1]), ("2d", [9, 40], []), ("3d", [3, 9, 40], [])):
        many = len(lengths), lengths, *PACKED, "D2Z", 1
        typed = None, 0, 0, "CUDA_R_64F", None, 0, 0, "CUDA_C_64F", 1, ctypes.byref(size)
        assert fft.XtGetSizeMany(plan, *many[:2], *typed, "CUDA_C_64F") == "SUCCESS"
        assert size.value == fft.size(f"Estimate{form}", *lengths, "D2Z", *rest) > 0
        assert size.value == fft.size(f"GetSize{form}", plan, *lengths, "D2Z", *rest)
        assert size.value == fft.size("EstimateMany", *many)
        assert size.value == fft.size("GetSizeMany", plan, *many)
        assert size.value == fft.size("GetSizeMany64", plan, *many)
    assert fft.size("GetSizeMany64", plan, 1, [1 << 33], *PACKED, "C2C", 1) >= 8 << 33


@pytest.mark.parametrize(
    "arguments, status",
    [
        ((1, [0], *PACKED, "C2C", 1), "INVALID_SIZE"),
        ((1, [8], *PACKED, "C2C", -1), "INVALID_SIZE"),
        ((4, [2] * 4, *PACKED, "C2C", 1), "INVALID_SIZE"),
        ((3, [1 << 32] * 3, *PACKED, "C2C", 1), "INVALID_SIZE"),
        ((1, [8], [8], 1 << 62, 8, [8], 1, 8, "C2C", 1), "INVALID_SIZE"),
        ((1, None, *PACKED, "C2C", 1), "INVALID_VALUE"),
        ((1, [8], [8], 0, 8, [8], 1, 8, "C2C", 1), "INVALID_VALUE"),
        ((1, [8], [8], 1, 8, [8], 1, -8, "C2C", 2), "INVALID_VALUE"),
        ((2, [8, 8], [8, 8], 1, 64, [8, 4], 1, 64, "R2C", 1), "INVALID_VALUE"),
        ((1, [8], *PACKED, 7, 1), "INVALID_TYPE"),
    ],
)
def test_bad_plans_are_refused(fft, arguments, status):
    size = ctypes.byref(ctypes.c_size_t())
    assert fft.MakePlanMany64(fft.new("Create"), *arguments, size) == status


@pytest.mark.parametrize(
    "types, status",
    [
        (("R_32F", "R_32F", "C_32F"), "INVALID_TYPE"),
        (("C_16F", "C_32F", "C_32F"), "INVALID_TYPE"),
        (("C_16BF", "C_16BF", "C_16BF"), "NOT_SUPPORTED"),
    ],
)
def test_bad_types_are_refused(fft, types, status):
    source, target, execution = (f"CUDA_{each}" for each in types)
    sides = None, 0, 0, source, None, 0, 0, target
    assert fft.XtMakePlanMany(fft.new("Create"), 1, [8], *sides, 1, None, execution) == status


def test_a_handle_lives_until_it_is_destroyed(fft):
    plan, value = fft.new("Create"), ctypes.c_int64()
    jit = "NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT"
    assert fft.SetPlanPropertyInt64(plan, jit, 1) == "SUCCESS"
    assert fft.GetPlanPropertyInt64(plan, jit, ctypes.byref(value)) == "SUCCESS" and value.value
    assert fft.ResetPlanProperty(plan, jit) == "SUCCESS"
    assert fft.GetPlanPropertyInt64(plan, jit, ctypes.byref(value)) == "SUCCESS" and not value.value
    assert fft.ExecC2C(plan, None, None, driver.FORWARD) == "INVALID_PLAN"
    assert fft.XtSetGPUs(plan, 2, [0, 99]) == "INVALID_DEVICE"
    assert fft.Destroy(plan) == "SUCCESS"
    assert fft.Destroy(plan) == fft.SetStream(plan, None) == "INVALID_PLAN"


def test_a_callback_from_plain_host_code_is_refused_with_the_remedy(fft, capfd):
    assert fft.XtSetCallback(fft.new("Create"), None, "CB_LD_REAL", None) == "NOT_IMPLEMENTED"
    assert "-dc" in capfd.readouterr().err
