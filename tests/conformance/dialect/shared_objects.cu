// __shared__ objects with constructors and member initialisers, none of which may run.
#include <type_traits>

#include "check.h"

__device__ int constructed;

struct Counted {
  int value;
  __device__ Counted() : value(-1) { atomicAdd(&constructed, 1); }
};

template <class T, int N>
struct Initialised {
  T value = N;
};

#define DECLARE(name) __shared__ Counted name[32]

template <class T>
__device__ T& slot() {
  static __shared__ T only;
  return only;
}

__global__ void kernel(int* out) {
  constexpr int kCount = 32;
  int t = threadIdx.x, other = kCount - 1 - t;
  __shared__ Counted row[kCount], single, *pointer;
  alignas(64) __shared__ Initialised<int, 7> grid[2][kCount];
  __shared__ struct {
    int value = 3;
  } unnamed;
  extern __shared__ int sized[kCount];
  __device__ __shared__ int both;
  DECLARE(first);
  DECLARE(second);
  static_assert(std::is_same<decltype(row), Counted[kCount]>::value, "");

  [=] { row[t].value = t; }();
  grid[1][t].value = 2 * t;
  first[t].value = 4 * t;
  second[t].value = 5 * t;
  sized[t] = 3 * t;
  if (t == 0) {
    both = 100;
    pointer = &single;
    single.value = blockIdx.x;
    unnamed.value = 10;
    slot<Counted>().value = 20;
    slot<Initialised<int, 1>>().value = 40;
    slot<int>() = 80;
  }
  __syncthreads();
  int* mine = out + 4 * (blockIdx.x * kCount + t);
  mine[0] = row[other].value + grid[1][other].value + first[other].value + second[other].value +
            sized[other];
  mine[1] = pointer->value + both;
  mine[2] = unnamed.value + slot<Counted>().value + slot<Initialised<int, 1>>().value + slot<int>();
  mine[3] = constructed + size_t(grid) % 64 + !__isShared(row);
}

int main() {
  Buffer<int> out(4 * 64);
  kernel<<<2, 32>>>(out.get());
  auto got = out.read();
  for (int i = 0; i < 64; ++i) {
    int want[] = {15 * (31 - i % 32), i / 32 + 100, 150, 0};
    for (int j = 0; j < 4; ++j) EXPECT_EQ(got[4 * i + j], want[j]);
  }
  return check::verdict();
}
