"""cuSOLVER's headers, settings, streams and refusals."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

from kermes.status import Unsupported
from libmap.cusolver.api import CUSOLVER
from tests import harness
from tests.libs.cusolver.driver import (
    INVALID_VALUE,
    LOWER,
    NOT_INITIALIZED,
    NOT_SUPPORTED,
    assert_near,
)
from tests.libs.header_checks import (
    assertions,
    compiles,
    compiles_as_c,
    rocms_folder,
    wheel_folder,
)

HEADERS = "".join(
    f"#include <cusolver{name}.h>\n" for name in ("Dn", "Rf", "Sp", "Sp_LOWLEVEL_PREVIEW")
)
DEFINITE = np.float32([[4, 2], [2, 5]])


def test_the_headers_are_c_and_declare_every_export(solver, toolkit):
    uses = ", ".join(CUSOLVER.functions)
    compiles_as_c(toolkit, f"{HEADERS}void* all[] = {{{uses}}};")
    assert all(hasattr(solver.library, name) for name in CUSOLVER.functions)


@pytest.mark.nvidia
def test_values_and_signatures_are_nvidias(toolkit):
    library = wheel_folder("nvidia-cusolver-cu12", "cusolverDn.h")
    rows = [(name, row.prototype) for name, row in CUSOLVER.functions.items() if row.prototype]
    # A function with C linkage cannot be declared again with another signature.
    declarations = "".join(f"using ::{name};\n{each.declare(name)};\n" for name, each in rows)
    types = "".join(path.read_text() for path in (CUSOLVER.folder / "include").rglob("*.h"))
    text = f'{HEADERS}extern "C" {{\n{declarations}}}\n{assertions(types)}'
    compiles(text, "-I", library, "-I", toolkit / "include")


@pytest.mark.rocm
def test_the_binding_is_rocms(tmp_path):
    ours = (CUSOLVER.folder / "rocsolver_api.h").read_text()
    functions = ours[ours.index("#ifdef __cplusplus") :]
    text = f"#include <rocsolver/rocsolver.h>\n{assertions(ours)}{functions}"
    compiles(text, "-I", rocms_folder(tmp_path, "rocblas", "rocsolver"))


def test_bad_arguments_are_reported_by_position(solver):
    A, info = solver.matrix(DEFINITE), solver.empty("i", 1)
    good = {"uplo": LOWER, "n": 2, "A": A, "info": info}
    for position, bad in enumerate([{"uplo": 2}, {"n": -1}, {"A": None}, {"ldA": 1}], 1):
        assert solver.call("DnSpotrf", **good | bad) == INVALID_VALUE
        assert info.get() == -position
    assert solver.call("DnSpotrf", **good, handle=None) == NOT_INITIALIZED
    assert solver.call("DnXpotrs", **good, nrhs=2, B=solver.matrix(np.eye(2))) == INVALID_VALUE
    assert solver.call("DnXpotrf", **good | {"n": 2**32 + 2, "ldA": 2**32 + 4}) == NOT_SUPPORTED
    assert solver.call("DnSpotrf_bufferSize", **good) == INVALID_VALUE
    assert (A.get() == DEFINITE).all()


def test_what_is_not_supported_says_so(solver, capfd):
    refused = [n for n, row in CUSOLVER.functions.items() if isinstance(row.status, Unsupported)]
    assert all(getattr(solver.library, name)() == NOT_SUPPORTED for name in refused)
    assert "cusolverDnXgeev is not supported" in capfd.readouterr().err


def test_settings_are_kept(solver):
    value, stream = np.zeros(1, "i"), np.zeros(1, "q")
    assert solver.library.cusolverGetVersion(value.ctypes) == 0 and value == 11705
    assert solver.library.cusolverGetProperty(1, value.ctypes) == 0 and value == 7
    for part in ("Sp", "Dn"):
        handle = solver.create(f"{part}Create")
        solver.run(f"{part}SetStream", handle=handle, stream=ctypes.c_void_p(2))
        solver.run(f"{part}GetStream", handle=handle, stream=stream)
        solver.run(f"{part}Destroy", handle=handle)
        assert stream == 2
    assert solver.call("DnSetDeterministicMode", mode=0) == INVALID_VALUE
    solver.run("DnSetDeterministicMode", mode=2)
    solver.run("DnGetDeterministicMode", mode=value)
    assert value == 2


@pytest.mark.parametrize("name", ["syevj", "gesvdj"])
def test_the_jacobi_forms_report_no_sweeps(solver, name):
    given = {"settings": solver.create(f"DnCreate{name.capitalize()}Info")}
    for setting in ("Tolerance", "MaxSweeps", "SortEig"):
        solver.run(f"DnX{name}Set{setting}", **given, tolerance=1e-7, sweeps=9, sorts=1)
    sweeps, residual = np.ones(1, "i"), np.ones(1)
    solver.run(f"DnX{name}GetSweeps", **given, sweeps=sweeps)
    solver.run(f"DnX{name}GetResidual", **given, residual=residual)
    solver.run(f"DnDestroy{name.capitalize()}Info", **given)
    assert sweeps == residual == 0


@pytest.mark.builtin
def test_without_rocsolver_the_package_is_named(solver, capfd):
    A = solver.matrix(DEFINITE)
    assert solver.call("DnSpotrf", uplo=LOWER, n=2, A=A, info=solver.empty("i", 1)) == NOT_SUPPORTED
    assert "Install the package rocsolver" in capfd.readouterr().err


@pytest.mark.builtin
def test_without_cxsparse_the_package_is_named(toolkit, device, tmp_path):
    for version in (3, 4):
        (tmp_path / f"libcxsparse.so.{version}").write_text("This hides the real one.")
    source, program = Path(__file__).with_name("order.c"), tmp_path / "order"
    flags = ["-I", toolkit / "include", "-L", toolkit / "lib64", f"-Wl,-rpath,{toolkit}/lib64"]
    harness.run("gcc", source, *flags, "-lcusolver", "-lcusparse", "-o", program, check=True)
    done = harness.run_on(device, program, env={"LD_LIBRARY_PATH": tmp_path})
    assert done.returncode == NOT_SUPPORTED and "Install the package suitesparse" in done.stderr


@pytest.mark.rocm
def test_work_goes_to_the_stream_and_is_refused_in_a_capture(solver):
    runtime, stream, graph = solver.runtime, ctypes.c_void_p(), ctypes.c_void_p()
    A, handle = solver.matrix(DEFINITE), solver.create("DnCreate")
    given = {"handle": handle, "uplo": LOWER, "n": 2, "A": A, "info": solver.empty("i", 1)}
    assert runtime.cudaStreamCreateWithFlags(ctypes.byref(stream), 1) == 0
    solver.run("DnSetStream", handle=handle, stream=stream)
    assert runtime.cudaStreamBeginCapture(stream, 0) == 0
    assert solver.call("DnSpotrf", **given) == NOT_SUPPORTED
    assert runtime.cudaStreamEndCapture(stream, ctypes.byref(graph)) == 0
    solver.run("DnSpotrf", **given)
    solver.run("DnSpotri", **given)
    assert_near(np.tril(A.get()), np.tril(np.linalg.inv(DEFINITE)))
    solver.run("DnDestroy", handle=handle)
