// Neighbouring warps, which share a 64-lane wave on some GPUs, go their own ways.
#include "check.h"

__device__ unsigned warp_sum(unsigned members, unsigned v, int lanes) {
  for (int step = lanes / 2; step; step /= 2) v += __shfl_xor_sync(members, v, step);
  return v;
}

__global__ void branches(unsigned* out) {
  int t = threadIdx.x, lane = t % 32, warp = t / 32, lanes = min(32, (int)blockDim.x - 32 * warp);
  unsigned members = ~0u >> (32 - lanes), v = t;
  if (warp % 2) {
    for (int step = 1; step < lanes; step *= 2) {
      unsigned below = __shfl_up_sync(members, v, step);
      if (lane >= step) v += below;
    }
  } else {
    for (int turn = 0; turn <= warp; turn++) v = warp_sum(members, v, lanes);
  }
  int left = lane == 5 ? 3 + __shfl_sync(__activemask(), warp, 5) : 0;
  for (; __any_sync(members, left > 0); left--) v++;
  out[t] = v + __ballot_sync(members, lane == warp % 16);
}

// Threads leave before a barrier: by return, by PTX's exit, and having written shared memory.
__device__ __noinline__ void leave_if(bool condition) {
  if (condition) asm volatile("exit;");
}

__global__ void early_exits(unsigned* out) {
  __shared__ unsigned slots[1024];
  int t = threadIdx.x;
  out[t] = 0;
  if (t / 32 % 4 == 1) return;
  leave_if(t % 7 == 0);
  slots[t] = 3 * t;
  if (t / 32 % 4 == 3) return;
  __syncthreads();
  int other = t + 32;
  bool wrote = other < blockDim.x && other / 32 % 4 == 3 && other % 7;
  out[t] = 1 + (wrote ? slots[other] : 0);
}

// Each warp has its own call of the barrier.
__global__ void barrier_in_both_arms(unsigned* out) {
  __shared__ unsigned slots[1024];
  int t = threadIdx.x, other = blockDim.x - 1 - t;
  unsigned v = t;
  for (int turn = 0; turn < 3; turn++) {
    if ((t / 32 + turn) % 2) {
      slots[t] = v + 1;
      asm volatile("barrier.sync 0;" ::: "memory");
      v = slots[other] * 2;
    } else {
      slots[t] = v + 2;
      asm volatile("barrier.sync 0;" ::: "memory");
      v = slots[other] * 3;
    }
    v += __syncthreads_count(t % 5 == 0);
  }
  out[t] = v;
}

void run(int threads) {
  Buffer<unsigned> out(threads);
  branches<<<1, threads>>>(out.get());
  auto got = out.read();
  for (int t = 0; t < threads; t++) {
    unsigned warp = t / 32, first = 32 * warp, lanes = std::min(32u, threads - first), want = 0;
    for (unsigned u = first; u <= (warp % 2 ? t : first + lanes - 1); u++) want += u;
    for (unsigned turn = 0; warp % 2 == 0 && turn < warp; turn++) want *= lanes;
    EXPECT_EQ(got[t], want + 3 + warp + (1u << warp % 16));
  }

  early_exits<<<1, threads>>>(out.get());
  got = out.read();
  for (int t = 0; t < threads; t++) {
    bool wrote = t + 32 < threads && t / 32 % 4 == 2 && (t + 32) % 7;
    EXPECT_EQ(got[t], t / 32 % 2 || t % 7 == 0 ? 0 : 1 + wrote * 3 * (t + 32));
  }

  barrier_in_both_arms<<<1, threads>>>(out.get());
  std::vector<unsigned> want(threads), slots(threads);
  for (int t = 0; t < threads; t++) want[t] = t;
  for (int turn = 0; turn < 3; turn++) {
    for (int t = 0; t < threads; t++) slots[t] = want[t] + 2 - (t / 32 + turn) % 2;
    for (int t = 0; t < threads; t++)
      want[t] = slots[threads - 1 - t] * (3 - (t / 32 + turn) % 2) + (threads + 4) / 5;
  }
  EXPECT(out.read() == want);
}

int main() {
  for (int threads : {32, 48, 64, 96, 144, 1024}) run(threads);
  return check::verdict();
}
