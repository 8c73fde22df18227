// Kernel and function arguments have the host's layout, and each thread has its own copy.
#include <cstdarg>

#include "check.h"

struct Empty {};
struct Mixed {
  char c;
  double d;
  short s[3];
  int low : 5;
  unsigned high : 11;
};
struct alignas(32) Wide {
  long long v;
};
struct Big {
  int a[900];
};

__global__ void layout(signed char c, Empty, Mixed m, bool b, Wide w, uchar3 u, long long* out) {
  long long v[] = {c, m.c, (long long)m.d, m.s[2], m.low, m.high, b, w.v, u.z};
  out[threadIdx.x] = v[threadIdx.x];
}

__device__ __noinline__ int spoil(Big big, int at) {
  big.a[at] = -1;
  return big.a[at] + big.a[at + 1];
}

__global__ void copies(Big big, int* out) {
  int t = threadIdx.x;
  big.a[t] += 1000;
  __syncthreads();
  int (*volatile indirect)(Big, int) = spoil;
  out[t] = spoil(big, t) + indirect(big, t) + big.a[t];
}

__global__ void in_place(const __grid_constant__ Big big, int* out) {
  const int* p = big.a;
  out[threadIdx.x] = p[899 - threadIdx.x];
}

__device__ __noinline__ double sum(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double total = 0;
  for (int i = 0; i < pairs; i++) {
    total += va_arg(list, int);
    total += va_arg(list, double);
  }
  va_end(list);
  return total;
}

__global__ void variadic(const int* in, double* out) { *out = sum(2, in[0], 0.5, in[1], 0.25f); }

int main() {
  Buffer<long long> fields(9);
  Mixed m = {'x', -1e12, {1, 2, -3}, -7, 2000};
  layout<<<1, 9>>>(-5, {}, m, true, Wide{1LL << 50}, make_uchar3(1, 2, 250), fields.get());
  std::vector<long long> want = {-5, 'x', -1000000000000LL, -3, -7, 2000, 1, 1LL << 50, 250};
  EXPECT(fields.read() == want);

  Big big;
  for (int i = 0; i < 900; i++) big.a[i] = 2 * i;
  Buffer<int> out(40);
  copies<<<1, 40>>>(big, out.get());
  auto got = out.read();
  for (int t = 0; t < 40; t++) EXPECT_EQ(got[t], 2 * (2 * (t + 1) - 1) + 2 * t + 1000);
  in_place<<<1, 40>>>(big, out.get());
  got = out.read();
  for (int t = 0; t < 40; t++) EXPECT_EQ(got[t], 2 * (899 - t));

  Buffer<int> terms(std::vector<int>{10, 200});
  Buffer<double> total(1);
  variadic<<<1, 1>>>(terms.get(), total.get());
  EXPECT_EQ(total.read()[0], 210.75);
  return check::verdict();
}
