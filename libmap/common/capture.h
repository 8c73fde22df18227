// The libraries' side of stream capture.
#pragma once

#include "cuda_runtime_api.h"

namespace kermes::libmap {

// Whether work for this stream must not simply run. That includes the legacy stream while a
// blocking one is captured, where the runtime refuses the work.
bool is_captured(cudaStream_t stream);

// Lets this thread allocate during a capture, for a scope.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// HIP knows nothing of the runtime's captures. So a library of ROCm's works in this stream instead,
// where HIP collects what it launches between `begin` and `end`.
class CaptureProxy {
 public:
  CaptureProxy() = default;
  CaptureProxy(const CaptureProxy&) = delete;
  ~CaptureProxy();

  // Call this before each `begin`, and give the library the stream anew: a failure replaces it.
  cudaError_t open();
  cudaStream_t stream() const { return stream_; }

  cudaError_t begin();
  // With `keeps`, the work becomes a node in the capture of `captured`.
  cudaError_t end(cudaStream_t captured, bool keeps);

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace kermes::libmap
