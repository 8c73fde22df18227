"""Stale caches, odd files, full disks, kills and read-only homes."""

import compileall
import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from kermes import cache
from tests import harness

PROGRAM = """\
// café
#include "value.h"
#define TWICE(x) \\
  ((x) * 2)
__managed__ int result;
__global__ void kernel() {
  asm("add.s32 %0, %1, 1;" : "=r"(result) : "r"(TWICE(VALUE)));
  assert(result > 0);
}
int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d %d", result, __LINE__); }
"""


@pytest.mark.parametrize(
    "encoding, newline", [("utf-8-sig", "\n"), ("latin-1", "\r\n"), ("utf-8", "\r")]
)
def test_files_as_people_save_them_in_odd_folders(encoding, newline, tmp_path):
    folder = tmp_path / "é, $x 'y' #z"
    folder.mkdir()
    (folder / "a b.cu").write_text(PROGRAM, encoding=encoding, newline=newline)
    (folder / "value.h").write_text("#define VALUE 20 // é\n", encoding=encoding, newline=newline)
    flags = ["-rdc=true", "-lineinfo", "-MD", "-run", "-o", folder / "é out"]
    done = harness.nvcc(folder / "a b.cu", *flags, env={"TMPDIR": folder}, check=True)
    assert done.stdout == "41 10"


def test_the_precompiled_header_follows_macros_and_folders(tmp_path):
    (tmp_path / "k.cu").write_text(
        "__global__ void k() { assert(false); }\n"
        "#ifndef FROM_HEADER\n#define FROM_HEADER 0\n#endif\n"
        "int main() { k<<<1, 1>>>(); return FROM_HEADER + !!cudaDeviceSynchronize(); }"
    )
    (tmp_path / "own").mkdir()

    def status(*flags):
        return harness.nvcc("k.cu", "-run", "-Iown", *flags, cwd=tmp_path).returncode

    assert (status(), status("-DNDEBUG"), status("-DFROM_HEADER=4")) == (1, 0, 5)
    (tmp_path / "own/exception.h").write_text("#error only bits/exception.h is included")
    assert "-include-pch" in harness.nvcc("k.cu", "-c", "-v", "-Iown", cwd=tmp_path).stderr
    (tmp_path / "own/ctype.h").write_text("#include_next <ctype.h>\n#define FROM_HEADER 10\n")
    assert status() == 11


def test_the_precompiled_header_follows_the_system_headers(tmp_path):
    (tmp_path / "system").mkdir()
    compiler = tmp_path / "wrapper"
    compiler.write_text(f'#!/bin/sh\nexec g++ -isystem {tmp_path}/system "$@"\n')
    compiler.chmod(0o755)
    (tmp_path / "k.cu").write_text("int main() { return VERSION; }")
    for version in (1, 2):
        text = f"#include_next <ctype.h>\n#define VERSION {version}\n"
        (tmp_path / "system/ctype.h").write_text(text)
        done = harness.nvcc("k.cu", "-run", "-v", "-ccbin", compiler, cwd=tmp_path)
        assert (done.returncode, "-include-pch" in done.stderr) == (version, True), done.stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_killed_compile_leaves_the_old_output(how, toolkit, tmp_path):
    work, scratch = tmp_path / "work", tmp_path / "scratch"
    work.mkdir(), scratch.mkdir()
    (work / "out.o").write_text("old")
    source = harness.CONFORMANCE / "warp" / "fixed_shuffles.cu"
    command = [toolkit / "bin/nvcc", "-c", source, "-I", harness.CONFORMANCE, "-MD", "-o", "out.o"]
    options = {
        "cwd": work,
        "env": {**os.environ, "TMPDIR": str(scratch)},
        "start_new_session": True,
        # A shell's background jobs inherit an ignored SIGINT.
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as compiler:
        while not list(scratch.glob("*/*/*.bc")) and compiler.poll() is None:
            time.sleep(0.005)
        os.killpg(compiler.pid, how)
        assert b"Traceback" not in compiler.stderr.read()
    assert compiler.returncode != 0
    assert [(path.name, path.read_text()) for path in work.iterdir()] == [("out.o", "old")]
    assert how == signal.SIGKILL or not list(scratch.iterdir())


def test_a_signal_does_not_wait_for_the_back_end(tmp_path):
    endless_back_end = """if True:
        import os, signal, sys, threading
        from kermes_cli.main import main
        from llvm2gfx import pipeline
        def never_return(*_):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
            threading.Event().wait()
        pipeline._compile = never_return
        sys.exit(main())
    """
    (tmp_path / "k.cu").write_text("__global__ void kernel() {}")
    arguments = ["nvcc", "-c", tmp_path / "k.cu", "-o", tmp_path / "k.o"]
    done = harness.run(sys.executable, "-c", endless_back_end, *arguments, cwd=harness.ROOT)
    assert done.returncode == 128 + signal.SIGTERM, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["k.cu"]


@pytest.mark.parametrize("room", [0, 3000, 12000])
def test_a_full_disk_leaves_no_output_or_cache_entry(room, tmp_path):
    """A limit on the size of files makes writes fail as they do on a full disk."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    # CPython would store bytecode that the limit has cut short. pip compiles it when it installs.
    for package in ("kermes", "kermes_cli", "llvm2gfx", "nvcc_compat", "ptx2llvm"):
        compileall.compile_dir(harness.ROOT / package, quiet=1)
    example = harness.ROOT / "examples" / "warp_sum.cu"
    fresh_prelude = f"-D_UNIQUE_{os.getpid()}_{time.time_ns()}"
    done = harness.nvcc(example, fresh_prelude, cwd=tmp_path, preexec_fn=limit)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
    if room == 3000:
        harness.nvcc(example, fresh_prelude, "-run", cwd=tmp_path, check=True)


def test_a_read_only_home_serves_other_users(toolkit, tmp_path):
    if harness.run("unshare", "-rm", "true").returncode:
        pytest.skip("this user cannot make a mount namespace")
    example = harness.ROOT / "examples" / "big_add.cu"
    script = """
        mount --bind -o ro "$1" "$1" && ! touch "$1/probe" 2>/dev/null &&
        "$2/bin/nvcc" -arch=gfx1100 "$3" -o program && KERMES_DEVICE=sim:gfx942 ./program
    """
    command = ["unshare", "-rm", "sh", "-c", script, "sh", cache.home(), toolkit, example]
    done = harness.run(*command, cwd=tmp_path, env={"XDG_CACHE_HOME": tmp_path}, check=True)
    assert done.stdout.endswith("PASS\n")
    assert list(tmp_path.glob("kermes/cache/preludes/*/*.pch"))
    assert list(tmp_path.glob("kermes/cache/service/*"))
