// HIP 6 ends a wait for its null stream on the thread that also runs host functions, so one in any
// stream would delay it, and every blocking copy with it. A wait for an event needs no such thread.
#include "host_functions.h"

#include "common.h"

namespace kermes::runtime {
namespace {

Hip plain;

hipError_t synchronize(hipStream_t stream) {
  if (stream || !pending_host_functions) return plain.hipStreamSynchronize(stream);
  hipEvent_t end;
  if (hipError_t failure = plain.hipEventCreateWithFlags(&end, hipEventDisableTiming))
    return failure;
  hipError_t status = plain.hipEventRecord(end, nullptr);
  if (status == hipSuccess) status = plain.hipEventSynchronize(end);
  plain.hipEventDestroy(end);
  return status;
}

}  // namespace

void bypass_host_functions() {
  plain = hip;
  hip.hipStreamSynchronize = synchronize;
}

}  // namespace kermes::runtime
