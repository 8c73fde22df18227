// Properties, flags and limits, and what a reset restores.
#include <cuda_profiler_api.h>

#include <cstring>

#include "status.h"

__device__ int counter = 5;
__global__ void increment() { ++counter; }

int attribute(cudaDeviceAttr which) {
  int value = -1;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

int read_counter() {
  int value;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

void properties() {
  int count, device, runtime, driver;
  OK(cudaRuntimeGetVersion(&runtime));
  OK(cudaDriverGetVersion(&driver));
  EXPECT(runtime == CUDART_VERSION && driver / 1000 >= runtime / 1000);
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDevice(&device));
  EXPECT(count >= 1 && device == 0);

  cudaDeviceProp p;
  FAILS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&p, count));
  OK(cudaGetDeviceProperties(&p, 0));
  EXPECT(strlen(p.name) > 0 && p.major >= 8 && p.warpSize == 32 && p.managedMemory);
  EXPECT(p.sharedMemPerBlock == 48 * 1024 && p.sharedMemPerBlockOptin >= 64 * 1024);
  EXPECT(p.sharedMemPerMultiprocessor >= p.sharedMemPerBlockOptin);
  EXPECT(p.multiProcessorCount > 0 && p.maxThreadsPerMultiProcessor >= 1024);
  EXPECT_EQ(attribute(cudaDevAttrComputeCapabilityMinor), p.minor);
  EXPECT_EQ(attribute(cudaDevAttrMultiProcessorCount), p.multiProcessorCount);
  EXPECT_EQ(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), p.sharedMemPerBlockOptin);
  EXPECT_EQ(attribute(cudaDevAttrMaxThreadsPerBlock), 1024);
  EXPECT_EQ(attribute(cudaDevAttrMaxBlockDimZ), 64);
  EXPECT_EQ(attribute(cudaDevAttrMaxGridDimX), 0x7FFFFFFF);
  EXPECT_EQ(attribute(cudaDevAttrMaxGridDimY), 65535);
  FAILS(cudaErrorInvalidValue, cudaDeviceGetAttribute(&device, cudaDeviceAttr(0), 0));

  char address[16];
  unsigned domain, bus;
  OK(cudaDeviceGetPCIBusId(address, sizeof address, count - 1));
  OK(cudaDeviceGetByPCIBusId(&device, address));
  EXPECT_EQ(device, count - 1);
  OK(cudaGetDeviceProperties(&p, device));
  EXPECT(sscanf(address, "%x:%x", &domain, &bus) == 2 && int(bus) == p.pciBusID);
}

void settings() {
  unsigned flags;
  OK(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
  OK(cudaGetDeviceFlags(&flags));
  EXPECT_EQ(flags & cudaDeviceScheduleMask, cudaDeviceScheduleYield);
  OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  OK(cudaGetDeviceFlags(&flags));
  EXPECT_EQ(flags, cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
  FAILS(cudaErrorInvalidValue, cudaSetDeviceFlags(1 << 12));

  cudaFuncCache cache;
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&cache));
  EXPECT_EQ(cache, cudaFuncCachePreferL1);
  cudaSharedMemConfig banks;
  OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  OK(cudaDeviceGetSharedMemConfig(&banks));
  EXPECT_EQ(banks, cudaSharedMemBankSizeFourByte);
  OK(cudaProfilerStart());
  OK(cudaProfilerStop());
}

void reset(cudaError_t (*reset_device)(), cudaError_t (*synchronize)()) {
  size_t stack;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  EXPECT_EQ(stack, 4096);
  void* memory;
  OK(cudaMalloc(&memory, 1 << 20));
  increment<<<1, 1>>>();
  OK(synchronize());
  EXPECT_EQ(read_counter(), 6);

  OK(reset_device());
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  EXPECT_EQ(stack, 1024);
  FAILS(cudaErrorInvalidValue, cudaFree(memory));
  EXPECT_EQ(read_counter(), 5);
}

int main() {
  properties();
  settings();
  reset(cudaDeviceReset, cudaDeviceSynchronize);
#if CUDART_VERSION < 13000
  reset(cudaThreadExit, cudaThreadSynchronize);
#endif
  return check::verdict();
}
