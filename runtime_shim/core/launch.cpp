// Launches. They are checked here by CUDA's rules, since HIP's differ, and vary by release.
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "attributes.h"
#include "capture.h"
#include "children.h"
#include "modules.h"
#include "tracing.h"

namespace kermes::runtime {
namespace {

// HIP cuts a growing stack down to this without a word.
constexpr size_t LARGEST_STACK = 16 * KIB;
// AMD's frames save many more registers than NVIDIA's.
constexpr size_t STACK_FACTOR = 8;

// What stands between <<< and >>>. A kernel's arguments may make launches too, so these nest.
struct Configuration {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;
  Configuration* outer;
  bool is_pushed;
};
thread_local Configuration innermost{0, 0};

bool fits(const dim3& size, const int (&most)[3]) {
  return size.x - 1 < unsigned(most[0]) && size.y - 1 < unsigned(most[1]) &&
         size.z - 1 < unsigned(most[2]);
}

cudaError_t check_shape(const Device& device, const Kernel& kernel, const dim3& grid,
                        const dim3& block) {
  const cudaDeviceProp& limits = device.properties;
  unsigned threads = block.x * block.y * block.z;
  if (!fits(grid, limits.maxGridSize) || !fits(block, limits.maxThreadsDim) ||
      threads > unsigned(limits.maxThreadsPerBlock))
    return cudaErrorInvalidConfiguration;
  REQUIRE(threads <= kernel.record.max_threads);
  if (uint64_t(grid.x) * block.x > UINT32_MAX) {
    say("error: cannot launch %s: on AMD GPUs gridDim.x * blockDim.x must be below 2^32",
        kernel.name);
    return cudaErrorInvalidConfiguration;
  }
  return cudaSuccess;
}

cudaError_t check_stream(const Device& device, cudaStream_t stream) {
  if (device_count() == 1 || !to_hip(stream)) return cudaSuccess;
  int owner;
  TRY(hip.hipStreamGetDevice(to_hip(stream), &owner));
  return owner == device.index ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

// HIP's limit only ever grows, so launches from several threads cannot shrink each other's.
cudaError_t provide_stack(Device& device, const Kernel& kernel) {
  std::lock_guard lock(device.mutex);
  size_t asked = device.settings.limits[cudaLimitStackSize], fixed = kernel.record.scratch_bytes;
  size_t least = std::max(asked, fixed + KIB);
  if (least > LARGEST_STACK) {
    say("error: cannot launch %s: it may need a stack of %zu bytes, and HIP gives at most %zu",
        kernel.name, least, LARGEST_STACK);
    return cudaErrorLaunchOutOfResources;
  }
  size_t bytes = std::min(fixed + STACK_FACTOR * std::max(asked, KIB), LARGEST_STACK);
  if (bytes <= device.hip_stack_bytes) return cudaSuccess;
  TRY(hip.hipDeviceSetLimit(hipLimitStackSize, bytes));
  device.hip_stack_bytes = bytes;
  return cudaSuccess;
}

// The blocks of a cooperative launch wait for each other, so all must fit on the device at once.
cudaError_t check_residence(const Device& device, const Kernel& kernel, dim3 grid, dim3 block,
                            size_t shared) {
  if (!device.properties.cooperativeLaunch)
    return refuse("a cooperative launch", "the driver gives this GPU no cooperative queue");
  int each;
  TRY(count_resident_blocks(device, kernel, block.x * block.y * block.z, shared, each));
  uint64_t most = uint64_t(each) * device.properties.multiProcessorCount;
  return uint64_t(grid.x) * grid.y * grid.z <= most ? cudaSuccess
                                                    : cudaErrorCooperativeLaunchTooLarge;
}

enum class Blocks { INDEPENDENT, COOPERATIVE };

cudaError_t enqueue_kernel(Device& device, const void* function, const dim3& grid,
                           const dim3& block, void** arguments, size_t shared, cudaStream_t stream,
                           Blocks blocks, bool is_node) {
  Kernel* kernel;
  // A node's shared memory was checked when it was made. The kernel's limit may be lower by now.
  TRY(check_launch(device, function, grid, block, is_node ? 0 : shared, kernel));
  TRY(check_stream(device, stream));
  if (blocks == Blocks::COOPERATIVE) TRY(check_residence(device, *kernel, grid, block, shared));
  if (is_capturing(stream))
    return capture_kernel(stream,
                          {const_cast<void*>(function), grid, block, unsigned(shared), arguments},
                          blocks == Blocks::COOPERATIVE);
  if (Kernel* form = kernel->overflow; form && overflows(device, *kernel, shared)) {
    kernel = form;
    shared = form->most_dynamic_shared;
  }
  if (kernel->record.flags & fatbin::DYNAMIC_STACK) TRY(provide_stack(device, *kernel));
  std::shared_lock<std::shared_mutex> sending;
  if (kernel->sends_messages) sending = device.channel.prepare_launch();
  if (kernel->family) kernel->family->refresh();
  if (kernel->launches) {
    if (blocks == Blocks::COOPERATIVE) return cudaErrorNotPermitted;
    return kernel->family->launch(*kernel, grid, block, arguments, shared, stream);
  }
  if (blocks == Blocks::COOPERATIVE)
    TRY(hip.hipModuleLaunchCooperativeKernel(kernel->function, grid.x, grid.y, grid.z, block.x,
                                             block.y, block.z, shared, to_hip(stream), arguments));
  else
    TRY(hip.hipModuleLaunchKernel(kernel->function, grid.x, grid.y, grid.z, block.x, block.y,
                                  block.z, shared, to_hip(stream), arguments, nullptr));
  trace_launch(kernel->name, grid, block);
  return cudaSuccess;
}

bool launches_block() {
  const char* choice = getenv("CUDA_LAUNCH_BLOCKING");
  return choice && *choice == '1';
}

cudaError_t launch_kernel(const void* function, const dim3& grid, const dim3& block,
                          void** arguments, size_t shared, cudaStream_t stream, Blocks blocks) {
  TRY(enqueue_kernel(entered_device(), function, grid, block, arguments, shared, stream, blocks,
                     false));
  static const bool waits = launches_block();
  if (!waits || is_capturing(stream)) return cudaSuccess;
  cudaError_t status = to_cuda(hip.hipStreamSynchronize(to_hip(stream)));
  current_device().flush_output();
  TRY(current_device().channel.failure());
  return status;
}

}  // namespace

cudaError_t enqueue_checked(Device& device, const Grid& grid, void** arguments,
                            hipStream_t stream) {
  const auto& [kernel, blocks, threads, shared, parameters] = grid;
  // AMD's own limits stop the program, since code that is right for CUDA need not test for them.
  TRY(check_shape(device, *kernel, blocks, threads));
  if (kernel->record.flags & fatbin::DYNAMIC_STACK) TRY(provide_stack(device, *kernel));
  TRY(hip.hipModuleLaunchKernel(kernel->function, blocks.x, blocks.y, blocks.z, threads.x,
                                threads.y, threads.z, shared, stream, arguments, nullptr));
  trace_launch(kernel->name, blocks, threads);
  return cudaSuccess;
}

cudaError_t check_launch(Device& device, const void* function, const dim3& grid, const dim3& block,
                         size_t shared, Kernel*& kernel) {
  TRY(find_kernel(device, function, kernel));
  TRY(check_shape(device, *kernel, grid, block));
  REQUIRE(shared <= size_t(kernel->most_dynamic_shared));
  return cudaSuccess;
}

cudaError_t launch_node(const cudaKernelNodeParamsV2& node, bool cooperative, cudaStream_t stream) {
  return enqueue_kernel(current_device(), node.func, node.gridDim, node.blockDim, node.kernelParams,
                        node.sharedMemBytes, stream,
                        cooperative ? Blocks::COOPERATIVE : Blocks::INDEPENDENT, true);
}

cudaError_t api::LaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                              size_t shared, cudaStream_t stream) {
  return launch_kernel(function, grid, block, arguments, shared, stream, Blocks::INDEPENDENT);
}

cudaError_t api::LaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                         void** arguments, size_t shared, cudaStream_t stream) {
  return launch_kernel(function, grid, block, arguments, shared, stream, Blocks::COOPERATIVE);
}

cudaError_t api::LaunchKernelExC(const cudaLaunchConfig_t* launch, const void* function,
                                 void** arguments) {
  REQUIRE(launch);
  bool cooperative;
  TRY(check_attributes(*launch, cooperative));
  TRY(launch_kernel(function, launch->gridDim, launch->blockDim, arguments,
                    launch->dynamicSmemBytes, launch->stream,
                    cooperative ? Blocks::COOPERATIVE : Blocks::INDEPENDENT));
  return record_launch_events(*launch);
}

unsigned api::PushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  Configuration& slot = innermost;
  if (slot.is_pushed) slot.outer = new Configuration(slot);
  // One by one, as a copy of the whole would wait for the stores that make it.
  slot.grid = grid;
  slot.block = block;
  slot.shared = shared;
  slot.stream = stream;
  slot.is_pushed = true;
  return 0;
}

cudaError_t api::PopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                      cudaStream_t* stream) {
  // clang launches whatever this returns, so a missing configuration is an empty grid too.
  Configuration& popped = innermost;
  *grid = popped.is_pushed ? popped.grid : dim3(0);
  *block = popped.block;
  *shared = popped.shared;
  *stream = popped.stream;
  if (!popped.is_pushed) return cudaErrorMissingConfiguration;
  popped.is_pushed = false;
  if (std::unique_ptr<Configuration> outer{popped.outer}) popped = *outer;
  return cudaSuccess;
}

}  // namespace kermes::runtime
