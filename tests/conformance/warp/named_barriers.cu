// Barriers with numbers and thread counts, between warps that share a wave and warps that don't.
#include "check.h"

constexpr int ROUNDS = 5;

__device__ void sync(int id, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}
__device__ void arrive(int id, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

// The even warps consume what the odd ones produce. The consumers' code comes first.
__global__ void pipeline(unsigned* out) {
  __shared__ unsigned ring[2][1024];
  enum { FULL = 1, EMPTY = 3 };
  int t = threadIdx.x, n = blockDim.x;
  unsigned total = 0;
  if (t / 32 % 2 == 0) {
    for (int round = 0; round < ROUNDS; round++) {
      sync(FULL + round % 2, n);
      total = total * 31 + ring[round % 2][n - 1 - t];
      if (round + 2 < ROUNDS) arrive(EMPTY + round % 2, n);
    }
  } else {
    for (int round = 0; round < ROUNDS; round++) {
      if (round >= 2) sync(EMPTY + round % 2, n);
      ring[round % 2][t] = 1000 * round + t;
      arrive(FULL + round % 2, n);
    }
  }
  __syncthreads();
  out[blockIdx.x * n + t] = total;
}

// Teams of three warps each count on a barrier of their own. The warps left over exit.
__global__ void teams(unsigned* out) {
  __shared__ unsigned slots[1024];
  int t = threadIdx.x, team = t / 96;
  if (team >= blockDim.x / 96) return;
  unsigned v = t;
  for (int round = 0; round <= team % 3; round++) {
    slots[t] = v;
    sync(1 + team, 96);
    v = slots[96 * team + 95 - t % 96] + __shfl_xor_sync(~0u, v, 1);
    unsigned count;
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; bar.red.popc.u32 %0, %1, 96, p; }"
                 : "=r"(count)
                 : "r"(1 + team), "r"(t % 4)
                 : "memory");
    v += count;
  }
  __syncthreads();
  out[t] = v;
}

int main() {
  for (int n : {64, 128, 320, 1024}) {
    Buffer<unsigned> out(2 * n);
    pipeline<<<2, n>>>(out.get());
    auto got = out.read();
    for (int i = 0; i < 2 * n; i++) {
      unsigned t = i % n, want = 0;
      for (int round = 0; round < ROUNDS; round++) want = want * 31 + 1000 * round + n - 1 - t;
      EXPECT_EQ(got[i], t / 32 % 2 ? 0 : want);
    }

    teams<<<1, n>>>(out.get());
    got = out.read();
    for (int team = 0; team < n / 96; team++) {
      std::vector<unsigned> want(96);
      for (int i = 0; i < 96; i++) want[i] = 96 * team + i;
      for (int round = 0; round <= team % 3; round++) {
        auto old = want;
        for (int i = 0; i < 96; i++) want[i] = old[95 - i] + old[i ^ 1] + 24;
      }
      for (int i = 0; i < 96; i++) EXPECT_EQ(got[96 * team + i], want[i]);
    }
  }
  return check::verdict();
}
