import pytest

from tests import harness
from tests.runtime import support


@pytest.fixture(scope="session")
def scenarios(tmp_path_factory):
    output = tmp_path_factory.mktemp("runtime") / "scenarios"
    return harness.build(support.PROGRAMS / "scenarios.cu", output, "-w")


@pytest.fixture(scope="session")
def round_trip(tmp_path_factory):
    output = tmp_path_factory.mktemp("runtime") / "round_trip"
    libraries = ("-lcudadevrt", "-lcudart_static", "-ldl")
    return support.host_build("gcc", support.PROGRAMS / "round_trip.c", output, *libraries)


@pytest.fixture(scope="session")
def plugins(tmp_path_factory):
    """Two libraries, whose kernels step by 1 and by 100."""
    folder = tmp_path_factory.mktemp("runtime")
    return [
        harness.build(
            support.PROGRAMS / "plugin.cu", folder / f"{step}.so", "-shared", f"-DSTEP={step}"
        )
        for step in (1, 100)
    ]
