// Shared, constant and global memory, through direct and generic pointers.
#include "check.h"

__constant__ int table[4] = {10, 20, 30, 40};
__device__ int counter = 5;
template <int N>
__device__ int per_instance = N;
extern __shared__ unsigned char raw[];

__device__ __noinline__ int read(const int* pointer) { return pointer ? *pointer : -1; }

__global__ void generic(int* out, int choice) {
  __shared__ int first;  // at address 0 of shared memory, which is no null pointer
  int local = 7;
  first = 6;
  const int* pointers[] = {&first, &local, &table[2], &counter, nullptr, &per_instance<9>};
  out[threadIdx.x] = read(pointers[threadIdx.x]);
  const int* maybe = choice ? &first : nullptr;
  out[6] = maybe != nullptr;
}

__global__ void dynamic(int* out) {
  extern __shared__ int words[];
  __shared__ char odd[3];
  int t = threadIdx.x;
  words[t] = t * 3;
  odd[t % 3] = t % 3;
  __syncthreads();
  out[t] = ((int*)raw)[blockDim.x - 1 - t] + odd[(t + 1) % 3] + 1000 * ((size_t)raw % 16);
}

// The barrier must order accesses even through a __restrict__ pointer.
__global__ void relay(int* __restrict__ slot, int* __restrict__ out) {
  int before = *slot;
  __syncthreads();
  if (threadIdx.x == 77) *slot = before + 1;
  __syncthreads();
  out[threadIdx.x] = *slot;
}

__global__ void set(int value) { counter = value; }

struct LaunchesBeforeMain {
  LaunchesBeforeMain() { set<<<1, 1>>>(55); }
} early;

int main() {
  Buffer<int> spaces(7), out(96), slot(std::vector<int>{41});
  generic<<<1, 6>>>(spaces.get(), 1);
  EXPECT(spaces.read() == std::vector<int>{6, 7, 30, 55, -1, 9, 1});

  dynamic<<<1, 96, 96 * sizeof(int)>>>(out.get());
  auto got = out.read();
  for (int t = 0; t < 96; t++) EXPECT_EQ(got[t], (95 - t) * 3 + (t + 1) % 3);

  relay<<<1, 96>>>(slot.get(), out.get());
  EXPECT(out.read() == std::vector<int>(96, 42));
  return check::verdict();
}
