"""Conversions that NVIDIA's nvcc cannot build, since its device code has no `_Float16`."""

from pathlib import Path

from tests import harness


def test_a_product_keeps_the_sign_of_its_zero(tmp_path):
    source = Path(__file__).with_name("half_zeros.cu")
    harness.assert_passes(harness.build(source, tmp_path / "program"))


def test_pairs_of_shorts_saturate(build):
    """LLVM may make one vector operation of the two."""
    source = """
    #include "check.h"
    __global__ void convert(const float2* in, short2* out) {
      asm("cvt.rzi.s16.f32 %0, %1;" : "=h"(out[threadIdx.x].x) : "f"(in[threadIdx.x].x));
      asm("cvt.rzi.s16.f32 %0, %1;" : "=h"(out[threadIdx.x].y) : "f"(in[threadIdx.x].y));
    }
    int main() {
      Buffer<float> in(std::vector<float>{0, -3.5f, 1e9f, -1e9f});
      Buffer<short> out(4);
      convert<<<1, 2>>>((float2*)in.get(), (short2*)out.get());
      EXPECT(out.read() == std::vector<short>{0, -3, 32767, -32768});
      return check::verdict();
    }"""
    harness.assert_passes(build(source))


def test_a_uniform_quotient_narrows_in_every_direction(build):
    source = """
    #include <cuda_fp16.h>
    #include "check.h"
    __global__ void convert(float x, float y, __half* out) {
      out[0] = __float2half_rd(x / y), out[1] = __float2half_ru(x / y), out[2] = x / y;
    }
    int main() {
      Buffer<short> out(3);
      convert<<<1, 1>>>(1, 3, (__half*)out.get());
      EXPECT(out.read() == std::vector<short>{0x3555, 0x3556, 0x3555});
      return check::verdict();
    }"""
    harness.assert_passes(build(source, "--offload-arch=gfx1201"), targets=["gfx1201"])
