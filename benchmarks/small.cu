// The small file of the compile section: one kernel, its launch and its check.
#include <cuda_runtime.h>

#include <cstdio>

__global__ void saxpy(int count, float scale, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += scale * x[i];
}

int main() {
  const int count = 1000;
  float *x, *y;
  if (cudaMallocManaged(&x, count * sizeof *x) || cudaMallocManaged(&y, count * sizeof *y))
    return 1;
  for (int i = 0; i < count; i++) x[i] = y[i] = i;
  saxpy<<<(count + 255) / 256, 256>>>(count, 2, x, y);
  bool right = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < count; i++) right &= y[i] == 3 * i;
  puts(right ? "PASS" : "FAIL");
  return !right;
}
