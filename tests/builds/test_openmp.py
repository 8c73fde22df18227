"""OpenMP in the host code of CUDA files runs on gcc's runtime, however the program is linked."""

import shutil
from pathlib import Path

import pytest

from tests import harness

SOURCES = Path(__file__).with_name("openmp")
SETTINGS = {"OMP_NUM_THREADS": 4, "OMP_SCHEDULE": "guided,3", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture(scope="module", params=["-O0", pytest.param("-O3", marks=pytest.mark.slow)])
def objects(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("openmp")
    flags = ("-c", request.param, "-Xcompiler", "-fopenmp")
    sources = ("main.cu", "by_gcc.cpp")
    return [harness.build(SOURCES / name, folder / f"{name}.o", *flags) for name in sources]


@pytest.mark.parametrize("link", ["nvcc -Xcompiler -fopenmp", "nvcc -lgomp", "g++ -fopenmp"])
def test_constructs_give_their_values_on_one_runtime(objects, link, toolkit, tmp_path):
    linker, *flags = link.split()
    command = [shutil.which(linker, path=toolkit / "bin") or linker, *objects, *flags]
    runtime = [f"-L{toolkit}/lib64", "-lcudart_static", "-ldl"] if linker == "g++" else []
    harness.run(*command, *runtime, "-o", tmp_path / "program", check=True)
    harness.assert_passes(tmp_path / "program", env=SETTINGS, timeout=60)
    libraries = harness.run("ldd", tmp_path / "program", check=True).stdout
    assert "libgomp" in libraries
    assert "libomp" not in libraries


def test_a_construct_that_the_adapter_lacks_is_an_error(tmp_path):
    (tmp_path / "teams.cu").write_text("void g(); void f() {\n#pragma omp teams\ng(); }")
    done = harness.nvcc("-c", "-Xcompiler=-fopenmp", "teams.cu", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("teams.cu: error: ")
    assert "[unsupported-openmp]" in done.stderr
