// Statuses. HIP's last error follows other rules than CUDA's, so the core keeps its own.
#include <utility>

#include "entry.h"
#include "modules.h"
#include "pools.h"

namespace kermes::runtime {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

struct Description {
  const char *name, *text;
};

Description describe(cudaError_t error) {
#define X(name, text) \
  if (error == name) return {#name, text};
  CUDA_ERRORS(X)
#undef X
  return {"unrecognized error code", "unrecognized error code"};
}

cudaError_t or_kernel_failure(cudaError_t status) {
  cudaError_t failure = is_running() ? current_device().channel.failure() : cudaSuccess;
  return failure ? failure : status;
}

cudaError_t version(int* version) {
  REQUIRE(version);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

}  // namespace

cudaError_t from_hips_failure(hipError_t failure) {
#define X(theirs, ours) \
  if (failure == theirs) return ours;
  HIP_ERRORS(X)
#undef X
  return cudaErrorUnknown;
}

cudaError_t refuse(const char* what, const char* why) {
  say("%s is not supported: %s", what, why);
  return cudaErrorNotSupported;
}

cudaError_t enter(Needs needs, bool waits, cudaError_t (*run)(void*), void* body) {
  Call call;
  cudaError_t status = cudaSuccess;
  try {
    if (needs == Needs::Devices) status = start();
    if (needs == Needs::Devices && waits && !status) status = bind_context();
    if (needs == Needs::Context || needs == Needs::Cleanup) status = enter_context();
    if (needs == Needs::Cleanup && status == cudaErrorCudartUnloading) return cudaSuccess;
    if (status == cudaSuccess) status = waits ? after_waiting(run(body)) : run(body);
  } catch (const std::bad_alloc&) {
    status = cudaErrorMemoryAllocation;
  }
  return status == cudaSuccess || status == cudaErrorNotReady ? status : record(status);
}

cudaError_t check_device_health() {
  announce_fallback();
  TRY(entered_device().channel.failure());
  return pin_managed_variables();
}

cudaError_t after_waiting(cudaError_t status) {
  // The stream or event may be another device's.
  for (int index = 0; index < device_count(); ++index) device_at(index).flush_output();
  settle_pools();
  return or_kernel_failure(status);
}

cudaError_t record(cudaError_t failure) { return last_error = failure; }

cudaError_t api::GetLastError() {
  return or_kernel_failure(std::exchange(last_error, cudaSuccess));
}
cudaError_t api::PeekAtLastError() { return or_kernel_failure(last_error); }
const char* api::GetErrorName(cudaError_t error) { return describe(error).name; }
const char* api::GetErrorString(cudaError_t error) { return describe(error).text; }
cudaError_t api::DriverGetVersion(int* result) { return version(result); }
cudaError_t api::RuntimeGetVersion(int* result) { return version(result); }
cudaError_t api::ProfilerStart() { return cudaSuccess; }
cudaError_t api::ProfilerStop() { return cudaSuccess; }

}  // namespace kermes::runtime
