// Shuffles, votes, matches, reductions and counting barriers, in several warps at once.
#include "device_check.h"

constexpr unsigned ALL = 0xffffffff;

// Differs between threads in both halves of a 64-bit type.
template <class T>
__device__ T value_of(int thread) {
  return T(sizeof(T) == 8 ? (thread + 1) * 0x100000003ll : thread + 1);
}

template <class T>
__device__ void exchange(int width) {
  int t = threadIdx.x, within = t % width, first = t - within;
  T mine = value_of<T>(t);
  DEVICE_EXPECT(__shfl_sync(ALL, mine, 37, width) == value_of<T>(first + 37 % width));
  DEVICE_EXPECT(__shfl_sync(ALL, mine, t - 1, width) == value_of<T>(first + (t + 31) % width));
  DEVICE_EXPECT(__shfl_up_sync(ALL, mine, 3, width) == value_of<T>(within < 3 ? t : t - 3));
  DEVICE_EXPECT(__shfl_down_sync(ALL, mine, 3, width) ==
                value_of<T>(within + 3 < width ? t + 3 : t));
  // A lane may read an earlier segment, but not a later one.
  DEVICE_EXPECT(__shfl_xor_sync(ALL, mine, 9, width) ==
                value_of<T>((t ^ 9) < first + width ? t ^ 9 : t));

  int matched;
  DEVICE_EXPECT(__match_any_sync(ALL, value_of<T>(t % 4)) == 0x11111111u << t % 4);
  DEVICE_EXPECT(__match_all_sync(ALL, value_of<T>(t / 32), &matched) == ALL && matched);
  DEVICE_EXPECT(__match_all_sync(ALL, value_of<T>(t / 16), &matched) == 0 && !matched);
}

__global__ void shuffles(int width) {
  exchange<int>(width);
  exchange<float>(32);
  exchange<unsigned long>(width);
  exchange<double>(8);
}

__global__ void votes() {
  int t = threadIdx.x, lane = t % warpSize, warp = t / warpSize;
  DEVICE_EXPECT(__ballot_sync(ALL, lane <= warp) == (2u << warp) - 1);
  DEVICE_EXPECT(!__all_sync(ALL, t != 40) == (warp == 1));
  DEVICE_EXPECT(!__any_sync(ALL, t == 40) == (warp != 1));
  DEVICE_EXPECT(!__uni_sync(ALL, t < 40) == (warp == 1));

  DEVICE_EXPECT(__reduce_add_sync(ALL, t) == 496 + 1024 * warp);
  DEVICE_EXPECT(__reduce_min_sync(ALL, lane - 5) == -5);
  DEVICE_EXPECT(__reduce_max_sync(ALL, lane - 5) == 26);
  DEVICE_EXPECT(__reduce_min_sync(ALL, lane - 5u) == 0);
  DEVICE_EXPECT(__reduce_max_sync(ALL, lane - 5u) == ALL);
  if (lane % 8 == 3) {
    unsigned few = 0x08080808;
    DEVICE_EXPECT(__activemask() >> lane & 1);
    DEVICE_EXPECT(__reduce_add_sync(few, unsigned(lane)) == 60);
    DEVICE_EXPECT(__reduce_and_sync(few, lane) == 3);
    DEVICE_EXPECT(__reduce_or_sync(few, lane) == 27);
    DEVICE_EXPECT(__reduce_xor_sync(few, 1u << lane | 1) == few);
  }

  __shared__ int slots[96];
  slots[t] = t;
  __syncwarp();
  DEVICE_EXPECT(slots[t ^ 31] == (t ^ 31));
  DEVICE_EXPECT(__syncthreads_count(t % 3 * 7) == 64);
  DEVICE_EXPECT(slots[95 - t] == 95 - t);
  DEVICE_EXPECT(__syncthreads_and(t + 1));
  DEVICE_EXPECT(!__syncthreads_and(t != 70));
  DEVICE_EXPECT(__syncthreads_or(t == 70));
  DEVICE_EXPECT(!__syncthreads_or(0));
}

// The last warp stays out of the first two barriers.
__global__ void counted_barriers() {
  __shared__ int slots[96];
  int t = threadIdx.x;
  slots[t] = t;
  if (t < 64) {
    __barrier_sync_count(1, 64);
    DEVICE_EXPECT(slots[63 - t] == 63 - t);
    unsigned count;
    asm volatile("{ .reg .pred p; setp.gt.s32 p, %1, 9; bar.red.popc.u32 %0, 2, 64, p; }"
                 : "=r"(count)
                 : "r"(t));
    DEVICE_EXPECT(count == 54);
    asm volatile("bar.arrive 3, 96;" ::: "memory");
  } else {
    __barrier_sync_count(3, 96);
    DEVICE_EXPECT(slots[t - 64] == t - 64);
  }
  __barrier_sync(4);
  DEVICE_EXPECT(slots[95 - t] == 95 - t);
}

int main() {
  for (int width : {2, 16, 32}) shuffles<<<1, 96>>>(width);
  votes<<<2, 96>>>();
  counted_barriers<<<2, 96>>>();
  return device_verdict();
}
