// The group of any kind, and what the other groups are built from.
#pragma once
#pragma clang system_header

#include <cuda_runtime.h>

#ifdef __CUDACC_RTC__
#include <cuda/std/type_traits>
#include <cuda/std/utility>
namespace __kermes_std = cuda::std;
#else
#include <type_traits>
#include <utility>
namespace __kermes_std = std;
#endif

// Programs may count on getting libcu++'s atomics here. nvcc first tries a file without them.
#if __KERMES_SINCE(700) && !defined(_CG_LIMIT_INCLUDED_DEPENDENCIES)
#ifdef __KERMES_GROUPS_ALONE__
#include <cuda/std/__atomic/scopes.h>
#include <cuda/std/cstdint>
#else
#include <cuda/atomic>
#endif
#define __KERMES_GROUP_SCOPE(scope) static constexpr cuda::thread_scope thread_scope = cuda::scope
#else
#define __KERMES_GROUP_SCOPE(scope)
#endif

#define __KERMES_GROUP inline __device__ __attribute__((always_inline, nodebug))

extern "C" {
__device__ bool __kermes_is_cooperative();
__device__ unsigned __kermes_grid_arrive();
__device__ void __kermes_grid_wait(unsigned arrival);
}

namespace cooperative_groups {
namespace details {

constexpr unsigned all_lanes = 0xffffffff;

__KERMES_GROUP unsigned lane() {
  unsigned number;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

// kermes numbers the warps of a block in order, and never moves them.
__KERMES_GROUP unsigned warp() {
  unsigned number;
  asm("mov.u32 %0, %%warpid;" : "=r"(number));
  return number;
}

// In this form, the compiler sees that a test like `rank < 32` keeps each warp together.
__KERMES_GROUP unsigned rank_in_block() { return warp() * 32 + lane(); }
__KERMES_GROUP unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__KERMES_GROUP unsigned long long block_rank() {
  return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__KERMES_GROUP unsigned long long block_count() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
__KERMES_GROUP unsigned long long rank_in_grid() {
  return block_rank() * block_size() + rank_in_block();
}

// One thread speaks for its block. Only that thread's result means anything.
__KERMES_GROUP unsigned arrive_in_grid() {
  if (!__kermes_is_cooperative()) __trap();
  __threadfence();
  __syncthreads();
  return rank_in_block() == 0 ? __kermes_grid_arrive() : 0;
}

__KERMES_GROUP void wait_for_grid(unsigned arrival) {
  if (rank_in_block() == 0) __kermes_grid_wait(arrival);
  __syncthreads();
}

// A mask of the lowest `count` lanes, for 1 to 32.
__KERMES_GROUP constexpr unsigned first_lanes(unsigned count) { return all_lanes >> (32 - count); }
__KERMES_GROUP unsigned rank_among(unsigned lanes) { return __popc(lanes & (1u << lane()) - 1); }

template <class T>
using plain =
    typename __kermes_std::remove_cv<typename __kermes_std::remove_reference<T>::type>::type;

// Room for a value whose type may have no default constructor.
template <class T>
struct alignas(T) alignas(unsigned) words {
  static_assert(__kermes_std::is_trivially_copyable<T>::value,
                "groups exchange trivially copyable types");
  unsigned word[(sizeof(T) + 3) / 4];

  __KERMES_GROUP static words of(const T& value) {
    words copy = {};
    __builtin_memcpy(copy.word, __builtin_addressof(value), sizeof(T));
    return copy;
  }
  __KERMES_GROUP T value() const {
    struct bytes {
      unsigned char byte[sizeof(T)];
    } copy;
    __builtin_memcpy(&copy, word, sizeof(T));
    return __builtin_bit_cast(T, copy);
  }
};

// Applies a shuffle of one word to all of a value.
template <class T, class Shuffle>
__KERMES_GROUP T shuffle_words(const T& value, Shuffle shuffle) {
  words<T> moved = words<T>::of(value);
#pragma unroll
  for (unsigned& word : moved.word) word = shuffle(word);
  return moved.value();
}

enum class kind : unsigned { lanes, block, grid };

// A group's place among those that its parent was split into.
struct place {
  unsigned rank, count;
};

// Makes groups and looks inside them, for the functions that are not their members.
struct access {
  template <class Group, class... Arguments>
  __KERMES_GROUP static Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  template <class Group>
  __KERMES_GROUP static unsigned lanes(const Group& group) {
    return group.lanes_;
  }
  template <class Group>
  __KERMES_GROUP static kind kind_of(const Group& group) {
    return group.kind_;
  }
};

}  // namespace details

// A group whose kind is a value. Once calls are inlined, it is nearly always a constant.
class thread_group {
 public:
  __KERMES_GROUP unsigned long long num_threads() const {
    if (kind_ == details::kind::lanes) return __popc(lanes_);
    return details::block_size() * (kind_ == details::kind::grid ? details::block_count() : 1);
  }
  __KERMES_GROUP unsigned long long size() const { return num_threads(); }

  __KERMES_GROUP unsigned long long thread_rank() const {
    if (kind_ == details::kind::lanes) return details::rank_among(lanes_);
    return kind_ == details::kind::grid ? details::rank_in_grid() : details::rank_in_block();
  }

  __KERMES_GROUP void sync() const {
    if (kind_ == details::kind::lanes)
      __syncwarp(lanes_);
    else if (kind_ == details::kind::block)
      __syncthreads();
    else
      details::wait_for_grid(details::arrive_in_grid());
  }

 protected:
  friend details::access;
  __KERMES_GROUP explicit thread_group(details::kind kind, unsigned lanes = 0)
      : kind_(kind), lanes_(lanes) {}

  details::kind kind_;
  unsigned lanes_;
};

}  // namespace cooperative_groups
