// The stream and event functions that are more than a call of HIP's.
#include <algorithm>
#include <memory>

#include "device.h"

namespace kermes::runtime {
namespace {

// CUDA's default priority, 0, is also its least. HIP has one below, which is left unused.
constexpr int LEAST_PRIORITY = 0;

// Runs `call(status)` in stream order, after printing what earlier kernels have sent.
template <class Call>
cudaError_t call_host(cudaStream_t stream, Call call) {
  struct Job {
    Channel& channel;
    Call call;
  };
  int device;
  TRY(hip.hipStreamGetDevice(to_hip(stream), &device));
  std::unique_ptr<Job> job(new Job{device_at(device).channel, call});
  auto run = [](void* data) {
    std::unique_ptr<Job> job(static_cast<Job*>(data));
    job->channel.drain();
    job->call(job->channel.failure());
  };
  TRY(hip.hipLaunchHostFunc(to_hip(stream), run, job.get()));
  job.release();
  return cudaSuccess;
}

}  // namespace

cudaError_t api::StreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  auto hip_flags = map_stream_flags(flags);
  REQUIRE(stream && hip_flags);
  return to_cuda(hip.hipStreamCreateWithPriority(to_hip(stream), *hip_flags,
                                                 std::min(priority, LEAST_PRIORITY)));
}

cudaError_t api::DeviceGetStreamPriorityRange(int* least, int* greatest) {
  int hip_least, hip_greatest;
  TRY(hip.hipDeviceGetStreamPriorityRange(&hip_least, &hip_greatest));
  if (least) *least = LEAST_PRIORITY;
  if (greatest) *greatest = hip_greatest;
  return cudaSuccess;
}

cudaError_t api::StreamGetFlags(cudaStream_t stream, unsigned* flags) {
  REQUIRE(flags);
  unsigned hip_flags = 0;
  if (to_hip(stream)) TRY(hip.hipStreamGetFlags(to_hip(stream), &hip_flags));
  *flags = hip_flags & hipStreamNonBlocking ? cudaStreamNonBlocking : cudaStreamDefault;
  return cudaSuccess;
}

cudaError_t api::StreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  REQUIRE(status);
  unsigned flags;
  TRY(StreamGetFlags(stream, &flags));
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t api::StreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                   unsigned flags) {
  REQUIRE(callback && flags == 0);
  return call_host(stream, [=](cudaError_t status) { callback(stream, status, data); });
}

cudaError_t api::LaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  REQUIRE(function);
  return call_host(stream, [=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  });
}

cudaError_t api::EventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags == cudaEventRecordExternal) return cudaErrorIllegalState;  // only for captured streams
  REQUIRE(flags == cudaEventRecordDefault);
  return to_cuda(hip.hipEventRecord(to_hip(event), to_hip(stream)));
}

}  // namespace kermes::runtime
