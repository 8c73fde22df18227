"""The built-in generators of libcurand."""

import json
import random
from ctypes import byref, c_size_t, c_ulonglong, c_void_p

import numpy as np
import pytest
from scipy import stats

from tests.libs.curand import driver, fits, oracle
from tests.libs.curand.driver import Generator, Memory

LINES = (oracle.HERE / "recorded" / "host_api.jsonl").read_text().splitlines()
RECORDED = {name: results for name, *results in map(json.loads, LINES)}


def case(name, where, *marks):
    backend = pytest.mark.rocm if name in oracle.SOBOL else pytest.mark.builtin
    return pytest.param(name, where, marks=[backend, *marks])


# Each form of each generator is a compilation of its own.
@pytest.mark.parametrize(
    "name, where",
    [
        *(case(name, "on_host") for name in RECORDED),
        *(case(name, "on_device", pytest.mark.long) for name in RECORDED),
    ],
)
def test_calls_give_the_recorded_results(request, name, where):
    results = oracle.ends(request.getfixturevalue(where)(name), name)
    for (form, *_), got, expected in zip(
        oracle.calls_of(name), results, RECORDED[name], strict=True
    ):
        driver.assert_same(form, got, expected)


@pytest.mark.builtin
@pytest.mark.parametrize("name", oracle.PSEUDO)
def test_the_device_agrees_with_the_host(on_host, on_device, name):
    settings = {"seed": 2**50 + 7, "offset": 4095, "ordering": driver.LEGACY}
    host, device = on_host(name, **settings), on_device(name, **settings)
    for count in (1, 2, 9001, 3, 270000):
        np.testing.assert_array_equal(device("", count), host("", count))


@pytest.mark.builtin
@pytest.mark.parametrize("name", oracle.PSEUDO)
def test_poisson_numbers_fit(on_host, name):
    generator = on_host(name, ordering=driver.LEGACY)
    for mean in (0.05, 1, 30, 2500.5, 400000):
        fits.assert_poisson(generator("Poisson", 50001, mean), mean)


@pytest.mark.builtin
def test_a_device_generator_changes_its_poisson_table(on_host, on_device):
    host, device = on_host("xorwow"), on_device("xorwow")
    for mean in (3, 3, 900, 3):
        np.testing.assert_array_equal(device("Poisson", 99, mean), host("Poisson", 99, mean))


@pytest.mark.builtin
@pytest.mark.parametrize("ordering", [driver.SEEDED, driver.DYNAMIC])
def test_the_orderings_of_our_own_are_uniform(on_device, ordering):
    bits = on_device("xorwow", ordering=ordering)("", 70000)
    assert len(np.unique(bits)) > 69990
    fits.assert_fits(bits / 2**32, stats.uniform)


@pytest.mark.parametrize("name", ["xorwow", "philox"])
def test_each_launch_of_a_graph_gives_new_numbers(on_host, on_device, runtime, name):
    stream, graph, launchable = c_void_p(), c_void_p(), c_void_p()
    assert not runtime.cudaStreamCreate(byref(stream))
    generator, memory = on_device(name, stream=stream.value), Memory(7, "u4", runtime)
    assert not runtime.cudaStreamBeginCapture(stream, 0)
    assert not generator.fill("", memory, 7)
    assert not runtime.cudaStreamEndCapture(stream, byref(graph))
    assert (memory.get() == 0xCDCDCDCD).all()
    assert not runtime.cudaGraphInstantiate(byref(launchable), graph, c_ulonglong(0))
    launches = []
    for _ in range(3):
        assert not runtime.cudaGraphLaunch(launchable, stream)
        launches.append(memory.get())
    np.testing.assert_array_equal(launches[0], on_host(name)("", 7))
    assert len(np.unique(launches)) == 21


def test_bad_arguments_are_refused(curand, on_host):
    handle = c_void_p()
    assert curand.curandCreateGenerator(byref(handle), 5) == driver.TYPE_ERROR
    assert curand.curandCreateGenerator(None, 100) == driver.OUT_OF_RANGE
    assert curand.curandGenerate(None, None, c_size_t(0)) == driver.NOT_INITIALIZED
    assert curand.curandDestroyGenerator(None) == driver.NOT_INITIALIZED
    assert curand.curandDestroyDistribution(None) == driver.NOT_INITIALIZED
    assert curand.curandGetDirectionVectors32(byref(handle), 103) == driver.OUT_OF_RANGE
    generator = on_host("xorwow")
    assert curand.curandGenerate(generator.handle, None, c_size_t(1)) == driver.OUT_OF_RANGE
    assert generator.set("ordering", driver.DYNAMIC) == driver.OUT_OF_RANGE
    for mean in (-1, np.nan, 400001):
        assert generator.call("Poisson", 4, mean)[0] == driver.OUT_OF_RANGE
    assert generator.call("", 0)[0] == 0


def random_call(chance, name):
    count = chance.choice([1, 2, 3, 6, 12, 60, 4098, 8193, 170000, 270006])
    if chance.random() < 0.3:
        # cuRAND's Philox does not leave its place in a group of four when the offset is 0.
        offset = 1 + chance.getrandbits(chance.choice([2, 14, 30, 30 if "32" in name else 62]))
        ordering = chance.choice([driver.BEST, driver.DEFAULT, driver.LEGACY, driver.QUASI])
        settings = [("seed", chance.getrandbits(64)), ("offset", offset), ("ordering", ordering)]
        return chance.choice([*settings, ("dimensions", chance.choice([1, 2, 3])), ("seeds",)])
    form = chance.choice(sorted(set(driver.FORMS) - {"Poisson"}))
    return (form, count, 1, 0.5) if "Normal" in form else (form, count)


@pytest.mark.nvidia
@pytest.mark.parametrize("name, where", [case(name, "on_host") for name in RECORDED])
def test_random_calls_give_nvidias_results(on_host, name, where):
    chance, ours = random.Random(1), on_host(name, offset=1)
    theirs = Generator(oracle.library(), name, offset=1)
    for call in (random_call(chance, name) for _ in range(70)):
        print(call)
        (status, got), (their_status, expected) = ours.call(*call), theirs.call(*call)
        assert status == their_status
        driver.assert_same(call[0], got, expected)


def test_mt19937_is_refused_on_the_device(curand, capfd):
    generator = c_void_p()
    status = curand.curandCreateGenerator(byref(generator), driver.TYPES["mt19937"])
    assert status == driver.NOT_SUPPORTED and not generator
    assert "MT19937 is not supported on the device" in capfd.readouterr().err
