// Lanes of one warp wait for each other: in locks, on flags, and in two arms of a branch.
#include <algorithm>
#include <numeric>

#include "check.h"

__device__ __noinline__ void acquire(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
}
__device__ __noinline__ void release(int* lock) {
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void every_thread_locks(int* lock, volatile int* count, int* order) {
  acquire(lock);
  int place = *count;
  order[place] = blockIdx.x * blockDim.x + threadIdx.x;
  *count = place + 1;
  release(lock);
}

// The shape that programs use to dodge the deadlock, and that optimisers undo.
__global__ void lock_with_flag(int* out) {
  __shared__ int lock;
  __shared__ volatile int total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  for (int turn = 0; turn < 2; turn++) {
    for (bool done = false; !done;) {
      if (atomicExch(&lock, 1) == 0) {
        total = total + threadIdx.x;
        __threadfence_block();
        atomicExch(&lock, 0);
        done = true;
      }
    }
    __syncthreads();
    out[threadIdx.x] = total + __shfl_xor_sync(~0u, threadIdx.x, 1);
    __syncthreads();
  }
}

// A baton runs from the last thread to the first, and then all of them shuffle.
__global__ void relay(int* out) {
  __shared__ volatile int turn, value;
  if (threadIdx.x == 0) turn = blockDim.x - 1, value = 1;
  __syncthreads();
  while (turn != threadIdx.x) continue;
  int mine = (value * 3 + threadIdx.x) % 10007;
  value = mine;
  __threadfence_block();
  turn = threadIdx.x - 1;
  out[threadIdx.x] = __shfl_xor_sync(~0u, mine, 31);
}

// The waiting side comes first in one kernel and last in the other.
template <bool WaiterFirst>
__global__ void flag(int waiter, int setter, int* out) {
  __shared__ int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (WaiterFirst && threadIdx.x == waiter) {
    while (!ready) __threadfence_block();
    *out = ready;
  } else if (threadIdx.x == setter) {
    atomicExch(&ready, 100 + setter);
  } else if (!WaiterFirst && threadIdx.x == waiter) {
    while (!atomicOr(&ready, 0)) __nanosleep(50);
    *out = ready;
  }
}

__global__ void both_arms(const int* in, int4* out) {
  __shared__ int slots[128];
  int t = threadIdx.x, v = in[t];
  int4 seen;
  if (t % 3 == 0) {
    seen.x = __shfl_xor_sync(~0u, v + 1000, 1);
    seen.y = __ballot_sync(~0u, v % 2);
    slots[t] = v;
    __syncwarp();
    seen.z = slots[t ^ 1];
  } else {
    seen.x = __shfl_xor_sync(~0u, v + 2000, 1);
    seen.y = __ballot_sync(~0u, v % 5 == 0);
    slots[t] = -v;
    __syncwarp();
    seen.z = slots[t ^ 1];
  }
  if (v % 4 == 0) seen.w = __shfl_sync(~0u, 7 * v, 1);
  out[t].x = seen.x;
  if (v % 4 != 0) seen.w = __shfl_sync(~0u, 9 * v, 0);
  out[t] = seen;
}

// Lane 0 ends one turn and starts the next, which tempts an optimiser to make two loops of it.
__global__ void work_queue(int* next, int items, int* out) {
  for (int lane = threadIdx.x % 32;;) {
    int item;
    if (lane == 0) item = atomicAdd(next, 1);
    item = __shfl_sync(~0u, item, 0);
    if (item >= items) break;
    int sum = __reduce_add_sync(~0u, item + lane);
    if (lane == 0) out[item] = sum;
  }
}

// In a block 48 wide, the second warp holds the end of one row and the start of the next.
__global__ void rows_cut_warps(int* out) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  if (threadIdx.x < 32)
    out[t] = __shfl_xor_sync(~0u, 1000 + t, 16);
  else
    out[t] = 2 * __shfl_xor_sync(~0u, 2000 + t, 16);
}

int main() {
  for (int n : {48, 1024}) {
    int blocks = n == 48 ? 3 : 1;
    Buffer<int> state(std::vector<int>{0, 0}), order(blocks * n);
    every_thread_locks<<<blocks, n>>>(state.get(), state.get() + 1, order.get());
    std::vector<int> got = order.read(), everyone(blocks * n);
    std::sort(got.begin(), got.end());
    std::iota(everyone.begin(), everyone.end(), 0);
    EXPECT(got == everyone && state.read() == std::vector<int>{0, blocks * n});
  }

  Buffer<int> out(128);
  lock_with_flag<<<1, 128>>>(out.get());
  auto got = out.read();
  for (int t = 0; t < 128; t++) EXPECT_EQ(got[t], 127 * 128 + (t ^ 1));

  relay<<<1, 128>>>(out.get());
  got = out.read();
  for (int t = 127, value = 1; t >= 0; t--) EXPECT_EQ(got[t ^ 31], value = (value * 3 + t) % 10007);

  for (int setter : {0, 9, 40, 100}) {
    flag<true><<<1, 128>>>(5, setter, out.get());
    flag<false><<<1, 128>>>(5, setter, out.get() + 1);
    got = out.read();
    EXPECT(got[0] == 100 + setter && got[1] == 100 + setter);
  }

  std::vector<int> numbers(128);
  std::iota(numbers.begin(), numbers.end(), 0);
  Buffer<int> in(numbers);
  Buffer<int4> seen(128);
  both_arms<<<1, 128>>>(in.get(), seen.get());
  auto met = seen.read();
  for (int t = 0; t < 128; t++) {
    int other = t ^ 1, first = t & ~31;
    unsigned votes = 0;
    for (int u = first; u < first + 32; u++)
      votes |= unsigned(u % 3 ? u % 5 == 0 : u % 2) << u % 32;
    EXPECT_EQ(met[t].x, other + (other % 3 ? 2000 : 1000));
    EXPECT_EQ((unsigned)met[t].y, votes);
    EXPECT_EQ(met[t].z, other % 3 ? -other : other);
    EXPECT_EQ(met[t].w, t % 4 ? 7 * first : 9 * (first + 1));
  }

  rows_cut_warps<<<1, dim3(48, 2)>>>(out.get());
  got = out.read();
  for (int t = 0; t < 96; t++) {
    int other = t ^ 16;
    EXPECT_EQ(got[t], (t % 48 < 32 ? 1 : 2) * (other + (other % 48 < 32 ? 1000 : 2000)));
  }

  Buffer<int> next(std::vector<int>{0});
  work_queue<<<2, 96>>>(next.get(), 128, out.get());
  got = out.read();
  for (int item = 0; item < 128; item++) EXPECT_EQ(got[item], 32 * item + 31 * 16);
  return check::verdict();
}
