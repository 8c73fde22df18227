// Chooses between hardware and the software GPU, and loads the one HIP of the process.
#pragma once

#include "common.h"

namespace kermes::runtime {

struct Platform {
  bool simulated;
  bool fell_back;  // to the software GPU, which nobody asked for
  int devices;
  // Only the software GPU can end kernels. See gfxsim/native/executor.h.
  bool (*cut_short)(unsigned milliseconds, void (*wait)()) = nullptr;
  // Only it checks the use of pools' blocks. See gfxsim/hsa/memory_checks.cpp.
  void (*lend)(void* start, size_t size) = nullptr;
};

// Fills in `hip` and `platform`, or says on stderr why it cannot.
cudaError_t load_hip(Platform& platform);

}  // namespace kermes::runtime
