/* Plain C. Prints the device's name, or the first error. */
#include <cuda_runtime.h>
#include <stdio.h>

int main(void) {
  struct cudaDeviceProp properties;
  int sent = 42, received = 0, count = -1;
  void* memory;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    printf("status %d: %s\n", status, cudaGetErrorString(status));
    return 1;
  }
  cudaGetDeviceProperties(&properties, 0);
  cudaMalloc(&memory, sizeof sent);
  cudaMemcpy(memory, &sent, sizeof sent, cudaMemcpyHostToDevice);
  cudaMemcpy(&received, memory, sizeof sent, cudaMemcpyDeviceToHost);
  printf("%d of %s, %d\n", count, properties.name, received);
  return cudaGetLastError();
}
