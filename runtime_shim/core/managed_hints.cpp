// Hints about managed memory. They change where pages are, and never what they hold.
#include "allocations.h"
#include "device.h"

namespace kermes::runtime {
namespace {

// Checks a hint's range, and finds whether HIP can act on it.
cudaError_t check_range(const void* start, size_t size, bool& can_migrate) {
  auto allocation = find_allocation(start);
  REQUIRE(allocation && allocation->is_managed() && size && allocation->holds(start, size));
  can_migrate = allocation->kind == Allocation::MANAGED && current_device().migrates_pages;
  return cudaSuccess;
}

cudaError_t check_processor(int device) {
  return device == cudaCpuDeviceId ? cudaSuccess : check_device(device);
}

int hip_processor(int device) { return device == cudaCpuDeviceId ? hipCpuDeviceId : device; }

int processor_at(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice)
    return location.id < 0 ? cudaInvalidDeviceId : location.id;
  bool host = location.type >= cudaMemLocationTypeHost &&
              location.type <= cudaMemLocationTypeHostNumaCurrent;
  return host ? cudaCpuDeviceId : cudaInvalidDeviceId;
}

}  // namespace

cudaError_t api::MemAdvise(const void* start, size_t size, cudaMemoryAdvise advice, int device) {
  auto hip_advice = map_cudaMemoryAdvise(advice);
  REQUIRE(hip_advice);
  bool can_migrate;
  TRY(check_range(start, size, can_migrate));
  bool names_no_device = advice == cudaMemAdviseSetReadMostly ||
                         advice == cudaMemAdviseUnsetReadMostly ||
                         advice == cudaMemAdviseUnsetPreferredLocation;
  if (names_no_device) device = 0;
  TRY(check_processor(device));
  if (can_migrate) TRY(hip.hipMemAdvise(start, size, *hip_advice, hip_processor(device)));
  return cudaSuccess;
}

cudaError_t api::MemAdvise_v2(const void* start, size_t size, cudaMemoryAdvise advice,
                              cudaMemLocation location) {
  return MemAdvise(start, size, advice, processor_at(location));
}

cudaError_t api::MemPrefetchAsync(const void* start, size_t size, int device, cudaStream_t stream) {
  bool can_migrate;
  TRY(check_range(start, size, can_migrate));
  TRY(check_processor(device));
  if (can_migrate) TRY(hip.hipMemPrefetchAsync(start, size, hip_processor(device), to_hip(stream)));
  return cudaSuccess;
}

cudaError_t api::MemPrefetchAsync_v2(const void* start, size_t size, cudaMemLocation location,
                                     unsigned flags, cudaStream_t stream) {
  REQUIRE(flags == 0);
  return MemPrefetchAsync(start, size, processor_at(location), stream);
}

cudaError_t api::StreamAttachMemAsync(cudaStream_t, void* start, size_t size, unsigned flags) {
  auto allocation = find_allocation(start);
  REQUIRE(allocation && allocation->is_managed() && allocation->holds(start, size));
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
          flags == cudaMemAttachSingle);
  return cudaSuccess;
}

}  // namespace kermes::runtime
