// What half, bfloat16 and complex numbers do beyond arithmetic on one value.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <complex>

#include "check.h"

constexpr unsigned ALL = 0xFFFFFFFF;
constexpr int RESULTS = 12;

// `sums` holds two pairs. The first and the last value are added to, and so is no other.
template <class One, class Two>
__global__ void exchange(const Two* in, Two* copies, Two* sums, Two* pair_sum, float* results) {
  const int lane = threadIdx.x;
  const Two pair = __ldg(in + lane);
  const One one = __ldcg(&in[lane].x);
  __stcs(copies + lane, pair);
  atomicAdd(lane % 2 ? &sums[0].x : &sums[1].y, One(lane % 2 + 1));
  atomicAdd(pair_sum, Two(One(1), One(-2)));

  __shared__ One shared[32];
  shared[lane] = one;
  __syncwarp();
  One counter = one, before = counter++;
  Two scaled = pair;
  scaled *= Two(One(2), One(4));
  const Two product =
      __hcmadd(Two(One(lane % 4), One(2)), Two(One(3), One(5)), Two(One(7), One(1)));

  float* out = results + lane * RESULTS;
  out[0] = __shfl_sync(ALL, one, 3);
  out[1] = __shfl_up_sync(ALL, one, 1);
  out[2] = __high2float(__shfl_down_sync(ALL, pair, 2, 8));
  out[3] = __low2float(__shfl_xor_sync(ALL, pair, 5));
  out[4] = shared[31 - lane];
  out[5] = before;
  out[6] = counter;
  out[7] = (--scaled).y;
  out[8] = product.x;
  out[9] = product.y;
  // Every lane has these, so they are computed in scalar registers where the GPU can.
  out[10] = One(float(in[7].x) * 0.5f);
  out[11] = One((long long)in[9].y);
}

template <class One, class Two>
void check_format() {
  static_assert(sizeof(One) == 2 && alignof(One) == 2 && sizeof(Two) == 4 && alignof(Two) == 4, "");
  std::vector<Two> pairs;
  for (int lane = 0; lane < 32; ++lane) pairs.push_back(Two(One(lane), One(-lane)));
  const Two zero(One(0), One(0));
  Buffer<Two> in(pairs), copies(32), sums({zero, zero}), pair_sum(std::vector<Two>{zero});
  Buffer<float> results(32 * RESULTS);
  exchange<One><<<1, 32>>>(in.get(), copies.get(), sums.get(), pair_sum.get(), results.get());

  const auto got = results.read();
  const auto copied = copies.read();
  for (int lane = 0; lane < 32; ++lane) {
    const double want[RESULTS] = {3,
                                  lane ? lane - 1.0 : 0,
                                  lane % 8 < 6 ? -lane - 2.0 : -lane,
                                  double(lane ^ 5),
                                  31.0 - lane,
                                  double(lane),
                                  lane + 1.0,
                                  -4.0 * lane - 1,
                                  3.0 * (lane % 4) - 3,
                                  5.0 * (lane % 4) + 7,
                                  3.5,
                                  -9};
    for (int i = 0; i < RESULTS; ++i) EXPECT_EQ(got[lane * RESULTS + i], want[i]);
    EXPECT(copied[lane] == pairs[lane]);
  }
  EXPECT(sums.read()[0] == Two(One(32), One(0)));
  EXPECT(sums.read()[1] == Two(One(0), One(16)));
  EXPECT(pair_sum.read()[0] == Two(One(32), One(-64)));
}

__host__ __device__ void compute(cuDoubleComplex a, cuDoubleComplex b, cuDoubleComplex* out) {
  const cuComplex x = cuComplexDoubleToFloat(a), y = cuComplexDoubleToFloat(b);
  out[0] = cuCadd(a, cuConj(b));
  out[1] = cuCsub(cuCmul(a, b), a);
  out[2] = cuCfma(a, b, a);
  out[3] = cuCdiv(a, b);
  out[4] = cuComplexFloatToDouble(cuCdivf(x, y));
  out[5] = make_cuDoubleComplex(cuCabs(a), cuCabsf(make_cuComplex(cuCrealf(y), cuCimagf(y))));
}

__global__ void compute_on_device(cuDoubleComplex a, cuDoubleComplex b, cuDoubleComplex* out) {
  compute(a, b, out);
}

// The squares of these overflow a float.
void check_complex() {
  const std::complex<double> a(3e30, -4e30), b(5e29, 12e29);
  const std::complex<double> want[] = {a + conj(b), a * b - a, a * b + a,
                                       a / b,       a / b,     {5e30, 13e29}};
  const cuDoubleComplex x = {a.real(), a.imag()}, y = {b.real(), b.imag()};
  std::vector<cuDoubleComplex> on_host(6);
  Buffer<cuDoubleComplex> on_device(6);
  compute(x, y, on_host.data());
  compute_on_device<<<1, 1>>>(x, y, on_device.get());
  for (const auto& got : {on_host, on_device.read()})
    for (int i = 0; i < 6; ++i)
      EXPECT(abs(std::complex<double>(got[i].x, got[i].y) / want[i] - 1.0) <
             (i < 4 ? 1e-15 : 1e-6));
}

int main() {
  check_format<half, half2>();
  check_format<nv_bfloat16, nv_bfloat162>();
  check_complex();
  EXPECT_EQ(float(CUDART_MAX_NORMAL_FP16), 65504);
  EXPECT_EQ(float(CUDART_ONE_BF16), 1);
  EXPECT_EQ(__half_raw(half(-2)).x, 0xC000);
  return check::verdict();
}
