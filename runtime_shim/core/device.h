// The devices of the process, and what the core keeps for each.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "channel.h"
#include "contexts.h"
#include "heap.h"
#include "kermes/overflow.h"

namespace kermes::runtime {

constexpr size_t KIB = 1024, MIB = 1024 * KIB;

// What cudaDeviceReset restores.
struct Settings {
  cudaFuncCache cache = cudaFuncCachePreferNone;
  // By cudaLimit.
  size_t limits[cudaLimitPersistingL2CacheSize + 1] = {KIB, 8 * MIB, 8 * MIB, 2, 2048, 64, 0};
};

struct Device {
  explicit Device(int index) : index(index), channel(index) {}

  size_t limit(cudaLimit which) {
    std::lock_guard lock(mutex);
    return settings.limits[which];
  }

  // Prints what kernels have sent, at a synchronisation point.
  void flush_output();

  const int index;
  cudaDeviceProp properties;
  std::string target;  // such as "gfx942"
  unsigned wave_size;
  bool migrates_pages;
  Channel channel;
  Heap heap;

  std::mutex mutex;  // for what follows
  Settings settings;
  size_t hip_stack_bytes = 0;
  overflow::Pool overflow_pool{};
};

// Loads HIP and finds the devices, on the first call.
cudaError_t start();

// Whether that has succeeded, and the process has not forked or begun to exit. The rest need it.
bool is_running();

// Whether, what is more, new calls are let in: `start` would succeed.
inline std::atomic<bool> takes_calls{false};

// Whether this thread is running a stream's host function or callback.
inline thread_local bool in_host_function = false;

// Whether this thread has called cudaSetDevice.
inline thread_local bool chose_device = false;

bool is_simulated();
// Says once that the software GPU stands in, if it does. This waits for a device's first use, since
// build systems such as CMake take all that a query of its properties prints for the answer.
void announce_fallback();
inline std::atomic<bool> has_to_announce{false};
// Tells the software GPU that a pool has lent so many bytes of a block, or with 0 has it back.
void note_loan(void* start, size_t size);
inline int devices_found = 0;
inline int device_count() { return devices_found; }
Device& device_at(int index);
Device& current_device();
// The same without asking HIP, in a call that needs a context and has chosen no other device.
Device& entered_device();

inline cudaError_t check_device(int index) {
  return index >= 0 && index < device_count() ? cudaSuccess : cudaErrorInvalidDevice;
}

// Makes a device current for a scope.
class OnDevice {
 public:
  explicit OnDevice(int index) : previous_(current_device().index) { hip.hipSetDevice(index); }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { hip.hipSetDevice(previous_); }

 private:
  const int previous_;
};

// Frees what a context of the current, idle device owns. The last one also takes what they share.
cudaError_t reset_device(Device& device, const Context& context, bool is_last);

// Fills in a device's properties, target, wave size and `migrates_pages`.
cudaError_t read_properties(Device& device);

}  // namespace kermes::runtime
