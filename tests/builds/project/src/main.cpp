// Prints OFFSET + 7 * FACTOR, and the versions of the headers and of the runtime.
#include <cuda_runtime.h>

#include <cstdio>

extern "C" int scale(int* on_device);

int main() {
  int seven = 7, version = 0, *value;
  cudaMalloc(&value, sizeof seven);
  cudaMemcpy(value, &seven, sizeof seven, cudaMemcpyHostToDevice);
  cudaRuntimeGetVersion(&version);
  printf("%d %d %d\n", scale(value), CUDART_VERSION, version);
  return cudaGetLastError();
}
