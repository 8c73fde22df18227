// What all the workgroups of one dispatch share, and how their waves start.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "executor.h"
#include "resources.h"
#include "wave.h"

namespace gfxsim {

using Triple = std::array<uint32_t, 3>;

// The position of element `index` in a box, where x varies fastest.
inline Triple position_in(const Triple& box, uint64_t index) {
  uint64_t row = index / box[0];
  return {uint32_t(index % box[0]), uint32_t(row % box[1]), uint32_t(row / box[1])};
}

class Launch {
 public:
  // Throws std::runtime_error if the kernel asks for something that the executor lacks.
  explicit Launch(const Dispatch& dispatch);

  // The last workgroup along an axis may be smaller.
  Triple size_of_group(const Triple& group) const;
  // Gives a wave its registers' first values. Its memory and its first step are the caller's.
  void start_wave(Wave& wave, uint64_t group_index, const Triple& group, uint32_t number) const;
  // Fills a started wave's stacks, and the first wave's LDS, with POISON.
  void poison_memory(const Wave& wave, uint32_t number) const;
  const TargetFacts& facts() const { return *facts_; }

  const Dispatch& dispatch;
  Triple groups;
  uint64_t group_count;
  uint64_t most_resident_groups;  // on the whole of the real chip
  uint64_t entry;
  uint32_t wave_size, waves_per_group;
  uint32_t lds_size, scratch_size;
  bool dynamic_stack;
  Registers registers;

 private:
  void pack_thread_ids(const Triple& size, uint32_t first, uint32_t count, uint32_t* ids) const;
  void poison_registers(Wave& wave) const;
  void set_thread_ids(Wave& wave, const Triple& size, uint32_t first) const;

  const TargetFacts* facts_;
  Triple grid_, group_size_;
  uint32_t mode_, resources_, poisoned_stack_;
  bool checks_waits_;
  std::vector<uint32_t> user_sgprs_;
  std::vector<uint32_t> thread_ids_;  // v0 for a workgroup of the full size
};

// Derives the fields that handlers read from the wave's MODE register.
void apply_mode(Wave& wave);

}  // namespace gfxsim
