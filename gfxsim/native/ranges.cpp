#include "ranges.h"

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "executor.h"
#include "pages.h"

namespace gfxsim {
namespace {

// Ranges past this many get row 0, and so are always looked up in the map.
constexpr uint32_t ROWS = 1 << 20;

struct Row {
  std::atomic<uint64_t> start, size;
};

struct Ranges {
  Row* rows() { return reinterpret_cast<Row*>(table.data()); }

  void add(const void* pointer, size_t size, const char* what) {
    remove(pointer);
    uint32_t row = 0;
    if (!free_rows.empty()) {
      row = free_rows.front();
      free_rows.pop_front();
    } else if (used_rows < ROWS) {
      row = used_rows++;
    }
    auto start = reinterpret_cast<uint64_t>(pointer);
    by_start[start] = {start, size, what, row};
    if (row == 0) return;
    rows()[row].start = start;
    rows()[row].size = size;
  }

  void remove(const void* pointer) {
    auto found = by_start.find(reinterpret_cast<uint64_t>(pointer));
    if (found == by_start.end()) return;
    if (uint32_t row = found->second.row) {
      rows()[row].size = 0;
      free_rows.push_back(row);
    }
    by_start.erase(found);
  }

  std::shared_mutex mutex;
  std::map<uint64_t, Range> by_start;
  Pages table{ROWS * sizeof(Row)};
  uint32_t used_rows = 1;
  std::deque<uint32_t> free_rows;
};

Ranges& ranges() {
  static auto* all = new Ranges;  // kernels may still run while the process exits
  return *all;
}

}  // namespace

void replace_ranges(const std::vector<const void*>& forbidden,
                    const std::vector<std::pair<const void*, size_t>>& allowed, const char* what) {
  std::unique_lock lock(ranges().mutex);
  for (const void* start : forbidden) ranges().remove(start);
  for (auto [start, size] : allowed) ranges().add(start, size, what);
}

void allow_range(const void* start, size_t size, const char* what) {
  replace_ranges({}, {{start, size}}, what);
}

void forbid_range(const void* start) { replace_ranges({start}, {}, nullptr); }

const uint64_t* range_table() { return reinterpret_cast<const uint64_t*>(ranges().rows()); }

std::optional<Range> nearest_range(uint64_t address) {
  std::shared_lock lock(ranges().mutex);
  const auto& all = ranges().by_start;
  if (all.empty()) return std::nullopt;
  auto above = all.upper_bound(address);
  if (above == all.begin()) return above->second;
  const Range& below = std::prev(above)->second;
  if (above == all.end() || below.holds(address, 1)) return below;
  return address - below.start - below.size <= above->first - address ? below : above->second;
}

}  // namespace gfxsim
