// KERMES_TRACE: a line of JSON for each of the program's launches.
#pragma once

#include "code_object.h"

namespace gfxsim::hsa {

void open_trace();
void trace_launch(const Symbol& kernel, const hsa_kernel_dispatch_packet_t& packet,
                  uint64_t wave_instructions);

}  // namespace gfxsim::hsa
