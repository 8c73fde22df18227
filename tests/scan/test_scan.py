"""`kermes scan` on small projects. What kermes lacks is invented, so that it stays missing."""

import json
import os
import pty
import random
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from kermes.status import Unsupported
from kermes_cli import commands
from kermes_cli.coverage.surfaces import surfaces
from kermes_cli.scan import build_files, text
from nvcc_compat.flags.registry import every_flag
from tests import harness

REFUSED_FLAG = next(
    flag.spellings[0]
    for flag in every_flag()
    if isinstance(flag.status, Unsupported) and not flag.value
)


@pytest.fixture
def scan(tmp_path, capsys):
    """Writes files, and returns the exit status and the report."""

    def run(files, *arguments, format="json"):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        status = commands.main(["scan", str(tmp_path), "--format", format, *arguments])
        out, err = capsys.readouterr()
        return status, json.loads(out) if format == "json" and out else out + err

    return run


def places(report, status="unsupported"):
    chosen = [each for each in report["findings"] if each["status"] == status]
    return {(each["file"], each["line"], each["name"]) for each in chosen}


def test_lists_what_is_missing_in_a_tree_that_does_not_compile(scan):
    status, report = scan(
        {
            "common/inc/util.h": "#include <beside.h>\nvoid f() { cudaInventedInHeader(); }\n",
            "common/inc/beside.h": "",
            "app/main.cu": """#include <cuda_invented_interop.h>
#include "util.h"
#define CHECK(x) (void)(x)
__global__ void k(int* p) { *p = __invented_sync(1); }
int main() {
  cudaInvented_t *cuThing, cudaOtherThing;
  CHECK(cudaInventedCall(&cuThing, cudaInventedFlag));
  cudaDeviceProp properties;
  properties.invented = 1;
  this is not C++ ( cudaAfterNonsense;
}
""",
            "plain.c": "#include <cuda_runtime.h>\nvoid g(void) { cudaInventedInC(); }\n",
        }
    )
    assert (status, report["verdict"]) == (1, "does not build")
    assert places(report) == {
        ("common/inc/util.h", 2, "cudaInventedInHeader"),
        ("app/main.cu", 1, "cuda_invented_interop.h"),
        ("app/main.cu", 4, "__invented_sync"),
        ("app/main.cu", 6, "cudaInvented_t"),
        ("app/main.cu", 7, "cudaInventedCall"),
        ("app/main.cu", 7, "cudaInventedFlag"),
        ("app/main.cu", 9, "cudaDeviceProp::invented"),
        ("app/main.cu", 10, "cudaAfterNonsense"),
        ("plain.c", 2, "cudaInventedInC"),
    }


def test_passes_over_what_is_not_a_use(scan):
    status, report = scan(
        {
            "main.cu": """#include "absent.h"
// cudaInComment() \\
   cudaInContinuedComment()
const char *a = "cudaInString \\" cudaStillInString", *b = R"x(" cudaInRaw
)x";
#if 0
#include <cuda_dropped_interop.h>
cudaDropped();
#elif defined(_WIN32) || defined(CUDA_SOME_SWITCH)
cudaOnWindows();
#endif
#define UNUSED() cudaInUnusedMacro()
#define TWICE(cudaParameter) (2 * cudaParameter)
#define CUDA_CHECK(x) x
template <class T> T cudaOwnFunction(T cudaOwnParameter) { return TWICE(cudaOwnParameter); }
int main() { int* p; CUDA_CHECK(cudaMalloc(&p, 1'000)); return cudaOwnFunction(from_absent); }
"""
        }
    )
    assert (status, report["verdict"], places(report)) == (0, "unknown", set())
    assert places(report, "unknown") == {("main.cu", 1, "absent.h")}


def test_reads_both_sides_and_each_ptx_instruction(scan):
    _, report = scan(
        {
            "main.cu": r"""#define OP(name) asm volatile(#name ".b32 %0, %0;" : "+r"(x))
__host__ __device__ void f(int x) {
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; add.s32 %0, %0, 1;\n\t" // fine
               "@p invented.b32 %0, %%laneid; }" : "+r"(x));
  OP(not);
  OP(pasted);
  asm("mul.s32 %0, 3, 2;" : "=r"(x));
#else
  cudaOnlyOnHost();
#endif
}
void host() { asm volatile("mov %%eax, %%ebx; pause" ::: "ebx"); }
"""
        }
    )
    assert places(report) == {
        ("main.cu", 5, "invented.b32"),
        ("main.cu", 7, "pasted.b32"),
        ("main.cu", 8, "mul.s32"),
        ("main.cu", 10, "cudaOnlyOnHost"),
    }


def test_a_difference_fails_only_under_strict(scan):
    entry = next(e for e in surfaces()["runtime"].entries.values() if e.status == "differs")
    files = {"a.cpp": f"#include <cuda_runtime_api.h>\nusing ::{entry.name};\n"}
    status, report = scan(files)
    assert (status, places(report, "differs")) == (0, {("a.cpp", 2, entry.name)})
    assert scan(files, "--strict")[0] == 1


def test_takes_sources_and_flags_from_the_database(scan, tmp_path):
    command = f"/x/bin/nvcc -DON {REFUSED_FLAG} --options-file more.rsp -x cu -c ../a.cpp"
    entries = [{"directory": str(tmp_path / "build"), "file": "../a.cpp", "command": command}]
    _, report = scan(
        {
            "build/compile_commands.json": json.dumps(entries, indent=1),
            "build/more.rsp": '-I"../in c"',
            "in c/b.h": "#if defined(ON) && defined(__CUDACC__)\ncudaInvented_t x;\n#endif\n",
            "a.cpp": "#include <b.h>\n",
            "unlisted.cu": "cudaNeverBuilt_t x;\n",
        }
    )
    assert places(report) == {
        ("in c/b.h", 2, "cudaInvented_t"),
        ("build/compile_commands.json", 5, REFUSED_FLAG),
    }


def test_reads_build_files_without_running_them(scan, tmp_path):
    _, report = scan(
        {
            "Makefile": f"""MORE = -DON \\\r\n  {REFUSED_FLAG}
OTHER = {REFUSED_FLAG} $(shell touch {tmp_path}/ran) # -lcufftabc
ifeq ($(A),1)
LIBS += -lcufft_invented
endif
a: a.cu
\tnvcc $(MORE) a.cu -lcudart -lm
""",
            "sub/CMakeLists.txt": f"""project(a)
target_compile_options(a PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:{REFUSED_FLAG}>)
target_link_libraries(a CUDA::cudart CUDA::cublas_invented)
""",
            "a.cu": "#ifdef ON\ncudaInvented_t x;\n#endif\n",
        }
    )
    assert places(report) == {
        ("Makefile", 2, REFUSED_FLAG),
        ("Makefile", 5, "cufft_invented"),
        ("sub/CMakeLists.txt", 3, REFUSED_FLAG),
        ("sub/CMakeLists.txt", 4, "cublas_invented"),
        ("a.cu", 2, "cudaInvented_t"),
    }
    assert [each["name"] for each in report["findings"] if not each["certain"]] == [
        "cufft_invented"
    ]
    assert not (tmp_path / "ran").exists()


def test_any_encoding_line_ending_and_path(scan):
    latin = os.fsdecode(b"caf\xe9 -x/\xe9.h")
    _, report = scan(
        {
            "-bom.cu": b'\xef\xbb\xbf#include "caf\xe9 -x/\xe9.h"\r\n\r\ncudaFirst_t a;\r\n',
            latin: b"// \xe9\xe9\xe9\r#if 0\rcudaDropped_t b;\r#endif\rcudaSecond_t c;\r",
            "wide.cu": "int x;".encode("utf-16"),
        }
    )
    assert places(report) == {("-bom.cu", 3, "cudaFirst_t"), (latin, 5, "cudaSecond_t")}
    assert places(report, "unknown") == {("wide.cu", 0, "not scanned")}


def test_names_stay_text_in_every_format(scan):
    name = "<img src=x>&amp;$(id)`id`|\x1b[2J*a*.cu"
    files = {name: "cudaInvented_t x;\n"}
    assert places(scan(files)[1]) == {(name, 1, "cudaInvented_t")}
    shown = name.replace("\x1b", "\\x1b") + ":1"
    assert shown in scan(files, format="text")[1]
    markdown = scan(files, format="markdown")[1]
    assert r"&lt;img src=x&gt;&amp;amp;\$(id)\`id\`\|\\x1b\[2J\*a\*.cu:1" in markdown
    tags, pieces, page = [], [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, _: tags.append(tag), pieces.append
    page.feed(scan(files, format="html")[1])
    assert shown in pieces and "img" not in tags


@pytest.mark.parametrize("database", ["{", "3", "[3]", "[{}]", '[{"directory": 1}]', None])
def test_bad_input_has_its_own_status(scan, database):
    status, message = scan({"compile_commands.json": database} if database else {})
    expected = "is not a compilation database" if database else "holds no C, C++ or CUDA source"
    assert status == 2 and expected in message


def test_shows_progress_on_a_terminal(tmp_path):
    (tmp_path / "a.cu").write_text("__global__ void k() {}\n")
    ours, theirs = pty.openpty()
    command = [sys.executable, harness.ROOT / "kermes_cli" / "__main__.py", "scan", tmp_path]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, timeout=300)
    assert done.returncode == 0 and b"Verdict: builds" in done.stdout
    assert b"[1/1] a.cu" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_random_text_keeps_its_offsets(tmp_path):
    pieces = ['"', "'", "\\", "\n", "\r", "/*", "*/", "//", 'R"(', ')"', "#define ", "#include "]
    pieces += ["a", "\xe9", "(", ")", " ", "ifeq", "nvcc ", "-I", "$(a)", "=", "set("]
    generator = random.Random(1)
    for index in range(200):
        content = "".join(generator.choices(pieces, k=40))
        path = tmp_path / f"{index}{'.mk' if index % 2 else '.cmake'}"
        path.write_bytes(content.encode("latin-1"))
        source = text.Text(str(path))
        assert len(source.code) == len(content)
        assert all(content.startswith(w, u.offset) for w, us in source.uses.items() for u in us)
        assert build_files.read(str(path)).findings == []


def test_follows_the_database_through_links_and_nested_options_files(scan, tmp_path):
    other = tmp_path.with_name(f"{tmp_path.name}-link")
    other.symlink_to(tmp_path)
    entries = [{"directory": str(other), "file": "a.cpp", "command": "c++ @a.rsp -c a.cpp"}]
    files = {"compile_commands.json": json.dumps(entries), "a.rsp": "@b.rsp @a.rsp"}
    _, report = scan(files | {"b.rsp": "-DON", "a.cpp": "#ifdef ON\ncudaInvented_t x;\n#endif\n"})
    assert places(report) == {("a.cpp", 2, "cudaInvented_t")}


def test_refuses_a_given_database_of_another_tree(scan, tmp_path):
    entries = [{"directory": "/elsewhere", "file": "a.cu", "command": "nvcc a.cu"}]
    files = {"other.json": json.dumps(entries), "a.cu": ""}
    status, message = scan(files, "--compile-commands", str(tmp_path / "other.json"))
    assert status == 2 and "lists no source" in message


def test_finds_pasted_names_and_passes_over_symbol_names(scan):
    pasted = "#define API(x) cuda##x\nvoid f() { API(Invented)(); }\n"
    _, report = scan({"a.cpp": pasted, "b.cu": pasted + 'int g() asm("g.part");\n'})
    assert places(report) == {("a.cpp", 2, "cudaInvented"), ("b.cu", 2, "cudaInvented")}


def test_reads_mesons_libraries_and_cmakes_block_comments(scan):
    _, report = scan(
        {
            "meson.build": "dependency('cuda', modules: ['cudart',\n  'cufft_invented'])\n"
            "cc.find_library('cufft_optional', required: false)\n",
            "CMakeLists.txt": "#[=[\nlink_libraries(cufft_a)\n]=]\nlink_libraries(cufft_b)\n",
            "a.c": "",
        }
    )
    assert {(f["line"], f["name"], f["certain"]) for f in report["findings"]} == {
        (2, "cufft_invented", True),
        (3, "cufft_optional", False),
        (4, "cufft_b", True),
    }


def test_finds_cuda_that_plain_cxx_reaches_only_indirectly(scan):
    _, report = scan(
        {
            "plain.cpp": "int main() {\n#include <absent.h>\n}\n",
            "call.h": "inline void call() { cudaInventedInBody(); }\n",
            "header.cpp": '#include "call.h"\n',
            "pasted.cpp": "#define API(name) cublas##name\nvoid f() { API(Invented)(); }\n",
            "flag/Makefile": "CXXFLAGS += -DCALL=cudaInventedByFlag\n",
            "flag/flag.cpp": "void f() { CALL(); }\n",
        }
    )
    assert places(report, "unknown") == {("plain.cpp", 2, "absent.h")}
    assert places(report) == {
        ("call.h", 1, "cudaInventedInBody"),
        ("pasted.cpp", 2, "cublasInvented"),
        ("flag/flag.cpp", 1, "cudaInventedByFlag"),
    }


def test_a_wrapper_of_another_vendors_header_hides_none_of_cudas(scan):
    _, report = scan(
        {
            "vendors/cuda.h": "#include <cuda.h>\n",
            "vendors/other.h": "#include <other.h>\n",
            "main.cu": """#ifdef OTHER
#include "vendors/other.h"
#endif
#include "vendors/cuda.h"
CUresult status;
""",
        }
    )
    assert report["files"]["main.cu"] == "builds"


def test_a_launch_in_device_code_is_supported(scan):
    source = (
        "__global__ void k() {\n"
        "  k<<<1, 1, 0, cudaStreamTailLaunch>>>();\n"
        "  cudaGetLastError();\n"
        "  cudaInventedOnDevice();\n"
        "}\n"
    )
    _, report = scan({"k.cu": source})
    assert places(report) == {("k.cu", 4, "cudaInventedOnDevice")}
    assert not places(report, "unknown")
