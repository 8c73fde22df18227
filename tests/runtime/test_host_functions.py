"""The legacy stream waits for host functions in blocking streams, and for no others."""

from tests import harness

PROGRAM = """
#include <atomic>
#include <chrono>
#include <thread>
#include "check.h"

std::atomic<bool> entered, released, ended;

void hold(void*) {
  entered = true;
  while (!released) std::this_thread::yield();
}
void linger(void*) {
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  ended = true;
}
__global__ void add(int* sum) { ++*sum; }

int main() {
  Buffer<int> sum({0, 0});
  cudaStream_t apart, blocking;
  OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  OK(cudaStreamCreate(&blocking));
  add<<<1, 1>>>(sum.get());
  OK(cudaLaunchHostFunc(apart, hold, nullptr));
  while (!entered) std::this_thread::yield();
  add<<<1, 1>>>(sum.get());
  OK(cudaStreamSynchronize(0));
  add<<<1, 1, 0, blocking>>>(sum.get());
  int found = 0;
  OK(cudaMemcpy(&found, sum.get(), sizeof found, cudaMemcpyDeviceToHost));
  EXPECT_EQ(found, 3);
  released = true;
  for (cudaStream_t stream : {blocking, cudaStreamLegacy}) {
    ended = false;
    OK(cudaLaunchHostFunc(stream, linger, nullptr));
    OK(cudaStreamSynchronize(0));
    EXPECT_EQ(ended.load(), true);
  }
  return check::verdict();
}
"""


def test_the_legacy_stream_and_host_functions(build):
    harness.assert_passes(build(PROGRAM))
