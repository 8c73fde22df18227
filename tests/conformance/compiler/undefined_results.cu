// Where C++ leaves a result undefined, programs count on what PTX's shl, shr and cvt give.
#include <climits>
#include <cmath>

#include "check.h"

__global__ void shift(const unsigned* counts, long long* out) {
  unsigned n = counts[threadIdx.x];
  out += 5 * threadIdx.x;
  out[0] = (1u << n) - 1;
  out[1] = 0x80000000u >> n;
  out[2] = INT_MIN >> n;
  out[3] = 1ull << n;
  out[4] = LLONG_MIN >> n;
}

__global__ void convert(const float* in, long long* out) {
  float x = in[threadIdx.x];
  out += 5 * threadIdx.x;
  out[0] = (int)x;
  out[1] = (unsigned)x;
  out[2] = (long long)x;
  out[3] = (unsigned long long)x;
  out[4] = (int)(x * 1.5);
}

// Only one lane sets `ticket`, so the others shuffle a variable that has no value.
__global__ void one_ticket_per_warp(int* counter, int* out) {
  int ticket;
  if (threadIdx.x % 32 == 0) ticket = atomicAdd(counter, 1);
  out[threadIdx.x] = __shfl_sync(~0u, ticket, 0);
}

__global__ void punned(float* as_float, int* as_int, int* out) {
  *as_int = 0;
  *as_float = 1.0f;
  *out = *as_int;
}

int main() {
  std::vector<unsigned> counts = {0, 5, 31, 32, 33, 63, 64, 200};
  Buffer<unsigned> device_counts(counts);
  Buffer<long long> out(40);
  shift<<<1, 8>>>(device_counts.get(), out.get());
  auto got = out.read();
  for (int i = 0; i < 8; i++) {
    unsigned n = counts[i];
    EXPECT_EQ(got[5 * i], n < 32 ? (1u << n) - 1 : ~0u);
    EXPECT_EQ(got[5 * i + 1], n < 32 ? 0x80000000u >> n : 0);
    EXPECT_EQ(got[5 * i + 2], n < 32 ? INT_MIN >> n : -1);
    EXPECT_EQ(got[5 * i + 3], (long long)(n < 64 ? 1ull << n : 0));
    EXPECT_EQ(got[5 * i + 4], n < 64 ? LLONG_MIN >> n : -1);
  }

  Buffer<float> floats(std::vector<float>{1e30f, -1e30f, 3e9f, -2.75f, NAN});
  convert<<<1, 5>>>(floats.get(), out.get());
  got = out.read();
  long long want[5][5] = {{INT_MAX, UINT_MAX, LLONG_MAX, -1, INT_MAX},
                          {INT_MIN, 0, LLONG_MIN, 0, INT_MIN},
                          {INT_MAX, 3000000000, 3000000000, 3000000000, INT_MAX},
                          {-2, 0, -2, 0, -4},
                          {0, 0, LLONG_MIN, LLONG_MIN, INT_MIN}};
  for (int i = 0; i < 25; i++) EXPECT_EQ(got[i], want[i / 5][i % 5]);

  Buffer<int> counter(std::vector<int>{0}), tickets(96);
  one_ticket_per_warp<<<1, 96>>>(counter.get(), tickets.get());
  auto drawn = tickets.read();
  EXPECT_EQ(counter.read()[0], 3);
  EXPECT_EQ(drawn[5] + drawn[40] + drawn[95], 0 + 1 + 2);

  punned<<<1, 1>>>((float*)counter.get(), counter.get(), tickets.get());
  EXPECT_EQ(tickets.read()[0], 0x3f800000);
  return check::verdict();
}
