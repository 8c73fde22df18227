"""Programs that link libcublas, and its choice of back end."""

import json
from pathlib import Path

import pytest

from tests import harness

PRODUCT = Path(__file__).with_name("product.c")


@pytest.fixture(scope="module")
def program(toolkit, tmp_path_factory):
    output, libraries = tmp_path_factory.mktemp("cublas") / "product", toolkit / "lib64"
    flags = ["-std=c99", "-Wall", "-Werror", "-I", toolkit / "include", f"-Wl,-rpath,{libraries}"]
    harness.run(
        "gcc", *flags, PRODUCT, "-L", libraries, "-lcublas", "-lcudart", "-o", output, check=True
    )
    return output


def run(target, program, **env):
    done = harness.run_on(target, program, env=env, check=True)
    assert done.stdout == "PASS\n"
    return done.stderr


@pytest.mark.builtin
def test_the_built_in_kernels_are_announced_in_one_line(program, device):
    (line,) = run(device, program).splitlines()
    assert "rocBLAS" in line and "built-in kernels" in line
    assert run(device, program, KERMES_LIBRARIES="builtin") == ""


@pytest.mark.rocm
def test_the_trace_shows_rocblas_kernels(program, device, tmp_path):
    assert run(device, program, KERMES_TRACE=tmp_path / "trace") == ""
    kernels = [json.loads(line)["kernel"] for line in (tmp_path / "trace").read_text().splitlines()]
    assert any(kernel.startswith("Cijk_") for kernel in kernels)


@pytest.mark.rocm
def test_a_rocblas_without_kernels_for_the_gpu_is_detected(program):
    assert "has no kernels for gfx942" in run("gfx942", program)


@pytest.mark.builtin
def test_cmake_finds_cublas_for_cpp(toolkit, device, tmp_path):
    (tmp_path / "product.cpp").write_text(PRODUCT.read_text())
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(product CXX)\n"
        "find_package(CUDAToolkit REQUIRED)\nadd_executable(product product.cpp)\n"
        "target_link_libraries(product CUDA::cublas CUDA::cudart_static)\n"
    )
    build = tmp_path / "build"
    harness.run("cmake", "-S", tmp_path, "-B", build, f"-DCUDAToolkit_ROOT={toolkit}", check=True)
    harness.run("cmake", "--build", build, check=True)
    run(device, build / "product")
