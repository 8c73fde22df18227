// The device code that object files register. It is loaded onto a device when first needed there.
#pragma once

#include <atomic>

#include "device.h"
#include "fat_binary.h"

namespace kermes::runtime {

class Family;

// What cuFuncSetBlockShape, cuParamSetv and their kin have set for cuLaunchGrid.
struct PendingLaunch {
  dim3 block{0, 0, 0};
  unsigned shared = 0;
  size_t size = 0;
  std::vector<char> arguments;
};

// A kernel on one device.
struct Kernel {
  const char* name;
  hipFunction_t function;
  fatbin::KernelRecord record;
  std::vector<Parameter> parameters;
  bool sends_messages;
  Family* family;  // if its module uses the device runtime
  bool launches;   // whether it may launch kernels, which only its family can then run
  std::atomic<int> most_dynamic_shared, shared_carveout;
  PendingLaunch pending;
  // Its form with dynamic shared memory in global memory, once it has asked for so much.
  std::atomic<Kernel*> overflow{nullptr};
};

// A variable on one device.
struct Variable {
  void* address;
  size_t size;
};

// The kernel that a host function stands for. It lasts until its library or the device is unloaded.
cudaError_t find_kernel(Device& device, const void* host_function, Kernel*& kernel);

// Compiles and loads that kernel's `overflow`. Any failure is explained on stderr.
cudaError_t load_overflow(Device& device, const void* host_function, Kernel& kernel);

// Whether a block with so much dynamic shared memory needs it.
inline bool overflows(const Device& device, const Kernel& kernel, size_t dynamic_shared) {
  return dynamic_shared + kernel.record.shared_bytes > device.properties.sharedMemPerBlockOptin;
}

// Points at each argument in the buffer that the driver's `extra` list gives.
cudaError_t unpack_arguments(const Kernel& kernel, void** extra, std::vector<void*>& pointers);

cudaFuncAttributes attributes_of(const Kernel& kernel);

// A multiprocessor gives out shared memory in multiples of this.
size_t shared_memory_step(const Device& device);

// Finds a kernel on the current `device`, and checks the shape of its launch.
cudaError_t check_launch(Device& device, const void* function, const dim3& grid, const dim3& block,
                         size_t shared, Kernel*& kernel);

// How many blocks of a kernel each multiprocessor can run at once. A grid's barrier relies on this.
cudaError_t count_resident_blocks(const Device& device, const Kernel& kernel, unsigned threads,
                                  size_t dynamic_shared, int& blocks);

// The variable that a host variable stands for, on the current device.
cudaError_t find_variable(const void* host_variable, Variable& variable);

// Makes the storage of newly registered __managed__ variables known to HIP.
cudaError_t pin_managed_variables();
inline std::atomic<bool> has_unpinned_variables{false};

void unload_modules(Device& device);

}  // namespace kermes::runtime
