#include "tracing.h"

#include <sys/stat.h>

#include <atomic>
#include <map>
#include <mutex>

#include "device.h"
#include "kermes/trace.h"

namespace kermes::runtime {
namespace {

struct Totals {
  uint64_t count, amount;  // launches and threads, or copies and bytes
};
using Table = std::map<std::string, Totals>;

struct Tracer {
  explicit Tracer(const std::string& path) {
    // The trace holds only launches, so that its readers need not tell two kinds of line apart.
    struct stat facts;
    bool is_stream = lstat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode);
    summary = new Trace((is_stream ? path : path + ".summary").c_str());
  }

  void add(Table& table, const std::string& name, uint64_t amount) {
    std::lock_guard lock(mutex);
    Totals& totals = table[name];
    totals = {totals.count + 1, totals.amount + amount};
  }

  const Trace launches, *summary;
  const pid_t process = getpid();
  std::mutex mutex;
  Table kernels, copies;
};

// It is never destroyed, since other threads may still run at exit.
std::atomic<Tracer*> started;

Tracer* tracer() {
  static Tracer* const only = [] {
    const char* path = getenv("KERMES_TRACE");
    return path && *path ? started = new Tracer(path) : nullptr;
  }();
  return only;
}

void report(const std::string& problem) {
  if (!problem.empty()) say("error: %s", problem.c_str());
}

std::string side(const void* pointer) {
  cudaPointerAttributes found;
  if (api::PointerGetAttributes(&found, pointer) != cudaSuccess) return "host";
  if (found.type == cudaMemoryTypeManaged) return "managed";
  return found.type == cudaMemoryTypeDevice ? "device" : "host";
}

std::string json(const Table& table, const std::string& count, const std::string& amount) {
  std::string text;
  for (const auto& [name, totals] : table)
    text += (text.empty() ? "" : ", ") + Trace::json(name) + ": {\"" + count +
            "\": " + std::to_string(totals.count) + ", \"" + amount +
            "\": " + std::to_string(totals.amount) + "}";
  return '{' + text + '}';
}

// This runs after the program's own destructors, which may launch and copy.
__attribute__((destructor)) void summarise() {
  Tracer* found = started;
  if (!found || found->process != getpid()) return;
  std::lock_guard lock(found->mutex);
  report(
      found->summary->write_line("{\"pid\": " + std::to_string(found->process) +
                                 ", \"kernels\": " + json(found->kernels, "launches", "threads") +
                                 ", \"copies\": " + json(found->copies, "count", "bytes") + "}"));
}

}  // namespace

void trace_launch(const char* kernel, const dim3& grid, const dim3& block) {
  Tracer* found = tracer();
  if (!found) return;
  uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
  found->add(found->kernels, kernel, blocks * block.x * block.y * block.z);
  // The software GPU writes these lines itself, and counts instructions too.
  if (!is_simulated())
    report(found->launches.write(kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}));
}

void trace_copy(const void* to, const void* from, size_t bytes) {
  Tracer* found = tracer();
  if (found && bytes) found->add(found->copies, side(from) + "_to_" + side(to), bytes);
}

}  // namespace kermes::runtime
