#include "device.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <future>
#include <thread>

#include "allocations.h"
#include "arrays.h"
#include "calls.h"
#include "hip_loader.h"
#include "image_objects.h"
#include "modules.h"
#include "peers.h"
#include "pools.h"

extern "C" void __cxa_finalize(void* library);

namespace kermes::runtime {
namespace {

constexpr size_t LARGEST_STACK = 512 * KIB;  // CUDA's limit on a thread's local memory
constexpr unsigned SECONDS_AT_EXIT = 2;

// The core's state is never destroyed: programs call it from their own destructors.
Platform platform;
std::deque<Device>* devices;
std::atomic<cudaError_t> why_stopped{cudaErrorInitializationError};
std::atomic<bool> exiting{false};  // new calls are turned away, while queued work still runs
thread_local bool loaded_hip = false;

// There is a limit, since a call may wait for this very thread.
void wait_for_calls() {
  using namespace std::chrono;
  auto limit = steady_clock::now() + seconds(SECONDS_AT_EXIT + 1);
  while (Call::is_any_under_way() && steady_clock::now() < limit)
    std::this_thread::sleep_for(milliseconds(1));
}

void wait_for_devices() {
  wait_for_calls();
  for (Device& device : *devices) {
    OnDevice scope(device.index);
    hip.hipDeviceSynchronize();
  }
}

void finish_work() {
  exiting = true;
  takes_calls = false;
  if (!platform.cut_short)
    wait_for_calls();
  else if (platform.cut_short(1000 * SECONDS_AT_EXIT, wait_for_devices))
    say("warning: kernels that still ran %u s after exit were stopped; cudaDeviceSynchronize waits "
        "for them",
        SECONDS_AT_EXIT);
  for (Device& device : *devices) {
    if (!device.channel.is_open()) continue;
    OnDevice scope(device.index);
    hip.hipDeviceSynchronize();
    device.flush_output();
  }
  why_stopped = cudaErrorCudartUnloading;
}

// This runs before HIP's destructors, which were registered earlier and wait for every kernel.
void at_exit(int status, void*) {
  if (!is_running()) return;
  // They would also wait for the host function that has called exit.
  if (in_host_function) {
    fflush(nullptr);
    _exit(status);
  }
  if (loaded_hip) return finish_work();
  // `exit` has destroyed this thread's locals. Unless the thread loaded it, HIP 6.3 would go on
  // using one of them and then delete it again, so the remaining destructors get a new thread.
  std::promise<void> done;
  std::future<void> finished = done.get_future();
  std::thread([done = std::move(done)]() mutable {
    finish_work();
    __cxa_finalize(nullptr);
    done.set_value();
    for (;;) pause();  // ending would be the second deletion
  }).detach();
  finished.wait();
}

// A child has none of HIP's threads and queues, so a call there would hang.
void in_forked_child() {
  why_stopped = cudaErrorInitializationError;
  takes_calls = false;
}

cudaError_t start_once() {
  cudaError_t status = load_hip(platform);
  devices_found = platform.devices;
  TRY(status);
  has_to_announce = platform.fell_back;
  loaded_hip = true;
  devices = new std::deque<Device>;
  for (int index = 0; index < platform.devices; ++index)
    TRY(read_properties(devices->emplace_back(index)));
  on_exit(at_exit, nullptr);
  pthread_atfork(nullptr, nullptr, in_forked_child);
  why_stopped = cudaSuccess;
  takes_calls = true;
  return cudaSuccess;
}

bool is_limit(cudaLimit limit) { return unsigned(limit) < std::size(Settings().limits); }

}  // namespace

cudaError_t start() {
  static const cudaError_t status = start_once();
  if (exiting) return cudaErrorCudartUnloading;
  return status ? status : why_stopped.load();
}

bool is_running() { return why_stopped == cudaSuccess; }
bool is_simulated() { return platform.simulated; }
void announce_fallback() {
  if (has_to_announce && has_to_announce.exchange(false))
    say("no AMD GPU found; running on the software GPU (%s). KERMES_DEVICE=sim hides this line",
        device_at(0).target.c_str());
}

void note_loan(void* start, size_t size) {
  if (platform.lend) platform.lend(start, size);
}

Device& device_at(int index) { return (*devices)[index]; }

// HIP keeps the choice, so that ROCm's libraries follow it.
Device& current_device() {
  int index = 0;
  if (platform.devices > 1) hip.hipGetDevice(&index);
  return device_at(index);
}

void Device::flush_output() {
  channel.drain();
  if (!channel.has_overflowed()) return;
  OnDevice scope(index);
  channel.recover();
}

cudaError_t api::GetDeviceCount(int* count) {
  REQUIRE(count);
  *count = 0;
  TRY(start());
  *count = device_count();
  return cudaSuccess;
}

cudaError_t api::SetDevice(int index) {
  TRY(use_primary_context(index));
  chose_device = true;
  return cudaSuccess;
}

cudaError_t api::InitDevice(int index, unsigned device_flags, unsigned flags) {
  TRY(check_device(index));
  REQUIRE(flags == 0 || flags == cudaInitDeviceFlagsAreValid);
  OnDevice scope(index);
  return flags ? SetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t api::GetDeviceFlags(unsigned* flags) {
  REQUIRE(flags);
  *flags = current_context().flags | cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t api::SetDeviceFlags(unsigned flags) {
  REQUIRE(!(flags & ~cudaDeviceMask));
  TRY(hip.hipSetDeviceFlags(*map_schedule(flags & cudaDeviceScheduleMask)));
  primary_context(current_device().index).flags = flags;
  return cudaSuccess;
}

// hipDeviceReset would also destroy what other users of the process's HIP hold.
cudaError_t reset_device(Device& device, const Context& context, bool is_last) {
  release_streams(context);
  release_objects(context);
  forget_arrays(context);
  release_allocations(context);
  if (!is_last) return cudaSuccess;
  unload_modules(device);
  device.heap.release();
  empty_pools(device.index);
  end_peer_access(device.index);
  device.channel.clear_failure();
  TRY(api::SetDeviceFlags(0));
  TRY(api::DeviceSetLimit(cudaLimitPrintfFifoSize, Settings().limits[cudaLimitPrintfFifoSize]));
  std::lock_guard lock(device.mutex);
  device.settings = Settings();
  if (device.overflow_pool.slots) hip.hipFree(device.overflow_pool.slots);
  device.overflow_pool = {};
  return cudaSuccess;
}

cudaError_t api::DeviceGetLimit(size_t* value, cudaLimit limit) {
  REQUIRE(value);
  if (!is_limit(limit)) return cudaErrorUnsupportedLimit;
  *value = current_device().limit(limit);
  return cudaSuccess;
}

cudaError_t api::DeviceSetLimit(cudaLimit limit, size_t value) {
  if (!is_limit(limit)) return cudaErrorUnsupportedLimit;
  Device& device = current_device();
  if (limit == cudaLimitStackSize) REQUIRE(value <= LARGEST_STACK);
  if (limit == cudaLimitPrintfFifoSize) {
    if (value > device.properties.totalGlobalMem) return cudaErrorMemoryAllocation;
    TRY(device.channel.resize(value));
  }
  if (limit == cudaLimitMallocHeapSize) {
    if (value > device.properties.totalGlobalMem) return cudaErrorMemoryAllocation;
    TRY(device.heap.resize(value));
  }
  std::lock_guard lock(device.mutex);
  device.settings.limits[limit] = value;
  return cudaSuccess;
}

cudaError_t api::DeviceGetCacheConfig(cudaFuncCache* preference) {
  REQUIRE(preference);
  Device& device = current_device();
  std::lock_guard lock(device.mutex);
  *preference = device.settings.cache;
  return cudaSuccess;
}

cudaError_t api::DeviceSetCacheConfig(cudaFuncCache preference) {
  REQUIRE(unsigned(preference) <= cudaFuncCachePreferEqual);
  Device& device = current_device();
  std::lock_guard lock(device.mutex);
  device.settings.cache = preference;
  return cudaSuccess;
}

cudaError_t api::DeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  REQUIRE(banks);
  *banks = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}

cudaError_t api::DeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  REQUIRE(unsigned(banks) <= cudaSharedMemBankSizeEightByte);
  return cudaSuccess;
}

}  // namespace kermes::runtime
