"""The `kermes` command, as users type it."""

import json
import re
import shlex
import sys

import pytest

from tests import harness

EXAMPLES = sorted((harness.ROOT / "examples").glob("*.cu"))
ECHO = """
#include <cstdio>
int main(int count, char** words) { printf("%d %s", VALUE, words[count - 1]); return count; }
"""


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_run_prints_an_examples_checked_result(example, target, tmp_path):
    usage = re.search(rf"kermes run {example.name}(.*)", example.read_text())
    flags, device = usage[1].split() if usage else [], {"KERMES_DEVICE": f"sim:{target}"}
    done = harness.kermes("run", example, *flags, env=device, cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "PASS"), done.stderr
    assert not list(tmp_path.iterdir())


def test_run_passes_flags_arguments_and_the_exit_status(tmp_path):
    (tmp_path / "echo.cu").write_text(ECHO)
    done = harness.kermes("run", "echo.cu", "-DVALUE=7", "--", "-x", "a b,c", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "7 a b,c")


def test_env_puts_our_nvcc_first_and_can_be_repeated(toolkit):
    kermes = shlex.join([sys.executable, str(harness.ROOT / "kermes_cli")])
    script = f"""
        PATH='/odd $(dir) "x":'$PATH
        eval "$({kermes} env)"; once=$PATH
        eval "$({kermes} env --arch gfx942,gfx90a)"
        [ "$once" = "$PATH" ] && command -v nvcc && echo "$CUDA_HOME $KERMES_ARCH" && echo "$PATH"
    """
    nvcc, variables, path = harness.run("sh", "-c", script, check=True).stdout.splitlines()
    assert (nvcc, variables) == (f"{toolkit}/bin/nvcc", f"{toolkit} gfx942,gfx90a")
    assert '/odd $(dir) "x"' in path.split(":")[1:3]


def test_doctor_runs_a_kernel():
    report = harness.kermes("doctor", check=True).stdout
    assert "gave the right result" in report
    assert "FIX" not in report


def test_doctor_says_what_is_missing():
    done = harness.kermes("doctor", env={"PATH": "/nonexistent"})
    assert done.returncode == 1
    assert "g++ is not on PATH" in done.stdout


@pytest.mark.parametrize("phase", ["-link", "-c", "-lib", "-fatbin"])
def test_inspect_lists_targets_and_kernels(phase, tmp_path):
    source = tmp_path / "k.cu"
    source.write_text(
        "__global__ void k(int* p) { __shared__ int s[100]; s[p[0]] = 1; p[0] = s[p[1]]; }"
        "int main() {}"
    )
    binary = harness.build(source, tmp_path / "binary", phase)
    listing = harness.kermes("inspect", binary, "--disassemble", check=True).stdout
    assert "gfx1100, gfx942, portable bitcode" in listing
    assert listing.count("400 bytes of LDS, 0 bytes of scratch") == 2
    assert "k(int*): " in listing
    assert listing.count("s_endpgm") == 2


def test_inspect_refuses_other_files_and_damaged_ones(tmp_path):
    whole = harness.build(EXAMPLES[0], tmp_path / "object", "-c").read_bytes()
    for content in (b"", b"text", whole[: len(whole) // 2], whole[:-50]):
        (tmp_path / "file").write_bytes(content)
        done = harness.kermes("inspect", tmp_path / "file")
        assert done.returncode == 1
        assert done.stderr.startswith("kermes: error: ")


def test_trace_has_a_line_for_the_launch(tmp_path, target):
    program = harness.build(harness.ROOT / "examples" / "warp_sum.cu", tmp_path / "program")
    harness.run_on(target, program, env={"KERMES_TRACE": tmp_path / "trace"}, check=True)
    (launch,) = map(json.loads, (tmp_path / "trace").read_text().splitlines())
    assert (launch["grid"], launch["block"]) == ([4096, 1, 1], [256, 1, 1])
