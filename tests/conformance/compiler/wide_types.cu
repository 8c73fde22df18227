// Structs with __int128 and long double members lie in memory as they do on the host.
#include <cstddef>

#include "check.h"

struct Inner {
  char c;
  __int128 wide;
  int after;
};
struct Outer {
  char c;
  Inner inner[2];
  short last;
};
struct Long {
  char c;
  long double unused;
  int after;
};

__device__ Outer initialised = {1, {{2, 3, 4}, {5, (__int128)6 << 64, 7}}, 8};
__constant__ Outer constant = {11, {{12, 13, 14}, {15, 16, 17}}, 18};

__device__ __noinline__ Outer bumped(Outer value, int index) {
  value.inner[index].after += 100;
  value.last++;
  return value;
}

__global__ void kernel(Outer argument, Outer* array, Long with_long, int index, long long* out) {
  __shared__ Outer shared[2];
  Outer local[2] = {argument, initialised};
  shared[index] = bumped(local[index], index);
  __syncthreads();
  array[index] = shared[1];
  *out++ = argument.last;
  *out++ = initialised.inner[1].after;
  *out++ = initialised.inner[index].wide >> 64;
  *out++ = constant.inner[index].after + constant.last;
  *out++ = (char*)&array[index].inner[index].after - (char*)array;
  *out++ = sizeof(Long);
  *out++ = with_long.after;
  initialised.last = 99;
}

int main() {
  Buffer<Outer> array(2);
  Buffer<long long> out(7);
  kernel<<<1, 1>>>({21, {{22, 23, 24}, {25, 26, 27}}, 28}, array.get(), {1, 2, 3}, 1, out.get());
  long long offset =
      sizeof(Outer) + offsetof(Outer, inner) + sizeof(Inner) + offsetof(Inner, after);
  EXPECT(out.read() == std::vector<long long>{28, 7, 6, 35, offset, sizeof(Long), 3});

  Outer stored = array.read()[1];
  EXPECT(stored.inner[1].after == 107 && stored.last == 9 && stored.inner[0].wide == 3);
  OK(cudaMemcpyFromSymbol(&stored, initialised, sizeof stored));
  EXPECT(stored.last == 99 && stored.inner[1].wide == (__int128)6 << 64);
  return check::verdict();
}
