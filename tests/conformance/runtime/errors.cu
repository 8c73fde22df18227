// Statuses: their names, the last error of each thread, and launches that must be refused.
#include <string>
#include <thread>

#include "status.h"

__global__ void store(int* to, int value) { *to = value; }
__global__ void __launch_bounds__(64) bounded(int* to) { *to = -1; }
void not_a_kernel() {}

void names() {
  using std::string;
  EXPECT(string(cudaGetErrorName(cudaSuccess)) == "cudaSuccess");
  EXPECT(string(cudaGetErrorName(cudaError_t(710))) == "cudaErrorAssert");
  EXPECT(string(cudaGetErrorString(cudaSuccess)) == "no error");
  EXPECT(string(cudaGetErrorString(cudaErrorMemoryAllocation)) == "out of memory");
  EXPECT(string(cudaGetErrorString(cudaErrorInvalidResourceHandle)) == "invalid resource handle");
  EXPECT(string(cudaGetErrorString(cudaError_t(998))) == "unrecognized error code");
}

void last_error() {
  void* huge;
  int count;
  EXPECT_EQ(cudaMalloc(&huge, size_t(1) << 46), cudaErrorMemoryAllocation);
  OK(cudaGetDeviceCount(&count));
  OK(cudaDeviceSynchronize());
  std::thread([] { EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess); }).join();
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(count));
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&huge, ~size_t(0)));
}

// CUDA 12 says cudaErrorInvalidConfiguration, and CUDA 13 cudaErrorInvalidValue.
void refused(dim3 grid, dim3 block, int* to) {
  store<<<grid, block>>>(to, -1);
  cudaError_t status = cudaGetLastError();
  EXPECT(status == cudaErrorInvalidConfiguration ||
         (CUDART_VERSION >= 13000 && status == cudaErrorInvalidValue));
}

void launches() {
  Buffer<int> cell(std::vector<int>{7});
  for (dim3 block : {dim3(0), dim3(1025), dim3(32, 33), dim3(1, 1, 65), dim3(65536, 65536)})
    refused(1, block, cell.get());
  for (dim3 grid : {dim3(0), dim3(1, 0), dim3(1u << 31), dim3(1, 65536), dim3(1, 1, 65536)})
    refused(grid, 1, cell.get());
  store<<<1, 1, 48 * 1024 + 1>>>(cell.get(), -1);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  bounded<<<1, 65>>>(cell.get());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT(cudaLaunchKernel((void*)not_a_kernel, 1, 1, nullptr, 0, 0) != cudaSuccess);
  EXPECT(cudaGetLastError() != cudaSuccess);
  EXPECT_EQ(cell.read()[0], 7);
  store<<<1, 1>>>(cell.get(), 42);
  EXPECT_EQ(cell.read()[0], 42);
}

int main() {
  names();
  last_error();
  launches();
  return check::verdict();
}
