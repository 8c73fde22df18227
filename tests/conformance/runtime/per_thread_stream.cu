// flags: -DCUDA_API_PER_THREAD_DEFAULT_STREAM
// With that macro, the default stream is the thread's own, and other streams do not hold it up.
#include "gate.h"

__global__ void store(int* to, int value) { *to = value; }

int main() {
  Buffer<int> cell(1);
  int *pinned, value;
  cudaStream_t other;
  OK(cudaMallocHost(&pinned, sizeof(int)));
  OK(cudaStreamCreate(&other));
  store<<<1, 1>>>(cell.get(), 1);
  OK(cudaDeviceSynchronize());

  Gate held_elsewhere(other);
  store<<<1, 1>>>(cell.get(), 2);
  OK(cudaMemcpy(&value, cell.get(), sizeof value, cudaMemcpyDeviceToHost));
  OK(cudaStreamSynchronize(0));
  EXPECT_EQ(value, 2);
  EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
  held_elsewhere.open();
  OK(cudaStreamSynchronize(other));

  Gate held_here(cudaStreamPerThread);
  *pinned = 0;
  cudaLaunchConfig_t launch = {1, 1};
  OK(cudaLaunchKernelEx(&launch, store, pinned, 3));
  OK(cudaStreamSynchronize(other));
  EXPECT(cudaStreamQuery(0) == cudaErrorNotReady && *pinned == 0);
  held_here.open();
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT_EQ(*pinned, 3);
  return check::verdict();
}
