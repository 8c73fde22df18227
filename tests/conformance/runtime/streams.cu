// The order of work within and between streams, and what queries and events say of it.
#include "gate.h"
#include "status.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

struct Seen {
  int* digits;
  int value;
  cudaStream_t stream;
  cudaError_t status;
};

void CUDART_CB look(cudaStream_t stream, cudaError_t status, void* data) {
  Seen& seen = *static_cast<Seen*>(data);
  seen = {seen.digits, *seen.digits, stream, status};
}

void creation() {
  int least, greatest, priority, device = -1;
  unsigned flags;
  cudaStream_t stream;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT(least == 0 && greatest < least);
  for (int asked : {-100, 100}) {
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, asked));
    OK(cudaStreamGetPriority(stream, &priority));
    EXPECT_EQ(priority, asked < 0 ? greatest : least);
    OK(cudaStreamGetFlags(stream, &flags));
    EXPECT_EQ(flags, cudaStreamNonBlocking);
    OK(cudaStreamDestroy(stream));
  }
  for (cudaStream_t special : {cudaStream_t(0), cudaStreamLegacy, cudaStreamPerThread}) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusActive;
    OK(cudaStreamGetFlags(special, &flags));
    OK(cudaStreamGetPriority(special, &priority));
    OK(cudaStreamGetDevice(special, &device));
    OK(cudaStreamIsCapturing(special, &capture));
    EXPECT(flags == 0 && priority == 0 && device == 0 && capture == cudaStreamCaptureStatusNone);
  }
  FAILS(cudaErrorInvalidValue, cudaStreamCreateWithFlags(&stream, 2));
}

void events_order_streams(int* digits) {
  cudaStream_t first, second;
  cudaEvent_t start, stop, ready;
  OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
  OK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
  OK(cudaEventQuery(ready));

  *digits = 0;
  Seen seen = {digits, 0, nullptr, cudaErrorUnknown};
  OK(cudaEventRecord(start, first));
  Gate gate(first);
  append<<<1, 1, 0, first>>>(digits, 1);
  OK(cudaEventRecordWithFlags(ready, first, cudaEventRecordDefault));
  OK(cudaStreamWaitEvent(second, ready));
  append<<<1, 1, 0, second>>>(digits, 2);
  OK(cudaStreamAddCallback(second, look, &seen, 0));
  append<<<1, 1, 0, second>>>(digits, 3);
  OK(cudaEventRecord(stop, second));

  float milliseconds = -1;
  EXPECT_EQ(cudaStreamQuery(second), cudaErrorNotReady);
  EXPECT_EQ(cudaEventQuery(ready), cudaErrorNotReady);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, stop), cudaErrorNotReady);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  gate.open();
  OK(cudaEventSynchronize(stop));
  EXPECT_EQ(*digits, 123);
  EXPECT(seen.value == 12 && seen.stream == second && seen.status == cudaSuccess);
  OK(cudaStreamQuery(second));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds > 0);
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, ready));
  for (cudaEvent_t event : {start, stop, ready}) OK(cudaEventDestroy(event));
}

// The legacy stream waits for ordinary streams and for each thread's own, and they wait for it.
void legacy_stream_orders(int* digits, cudaStream_t other) {
  *digits = 0;
  Gate gate(other);
  append<<<1, 1, 0, other>>>(digits, 1);
  append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 2);
  append<<<1, 1, 0, other>>>(digits, 3);
  append<<<1, 1>>>(digits, 4);
  EXPECT_EQ(cudaStreamQuery(0), cudaErrorNotReady);
  gate.open();
  OK(cudaStreamSynchronize(0));
  EXPECT_EQ(*digits, 1234);
}

int main() {
  int* digits;
  cudaStream_t ordinary;
  OK(cudaMallocHost(&digits, sizeof(int)));
  append<<<1, 1>>>(digits, 0);  // loading a kernel may synchronise
  OK(cudaDeviceSynchronize());
  creation();
  events_order_streams(digits);
  OK(cudaStreamCreate(&ordinary));
  legacy_stream_orders(digits, ordinary);
  legacy_stream_orders(digits, cudaStreamPerThread);
  return check::verdict();
}
