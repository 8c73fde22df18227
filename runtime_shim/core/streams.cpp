// The stream and event functions that are more than a call of HIP's.
#include <algorithm>
#include <deque>
#include <memory>

#include "attributes.h"
#include "capture.h"
#include "device.h"
#include "host_functions.h"

namespace kermes::runtime {
namespace {

// CUDA's default priority, 0, is also its least. HIP has one below, which is left unused.
constexpr int LEAST_PRIORITY = 0;

// Runs `call(status)` in stream order, after printing what earlier kernels have sent.
template <class Call>
cudaError_t call_host(cudaStream_t stream, Call call) {
  struct Job {
    Job(Channel& channel, Call call) : channel(channel), call(call) { ++pending_host_functions; }
    ~Job() { --pending_host_functions; }

    Channel& channel;
    Call call;
  };
  int device;
  TRY(hip.hipStreamGetDevice(to_hip(stream), &device));
  std::unique_ptr<Job> job(new Job{device_at(device).channel, call});
  auto run = [](void* data) {
    std::unique_ptr<Job> job(static_cast<Job*>(data));
    job->channel.drain();
    in_host_function = true;
    job->call(job->channel.failure());
    in_host_function = false;
  };
  TRY(hip.hipLaunchHostFunc(to_hip(stream), run, job.get()));
  job.release();
  return cudaSuccess;
}

// hipStreamDestroy waits for a stream's work, and CUDA does not. So busy streams are kept here.
class RetiredStreams {
 public:
  void add(hipStream_t stream) {
    std::lock_guard lock(mutex_);
    streams_.push_back(stream);
  }

  // Looks at more streams than a call of cudaStreamDestroy adds, so that idle ones cannot pile up.
  void destroy_some() {
    for (int turn = 0; turn < 2; ++turn) {
      hipStream_t stream = take();
      if (!stream) return;
      hipError_t status = hip.hipStreamQuery(stream);
      if (status == hipErrorNotReady) add(stream);
      if (status == hipSuccess) hip.hipStreamDestroy(stream);
    }
  }

 private:
  hipStream_t take() {
    std::lock_guard lock(mutex_);
    if (streams_.empty()) return nullptr;
    hipStream_t stream = streams_.front();
    streams_.pop_front();
    return stream;
  }

  std::mutex mutex_;
  std::deque<hipStream_t> streams_;
};

}  // namespace

cudaError_t api::StreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  auto hip_flags = map_stream_flags(flags);
  REQUIRE(stream && hip_flags);
  TRY(hip.hipStreamCreateWithPriority(to_hip(stream), *hip_flags,
                                      std::min(priority, LEAST_PRIORITY)));
  adopt_stream(*stream);
  return cudaSuccess;
}

cudaError_t api::StreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return StreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

cudaError_t api::StreamCreate(cudaStream_t* stream) { return StreamCreateWithFlags(stream, 0); }

cudaError_t api::StreamDestroy(cudaStream_t stream) {
  if (!to_hip(stream) || stream == cudaStreamPerThread) return cudaErrorInvalidResourceHandle;
  forget_stream_attributes(stream);
  forget_stream(stream);
  disown_stream(stream);
  static auto& retired = *new RetiredStreams;
  retired.destroy_some();
  if (hip.hipStreamQuery(to_hip(stream)) != hipErrorNotReady)
    return to_cuda(hip.hipStreamDestroy(to_hip(stream)));
  retired.add(to_hip(stream));
  return cudaSuccess;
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

cudaError_t api::StreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                   unsigned flags) {
  REQUIRE(callback && flags == 0);
  return call_host(stream, [=](cudaError_t status) { callback(stream, status, data); });
}

cudaError_t api::LaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  REQUIRE(function);
  if (is_capturing(stream)) return capture_host_function(stream, function, data);
  return call_host(stream, [=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  });
}

cudaError_t api::EventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  REQUIRE(flags <= cudaEventRecordExternal);
  if (is_capturing(stream)) return capture_record(stream, event, flags);
  if (flags) return cudaErrorIllegalState;
  forget_event(event);
  return to_cuda(hip.hipEventRecord(to_hip(event), to_hip(stream)));
}

cudaError_t api::StreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  REQUIRE(flags <= cudaEventWaitExternal);
  if (is_capturing(stream) || is_captured(event)) return capture_wait(stream, event, flags);
  if (flags) return cudaErrorIllegalState;
  return to_cuda(hip.hipStreamWaitEvent(to_hip(stream), to_hip(event), 0));
}

cudaError_t api::EventDestroy(cudaEvent_t event) {
  forget_event(event);
  return to_cuda(hip.hipEventDestroy(to_hip(event)));
}

}  // namespace kermes::runtime
