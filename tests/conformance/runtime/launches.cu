// The ways to launch a kernel, its attributes, its occupancy and its stack.
#include <thread>

#include "status.h"

template <class T>
__global__ void add(T* to, T value) {
  atomicAdd(to, value);
}

__global__ void __launch_bounds__(256) reverse(int* values, int last) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  dynamic[last - threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = dynamic[last - threadIdx.x];
}

// Each frame holds a value that is read after the call, so the recursion cannot become a loop.
__device__ __noinline__ int triangle(int depth) {
  volatile int kept = depth;
  return depth ? triangle(depth - 1) + kept : 0;
}
__global__ void recurse(int* results, int depth) { results[threadIdx.x] = triangle(depth); }

int launch_inside_arguments(int* total) {
  add<<<1, 3>>>(total, 100);
  return 1;
}

// Kernels are registered before the file's own globals are constructed.
const int launched_before_main = [] {
  Buffer<int> total(std::vector<int>{0});
  add<<<1, 2>>>(total.get(), 3);
  return total.read()[0];
}();

void ways_to_launch() {
  EXPECT_EQ(launched_before_main, 6);
  Buffer<int> total(std::vector<int>{0});
  int *address = total.get(), value = 1000;
  add<<<2, 5>>>(address, launch_inside_arguments(address));
  EXPECT_EQ(total.read()[0], 310);
  void* arguments[] = {&address, &value};
  OK(cudaLaunchKernel(add<int>, dim3(1, 2), dim3(1, 1, 2), arguments));
  EXPECT_EQ(total.read()[0], 4310);
  cudaLaunchConfig_t launch = {3, 2};
  OK(cudaLaunchKernelEx(&launch, add<int>, address, short(-1)));
  EXPECT_EQ(total.read()[0], 4304);
}

// Every thread's first launch races to load the kernel.
void from_many_threads() {
  Buffer<unsigned> total(std::vector<unsigned>{0});
  std::vector<std::thread> threads;
  for (unsigned index = 1; index <= 8; ++index)
    threads.emplace_back([&, index] {
      for (int round = 0; round < 25; ++round)
        add<<<1, 1, 0, cudaStreamPerThread>>>(total.get(), index);
      OK(cudaGetLastError());
      OK(cudaStreamSynchronize(cudaStreamPerThread));
    });
  for (auto& thread : threads) thread.join();
  EXPECT_EQ(total.read()[0], 25 * 36);
}

void shared_memory() {
  constexpr int BYTES = 60 * 1024;
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, reverse));
  EXPECT_EQ(attributes.sharedSizeBytes, 1024);
  EXPECT_EQ(attributes.maxThreadsPerBlock, 256);
  EXPECT_EQ(attributes.maxDynamicSharedSizeBytes, 47 * 1024);
  EXPECT(attributes.numRegs > 0 && attributes.ptxVersion == 86);

  Buffer<int> values(std::vector<int>{1, 2, 3});
  reverse<<<1, 3, BYTES>>>(values.get(), BYTES / 4 - 1);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  FAILS(cudaErrorInvalidValue,
        cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES));
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributePreferredSharedMemoryCarveout, 100));
  OK(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  OK(cudaFuncSetSharedMemConfig(reverse, cudaSharedMemBankSizeFourByte));
  reverse<<<1, 3, BYTES>>>(values.get(), BYTES / 4 - 1);
  EXPECT(values.read() == std::vector<int>{3, 2, 1});
  OK(cudaFuncGetAttributes(&attributes, reverse));
  EXPECT(attributes.maxDynamicSharedSizeBytes == BYTES && attributes.preferredShmemCarveout == 100);
}

void occupancy() {
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  int light, heavy, grid, block;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&light, reverse, 256, 0));
  EXPECT_EQ(light, device.maxThreadsPerMultiProcessor / 256);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&heavy, reverse, 256, 40 << 10, 0));
  EXPECT_EQ(heavy, device.sharedMemPerMultiprocessor / (41 << 10));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse));
  EXPECT(block == 256 && grid == light * device.multiProcessorCount);
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add<int>, 0, 128));
  EXPECT_EQ(block, 128);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&light, add<int>, 1024, 0));
  EXPECT_EQ(light, device.maxThreadsPerMultiProcessor / 1024);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&heavy, reverse, 512, 0));
  EXPECT_EQ(heavy, 0);
}

void stack() {
  Buffer<int> results(64);
  recurse<<<1, 64>>>(results.get(), 20);
  EXPECT(results.read() == std::vector<int>(64, 210));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 16 * 1024));
  recurse<<<1, 64>>>(results.get(), 300);
  EXPECT(results.read() == std::vector<int>(64, 45150));
}

int main() {
  from_many_threads();
  ways_to_launch();
  shared_memory();
  occupancy();
  stack();
  return check::verdict();
}
