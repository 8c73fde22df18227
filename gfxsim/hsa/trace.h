// KERMES_TRACE: a line of JSON for each of the program's launches.
#pragma once

#include "common.h"

namespace gfxsim::hsa {

void trace_launch(const std::string& kernel, const hsa_kernel_dispatch_packet_t& packet,
                  uint64_t wave_instructions);

}  // namespace gfxsim::hsa
