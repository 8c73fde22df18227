// The line between gfxsim's two halves: the HSA stand-in (hsa/) and the executor (native/).
#pragma once

#include <hsa/hsa.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gfxsim {

class Elf;

// A code object whose segments are in memory, relocated.
struct Image;

// `elf` need not outlive the image; its address 0 lies at `base`. `target` is such as "gfx942".
// This is cheap: code is decoded when a kernel first runs.
Image* open_image(std::string_view target, const Elf& elf, uintptr_t base);
void close_image(Image* image);

std::string demangled(const std::string& symbol);

constexpr uint32_t MAX_GPUS = 16, ALL_GPUS = (1 << MAX_GPUS) - 1;

// The GPUs that may load from a range and store to it, a bit for each.
struct Rights {
  uint32_t readers = ALL_GPUS, writers = ALL_GPUS;
};

struct Region {
  const void* start;
  size_t size;
  const char* what;  // for reports, such as "device memory"; it is never freed
  Rights rights = {};
  bool is_fine_grained = false, is_in_host = false;
  bool is_variable = false;  // a load may pass its end, since compilers widen those
  bool is_freed = false;     // it is known only so that reports can say so
  size_t shift = 0;          // if the host must not touch it, its bytes are so much further on
};

// Kernels may touch only the ranges announced here. Ranges do not overlap, and any thread may
// call these while kernels run.
void allow_range(const void* start, size_t size, const char* what, Rights rights = {});
void forbid_range(const void* start);
// Does both in one step, as kernels see it.
void replace_ranges(const std::vector<const void*>& forbidden, const std::vector<Region>& allowed);

void set_rights(const void* start, Rights rights);

// Fills fresh memory with POISON, or both ends of it if it is large.
void poison_allocation(void* start, size_t size);

// Whether an address is in a region that is freed or shifted.
bool is_closed_to_host(const void* address);
// `calls` has a line `"FILE" ADDRESS` for each call on the host's stack.
std::string host_access_report(const void* address, bool is_write, const std::string& calls);

// Calls `work` while no kernel or copy is touching memory.
void while_paused(const std::function<void()>& work);

// Holds off `while_paused`, as kernels and copies do.
class UsingMemory {
 public:
  UsingMemory();
  UsingMemory(const UsingMemory&) = delete;
  ~UsingMemory();

  void pause_if_asked();
};

struct Dispatch {
  Image* image;
  std::string_view kernel;                     // as in the symbol table, without ".kd"
  const hsa_kernel_dispatch_packet_t* packet;  // kernel_object points at the kernel descriptor
  const hsa_queue_t* queue;                    // the head of an amd_queue_t
  uint64_t id;
  uint32_t gpu;
};

// Why a kernel could not go on.
struct Fault {
  enum Kind { BAD_ADDRESS, MISALIGNED, BAD_JUMP, TRAP, CANNOT_SIMULATE };

  std::string report;
  Kind kind = CANNOT_SIMULATE;
  uint64_t address = 0;
};

struct Outcome {
  uint64_t wave_instructions;
  std::optional<Fault> fault;
};

// Runs a kernel to its end, on all cores. Several queues' threads may call this at once.
Outcome run(const Dispatch& dispatch);

// From now on every kernel ends unfinished.
void halt();
bool is_halted();

// Calls `wait`. Once that has taken `milliseconds`, kernels end unfinished until it returns.
// Returns whether any did.
bool cut_short(unsigned milliseconds, void (*wait)());

}  // namespace gfxsim
