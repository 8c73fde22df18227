// What each export does before and after its body: this is where CUDA's error rules live.
#pragma once

#include <initializer_list>
#include <new>

#include "calls.h"
#include "capture.h"
#include "contexts.h"
#include "device.h"
#include "record.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace kermes::runtime {

// As in runtime_shim/declarations.py.
enum class Needs { Nothing, Devices, Context, Current, Cleanup };

// Starts the runtime, and checks that no kernel has failed on the current device.
cudaError_t enter_context();

// The second half of that, which the driver API shares.
cudaError_t check_device_health();

// Prints what kernels have sent. A kernel's failure replaces `status`.
cudaError_t after_waiting(cudaError_t status);

// Makes a failure this thread's last error.
cudaError_t record(cudaError_t failure);

// The end of a blocking copy or fill.
cudaError_t wait_unless_on_device(cudaStream_t stream, std::initializer_list<const void*> pointers);

// Runs a lambda. The exports share what is around it, which would take long to compile for each.
template <class Body>
cudaError_t run_body(void* body) {
  return (*static_cast<Body*>(body))();
}

cudaError_t enter(Needs needs, bool waits, cudaError_t (*run)(void*), void* body);

template <class Body>
cudaError_t enter(Needs needs, bool waits, Body&& body) {
  return enter(needs, waits, run_body<Body>, &body);
}

inline cudaStream_t per_thread(cudaStream_t stream) {
  return stream ? stream : cudaStreamPerThread;
}

inline const cudaLaunchConfig_t* per_thread(const cudaLaunchConfig_t* config,
                                            cudaLaunchConfig_t& copy) {
  if (!config) return nullptr;
  copy = *config;
  copy.stream = per_thread(copy.stream);
  return &copy;
}

}  // namespace kermes::runtime
