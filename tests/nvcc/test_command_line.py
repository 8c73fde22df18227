"""nvcc's spellings. The expected values are what NVIDIA's `nvcc --dryrun` passes on."""

import random
import re

import pytest

from kermes.diagnostics import KermesError
from kermes.status import Unsupported
from nvcc_compat import architectures
from nvcc_compat.command_line import parse
from nvcc_compat.flags.registry import FLAGS, every_flag
from tests import harness

SPELLINGS = [
    (["-DA=1"], "macros", ("-DA=1",)),
    (["-D", "A=1"], "macros", ("-DA=1",)),
    (["-D=A=1"], "macros", ("-DA=1",)),
    (["--define-macro=A,B=2", "--undefine-macro", "C"], "macros", ("-DA", "-DB=2", "-UC")),
    ([r"-DA=a\,b"], "macros", ("-DA=a,b",)),
    (['-DA="a,b"'], "macros", ('-DA="a,b"',)),
    ([r"-DA=\"s\""], "macros", ('-DA="s"',)),
    ([r"-DA=a\\b"], "macros", (r"-DA=a\b",)),
    (["-DA=a b", "-DB='x'"], "macros", ("-DA=a b", "-DB='x'")),
    (["-Ia b", "-I", "c,d", '-I"e,f"', "-I=g"], "include_folders", ("a b", "c", "d", "e,f", "g")),
    (["-isystem=a", "-isystem", "b"], "system_folders", ("a", "b")),
    (["-Xcompiler", "-DA -DB,-DC"], "host_args", ("-DA", "-DB", "-DC")),
    (['-Xcompiler=,"-g","-O2"'], "host_args", ("-g", "-O2")),
    ([r"-Xcompiler=-Wl\,-x", '-Xcompiler="-Wl,-y"'], "host_args", ("-Wl,-x", "-Wl,-y")),
    (["-Xcompiler", '-DB="x y"'], "host_args", ("-DB=x y",)),
    (["-Xlinker", "-rpath,/x"], "link_args", ("-Xlinker", "-rpath", "-Xlinker", "/x")),
    (["-O2", "-O=1", "--optimize", "0"], "host_args", ("-O2", "-O1", "-O0")),
    (["-lineinfo", "-lm", "-l", "z,dl", "-lib"], "libraries", ("m", "z", "dl")),
    (["-t4", "--threads", "0", "-m64", "-m", "64", "-o=a", "-o", "b"], "output", "b"),
    (["-rdc", "true"], "relocatable", True),
    (["-forward-unknown-to-host-compiler", "-Werror=vla"], "host_args", ("-Werror=vla",)),
    (["-z", "-forward-unknown-to-host-linker"], "link_args", ("-z",)),
    (["-Xptxas=-O3,-v"], "resource_usage", True),
    (["-arch=gfx942,gfx90a:xnack-"], "gfx_targets", ("gfx942", "gfx90a")),
]


@pytest.mark.parametrize("words, field, expected", SPELLINGS, ids=lambda v: str(v)[:40])
def test_spelling(words, field, expected):
    assert getattr(parse(words), field) == expected


@pytest.mark.parametrize(
    "content, expected",
    [
        (b'-DA="x y"\n"-DB=z w"', ("-DA=x y", "-DB=z w")),
        (b"-DA=x\\ y -DB=it's", ("-DA=x y", "-DB=it's")),
        (b"-DA=1\r\n-DB=2\r-DC\t-DD", ("-DA=1", "-DB=2", "-DC", "-DD")),
        (b"\xef\xbb\xbf-DA=1", ("-DA=1",)),
        (b"-DA=a\\\\,b", ("-DA=a,b",)),
        (b"-DA=\xe9", ("-DA=\udce9",)),
    ],
)
def test_options_file(content, expected, tmp_path):
    (tmp_path / "options").write_bytes(content)
    assert parse(["--options-file", str(tmp_path / "options")]).macros == expected


@pytest.mark.parametrize(
    "content, message",
    [(b'-DA="x', "never closed"), ("-DA".encode("utf-16"), "UTF-16"), (b"-optf options", "nest")],
)
def test_bad_options_file(content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "options").write_bytes(content)
    with pytest.raises(KermesError, match=message):
        parse(["-optf", "options"])


def test_environment_flags_go_before_and_after(monkeypatch):
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", '-DA="x y" -o first')
    monkeypatch.setenv("NVCC_APPEND_FLAGS", r"-DC=a\,b")
    options = parse(["-DB", "-o", "second"])
    assert (options.macros, options.output) == (('-DA="x y"', "-DB", "-DC=a,b"), "second")


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("", 86),
        ("-arch=native", 86),
        ("-arch=sm_50", 50),
        ("-arch=sm_90a", 90),
        ("-arch=compute_70 -code=sm_75,compute_70", 70),
        ("-gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80", 80),
        ("-gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=compute_86", 80),
        (
            "-gencode arch=compute_89,code=sm_89 -gencode arch=compute_60,code=[sm_60,compute_60]",
            60,
        ),
        ('--generate-code=arch=compute_90,code="sm_90" -gencode=code=sm_70,arch=compute_70', 70),
    ],
)
def test_the_architecture_is_the_one_that_an_86_card_runs(flags, expected):
    assert architectures.cuda_architecture(parse(flags.split())) == expected


def test_no_command_line_gives_a_traceback():
    generator, parsed = random.Random(7), 0
    pieces = [*FLAGS, "=", ",", '"', "\\", " ", "true", "1", "sm_86", "gfx942", "arch=", "é", "\n"]
    for _ in range(5000):
        words = ["".join(generator.choices(pieces, k=generator.randint(1, 2))) for _ in range(2)]
        try:
            architectures.cuda_architecture(parse(["-forward-unknown-opts", *words]))
            parsed += 1
        except KermesError:
            pass
    assert 2000 < parsed < 5000


def test_help_explains_every_flag():
    text = " ".join(harness.nvcc("--help", check=True).stdout.split())
    for flag in every_flag():
        assert ", ".join(flag.spellings) in text
        if isinstance(flag.status, Unsupported):
            with pytest.raises(KermesError, match="is not supported"):
                parse([flag.spellings[-1], "x"])


def test_every_option_of_nvidias_nvcc_is_declared():
    nvcc = harness.nvidia_tool("nvcc") or pytest.skip("NVIDIA's toolkit is not installed")
    listed = re.findall(r"^(--\S+)(.*?)\((-\S+)\)", harness.run(nvcc, "--help").stdout, re.M)
    assert len(listed) > 100
    for long, value, short in listed:
        assert FLAGS[long] is FLAGS[short]
        assert FLAGS[long].value or not value.strip(), long
