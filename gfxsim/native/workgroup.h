// A workgroup's waves and memory. One CPU thread runs them, in turn.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "launch.h"
#include "pages.h"
#include "wave.h"

namespace gfxsim {

class Workgroup {
 public:
  enum class Progress {
    ENDED,
    BUSY,     // it has had a long turn
    WAITING,  // it seems to wait for another workgroup, or for the host
  };

  // Becomes a workgroup of a launch, in the memory that it already has if that is enough.
  void start(const Launch& launch, uint64_t index);
  // Runs for a while. Throws Fault.
  Progress run();
  uint64_t instructions() const { return instructions_; }

 private:
  Wave& wave(uint32_t number) const {
    return *reinterpret_cast<Wave*>(memory_->data() + number * WAVE_BYTES);
  }
  Stop run_wave(uint32_t number);
  bool jump(Wave& wave, uint64_t address) const;

  const Launch* launch_;
  Triple position_;
  uint64_t instructions_;
  std::unique_ptr<Pages> memory_;  // waves, LDS, scratch
};

}  // namespace gfxsim
