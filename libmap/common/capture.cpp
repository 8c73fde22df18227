#include "capture.h"

extern "C" {
cudaError_t __kermesBeginLibraryCapture(cudaStream_t proxy);
cudaError_t __kermesEndLibraryCapture(cudaStream_t proxy, cudaStream_t stream, int keeps);
cudaError_t __kermesIsAnyCapture(int* answer);
}

namespace kermes::libmap {

bool is_captured(cudaStream_t stream) {
  int is_any = false;
  __kermesIsAnyCapture(&is_any);
  if (!is_any) return false;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaErrorStreamCaptureImplicit ||
         status != cudaStreamCaptureStatusNone;
}

CaptureProxy::~CaptureProxy() {
  if (stream_) cudaStreamDestroy(stream_);
}

cudaError_t CaptureProxy::open() {
  if (stream_) return cudaSuccess;
  RelaxedCapture relaxed;
  return cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking);
}

cudaError_t CaptureProxy::begin() { return __kermesBeginLibraryCapture(stream_); }

cudaError_t CaptureProxy::end(cudaStream_t captured, bool keeps) {
  cudaError_t status = __kermesEndLibraryCapture(stream_, captured, keeps);
  // HIP may leave a stream unusable after a capture that has failed.
  if (status || !keeps) {
    cudaStreamDestroy(stream_);
    stream_ = nullptr;
  }
  return status;
}

}  // namespace kermes::libmap
