"""A file's first headers are precompiled, which must never show."""

import pytest

from nvcc_compat import leading_headers
from tests import harness

GUARDED = "#ifndef OWN_H\n#define OWN_H\n#include <vector>\n#endif\n"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("// a\n/* b\n*/ #include <map> // c\r\n#include <stdio.h>\n#include <vector>\n", 2),
        ('#include <map>\n#include "own.h"\n#include "own.h"\nint x;\n', 2),
        ("#include <map>\n#ifdef OTHER\n#include <set>\n#else\n#include <vector>\n#endif\n", 2),
        ("#include <map>\nint x;\n#include <vector>\n", 1),
        ("#include <map>\n// spliced \\\n#include <vector>\n", 1),
        ("#include <map>\n#define X /*\n*/ #include <vector>\n", 1),
        ("#include <map>\n#if 1\n#include <vector>\n#endif\n", 1),
        ("#include <map>\n#ifndef TAKEN\n#include <vector>\n#endif\n", 1),
        ("#include <map>\n#define _GLIBCXX_DEBUG\n#include <vector>\n", 1),
        ("#include <map>\n#pragma pack(1)\n#include <vector>\n", 1),
        ("#include <map>\n#include <set>\n#include <vector>\n", 1),  # the user has a <set> too
        ("#include <map>\n#include <missing>\n#include <vector>\n", 1),
        ('#include "k.cu"\n#include <map>\n', 0),
    ],
)
def test_the_scan_stops_where_it_is_unsure(tmp_path, text, expected):
    library = tmp_path / "c++"
    library.mkdir()
    for name in ("c++/map", "c++/vector", "c++/set", "c++/stdio.h", "set"):
        (tmp_path / name).touch()
    (tmp_path / "own.h").write_text(GUARDED)
    (tmp_path / "k.cu").write_bytes(text.encode())
    search = leading_headers.Search([("-I", str(tmp_path))], [str(library)], "", [])
    starts = leading_headers.scan(str(tmp_path / "k.cu"), search, "TAKEN".__eq__)
    wanted = ["#include <map>\n", "#include <map>\n#include <vector>\n"]
    assert [start.text for start in starts] == wanted[:expected]


def test_precompiled_headers_change_no_object_message_or_rule(tmp_path):
    (tmp_path / "own.h").write_text(GUARDED)
    (tmp_path / "mine").mkdir()
    start = '#include "own.h"\n#include <cuda_fp16.h>\n'
    kernel = "__global__ void k(__half* x) { *x += __half(1); }\n"

    def compile_with(body, *flags, before=""):
        (tmp_path / "k.cu").write_text(before + start + body)
        command = ("-v", "-c", "-MD", "-arch=gfx1100", "-Imine", *flags, "k.cu")
        done = harness.nvcc(*command, cwd=tmp_path, env={"KERMES_CACHE": tmp_path / "cache"})
        steps = [line for line in done.stderr.splitlines() if "-include-pch" in line]
        messages = [line for line in done.stderr.splitlines() if not line.startswith("#$")]
        files = [(tmp_path / name).read_bytes() for name in ("k.o", "k.d")]
        return {step.split()[3] for step in steps}, done.returncode, messages, files

    plain, *first = compile_with(kernel + "std::vector<int> v(3);")
    longer, *second = compile_with(kernel + "std::vector<int> v(3);")
    assert first[0] == 0
    assert second == first
    assert len(longer) == 2
    assert longer.isdisjoint(plain)

    _, status, messages, _ = compile_with("std::vector<void> v;")
    assert status == 1
    assert "In file included from k.cu:1:" in messages
    assert "leading-headers" not in "".join(messages)

    start, usual = "#include <string>\n", start
    crossing = "__global__ void k(wchar_t* s) { *s = std::char_traits<wchar_t>::length(s); }"
    cold, warm = (compile_with(crossing)[1:3] for _ in range(2))
    assert warm == cold
    assert "reference to __host__ function 'wcslen'" in "".join(cold[1])
    start = usual

    # Each of these changes what the headers mean.
    assert compile_with("int __half;", "-D__half=other")[0].isdisjoint(longer)
    assert compile_with("", before="#define push_back append\n")[0] == plain
    (tmp_path / "mine" / "bits").mkdir()
    (tmp_path / "mine" / "bits" / "stl_bvector.h").write_text("#error hidden")
    assert "error: hidden" in "".join(compile_with("")[2])
