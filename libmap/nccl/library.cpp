// Loads RCCL, and has the functions that do more than forward to it.
#include <map>
#include <mutex>
#include <utility>

#include "bodies.h"
#include "capture.h"
#include "device_code.h"
#include "forwarding.h"
#include "rocm_library.h"

namespace kermes::nccl {
namespace {

constexpr libmap::RocmPackage RCCL = {"RCCL", "librccl.so.1", "librccl.so.1",
                                      "rccl (Debian: librccl-dev)"};

thread_local int group_depth;
thread_local ncclResult_t group_failure;

// Null if there is no device.
const libmap::RocmLibrary* rccl() {
  int devices;
  static auto* library = cudaGetDeviceCount(&devices) ? nullptr : new libmap::RocmLibrary(RCCL);
  return library;
}

ncclResult_t result_of(cudaError_t status) { return status ? ncclUnhandledCudaError : ncclSuccess; }

ncclResult_t end_group(ncclResult_t result) {
  if (group_depth == 0 || --group_depth > 0) return result;
  ncclResult_t failure = std::exchange(group_failure, ncclSuccess);
  return failure ? failure : result;
}

// Asking unpacks all of RCCL's code, so it is done once for each target.
bool has_kernels_for(int device) {
  static std::mutex mutex;
  static auto& answers = *new std::map<std::string, bool>;
  std::lock_guard lock(mutex);
  auto [answer, is_new] = answers.try_emplace(libmap::target_of(device));
  if (is_new) {
    int previous = device;
    cudaGetDevice(&previous);
    cudaSetDevice(device);
    answer->second = libmap::has_device_code(*rccl(), "ncclGetUniqueId");
    cudaSetDevice(previous);
  }
  return answer->second;
}

// A missing RCCL or a bad device is left for the call itself to report.
ncclResult_t require_kernels(const char* name, int device) {
  int devices = 0;
  if (!find(name) || cudaGetDeviceCount(&devices) || device < 0 || device >= devices ||
      has_kernels_for(device))
    return ncclSuccess;
  rccl()->say_needed(name, "the installed one has no kernels for " + libmap::target_of(device));
  return refuse(ncclSystemError);
}

ncclResult_t require_kernels(const char* name) {
  int device;
  return cudaGetDevice(&device) ? ncclSuccess : require_kernels(name, device);
}

}  // namespace

void* find(const char* name) { return rccl() ? rccl()->symbol(name) : nullptr; }

ncclResult_t missing(const char* name) {
  if (!rccl()) return ncclUnhandledCudaError;
  rccl()->say_needed(name, *rccl() ? "the installed one is too old" : rccl()->problem());
  return ncclSystemError;
}

ncclResult_t refuse(ncclResult_t failure) {
  if (group_depth && !group_failure) group_failure = failure;
  return failure;
}

// HIP knows nothing of the runtime's captures, so RCCL would run the work at once.
ncclResult_t check(const char* name, cudaStream_t stream) {
  if (!libmap::is_captured(stream)) return ncclSuccess;
  say("%s cannot be captured in a graph", name);
  return ncclInvalidUsage;
}

ncclResult_t api::CommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  if (ncclResult_t failure = require_kernels("ncclCommInitRank")) return failure;
  return FORWARD(ncclCommInitRank, comm, ranks, id, rank);
}

ncclResult_t api::CommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank,
                                     ncclConfig_t* config) {
  if (ncclResult_t failure = require_kernels("ncclCommInitRankConfig")) return failure;
  return FORWARD(ncclCommInitRankConfig, comm, ranks, id, rank, config);
}

ncclResult_t api::CommInitAll(ncclComm_t* comms, int count, const int* devices) {
  for (int rank = 0; rank < count; ++rank)
    if (ncclResult_t failure = require_kernels("ncclCommInitAll", devices ? devices[rank] : rank))
      return failure;
  return FORWARD(ncclCommInitAll, comms, count, devices);
}

ncclResult_t api::GroupStart() {
  ncclResult_t result = FORWARD(ncclGroupStart);
  group_depth += result == ncclSuccess;
  return result;
}

ncclResult_t api::GroupEnd() { return end_group(FORWARD(ncclGroupEnd)); }

ncclResult_t api::GroupSimulateEnd(ncclSimInfo_t* estimate) {
  return end_group(FORWARD(ncclGroupSimulateEnd, estimate));
}

ncclResult_t api::CommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (!state) return ncclInvalidArgument;
  rcclResult_t found = rcclSuccess;
  ncclResult_t result = FORWARD(ncclCommGetAsyncError, comm, &found);
  if (!result) *state = ours(found);
  return result;
}

ncclResult_t api::GetVersion(int* version) {
  if (!version) return ncclInvalidArgument;
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

const char* api::GetErrorString(ncclResult_t result) {
  static constexpr const char* MEANINGS[ncclNumResults] = {
      "no error",
      "a call of the GPU's runtime failed",
      "a system call failed, or RCCL is missing",
      "RCCL failed internally",
      "an argument has a bad value",
      "the library is used wrongly",
      "another rank or the network failed",
      "the operation is in progress",
  };
  return unsigned{result} < ncclNumResults ? MEANINGS[result] : "unknown result";
}

const char* api::GetLastError(ncclComm_t comm) {
  if (!rccl()) return "there is no device";
  auto last = reinterpret_cast<decltype(&ncclGetLastError)>(find("ncclGetLastError"));
  return last ? last(comm) : rccl()->problem().c_str();
}

// RCCL's would make memory that the runtime does not know.
ncclResult_t api::MemAlloc(void** memory, size_t bytes) {
  return memory ? result_of(cudaMalloc(memory, bytes)) : ncclInvalidArgument;
}

ncclResult_t api::MemFree(void* memory) { return result_of(cudaFree(memory)); }

}  // namespace kermes::nccl
