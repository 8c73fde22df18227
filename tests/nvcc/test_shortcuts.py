"""What makes nvcc quick must not show in anything else."""

import os
import time

import pytest

from kermes import cache
from tests import harness


@pytest.mark.parametrize(
    "body, has_atomics",
    [
        ("*out = cg::this_thread_block().thread_scope == cuda::thread_scope_block;", False),
        ("cuda::atomic_ref<int, cuda::thread_scope_block>(*out) += 1;", True),
    ],
)
def test_groups_bring_atomics_to_the_files_that_need_them(tmp_path, body, has_atomics):
    (tmp_path / "k.cu").write_text(
        "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
        f"__global__ void kernel(int* out) {{ {body} }}"
    )
    done = harness.nvcc("-c", "-MD", "k.cu", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert ("/cuda/atomic " in (tmp_path / "k.d").read_text()) == has_atomics


def test_any_word_reaches_a_clang_that_started_early(tmp_path):
    folder = tmp_path / "a \"b' \\c\n#é"
    folder.mkdir()
    (folder / "k.cu").write_text('static_assert(sizeof(TEXT) == sizeof("x  y"));')
    done = harness.nvcc("-c", '-DTEXT="x  y"', folder / "k.cu", "-o", tmp_path / "k.o")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("theirs", [None, "glibc.malloc.perturb=1"])
def test_the_users_program_runs_without_our_allocator_settings(tmp_path, monkeypatch, theirs):
    monkeypatch.delenv("GLIBC_TUNABLES", raising=False)
    if theirs:
        monkeypatch.setenv("GLIBC_TUNABLES", theirs)
    (tmp_path / "p.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        'int main() { char* set = getenv("GLIBC_TUNABLES"); puts(set ? set : "None"); }'
    )
    assert harness.nvcc("-run", "p.c", cwd=tmp_path).stdout == f"{theirs}\n"


def test_a_remembered_fingerprint_follows_the_contents(tmp_path, monkeypatch):
    monkeypatch.setenv("KERMES_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_COARSEST_TIME_STAMP", 0)
    source = tmp_path / "package" / "inner" / "a.py"
    source.parent.mkdir(parents=True)

    def fingerprint_with(text):
        time.sleep(0.02)  # past a tick of the file system's clock
        source.write_text(text)
        os.utime(source, (0, 0))
        first, again = (cache.fingerprint.__wrapped__(str(source.parents[1])) for _ in range(2))
        assert first == again
        return first

    one, two = fingerprint_with("1"), fingerprint_with("2")
    assert list((tmp_path / "fingerprints").iterdir())
    assert two != one == fingerprint_with("1")


@pytest.mark.parametrize(
    "flags, is_new",
    [
        (["-D_GLIBCXX_USE_CXX11_ABI=MY_CHOICE", "-DMY_CHOICE=1"], True),
        ([r"-Xcompiler=-Wp\,-D_GLIBCXX_USE_CXX11_ABI=0"], False),
    ],
)
def test_the_prelude_sees_macros_that_are_given_indirectly(tmp_path, flags, is_new):
    (tmp_path / "k.cu").write_text("#include <string>\nvoid take(std::string) {}")
    done = harness.nvcc("-c", *flags, "k.cu", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert (b"_Z4takeNSt7__cxx11" in (tmp_path / "k.o").read_bytes()) == is_new
