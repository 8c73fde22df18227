#include <cstring>

#include "ranges.h"
#include "wave.h"

namespace gfxsim {
namespace {

// Finds the range of a global access, and has the step remember it.
bool find(Wave& wave, Range& range, uint64_t address, uint64_t size) {
  if (range.holds(address, size)) return true;
  auto nearest = nearest_range(address);
  if (!nearest || !nearest->holds(address, size)) return false;
  range = *nearest;
  __atomic_store_n(&wave.current_step()->arguments[RANGE_HINT], range.row, __ATOMIC_RELAXED);
  return true;
}

// Compilers round scalar loads up to a power of two, so only the first word has to be there.
bool resolve_scalar(Wave& wave, uint64_t size) {
  uint64_t address = wave.addresses[0];
  Range range{};
  if (!find(wave, range, address, 1)) {
    wave.bad_access = {Space::SCALAR, Access::LOAD, address, size, 0, false};
    return false;
  }
  if (range.holds(address, size)) return true;
  void* copy = &wave.addresses[1];
  memset(copy, 0, size);
  memcpy(copy, reinterpret_cast<void*>(address), range.start + range.size - address);
  wave.addresses[0] = reinterpret_cast<uint64_t>(copy);
  return true;
}

// An address from which loads give zeros, or at which stores are lost.
uint64_t nowhere(Access access) {
  static const char ZEROS[16] = {};
  static char lost[16];
  return reinterpret_cast<uint64_t>(access == Access::LOAD ? ZEROS : lost);
}

Space space_of_flat(uint64_t& address) {
  uint64_t aperture = address >> 32 << 32;
  if (aperture != SHARED_APERTURE && aperture != PRIVATE_APERTURE) return Space::GLOBAL;
  address -= aperture;
  return aperture == SHARED_APERTURE ? Space::LDS : Space::SCRATCH;
}

}  // namespace

uint64_t resolve(Wave* wave, Space named, Access access, uint64_t size, uint64_t lanes,
                 uint64_t first_lane) {
  if (named == Space::SCALAR) return resolve_scalar(*wave, size);
  Range range{};
  for (; lanes; lanes &= lanes - 1) {
    uint64_t& slot = wave->addresses[__builtin_ctzll(lanes)];
    uint32_t lane = first_lane + __builtin_ctzll(lanes);
    uint64_t address = slot;
    Space space = named == Space::FLAT ? space_of_flat(address) : named;
    bool inside;
    if (space == Space::LDS) {
      inside = address + size <= wave->lds_size;
      slot = wave->lds + address;
      if (!inside && wave->may_leave_lds && access != Access::ATOMIC) {
        slot = nowhere(access);
        continue;
      }
    } else if (space == Space::SCRATCH) {
      inside = address + size <= wave->scratch_size;
      slot = wave->scratch + lane * wave->scratch_stride + address;
    } else {
      inside = find(*wave, range, address, size);
    }
    if (!inside || (access == Access::ATOMIC && address % size != 0)) {
      wave->bad_access = {space, access, address, size, lane, inside};
      return false;
    }
  }
  return true;
}

}  // namespace gfxsim
