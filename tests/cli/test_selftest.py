"""`kermes selftest`, on programs that go wrong in each way. The manual's test runs real ones."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import harness

PROGRAMS = {
    "builds_not": "int main() { return undeclared; }",
    "crashes": 'int main() { puts("PASS"); fflush(stdout); abort(); }',
    "floods": 'int main() { for (int i = 0; i < 99999; i++) puts("noise"); puts("PASS"); }',
    "hangs": 'int main() { fprintf(fopen(getenv("PID"), "w"), "%d", getpid()); '
    "fflush(nullptr); pause(); }",
    "says_nothing": 'int main() { printf("%s/x \\033\\xff\\n", getenv("HOME")); }',
    "takes_flags": "int main() { puts(WORD); }",
}


@pytest.fixture
def selftest(tmp_path, toolkit):
    """The command, with those programs in place of the real ones."""
    (tmp_path / "area").mkdir()
    for name, text in PROGRAMS.items():
        heading = """// flags: '-DWORD="PASS"'\n#include <unistd.h>\n#include <cstdio>\n"""
        (tmp_path / "area" / f"{name}.cu").write_text(heading + text)
    script = (
        f"import sys, pathlib; sys.path[0] = {str(harness.ROOT)!r}; "
        "from kermes_cli import conformance, main; "
        f"conformance.FOLDER = pathlib.Path({str(tmp_path)!r}); sys.exit(main.main())"
    )
    return [sys.executable, "-c", script, "selftest"]


def test_each_failure_is_told_apart_and_nothing_private_is_reported(selftest, tmp_path, toolkit):
    env = {
        "KERMES_DEVICE": "sim:gfx942",
        "KERMES_HOME": toolkit.parents[1],
        "KERMES_CHANNEL": "file:///hunter2",
        "NVCC_APPEND_FLAGS": "--hunter2",
        "HOME": tmp_path / "hunter2",
        "PID": tmp_path / "pid",
    }
    done = harness.run(*selftest, "--timeout", "3", cwd=tmp_path, env=env)
    assert done.returncode == 1
    assert done.stdout.startswith("Testing on the software GPU: ")
    assert "2 passed, 2 failed, 1 timed out, 1 not built." in done.stdout
    report = (tmp_path / "kermes-selftest.txt").read_text()
    for expected in (
        *("area/builds_not: NOT BUILT", "err| <programs>/area/builds_not.cu:4:"),
        *("area/crashes: FAILED (signal 6", "area/hangs: TIMED OUT"),
        *("area/says_nothing: FAILED (exit status 0", "out| $HOME/x ?\ufffd"),
        *("area/floods: passed", "bytes left out]", "area/takes_flags: passed"),
        *("KERMES_DEVICE=sim:gfx942", "libamdhip64.so.6.", "clang-23-23."),
    ):
        assert expected in report
    for private in ("hunter2", tmp_path, toolkit.parents[1], harness.ROOT):
        assert str(private) not in report
    assert len(report) < 100_000
    assert not Path("/proc", (tmp_path / "pid").read_text()).exists()


def test_an_interrupted_run_ends_its_program_and_still_reports(selftest, tmp_path):
    pid = tmp_path / "pid"
    env = {**os.environ, "KERMES_DEVICE": "sim", "PID": str(pid)}
    with subprocess.Popen([*selftest, "hangs"], cwd=tmp_path, env=env) as process:
        while process.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert "area/hangs: not run" in (tmp_path / "kermes-selftest.txt").read_text()
    assert not Path("/proc", pid.read_text()).exists()


def test_without_a_device_no_program_is_tried(tmp_path):
    done = harness.kermes("selftest", "warp/idioms", cwd=tmp_path, env={"KERMES_DEVICE": "neither"})
    assert done.returncode == 1
    assert "1 not run." in done.stdout
    assert "expected hardware, or sim" in (tmp_path / "kermes-selftest.txt").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["warp", "wrap"], "no conformance program has 'wrap'"),
        (["--report", "missing/report.txt"], "cannot write the report"),
        (["--report", "."], "cannot write the report"),
        (["--report", "/proc/report.txt"], "cannot write the report"),
        (["--report", "link"], "cannot write the report"),
        (["--jobs", "0"], "invalid count value"),
        (["--timeout", "nan"], "invalid seconds value"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, message, tmp_path):
    (tmp_path / "link").symlink_to("elsewhere")
    done = harness.kermes("selftest", *arguments, cwd=tmp_path)
    assert done.returncode != 0
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "link"]
