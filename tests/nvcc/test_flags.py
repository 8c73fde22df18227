"""Flags that change what a program computes."""

import pytest

from tests import harness

ARITHMETIC = """
#include <cstdio>
__managed__ float in[] = {1 + 0x1p-12f, 1 + 0x1p-11f, 0x1p-130f, 3}, out[5];
__managed__ int inexact[2];
__global__ void kernel() {
  out[0] = in[0] * in[0] - in[1];
  out[1] = in[2] * in[3];
  for (int i = 1; i < 2000; i++) {
    float x = in[3] + i;
    inexact[0] += x / (x + 7) != float(x / (x + 7.0));
    out[2] = fmaxf(out[2], fabsf(sqrtf(x) / sqrt(double(x)) - 1));
    inexact[1] += sinf(x) != __sinf(x);
  }
}
int main() {
  kernel<<<1, 1>>>();
  cudaDeviceSynchronize();
  if (out[0] == 0x1p-24f) puts("fused");
  if (out[1] == 0) puts("flushed");
  if (inexact[0]) puts("approximate-quotients");
  if (!inexact[1]) puts("fast-sine");
  return out[2] > 0x1p-22f;
}
"""


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("", "fused"),
        ("-fmad=false -ftz=true", "flushed"),
        ("-prec-div=false -prec-sqrt=false", "fused approximate-quotients"),
        ("--use_fast_math", "fused flushed approximate-quotients fast-sine"),
        ("-ftz=false --use_fast_math -prec-div=true", "fused fast-sine"),
        ("-G", ""),
    ],
)
def test_floating_point_flags(flags, expected, build):
    program = build(ARITHMETIC, *flags.split())
    for target in harness.SIMULATED:
        assert harness.run_on(target, program, check=True).stdout.split() == expected.split()


@pytest.mark.parametrize("precise", [True, False])
def test_prec_sqrt_chooses_between_the_bare_instruction_and_its_refinement(precise, tmp_path):
    source = tmp_path / "k.cu"
    source.write_text("__global__ void k(float* p) { *p = sqrtf(*p); }")
    binary = harness.build(source, tmp_path / "k.o", "-c", f"-prec-sqrt={str(precise).lower()}")
    code = harness.kermes("inspect", "--disassemble", binary, check=True).stdout
    assert ("v_fma" in code) == precise


def test_macros_and_an_old_architecture(build):
    program = build(
        """
        #if defined(__HIP__) || defined(__HIPCC__) || defined(__AMDGCN__) || !defined(__NVCC__)
        #error
        #endif
        __global__ void kernel() {
        #ifdef __CUDA_ARCH__
          printf("%d ", __CUDA_ARCH__);
        #endif
        }
        int main() {
          kernel<<<1, 1>>>();
          cudaDeviceSynchronize();
          cudaFuncAttributes facts;
          cudaFuncGetAttributes(&facts, kernel);
          printf("%d %d %d.%d %ld %s", facts.ptxVersion, __CUDA_ARCH_LIST__, __CUDACC_VER_MAJOR__,
                 __CUDACC_VER_MINOR__, __cplusplus, TEXT);
        }
        """,
        *("-arch=sm_50", "-std=c++14", '-DTEXT="a, b"'),
    )
    assert harness.run_on("gfx942", program).stdout == "500 50 500 12.9 201402 a, b"


@pytest.mark.parametrize("kind, waits", [("legacy", True), ("per-thread", False)])
def test_default_stream(kind, waits, build):
    program = build(
        """
        #include <atomic>
        std::atomic<bool> open;
        int main() {
          cudaStream_t other;
          cudaStreamCreate(&other);
          cudaLaunchHostFunc(other, [](void*) { while (!open) continue; }, nullptr);
          cudaEvent_t event;
          cudaEventCreate(&event);
          cudaEventRecord(event, 0);
          for (int i = 0; i < 300 && cudaEventQuery(event); i++) system("sleep 0.001");
          printf("%d", cudaEventQuery(event) == cudaErrorNotReady);
          open = true;
          return cudaDeviceSynchronize();
        }
        """,
        f"--default-stream={kind}",
    )
    assert harness.run_on("gfx1100", program, check=True).stdout == str(int(waits))


def test_options_that_only_gcc_has_do_not_break_the_build(tmp_path):
    (tmp_path / "k.cu").write_text(
        "__managed__ int v; __global__ void k() { v = (char)-1; } int other();"
        "int main() { int unused; k<<<1, 1>>>(); cudaDeviceSynchronize(); return v - other(); }"
    )
    (tmp_path / "other.cpp").write_text("int other() { return (char)-1; }")
    options = (
        "-fno-gnu-unique,-fconcepts-diagnostics-depth=2,-Wlogical-op,-Wall,-Werror,-flto=auto,"
        "-fno-tree-loop-distribute-patterns,--param,max-inline-insns-auto=9,-march=native,"
        "-funsigned-char,-fstack-protector-strong,-fvisibility=hidden,-pthread,-fpermissive"
    )
    done = harness.nvcc("k.cu", "other.cpp", "-O2", "-Xcompiler", options, cwd=tmp_path, check=True)
    assert "goes without -fno-gnu-unique" in done.stderr
    harness.run_on("gfx1100", tmp_path / "a.out", check=True)


def test_short_macro_names_do_not_reach_into_the_headers(tmp_path):
    """NVIDIA's nvcc takes `-DN=1024`, and any other capital letter but T and U."""
    names = [*"ABCDEFGHIJKLMNOPQRSUVWXYZ", "SIZE", "BLOCK_SIZE", "WARP_SIZE", "TILE", "DEBUG"]
    headers = "cuda.h", "cuda_fp16.h", "cuda_pipeline.h"
    lines = [*(f"#include <{name}>" for name in headers), "static_assert(N == 1024);"]
    (tmp_path / "k.cu").write_text("\n".join(lines))
    harness.nvcc("-c", "k.cu", *(f"-D{name}=1024" for name in names), cwd=tmp_path, check=True)


def test_only_the_users_own_deprecated_calls_are_reported(tmp_path):
    (tmp_path / "k.cu").write_text(
        "#include <algorithm>\n[[deprecated]] void old();\n"
        "void sort(int* p) { std::stable_sort(p, p + 9); old(); }"
    )
    done = harness.nvcc("-c", "k.cu", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stderr.count("warning:") == 1
    assert "'old' is deprecated" in done.stderr


def test_the_c_librarys_limits_are_read_as_fortified_builds_need(tmp_path):
    (tmp_path / "k.cu").write_text(
        "#include <climits>\n#include <cstdio>\n#include <cstring>\n"
        "static_assert(PATH_MAX == 4096 && MB_LEN_MAX == 16 && INT_MAX == 0x7fffffff);\n"
        '__global__ void k(char* p) { memcpy(p, p + 8, 4); memset(p, 0, 2); printf("%s", p); }'
    )
    done = harness.nvcc("-c", "-O2", "-D_FORTIFY_SOURCE=2", "k.cu", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
