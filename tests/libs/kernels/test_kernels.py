"""The libraries' own kernels: how they are compiled and launched, and cuBLAS's at their limits."""

import shutil
from pathlib import Path

import pytest

from kermes_cli import toolkit
from tests import harness

pytestmark = pytest.mark.builtin

BUILT_IN = {"KERMES_LIBRARIES": "builtin"}


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    output = tmp_path_factory.mktemp("kernels") / "scenarios"
    return harness.build(Path(__file__).with_name("scenarios.cu"), output, "-lcublas")


@pytest.mark.parametrize(
    "name",
    [
        "long_vectors",
        "extreme_norms",
        "zero_increments",
        "products_of_several_tiles",
        "triangles_of_several_tiles",
        "zero_factors_on_the_device",
        "wide_matrix",
    ],
)
def test_results(scenarios, name):
    harness.assert_passes(scenarios, name, env=BUILT_IN)


def test_threads_share_the_kernels_on_two_devices_and_after_a_reset(scenarios):
    done = harness.run_on("gfx942:2", scenarios, "threads_devices_and_reset", env=BUILT_IN)
    assert (done.stdout, done.stderr) == ("PASS\n", "")


def test_the_users_compiler_settings_do_not_reach_the_kernels():
    command = (toolkit.ensure() / "bin" / "kermes-service", "kernels", "cublas/builtin/givens.cu")
    settings = {"NVCC_APPEND_FLAGS": "--no-such-flag", "KERMES_ARCH": "gfx0"}
    assert "rotmg" in harness.run(*command, "", input="", env=settings, check=True).stdout


def test_a_library_that_cannot_compile_says_so_once(scenarios, tmp_path):
    libraries = toolkit.ensure() / "lib64"
    copy = shutil.copy(libraries / "libcublas.so.12", tmp_path)
    settings = {**BUILT_IN, "LD_PRELOAD": copy, "LD_LIBRARY_PATH": libraries}
    done = harness.run_on("gfx1100", scenarios, "no_compiler", env=settings)
    assert done.stdout == "PASS\n"
    [line] = done.stderr.splitlines()
    assert "cannot compile the built-in kernels" in line
    assert "outside a kermes toolkit" in line
