// Every shuffle whose lane and width are constants, against the programming guide's rules.
#include <utility>

#include "check.h"

constexpr int WIDTHS = 5, CASES = 32 * WIDTHS, THREADS = 128;

template <int... Case>
__global__ void kernel(const int* in, int4* out, std::integer_sequence<int, Case...>) {
  int v = in[threadIdx.x];
  ((out[Case * THREADS + threadIdx.x] = {__shfl_sync(~0u, v, Case % 32, 2 << Case / 32),
                                         __shfl_up_sync(~0u, v, Case % 32, 2 << Case / 32),
                                         __shfl_down_sync(~0u, v, Case % 32, 2 << Case / 32),
                                         __shfl_xor_sync(~0u, v, Case % 32, 2 << Case / 32)}),
   ...);
}

int main() {
  std::vector<int> values(THREADS);
  for (int t = 0; t < THREADS; t++) values[t] = 1000 + t;
  Buffer<int> in(values);
  Buffer<int4> out(CASES * THREADS);
  kernel<<<1, THREADS>>>(in.get(), out.get(), std::make_integer_sequence<int, CASES>());
  auto got = out.read();
  for (int i = 0; i < CASES * THREADS; i++) {
    int t = i % THREADS, n = i / THREADS % 32, width = 2 << i / THREADS / 32;
    int place = t % width, first = t - place;
    EXPECT_EQ(got[i].x, values[first + n % width]);
    EXPECT_EQ(got[i].y, values[place >= n ? t - n : t]);
    EXPECT_EQ(got[i].z, values[place + n < width ? t + n : t]);
    EXPECT_EQ(got[i].w, values[(t ^ n) < first + width ? t ^ n : t]);
  }
  return check::verdict();
}
