"""Installing kermes, and its toolchain."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest

from kermes import cache
from kermes_cli import conformance
from tests import harness


def test_no_network_says_what_to_do(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        channel = f"http://127.0.0.1:{closed.getsockname()[1]}/conda-forge"
        done = harness.kermes("setup", env={"KERMES_HOME": tmp_path, "KERMES_CHANNEL": channel})
    assert done.returncode == 1
    assert "kermes setup --prefix DIR" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_entry_that_failed_or_was_killed_is_made_again(tmp_path):
    entry = tmp_path / "entry"
    killed = f"""
import os, pathlib
from kermes import cache
cache.made_once(pathlib.Path({str(entry)!r}), lambda draft: (draft.mkdir(), os.abort()))
"""
    assert harness.run(sys.executable, "-c", killed, cwd=harness.ROOT).returncode == -signal.SIGABRT
    with pytest.raises(ZeroDivisionError):
        cache.made_once(entry, lambda draft: (draft.write_text("half"), 1 / 0))
    assert not entry.exists()
    assert cache.made_once(entry, lambda draft: draft.write_text("whole")).read_text() == "whole"


@pytest.mark.slow
def test_a_wheel_survives_an_interrupted_set_up_and_a_parallel_first_build(tmp_path):
    """All in one test, since each set-up takes a minute."""
    folder = tmp_path / "é and space"
    folder.mkdir()
    harness.run(sys.executable, "-m", "venv", folder / "venv", check=True)
    python, kermes = folder / "venv/bin/python", folder / "venv/bin/kermes"
    harness.run(python, "-m", "pip", "wheel", "--no-deps", "-w", folder, harness.ROOT, check=True)
    harness.run(python, "-m", "pip", "install", *folder.glob("*.whl"), check=True)

    home = folder / "home"
    with subprocess.Popen([kermes, "setup", "--prefix", home], start_new_session=True) as setup:
        while not list(home.glob("toolchain-*/lib")) and setup.poll() is None:
            time.sleep(0.05)
        os.killpg(setup.pid, signal.SIGKILL)  # with its compilers
    assert not list(home.glob("toolchain-*/.complete"))

    # Objects are keyed on their preprocessed text, so a file that the wheel lacks still shows.
    (home / "cache").mkdir(exist_ok=True)
    shutil.rmtree(home / "cache" / "objects", ignore_errors=True)
    (home / "cache" / "objects").symlink_to(cache.cache_folder() / "objects")
    (folder / "Makefile").write_text(
        "all: $(addsuffix .o, a b c d e f g h i j k l m n o p)\n"
        "%.o: example.cu; venv/bin/kermes nvcc -c $< -o $@\n"
    )
    (folder / "example.cu").write_bytes((harness.ROOT / "examples/warp_sum.cu").read_bytes())
    options = {"env": {"KERMES_HOME": home}, "cwd": folder, "check": True, "timeout": 900}
    assert (
        harness.run("make", "-r", "-j16", **options).stderr.count("installing the toolchain") == 1
    )
    assert len(list(folder.glob("*.o"))) == 16
    assert harness.run(kermes, "run", "example.cu", **options).stdout.endswith("PASS\n")

    assert harness.run(kermes, "selftest", "--list", **options).stdout.split() == [
        conformance.name_of(source) for source in conformance.programs()
    ]
    assert "1 passed." in harness.run(kermes, "selftest", "runtime/copies", **options).stdout
