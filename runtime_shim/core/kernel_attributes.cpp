// What a kernel needs, and how many of its blocks fit on a multiprocessor.
#include <algorithm>

#include "modules.h"

namespace kermes::runtime {
namespace {

cudaError_t on_current_device(const void* function, Kernel*& kernel) {
  return find_kernel(current_device(), function, kernel);
}

}  // namespace

cudaError_t api::FuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  REQUIRE(attributes);
  Kernel* kernel;
  TRY(on_current_device(function, kernel));
  *attributes = {};
  attributes->sharedSizeBytes = kernel->record.shared_bytes;
  attributes->localSizeBytes = kernel->record.scratch_bytes;
  attributes->maxThreadsPerBlock = kernel->record.max_threads;
  attributes->numRegs = kernel->record.registers;
  attributes->ptxVersion = kernel->record.architecture;
  attributes->binaryVersion = PRESENTED_MAJOR * 10 + PRESENTED_MINOR;
  attributes->maxDynamicSharedSizeBytes = kernel->most_dynamic_shared;
  attributes->preferredShmemCarveout = kernel->shared_carveout;
  return cudaSuccess;
}

cudaError_t api::FuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  Kernel* kernel;
  TRY(on_current_device(function, kernel));
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    size_t most = current_device().properties.sharedMemPerBlockOptin;
    REQUIRE(value >= 0 && size_t(value) + kernel->record.shared_bytes <= most);
    kernel->most_dynamic_shared = value;
  } else {
    REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout);
    REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    kernel->shared_carveout = value;
  }
  return cudaSuccess;
}

cudaError_t api::FuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  REQUIRE(unsigned(preference) <= cudaFuncCachePreferEqual);
  Kernel* kernel;
  return on_current_device(function, kernel);
}

cudaError_t api::FuncSetSharedMemConfig(const void* function, cudaSharedMemConfig banks) {
  TRY(DeviceSetSharedMemConfig(banks));
  Kernel* kernel;
  return on_current_device(function, kernel);
}

cudaError_t api::OccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                           int threads, size_t shared) {
  REQUIRE(blocks && threads > 0);
  Kernel* kernel;
  TRY(on_current_device(function, kernel));
  *blocks = 0;
  if (unsigned(threads) > kernel->record.max_threads ||
      shared > size_t(kernel->most_dynamic_shared))
    return cudaSuccess;

  // On RDNA, HIP's count for one multiprocessor may be for half of one. Its count for the whole
  // device is right, though for a block size of its own choice.
  int grid, size;
  TRY(hip.hipModuleOccupancyMaxPotentialBlockSize(&grid, &size, kernel->function, shared, threads));
  const cudaDeviceProp& device = current_device().properties;
  size_t fitting = size_t(grid) * size / std::max(size, threads) / device.multiProcessorCount;
  shared += kernel->record.shared_bytes;
  if (shared) fitting = std::min(fitting, device.sharedMemPerMultiprocessor / shared);
  *blocks = std::max<size_t>(fitting, 1);
  return cudaSuccess;
}

cudaError_t api::OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                    const void* function,
                                                                    int threads, size_t shared,
                                                                    unsigned flags) {
  REQUIRE(flags == cudaOccupancyDefault || flags == cudaOccupancyDisableCachingOverride);
  return OccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}

}  // namespace kermes::runtime
