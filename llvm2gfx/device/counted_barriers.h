// PTX's sixteen barriers with thread counts, in shared memory. One lane calls for each warp.
#pragma once

#include "device.h"

namespace counted_barriers {

constexpr uint32_t COUNT = 16, MAX_WARPS = 32;
constexpr uint32_t RELEASED = 1u << 31;

struct Barrier {
  uint32_t waiting;  // a bit for each warp
  uint16_t warps;    // how many have arrived
  uint16_t votes;
};

static SHARED struct {
  uint64_t barriers[COUNT];
  uint32_t outcomes[MAX_WARPS];  // RELEASED and the votes, for a warp that may go on
  uint32_t warps_present;
} block __attribute__((loader_uninitialized));

#define IN_BLOCK __MEMORY_SCOPE_WRKGRP

INLINE uint32_t own_number() { return thread_in_block() / WARP_SIZE; }

// Every thread of the block calls this first.
INLINE void reset() {
  if (thread_in_block() == 0) {
    for (auto& barrier : block.barriers) barrier = 0;
    for (auto& outcome : block.outcomes) outcome = 0;
    block.warps_present = (threads_in_block() + WARP_SIZE - 1) / WARP_SIZE;
  }
  block_barrier();
}

INLINE void leave() {
  __scoped_atomic_fetch_sub(&block.warps_present, 1, __ATOMIC_RELEASE, IN_BLOCK);
}

// Adds to a barrier. If that makes `threads`, or the whole block for 0, it releases the waiters.
INLINE void advance(uint32_t id, uint32_t threads, Barrier added) {
  uint32_t needed = threads
                        ? (threads + WARP_SIZE - 1) / WARP_SIZE
                        : __scoped_atomic_load_n(&block.warps_present, __ATOMIC_ACQUIRE, IN_BLOCK);
  auto* word = &block.barriers[id % COUNT];
  uint64_t old = __scoped_atomic_load_n(word, __ATOMIC_RELAXED, IN_BLOCK), sum;
  Barrier barrier;
  do {
    sum = old + __builtin_bit_cast(uint64_t, added);
    barrier = __builtin_bit_cast(Barrier, sum);
  } while (!__scoped_atomic_compare_exchange_n(word, &old, barrier.warps < needed ? sum : 0, false,
                                               __ATOMIC_ACQ_REL, __ATOMIC_RELAXED, IN_BLOCK));
  if (barrier.warps < needed) return;
  for (uint32_t warps = barrier.waiting; warps; warps &= warps - 1)
    __scoped_atomic_store_n(&block.outcomes[__builtin_ctz(warps)], RELEASED | barrier.votes,
                            __ATOMIC_RELEASE, IN_BLOCK);
}

INLINE void arrive(uint32_t id, uint32_t threads, bool waits, uint16_t votes) {
  advance(id, threads, {uint32_t(waits) << own_number(), 1, votes});
}

// The outcome for a warp that waits, or 0 if it must go on waiting.
INLINE uint32_t poll(uint32_t id, uint32_t threads) {
  if (!threads) advance(id, threads, {});  // the last missing warp may have exited
  return __scoped_atomic_exchange_n(&block.outcomes[own_number()], 0, __ATOMIC_ACQUIRE, IN_BLOCK);
}

}  // namespace counted_barriers
