"""The real HIP runs on the stand-in for the HSA runtime."""

import json
import sys
from pathlib import Path

import pytest

from kermes import toolchain
from tests import harness
from tests.gfxsim import hsa_scenarios

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def play(toolkit, tmp_path_factory):
    """Runs a scenario on the devices that `choice` names, with the kernels for `target`."""
    folder = tmp_path_factory.mktemp("kernels")
    for target in harness.SIMULATED:
        flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-mcode-object-version=5"]
        command = [toolchain.program("clang"), *flags, "-nogpulib", "-O2", HERE / "hsa_kernels.c"]
        harness.run(*command, "-o", folder / target, check=True)

    def play_one(name, target="gfx1100", choice=None, check=True, **env):
        env["KERMES_DEVICE"] = f"sim:{target}" if choice is None else choice
        command = [sys.executable, hsa_scenarios.__file__, toolkit, folder / target, name]
        return harness.run(*command, env=env, check=check, timeout=120)

    return play_one


@pytest.mark.parametrize("name", hsa_scenarios.SCENARIOS)
def test_scenario(play, name, target):
    assert play(name, target).stderr == ""


@pytest.mark.parametrize(
    "choice, products",
    [
        ("", ["Radeon RX 7900 XTX"]),
        ("sim", ["Radeon RX 7900 XTX"]),
        ("sim:gfx942:3", ["Instinct MI300X"] * 3),
    ],
)
def test_the_environment_chooses_the_devices(play, choice, products):
    names = play("describe_devices", choice=choice).stdout.splitlines()
    assert names == [f"Simulated AMD {product}" for product in products]


@pytest.mark.parametrize(
    "choice, advice",
    [
        ("simulator", "the form is sim[:TARGET[:COUNT]]"),
        ("sim:gfx942:1:1", "the form is sim[:TARGET[:COUNT]]"),
        ("sim:gfx9000", "the software GPU runs gfx"),
        ("sim:gfx942:0", "the count must be from 1 to 16"),
        ("sim:gfx942:17", "the count must be from 1 to 16"),
        ("sim:gfx942:2x", "the count must be from 1 to 16"),
    ],
)
def test_a_bad_choice_is_explained(play, choice, advice):
    done = play("describe_devices", choice=choice, check=False)
    assert f"KERMES_DEVICE={choice}: {advice}" in done.stderr
    assert "hipGetDeviceCount returned" in done.stderr


def test_devices_copy_to_each_other(play, target):
    assert play("copy_between_devices", target, f"sim:{target}:2").stderr == ""


def test_the_trace_has_the_programs_launches(play, target, tmp_path):
    trace = tmp_path / "trace"
    trace.write_text("earlier\n")
    play("launch_twice", target, KERMES_TRACE=trace)
    earlier, *lines = trace.read_text().splitlines()
    launches = [json.loads(line) for line in lines]
    assert earlier == "earlier"
    assert all(launch.pop("wave_instructions") > 0 for launch in launches)
    assert launches == [
        {"kernel": "add_index", "grid": [3, 1, 1], "block": [64, 1, 1]},
        {"kernel": "store", "grid": [1, 2, 3], "block": [4, 5, 6]},
    ]


def test_a_trace_that_cannot_be_written_is_an_error(play, tmp_path):
    done = play("launch_twice", check=False, KERMES_TRACE=tmp_path / "missing" / "trace")
    assert done.returncode == 1
    assert "KERMES_TRACE" in done.stderr


@pytest.mark.parametrize("name, printed", [("overrun", "buffered"), ("use_after_unregister", "")])
def test_a_fault_ends_the_process_and_keeps_its_output(play, name, printed):
    done = play(name, check=False)
    assert (done.returncode, done.stdout) == (1, printed)
    assert "store" in done.stderr and "Traceback" not in done.stderr


def test_a_program_may_exit_with_work_in_flight(play, target):
    assert play("exit_with_work_in_flight", target).stderr == ""


def test_hip_compiles_its_own_kernels_only_once(play):
    play("pitched_copies")
    done = play("pitched_copies", AMD_COMGR_EMIT_VERBOSE_LOGS=1, AMD_COMGR_REDIRECT_LOGS="stdout")
    actions = [line.split()[-1] for line in done.stdout.splitlines() if "ActionKind:" in line]
    assert actions == ["AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS"]
