#include "trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace gfxsim::hsa {
namespace {

int trace_file = -1;

[[noreturn]] void cannot_write() {
  stop_process(std::string("kermes: error: cannot write the file that KERMES_TRACE names: ") +
               strerror(errno));
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (unsigned char letter : text) {
    char escape[7];
    snprintf(escape, sizeof escape, "\\u%04x", letter);
    json += letter < ' ' || letter == '"' || letter == '\\' ? escape : std::string(1, letter);
  }
  return json + '"';
}

std::string json_list(uint64_t x, uint64_t y, uint64_t z) {
  return '[' + std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) + ']';
}

uint64_t blocks(uint64_t threads, uint64_t block) { return (threads + block - 1) / block; }

}  // namespace

void open_trace() {
  const char* path = getenv("KERMES_TRACE");
  if (!path || !*path) return;
  trace_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (trace_file < 0) cannot_write();
}

void trace_launch(const Symbol& kernel, const hsa_kernel_dispatch_packet_t& packet,
                  uint64_t wave_instructions) {
  if (trace_file < 0 || kernel.name.rfind("__amd_rocclr_", 0) == 0) return;
  uint32_t x = packet.workgroup_size_x, y = packet.workgroup_size_y, z = packet.workgroup_size_z;
  std::string grid = json_list(blocks(packet.grid_size_x, x), blocks(packet.grid_size_y, y),
                               blocks(packet.grid_size_z, z));
  std::string line = "{\"kernel\": " + json_string(kernel.kernel_name());
  line += ", \"grid\": " + grid;
  line += ", \"block\": " + json_list(x, y, z);
  line += ", \"wave_instructions\": " + std::to_string(wave_instructions) + "}\n";
  // One appending write keeps the lines of several queues and processes whole.
  if (write(trace_file, line.data(), line.size()) != static_cast<ssize_t>(line.size()))
    cannot_write();
}

}  // namespace gfxsim::hsa
