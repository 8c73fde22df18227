// Sized `extern __shared__` declarations of one name in one namespace are one variable.
#include "check.h"

__device__ int first() {
  extern __shared__ int cells[4];
  return cells[0];
}

struct Slot {
  int value = 1;
};

__device__ Slot& last_slot() {
  extern __shared__ Slot slots[2];
  return slots[1];
}

namespace other {
__device__ int swap(int value) {
  extern __shared__ int cells[4];
  int old = cells[0];
  cells[0] = value;
  return old;
}
}  // namespace other

__global__ void kernel(int* out) {
  extern __shared__ int cells[4];
  extern __shared__ Slot slots[2];
  cells[0] = 7;
  slots[1].value = 3;
  other::swap(9);
  __syncthreads();
  out[0] = first();
  out[1] = other::swap(0);
  out[2] = last_slot().value;
}

int main() {
  int* out;
  OK(cudaMallocManaged(&out, 3 * sizeof *out));
  kernel<<<1, 1>>>(out);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(out[0], 7);
  EXPECT_EQ(out[1], 9);
  EXPECT_EQ(out[2], 3);
  return check::verdict();
}
