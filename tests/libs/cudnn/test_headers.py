"""The cuDNN headers: they compile everywhere, and their names, values and layouts are NVIDIA's."""

import re

import pytest

from libmap.cudnn.api import CUDNN
from runtime_shim import build, prototypes
from tests import harness
from tests.runtime import support
from tests.runtime.test_headers import evaluate, facts_of

INCLUDE = CUDNN.folder / "include"
PARTS = ("graph", "ops", "cnn", "adv")
FROM_VERSION_8 = re.compile(r"(Infer|Train)VersionCheck")
OUR_RELEASE = re.compile(r"CUDNN_(\w+_)?(MINOR|PATCH|PATCHLEVEL)$|CUDNN_VERSION$")


@pytest.mark.parametrize("language", ["c89", "c++11"])
def test_each_header_stands_alone(toolkit, language):
    options = ["-x", language.rstrip("0123456789"), f"-std={language}", "-Wall", "-Wextra"]
    headers = [path for path in (toolkit / "include").glob("cudnn*.h") if "ver" not in path.name]
    assert len(headers) > 10
    options += ["-Werror", "-fsyntax-only", "-I", toolkit / "include"]
    harness.run("gcc", *options, *headers, check=True)


def test_the_header_has_the_221_functions_of_version_9():
    assert sum(not FROM_VERSION_8.search(name) for name in CUDNN.functions) == 221


@pytest.mark.nvidia
def test_facts_match_nvidias_headers(tmp_path):
    inside = "nvidia/cudnn/include"
    theirs = support.wheel("nvidia-cudnn-cu13==9.29.0.40", inside) / inside
    text = "".join((theirs / f"cudnn_{part}.h").read_text() for part in PARTS)
    our_functions = {name for name in CUDNN.functions if not FROM_VERSION_8.search(name)}
    assert set(re.findall(r"^ *(cudnn\w+)\(", text, re.M)) == our_functions

    includes = tmp_path / "all.h"
    lines = ["#include <cuda.h>", "#include <cuda_runtime.h>"]
    lines += ["typedef struct CUgraph_st* cudaGraph_t;", "#include <cudnn.h>"]
    includes.write_text("\n".join(lines))
    ours = prototypes.read(INCLUDE / "cudnn.h", INCLUDE, build.INCLUDE)
    facts = [fact for fact in facts_of(ours) if "cudnn" in fact.lower()]
    macros = harness.run("gcc", "-E", "-dM", "-I", INCLUDE, "-I", build.INCLUDE, includes).stdout
    names = re.findall(r"#define (CUDNN_\w+) \S", macros)
    facts += [f"{name} * 1e6" for name in names if not OUR_RELEASE.match(name)]
    facts = [fact for fact in facts if not FROM_VERSION_8.search(fact)]
    assert len(facts) > 1000
    expected = evaluate(facts, includes, [theirs, build.INCLUDE])
    assert evaluate(facts, includes, [INCLUDE, build.INCLUDE]) == expected
