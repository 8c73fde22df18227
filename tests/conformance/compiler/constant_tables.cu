// File-local and const device variables that the host uses as well.
#include "check.h"

__device__ const int primes[] = {2, 3, 5};
__device__ constexpr int squares[] = {1, 4, 9};
__constant__ const int cubes[] = {1, 8, 27};
static __constant__ int scale;

__host__ __device__ int sum(int i) { return primes[i] + squares[i] + cubes[i]; }

__global__ void look_up(int* out) { out[threadIdx.x] = scale * sum(threadIdx.x); }

int main() {
  int ten = 10, copy[3] = {};
  OK(cudaMemcpyToSymbol(scale, &ten, sizeof ten));
  OK(cudaMemcpyFromSymbol(copy, primes, sizeof copy));
  EXPECT_EQ(copy[2], 5);
  Buffer<int> out(3);
  look_up<<<1, 3>>>(out.get());
  EXPECT(out.read() == std::vector<int>{40, 150, 410});
  volatile int last = 2;
  EXPECT_EQ(sum(last), 41);
  return check::verdict();
}
