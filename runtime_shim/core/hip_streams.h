// Streams are HIP's own, so that ROCm's libraries can share them.
#pragma once

#include "hip_api.h"

namespace kermes {

inline hipStream_t to_hip(cudaStream_t stream) {
  if (stream == cudaStreamLegacy) return nullptr;
  return stream == cudaStreamPerThread ? hipStreamPerThread : reinterpret_cast<hipStream_t>(stream);
}

}  // namespace kermes
