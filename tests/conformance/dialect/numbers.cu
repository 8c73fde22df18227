// flags: -w
// Constant shifts by the full width, and long double, which is double in device code.
#include "check.h"

#define MASK(bits) ((1u << (bits)) - 1)

template <int N>
__global__ void shifts(unsigned* out, unsigned x) {
  const unsigned none = 1u << 32;
  out[0] = MASK(N);
  out[1] = MASK(5) + none;
  out[2] = -64 >> N;
  out[3] = 0xf0000000u >> 40 | 1 << 2 + 31;
  out[4] = x << N;
  x <<= N;
  out[5] = x;
}

__host__ __device__ long double third(long double x) { return x / 3.0L; }

__global__ void wide(double* out, double x) {
  long double twice = x * 2.0L;
  out[0] = twice;
  out[1] = (long double)x + static_cast<long double>(1);
  out[2] = x * M_PIl;
  out[3] = third(x);
}

int main() {
  Buffer<unsigned> bits(12);
  shifts<32><<<1, 1>>>(bits.get(), 3);
  shifts<4><<<1, 1>>>(bits.get() + 6, 3);
  EXPECT(bits.read() == std::vector<unsigned>{~0u, 31, ~0u, 0, 0, 0, 15, 31, ~3u, 0, 48, 48});
  Buffer<double> reals(4);
  wide<<<1, 1>>>(reals.get(), 2);
  EXPECT(reals.read() == std::vector<double>{4, 3, 2 * M_PI, 2.0 / 3});
  EXPECT(third(1) == 1.0L / 3 && third(1) != 1.0 / 3);
  return check::verdict();
}
