#include "host_only.h"

__device__ int multiply(int value);
__global__ void scale_kernel(int* value) { *value = multiply(*value); }

extern "C" int scale(int* on_device) {
  scale_kernel<<<1, 1>>>(on_device);
  int result = 0;
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
#pragma omp parallel num_threads(2) reduction(+ : result)
  result += OFFSET / 2;
  return result;
}
