// Exchanging values between the 32 lanes of a warp.
#pragma once

__KERMES_INTRINSIC unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

__KERMES_INTRINSIC unsigned __ballot_sync(unsigned mask, int predicate) {
  unsigned votes;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(votes)
               : "r"(predicate), "r"(mask));
  return votes;
}

#define __KERMES_VOTE(mode)                                               \
  __KERMES_INTRINSIC int __##mode##_sync(unsigned mask, int predicate) {  \
    int result;                                                           \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync." #mode \
                 ".pred p, p, %2; selp.s32 %0, 1, 0, p; }"                \
                 : "=r"(result)                                           \
                 : "r"(predicate), "r"(mask));                            \
    return result;                                                        \
  }
__KERMES_VOTE(all)
__KERMES_VOTE(any)
__KERMES_VOTE(uni)
#undef __KERMES_VOTE

// The forms without a mask, here and among the shuffles, date from before sm_70.
__KERMES_INTRINSIC unsigned __ballot(int predicate) {
  return __ballot_sync(__activemask(), predicate);
}
__KERMES_INTRINSIC int __all(int predicate) { return __all_sync(__activemask(), predicate); }
__KERMES_INTRINSIC int __any(int predicate) { return __any_sync(__activemask(), predicate); }

// Calls `each` with every type that a warp exchanges, its size in bits, and the other arguments.
// clang-format off
#define __KERMES_WARP_TYPES(each, ...)      \
  each(int, 32, __VA_ARGS__)                \
  each(unsigned, 32, __VA_ARGS__)           \
  each(float, 32, __VA_ARGS__)              \
  each(long, 64, __VA_ARGS__)               \
  each(unsigned long, 64, __VA_ARGS__)      \
  each(long long, 64, __VA_ARGS__)          \
  each(unsigned long long, 64, __VA_ARGS__) \
  each(double, 64, __VA_ARGS__)
// clang-format on
#define __KERMES_REGISTER_32 "r"
#define __KERMES_REGISTER_64 "l"

#define __KERMES_SHFL_32(mode) "shfl.sync." mode ".b32 %0, %0, %1, %2, %3;"
#define __KERMES_SHFL_64(mode)                \
  "{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %0;" \
  "shfl.sync." mode                           \
  ".b32 lo, lo, %1, %2, %3;"                  \
  "shfl.sync." mode                           \
  ".b32 hi, hi, %1, %2, %3;"                  \
  "mov.b64 %0, {lo, hi}; }"

// `bound` is the lane of each segment that a source may not pass.
#define __KERMES_SHUFFLE(T, bits, name, Lane, mode, bound)                              \
  __KERMES_INTRINSIC T name##_sync(unsigned mask, T value, Lane lane, int width = 32) { \
    asm volatile(__KERMES_SHFL_##bits(mode)                                             \
                 : "+" __KERMES_REGISTER_##bits(value)                                  \
                 : "r"(lane), "r"((32u - width) * 256 + bound), "r"(mask));             \
    return value;                                                                       \
  }                                                                                     \
  __KERMES_INTRINSIC T name(T value, Lane lane, int width = 32) {                       \
    return name##_sync(__activemask(), value, lane, width);                             \
  }
__KERMES_WARP_TYPES(__KERMES_SHUFFLE, __shfl, int, "idx", 31)
__KERMES_WARP_TYPES(__KERMES_SHUFFLE, __shfl_up, unsigned, "up", 0)
__KERMES_WARP_TYPES(__KERMES_SHUFFLE, __shfl_down, unsigned, "down", 31)
__KERMES_WARP_TYPES(__KERMES_SHUFFLE, __shfl_xor, int, "bfly", 31)
#undef __KERMES_SHUFFLE
#undef __KERMES_SHFL_32
#undef __KERMES_SHFL_64

#if __KERMES_SINCE(700)
#define __KERMES_MATCH(T, bits, ...)                                                   \
  __KERMES_INTRINSIC unsigned __match_any_sync(unsigned mask, T value) {               \
    unsigned peers;                                                                    \
    asm volatile("match.any.sync.b" #bits " %0, %1, %2;"                               \
                 : "=r"(peers)                                                         \
                 : __KERMES_REGISTER_##bits(value), "r"(mask));                        \
    return peers;                                                                      \
  }                                                                                    \
  __KERMES_INTRINSIC unsigned __match_all_sync(unsigned mask, T value, int* matched) { \
    unsigned peers;                                                                    \
    asm volatile("match.all.sync.b" #bits " %0, %1, %2;"                               \
                 : "=r"(peers)                                                         \
                 : __KERMES_REGISTER_##bits(value), "r"(mask));                        \
    *matched = peers != 0;                                                             \
    return peers;                                                                      \
  }
__KERMES_WARP_TYPES(__KERMES_MATCH, )
#undef __KERMES_MATCH
#endif

#undef __KERMES_WARP_TYPES
#undef __KERMES_REGISTER_32
#undef __KERMES_REGISTER_64

#if __KERMES_SINCE(800)
#define __KERMES_REDUCE(T, name, form)                                         \
  __KERMES_INTRINSIC T name(unsigned mask, T value) {                          \
    asm volatile("redux.sync." form " %0, %0, %1;" : "+r"(value) : "r"(mask)); \
    return value;                                                              \
  }
__KERMES_REDUCE(int, __reduce_add_sync, "add.s32")
__KERMES_REDUCE(int, __reduce_min_sync, "min.s32")
__KERMES_REDUCE(int, __reduce_max_sync, "max.s32")
__KERMES_REDUCE(unsigned, __reduce_add_sync, "add.u32")
__KERMES_REDUCE(unsigned, __reduce_min_sync, "min.u32")
__KERMES_REDUCE(unsigned, __reduce_max_sync, "max.u32")
__KERMES_REDUCE(unsigned, __reduce_and_sync, "and.b32")
__KERMES_REDUCE(unsigned, __reduce_or_sync, "or.b32")
__KERMES_REDUCE(unsigned, __reduce_xor_sync, "xor.b32")
#undef __KERMES_REDUCE
#endif
