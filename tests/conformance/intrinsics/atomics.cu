// Every atomic function: what one call does, and that contended calls lose nothing.
#include "device_check.h"

using ull = unsigned long long;

// A call on `before` returns that and leaves `after`.
#define EXPECT_UPDATE(function, T, before, after, ...)             \
  do {                                                             \
    T* place = reinterpret_cast<T*>(scratch);                      \
    *place = before;                                               \
    DEVICE_EXPECT(function(place, __VA_ARGS__) == (T)before);      \
    DEVICE_EXPECT(*static_cast<volatile T*>(place) == (T)(after)); \
  } while (0)

#define EXPECT_IN_EVERY_SCOPE(function, ...)    \
  EXPECT_UPDATE(function, __VA_ARGS__);         \
  EXPECT_UPDATE(function##_block, __VA_ARGS__); \
  EXPECT_UPDATE(function##_system, __VA_ARGS__)

__global__ void one_at_a_time(ull* global, bool in_shared) {
  __shared__ ull shared;
  ull* scratch = in_shared ? &shared : global;
  EXPECT_IN_EVERY_SCOPE(atomicAdd, int, 5, -2, -7);
  EXPECT_IN_EVERY_SCOPE(atomicAdd, ull, ~0u, 1ull << 32, 1);
  EXPECT_IN_EVERY_SCOPE(atomicAdd, float, 1.5, 1.75, 0.25f);
  EXPECT_IN_EVERY_SCOPE(atomicAdd, double, 1e10, 1e10 + 1, 1.0);
  EXPECT_IN_EVERY_SCOPE(atomicSub, unsigned, 5, -2, 7);
  EXPECT_IN_EVERY_SCOPE(atomicInc, unsigned, 5, 0, 5);
  EXPECT_IN_EVERY_SCOPE(atomicDec, unsigned, 0, 9, 9);
  EXPECT_IN_EVERY_SCOPE(atomicMin, int, 5, -1, -1);
  EXPECT_IN_EVERY_SCOPE(atomicExch, float, 1.5, -3, -3.0f);
  EXPECT_IN_EVERY_SCOPE(atomicCAS, int, 5, 6, 5, 6);
  EXPECT_UPDATE(atomicMin, unsigned, 5, 5, ~0u);
  EXPECT_UPDATE(atomicMin, long long, 5, -1, -1ll);
  EXPECT_UPDATE(atomicMax, int, 5, 5, -1);
  EXPECT_UPDATE(atomicMax, ull, 5, ~0ull, ~0ull);
  EXPECT_UPDATE(atomicAnd, int, 12, 4, 6);
  EXPECT_UPDATE(atomicOr, unsigned, 12, 14, 6);
  EXPECT_UPDATE(atomicXor, ull, 12ull << 40, 10ull << 40, 6ull << 40);
  EXPECT_UPDATE(atomicExch, ull, 1, ~0ull, ~0ull);
  EXPECT_UPDATE(atomicCAS, ull, 5, 5, 5 + (1ull << 32), 6);
  EXPECT_UPDATE(atomicCAS, unsigned short, 5, 6, 5, 6);
}

constexpr int BLOCKS = 8, THREADS = 96;
__device__ unsigned finished_blocks;
__device__ float total;
__device__ volatile int block_sums[BLOCKS];

// The block that finishes last sees what the others published before their fences.
__global__ void contend(int* last_blocks) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, threadIdx.x + blockIdx.x);
  atomicAdd(&total, 0.5f);
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x != 0) return;
  block_sums[blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&finished_blocks, BLOCKS) != BLOCKS - 1) return;
  __threadfence_block();
  for (int block = 0; block < BLOCKS; block++) {
    DEVICE_EXPECT(block_sums[block] == THREADS * (THREADS - 1) / 2 + THREADS * block);
  }
  DEVICE_EXPECT(atomicAdd(&total, 0) == BLOCKS * THREADS / 2);
  atomicAdd(last_blocks, 1);
}

int main() {
  Buffer<ull> scratch(1);
  for (bool in_shared : {false, true}) one_at_a_time<<<1, 1>>>(scratch.get(), in_shared);
  Buffer<int> last_blocks(std::vector<int>{0});
  contend<<<BLOCKS, THREADS>>>(last_blocks.get());
  EXPECT_EQ(last_blocks.read()[0], 1);
  return device_verdict();
}
