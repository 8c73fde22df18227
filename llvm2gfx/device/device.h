// What the files of the device library share. The library is compiled once, for every target.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A function that portable bitcode calls, listed in kermes/primitives.py.
#define PRIMITIVE extern "C" __attribute__((always_inline))
#define INLINE static inline __attribute__((always_inline))

// Names an LLVM intrinsic. Unlike clang's builtins, this asks for no target feature, so it can
// stand behind a test of `target` that optimisation then removes.
#define INTRINSIC(name) __asm__("llvm." name)

#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))

// Constants that llvm2gfx/library.py defines for each target.
namespace target {
extern const CONSTANT uint32_t isa __asm__("__oclc_ISA_version");  // gfx90a is 9010, gfx1100 11000
extern const CONSTANT uint32_t wave_size __asm__("__kermes_wave_size");
extern const CONSTANT uint32_t realtime_mhz __asm__("__kermes_realtime_mhz");
}  // namespace target

constexpr uint32_t WARP_SIZE = 32;

extern "C" {
uint32_t __kermes_tid_x(), __kermes_tid_y(), __kermes_tid_z();
uint32_t __kermes_ntid_x(), __kermes_ntid_y(), __kermes_ntid_z();
uint32_t __kermes_ctaid_x(), __kermes_ctaid_y(), __kermes_ctaid_z();
uint32_t __kermes_nctaid_x(), __kermes_nctaid_y(), __kermes_nctaid_z();
void __kermes_trap();
}

// This thread's lane in its wave, which holds two warps if it is 64 wide.
INLINE uint32_t wave_lane() {
  uint32_t lane = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  if (target::wave_size == 64) lane = __builtin_amdgcn_mbcnt_hi(~0u, lane);
  __builtin_assume(lane < target::wave_size);
  return lane;
}

INLINE uint32_t thread_in_block() {
  return __kermes_tid_x() +
         __kermes_ntid_x() * (__kermes_tid_y() + __kermes_ntid_y() * __kermes_tid_z());
}

INLINE uint32_t threads_in_block() {
  return __kermes_ntid_x() * __kermes_ntid_y() * __kermes_ntid_z();
}

uint32_t ballot32(bool) INTRINSIC("amdgcn.ballot.i32");
uint64_t ballot64(bool) INTRINSIC("amdgcn.ballot.i64");

// A bit for each executing lane of the wave whose predicate is true.
INLINE uint64_t wave_ballot(bool predicate) {
  return target::wave_size == 64 ? ballot64(predicate) : ballot32(predicate);
}

// Of a bit for each lane of the wave, those of this thread's warp.
INLINE uint32_t own_warp(uint64_t lanes) {
  if (target::wave_size == WARP_SIZE) return lanes;
  return wave_lane() < WARP_SIZE ? uint32_t(lanes) : uint32_t(lanes >> 32);
}

INLINE uint32_t warp_ballot(bool predicate) { return own_warp(wave_ballot(predicate)); }

// The value that lane `lane` of this thread's warp has.
INLINE uint32_t warp_read(uint32_t value, uint32_t lane) {
  return __builtin_amdgcn_ds_bpermute(((wave_lane() & WARP_SIZE) | lane) << 2, value);
}

INLINE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
