// A program exits cleanly when a thread other than the main one was the first to use the runtime.
#include <thread>

#include "check.h"

__global__ void store(int* out) { *out = 7; }

// Made before the runtime starts, and so destroyed after it stops.
struct Verdict {
  ~Verdict() { check::verdict(); }
} verdict;

int main() {
  int *value, result = 0;
  std::thread([&] {
    OK(cudaMalloc(&value, sizeof(int)));
    store<<<1, 1>>>(value);
  }).join();
  OK(cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost));
  EXPECT_EQ(result, 7);
  OK(cudaDeviceSynchronize());
}
