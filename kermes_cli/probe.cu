// `kermes doctor` builds and runs this.
#include <cstdio>

__global__ void square(int* value) { *value *= *value; }

int main() {
  cudaDeviceProp device;
  int value = 12, *copy = nullptr;
  cudaGetDeviceProperties(&device, 0);
  cudaMalloc(&copy, sizeof value);
  cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
  square<<<1, 1>>>(copy);
  cudaMemcpy(&value, copy, sizeof value, cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) return puts(cudaGetErrorString(error)), 1;
  printf("gave %s on %s\n", value == 144 ? "the right result" : "a WRONG result", device.name);
  return value != 144;
}
