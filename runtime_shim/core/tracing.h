// KERMES_TRACE: a line for each launch, and at exit a summary of launches and copies.
#pragma once

#include "driver_types.h"
#include "vector_types.h"

namespace kermes::runtime {

void trace_launch(const char* kernel, const dim3& grid, const dim3& block);
void trace_copy(const void* to, const void* from, size_t bytes);

}  // namespace kermes::runtime
