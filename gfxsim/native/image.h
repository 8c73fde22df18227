// A code object, cut into stretches of whole functions that are decoded when first reached.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "code.h"
#include "executor.h"

namespace gfxsim {

struct Image {
  Image(std::string_view target_name, const Elf& elf, uintptr_t base);
  ~Image();

  // The decoded code around an address, or null if no code is there.
  const Stretch* stretch_at(uint64_t address, uint32_t wave_size);
  // Such as "scale(float*)+0x24".
  std::string describe(uint64_t address) const;
  // Whether an instruction is a volatile or atomic load or store: see llvm2gfx/atomic_marks.py.
  bool is_atomic(uint64_t address) const;

  const std::string target;
  const uintptr_t base;
  std::string file_with_lines;  // the ELF file, if it has a line table
  bool is_from_kermes = false;  // whether it has a list of atomics, which other compilers omit

 private:
  struct Piece {
    uint64_t size = 0;
    std::atomic<const Stretch*> decoded[2] = {};  // for waves of 32 and of 64
  };

  void cut(uint64_t start, uint64_t end);

  std::map<uint64_t, std::string> functions_;
  std::map<uint64_t, uint64_t> atomics_;  // from start to end
  std::map<uint64_t, Piece> pieces_;
  std::mutex decoding_;
};

std::string hex(uint64_t value);

}  // namespace gfxsim
