#ifdef __CUDA_ARCH__
#include "device_only.h"
#else
#include "host_only.h"
#endif

__global__ void scale_kernel(int* value) {
#ifdef __CUDA_ARCH__
  *value *= FACTOR;
#endif
}

extern "C" int scale(int* on_device) {
  scale_kernel<<<1, 1>>>(on_device);
  int result = 0;
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
#ifndef __CUDA_ARCH__
  result += OFFSET;
#endif
  return result;
}
