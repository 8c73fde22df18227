// Checks that run in device code, where the expected value is a constant or plain C++.
#pragma once

#include "check.h"

struct Tally {
  unsigned passed, failed, last_failed_line;
};

static __device__ Tally tally;

#define DEVICE_EXPECT(...)               \
  do {                                   \
    if (__VA_ARGS__) {                   \
      tally.passed = 1;                  \
    } else {                             \
      tally.failed = 1;                  \
      tally.last_failed_line = __LINE__; \
    }                                    \
  } while (0)

// Passes a value through memory, so that nothing is constant-folded.
template <class T>
__device__ T opaque(T value) {
  volatile T stored = value;
  return stored;
}

// What main returns. Some check must have run.
inline int device_verdict() {
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
  Tally result;
  OK(cudaMemcpyFromSymbol(&result, tally, sizeof result));
  EXPECT(result.passed);
  if (result.failed) check::fail(result.last_failed_line, "failed in device code");
  return check::verdict();
}
