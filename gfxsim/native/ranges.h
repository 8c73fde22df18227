// The memory that kernels may touch.
#pragma once

#include <cstdint>
#include <optional>

namespace gfxsim {

struct Range {
  uint64_t start, size;
  const char* what;
  uint32_t row;  // in range_table()

  bool holds(uint64_t address, uint64_t bytes) const {
    return address - start < size && bytes <= size - (address - start);
  }
};

// Rows of start and size, which handlers read without a lock. A row that is not in use, such as
// row 0, has size 0.
const uint64_t* range_table();

// The range that holds an address, or else the nearest, if there is any.
std::optional<Range> nearest_range(uint64_t address);

}  // namespace gfxsim
