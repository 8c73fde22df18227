"""The headers, the handle and the descriptors. Most of this needs no rocSPARSE."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pytest

from libmap.cusparse import headers
from libmap.cusparse.api import CUSPARSE
from tests import harness
from tests.libs.cusparse.driver import INVALID_VALUE, NOT_INITIALIZED, NOT_SUPPORTED
from tests.libs.header_checks import (
    assertions,
    compiles,
    compiles_as_c,
    nvidias_folders,
    rocms_folder,
)

I32, I64, FLOAT, DOUBLE = 2, 3, 0, 1
DESCRIPTIONS = {
    "DnVec": ("DnVec", [5, 0x100, DOUBLE]),
    "DnMat": ("DnMat", [3, 4, 6, 0x100, DOUBLE, 2]),
    "SpVec": ("SpVec", [9, 4, 0x200, 0x100, I64, 1, DOUBLE]),
    "Csr": ("SpMat", [5, 6, 7, 0x300, 0x200, 0x100, I64, I32, 1, DOUBLE]),
    "Csc": ("SpMat", [5, 6, 7, 0x300, 0x200, 0x100, I64, I32, 1, DOUBLE]),
    "Coo": ("SpMat", [5, 6, 7, 0x300, 0x200, 0x100, I64, 1, DOUBLE]),
}


def outputs(sparse, name, *arguments, count=1):
    places = np.zeros((count, 1), np.int64)
    sparse.run(name, *arguments, *places)
    return places.ravel().tolist()


def test_the_header_is_c_and_every_function_is_exported(sparse, toolkit):
    compiles_as_c(toolkit, "#include <cusparse_v2.h>")
    assert all(hasattr(sparse.library, name) for name in CUSPARSE.functions)


def test_values_and_signatures_are_nvidias(toolkit):
    library, runtime = nvidias_folders("nvidia-cusparse-cu12", "cusparse.h")
    text = "#include <cusparse.h>\n"
    for name, row in CUSPARSE.functions.items():
        text += f'using ::{name};\nextern "C" {row.prototype.declare(name)};\n'
    text += assertions((toolkit / "include" / CUSPARSE.header).read_text())
    compiles(text, "-I", library, "-I", runtime)


@pytest.mark.rocm
def test_the_binding_is_rocms(tmp_path):
    ours = (CUSPARSE.folder / "rocsparse_functions.h").read_text().partition('types.h"')[2]
    ours += headers.files()["rocsparse_routines.h"]
    text = f"""
        #include <rocsparse/rocsparse.h>
        #include <type_traits>
        {assertions((CUSPARSE.folder / "rocsparse_types.h").read_text())}
        using cuComplex = rocsparse_float_complex;
        using cuDoubleComplex = rocsparse_double_complex;
        namespace ours {{ {ours} }}
        template <class T> struct Plain {{ using Type = T; }};
        template <class T> struct Plain<const T*> {{ using Type = T*; }};
        template <class R, class... P> auto plain(R (*)(P...)) -> R (*)(typename Plain<P>::Type...);
    """
    for name in re.findall(r"(rocsparse_\w+)\(", ours):
        text += f"static_assert(std::is_same_v<decltype(plain({name})), "
        text += f"decltype(plain(ours::{name}))>);\n"
    compiles(text, "-D__HIP_PLATFORM_AMD__", "-I", rocms_folder(tmp_path, "rocsparse", "hip"))


def test_the_handle(sparse):
    assert outputs(sparse, "GetVersion") == [12510]
    assert [outputs(sparse, "GetProperty", part) for part in range(3)] == [[12], [5], [10]]
    handle = sparse.make("Create")
    sparse.SetStream(handle, 2)
    sparse.SetPointerMode(handle, "POINTER_MODE_DEVICE")
    assert sparse.status("SetPointerMode", handle, 2) == INVALID_VALUE
    assert outputs(sparse, "GetStream", handle) == [2]
    assert outputs(sparse, "GetPointerMode", handle) == [1]
    sparse.Destroy(handle)
    assert sparse.status("Xcsr2coo", None, None, 0, 0, None, 0) == NOT_INITIALIZED
    name, meaning = sparse.library.cusparseGetErrorName, sparse.library.cusparseGetErrorString
    name.restype = meaning.restype = ctypes.c_char_p
    for status, value in sparse.enums.items():
        assert not status.startswith("STATUS_") or name(value).decode() == f"CUSPARSE_{status}"
    assert meaning(12) == meaning(-1) != meaning(0)


@pytest.mark.parametrize(
    "name, last", [("Type", 3), ("FillMode", 1), ("DiagType", 1), ("IndexBase", 1)]
)
def test_a_matrix_descriptor(sparse, name, last):
    descr = sparse.make("CreateMatDescr")
    assert sparse.status(f"GetMat{name}", descr) == 0
    sparse.run(f"SetMat{name}", descr, last)
    assert sparse.status(f"SetMat{name}", descr, last + 1) == INVALID_VALUE
    assert sparse.status(f"GetMat{name}", descr) == last
    sparse.DestroyMatDescr(descr)


@pytest.mark.parametrize("const", ["", "Const"])
@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_an_operand_gives_back_its_description(sparse, name, const):
    struct, fields = DESCRIPTIONS[name]
    descr = sparse.make(f"Create{const}{name}", *fields)
    assert outputs(sparse, f"{const}{name}Get", descr, count=len(fields)) == fields
    sparse.run(f"{struct}SetValues", descr, 0x400)
    assert outputs(sparse, f"{const}{struct}GetValues", descr) == [0x400]
    sparse.run(f"Destroy{struct}", descr)
    for at in (at for at, value in enumerate(fields) if value < 0x100):
        bad = [*fields[:at], -1, *fields[at + 1 :]]
        assert sparse.status(f"Create{const}{name}", ctypes.byref(descr), *bad) == INVALID_VALUE


def test_the_settings_of_operands(sparse):
    A, B = (sparse.make(f"Create{name}", *DESCRIPTIONS[name][1]) for name in ("Csc", "DnMat"))
    assert outputs(sparse, "SpMatGetFormat", A) == [sparse.enums["FORMAT_CSC"]]
    assert outputs(sparse, "SpMatGetIndexBase", A) == outputs(sparse, "SpMatGetStridedBatch", A)
    assert sparse.status("CsrSetPointers", A, None, None, None) == INVALID_VALUE
    value = np.ones(1, np.int32)
    sparse.SpMatSetAttribute(A, "SPMAT_DIAG_TYPE", value, 4)
    assert sparse.status("SpMatSetAttribute", A, "SPMAT_FILL_MODE", value, 8) == INVALID_VALUE
    for attribute, expected in (("SPMAT_FILL_MODE", 0), ("SPMAT_DIAG_TYPE", 1)):
        sparse.SpMatGetAttribute(A, attribute, value, 4)
        assert value == expected
    sparse.DnMatSetStridedBatch(B, 3, 40)
    assert sparse.status("DnMatSetStridedBatch", B, 0, 40) == INVALID_VALUE
    assert outputs(sparse, "DnMatGetStridedBatch", B, count=2) == [3, 40]


def test_refused_functions_say_why(sparse, capfd):
    assert sparse.status("Ccsric02", 0, 0, *[None] * 5, 0, None) == NOT_SUPPORTED
    assert "cusparseCcsric02 is not supported: rocSPARSE conjugates" in capfd.readouterr().err


@pytest.mark.builtin
def test_without_rocsparse_a_call_names_the_package(sparse, capfd):
    assert sparse.status("Xcsr2coo", None, 0, 0, None, 0) == NOT_SUPPORTED
    assert "Install the package rocsparse" in capfd.readouterr().err


@pytest.mark.rocm
def test_streams_and_graphs(device, tmp_path):
    source = Path(__file__).with_name("streams.cu")
    program = harness.build(source, tmp_path / "streams", "-lcusparse", targets=[device])
    harness.assert_passes(program, targets=[device])
