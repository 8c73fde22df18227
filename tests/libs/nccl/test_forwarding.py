"""What libnccl passes to RCCL, as a mock of it sees."""

from pathlib import Path

import pytest

from kermes import toolchain
from tests import harness

pytestmark = pytest.mark.builtin
HERE = Path(__file__).parent
# The numbers are those of rccl.h.
EXPECTED = """\
rank 3 of 4, id 0..127, device 1
factor 0.5 type 7 residence 1
reduce 0x10 0x20 8589934592 type 9 op 3 root 2 0xc0 stream 0
reduce 0x10 0x20 5 type 8 op 12345 root -1 0xc0 stream 2
state 7
remote 6
unknown result 3
bad type 4
absent 2
captured 5
its group 5
next group 0
"""


def with_mock(root, *options):
    (root / "lib").mkdir()
    hip = toolchain.prefix() / "lib" / "libamdhip64.so"
    output = ("-o", root / "lib" / "librccl.so.1")
    harness.run("gcc", "-shared", "-fPIC", HERE / "mock_rccl.c", hip, *options, *output, check=True)
    return root


@pytest.fixture(scope="module")
def rocm(tmp_path_factory):
    return with_mock(tmp_path_factory.mktemp("rocm"))


@pytest.fixture(scope="module", params=["nccl", "nccl_static"])
def program(request, toolkit, tmp_path_factory):
    output = tmp_path_factory.mktemp("nccl") / "forwarding"
    strict = ("-Xcompiler", "-Wall,-Wextra,-Werror")
    harness.nvcc(HERE / "forwarding.c", *strict, f"-l{request.param}", "-o", output, check=True)
    return output


def test_arguments_and_results_are_converted(program, rocm, device):
    done = harness.run_on(f"{device}:2", program, env={"ROCM_PATH": rocm}, check=True)
    assert done.stdout == EXPECTED
    absent, captured = done.stderr.splitlines()
    assert "ncclCommFinalize needs RCCL, and the installed one is too old" in absent
    assert "ncclAllReduce cannot be captured" in captured


def test_without_rccl_the_package_is_named(program, device):
    done = harness.run_on(f"{device}:2", program)
    assert done.stdout == "2 no RCCL for HIP 6 was found\n"
    assert "ncclGetUniqueId needs RCCL" in done.stderr and "librccl-dev" in done.stderr


def test_an_rccl_without_kernels_for_the_gpu_is_refused(program, device, tmp_path):
    env = {"ROCM_PATH": with_mock(tmp_path, "-DWITHOUT_KERNELS")}
    done = harness.run_on(f"{device}:2", program, env=env)
    assert done.stdout == "init 2\n" and f"no kernels for {device}" in done.stderr
