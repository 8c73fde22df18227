// Memory that kernels may touch.
#pragma once

#include "agents.h"

namespace gfxsim::hsa {

// Zeroed, page-aligned memory of which kernels may touch exactly `size` bytes, or null if `pool`
// is full. Fault reports call it `what`.
void* allocate(const Pool& pool, size_t size, const char* what);

// Returns false unless `start` came from `allocate`.
bool release(void* start);

}  // namespace gfxsim::hsa
