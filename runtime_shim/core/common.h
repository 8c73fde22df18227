// What every file of the core uses: HIP's functions, and conversions to and from HIP.
#pragma once

#include "bodies.h"
#include "hip_streams.h"
#include "notices.h"
#include "tables.h"

// Returns from the calling function unless a CUDA or HIP call succeeds.
#define TRY(...)                                                                       \
  do {                                                                                 \
    if (cudaError_t failure = ::kermes::runtime::to_cuda(__VA_ARGS__)) return failure; \
  } while (false)

// Returns cudaErrorInvalidValue unless the condition holds.
#define REQUIRE(...) TRY((__VA_ARGS__) ? cudaSuccess : cudaErrorInvalidValue)

namespace kermes::runtime {

struct Hip {
#define X(name) decltype(&::name) name;
  HIP_FUNCTIONS(X)
#undef X
};
inline Hip hip;

inline cudaError_t to_cuda(cudaError_t status) { return status; }
cudaError_t from_hips_failure(hipError_t failure);
inline cudaError_t to_cuda(hipError_t status) {
  return status == hipSuccess ? cudaSuccess : from_hips_failure(status);
}

using kermes::to_hip;
inline hipStream_t* to_hip(cudaStream_t* stream) { return reinterpret_cast<hipStream_t*>(stream); }
inline hipEvent_t to_hip(cudaEvent_t event) { return reinterpret_cast<hipEvent_t>(event); }
inline hipEvent_t* to_hip(cudaEvent_t* event) { return reinterpret_cast<hipEvent_t*>(event); }

// Says what is not supported and why, and returns that status.
cudaError_t refuse(const char* what, const char* why);

}  // namespace kermes::runtime
