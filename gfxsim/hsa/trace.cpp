#include "trace.h"

#include <kermes/trace.h>

namespace gfxsim::hsa {
namespace {

const kermes::Trace trace;

uint64_t blocks(uint64_t threads, uint64_t block) { return (threads + block - 1) / block; }

}  // namespace

void trace_launch(const std::string& kernel, const hsa_kernel_dispatch_packet_t& packet,
                  uint64_t wave_instructions) {
  if (!trace.is_on() || kernel.rfind("__amd_rocclr_", 0) == 0) return;
  kermes::Trace::Size block = {packet.workgroup_size_x, packet.workgroup_size_y,
                               packet.workgroup_size_z};
  kermes::Trace::Size grid = {blocks(packet.grid_size_x, block.x),
                              blocks(packet.grid_size_y, block.y),
                              blocks(packet.grid_size_z, block.z)};
  std::string count = ", \"wave_instructions\": " + std::to_string(wave_instructions);
  std::string problem = trace.write(kernel, grid, block, count);
  if (!problem.empty()) stop_process("kermes: error: " + problem);
}

}  // namespace gfxsim::hsa
