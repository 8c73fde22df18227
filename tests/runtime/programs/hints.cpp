// Gives hints about managed memory.
#include <cuda_runtime.h>

int main() {
  char* memory;
  cudaMallocManaged(&memory, 64);
  cudaMemAdvise(memory, 16, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 0});
  cudaMemPrefetchAsync(memory, 32, cudaCpuDeviceId, cudaStreamLegacy);
  return cudaGetLastError();
}
