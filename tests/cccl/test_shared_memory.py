"""Shared memory that neither the chip nor global memory can give is refused, with the reason."""

from tests import harness


def test_static_memory_is_an_error_at_its_use(tmp_path):
    (tmp_path / "k.cu").write_text(
        "__global__ void k(int* p) {\n"
        "  __shared__ int small[8], large[20000];\n"
        "  small[p[0]] = 1;\n"
        "  large[p[1]] = 2;\n"
        "  p[0] = small[p[2]] + large[p[3]];\n"
        "}\n"
    )
    done = harness.nvcc("--offload-arch=gfx942", "-c", "k.cu", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("k.cu:4:")
    assert "needs 80032 bytes of shared memory, and gfx942 has 65536" in done.stderr


def test_dynamic_memory_that_cannot_move_is_refused_aloud(build):
    program = build(
        '#include "check.h"\n'
        "__global__ void counts(int* p) { static int calls; *p = ++calls; }\n"
        "static __device__ int hidden;\n"
        "__global__ void writes(int* p) { hidden = *p; }\n"
        "__global__ void reads(int* p) { *p = hidden; }\n"
        '__global__ void asks(int* p) { asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(*p)); }\n'
        "int main() {\n"
        "  auto size = cudaFuncAttributeMaxDynamicSharedMemorySize;\n"
        "  for (auto kernel : {counts, reads, asks}) {\n"
        "    OK(cudaFuncSetAttribute(kernel, size, 65536));\n"
        "    EXPECT_EQ(cudaFuncSetAttribute(kernel, size, 90000), cudaErrorInvalidValue);\n"
        "  }\n"
        "  EXPECT_EQ(cudaFuncSetAttribute(asks, size, 99 * 1024 + 1), cudaErrorInvalidValue);\n"
        "  return check::verdict();\n"
        "}\n"
    )
    done = harness.run_on("gfx942", program, check=True)
    assert done.stderr.count("more than the 65536 bytes of shared memory that gfx942 has") == 3
    assert "has a static variable" in done.stderr
    assert "reads a static variable" in done.stderr
    assert "reads %dynamic_smem_size" in done.stderr


def test_local_arrays_leave_shared_memory_to_the_launch(build):
    program = build(
        '#include "check.h"\n'
        "__global__ void k(int* p) {\n"
        "  struct { int a; short b; } local[3];\n"
        "  local[p[0]].a = 5;\n"
        "  local[p[1]].b = 2;\n"
        "  p[3] = local[p[2]].a + local[p[2]].b;\n"
        "}\n"
        "int main() {\n"
        "  Buffer<int> data({1, 1, 1, 0});\n"
        "  k<<<1, 64, 48 * 1024>>>(data.get());\n"
        "  EXPECT_EQ(data.read()[3], 7);\n"
        "  return check::verdict();\n"
        "}\n"
    )
    harness.assert_passes(program)
