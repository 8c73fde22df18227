"""The generators that need rocRAND."""

import ctypes
import re
from ctypes import byref, c_void_p

import numpy as np
import pytest
from scipy import stats

from libmap.curand.api import CURAND
from tests.libs.curand import driver, fits, oracle
from tests.libs.header_checks import assertions, compiles, rocms_folder

pytestmark = pytest.mark.rocm


def test_the_binding_is_rocms(tmp_path):
    ours = (CURAND.folder / "rocrand_api.h").read_text()
    functions = "\n".join(re.findall(r"^rocrand_status \w+\([^;]*;", ours, re.M))
    text = f'#include <rocrand/rocrand.h>\n{assertions(ours)}extern "C" {{\n{functions}\n}}'
    compiles(text, "-D__HIP_PLATFORM_AMD__", "-I", rocms_folder(tmp_path, "rocrand", "hip"))


@pytest.mark.parametrize("name, form, bits", [("sobol32", "", 32), ("sobol64", "LongLong", 64)])
def test_sobol_points_are_scipys(create, name, form, bits):
    points = create(name, dimensions=50)(form, 50 * 128).reshape(50, 128)
    expected = stats.qmc.Sobol(50, scramble=False).random(128)
    np.testing.assert_array_equal(points.T / 2.0**bits, expected)


@pytest.mark.parametrize("bits, form", [(32, ""), (64, "LongLong")])
def test_scrambled_points_are_even_and_come_from_the_tables(curand, create, bits, form):
    points = create(f"scrambled{bits}", dimensions=9)(form, 9 * 256).reshape(9, 256)
    assert (np.sort(points >> bits - 8) == np.arange(256)).all()
    constants = c_void_p()
    assert curand[f"curandGetScrambleConstants{bits}"](byref(constants)) == 0
    assert points[:, 0].tobytes() == ctypes.string_at(constants, 9 * bits // 8)
    vectors = driver.direction_vectors(curand, bits, scrambled=True)
    np.testing.assert_array_equal(points[:, 0] ^ points[:, 1], vectors[:9, 0])


def test_sobol_poisson_numbers_are_quantiles(on_host):
    uniform = on_host("sobol32", offset=1)("UniformDouble", 999)
    counts = on_host("sobol32", offset=1)("Poisson", 999, 70.5)
    np.testing.assert_array_equal(counts, stats.poisson.ppf(uniform, 70.5))


@pytest.mark.parametrize(
    "name, where",
    [
        ("mtgp32", "on_host"),
        ("mtgp32", "on_device"),
        pytest.param("mt19937", "on_host", marks=pytest.mark.long),
    ],
)
def test_a_twister_gives_each_distribution(request, name, where):
    generator, count = request.getfixturevalue(where)(name, seed=3), 5001
    fits.assert_fits(generator("", count) / 2**32, stats.uniform)
    for suffix in ("", "Double"):
        fits.assert_fits(generator(f"Uniform{suffix}", count), stats.uniform)
        fits.assert_fits(generator(f"Normal{suffix}", count, 2, 3), stats.norm(2, 3))
        logarithms = np.log(generator(f"LogNormal{suffix}", count, 1, 0.5))
        fits.assert_fits(logarithms, stats.norm(1, 0.5))
    for mean in (4, 9000):
        fits.assert_poisson(generator("Poisson", count, mean), mean)
    assert generator.set("offset", 1) == driver.TYPE_ERROR
    assert generator.set("ordering", driver.SEEDED) == driver.OUT_OF_RANGE


def test_mtgp32_follows_its_seed_on_host_and_device(on_host, on_device):
    numbers = on_device("mtgp32", seed=7)("", 999)
    np.testing.assert_array_equal(numbers, on_host("mtgp32", seed=7)("", 999))
    assert (numbers != on_host("mtgp32", seed=8)("", 999)).all()


def test_a_graph_takes_mtgp32_once_it_is_seeded(on_device, runtime):
    stream, graph, launchable = c_void_p(), c_void_p(), c_void_p()
    assert not runtime.cudaStreamCreate(byref(stream))
    generator, memory = on_device("mtgp32", stream=stream.value), driver.Memory(7, "u4", runtime)
    for expected in (driver.NOT_SUPPORTED, 0):
        assert not runtime.cudaStreamBeginCapture(stream, 0)
        assert generator.fill("", memory, 7) == expected
        assert not runtime.cudaStreamEndCapture(stream, byref(graph))
        assert not generator.set("seeds")
    assert not runtime.cudaGraphInstantiate(byref(launchable), graph, ctypes.c_ulonglong(0))
    numbers = set()
    for _ in range(2):
        assert not runtime.cudaGraphLaunch(launchable, stream)
        numbers |= set(memory.get())
    assert len(numbers) == 14


@pytest.mark.nvidia
@pytest.mark.parametrize("bits", [32, 64])
def test_the_plain_vectors_are_nvidias(curand, bits):
    expected = driver.direction_vectors(oracle.library(), bits)
    np.testing.assert_array_equal(driver.direction_vectors(curand, bits), expected)
