"""Our headers against NVIDIA's, and our binding against AMD's."""

import re

import pytest

from libmap.cublas import headers
from libmap.cublas.api import CUBLAS
from tests.libs.cublas import driver
from tests.libs.header_checks import assertions, compiles, nvidias_folders, rocms_folder


def test_every_function_is_exported(blas):
    assert len(CUBLAS.functions) == 590
    assert all(hasattr(blas.library, name) for name in CUBLAS.functions)


def test_values_and_signatures_are_nvidias(toolkit):
    cublas, runtime = nvidias_folders("nvidia-cublas", "cublas_v2.h")
    header, ours = cublas / "cublas_v2.h", toolkit / "include" / "kermes"
    # A function with C linkage cannot be declared again with another signature.
    declarations = "".join(f"{each.declare(name)};\n" for name, each in driver.signatures().items())
    uses = "".join(f"using ::{name};\n" for name in CUBLAS.functions)
    text = f'#include <cublasXt.h>\n{uses}extern "C" {{\n{declarations}}}\n'
    for name in ("cublas_types.h", "cublasxt_helpers.h"):
        text += assertions((ours / name).read_text())
    compiles(text, "-I", cublas, "-I", runtime)
    theirs, mine = (
        set(re.findall(r"#define (cublas\w+) (\w+)", path.read_text()))
        for path in (header, ours / "cublas_names.h")
    )
    # Theirs also renames some functions that do not exist, such as cublasSrotg_64.
    assert mine == {(name, symbol) for name, symbol in theirs if symbol in CUBLAS.functions}


@pytest.mark.rocm
def test_the_binding_is_rocms(tmp_path):
    ours = (CUBLAS.folder / "rocblas_api.h").read_text()
    functions = ours[ours.index("#ifdef __cplusplus") :] + headers.files()["rocblas_routines.h"]
    text = f"#include <rocsolver/rocsolver.h>\n{assertions(ours)}{functions}"
    compiles(text, "-I", rocms_folder(tmp_path, "rocblas", "rocsolver"))
