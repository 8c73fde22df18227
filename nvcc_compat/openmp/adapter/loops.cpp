// Sharing out loops and sections. clang numbers iterations upwards by 1, with inclusive bounds.
#include "gomp.h"

namespace {

enum Schedule { STATIC_CHUNKED = 33, STATIC, DYNAMIC, GUIDED, RUNTIME, AUTO, STATIC_SIMD = 45 };
// ORDERED is added to a schedule. The modifiers only permit other orders, so they can be ignored.
constexpr int ORDERED = 32, MODIFIERS = 3 << 29;

template <class T>
void share_statically(int schedule, int* has_last, T* lower, T* upper, T* stride, Count chunk) {
  *has_last = false;
  *stride = 1;
  if (*upper < *lower) return;
  const Count thread = omp_get_thread_num(), threads = omp_get_num_threads();
  const Count total = Count(*upper) - Count(*lower) + 1;
  Count start, size;
  if ((schedule & ~MODIFIERS) == STATIC) {
    // The same shares as gcc's, on which a `nowait` loop before one of gcc's may rely.
    const Count least = total / threads, extra = total % threads;
    start = thread * least + (thread < extra ? thread : extra);
    size = least + (thread < extra);
    *stride = total;
    *has_last = size && start + size == total;
  } else {
    size = chunk < 1 ? 1 : chunk < total ? chunk : total;
    const Count chunks = (total - 1) / size + 1;
    start = thread < chunks ? thread * size : total;
    *stride = size * (chunks < threads ? chunks : threads);
    *has_last = thread == (chunks - 1) % threads;
    if (thread >= chunks) size = 0;
  }
  *lower += start;
  *upper = *lower + size - 1;
}

// A loop whose chunks libgomp hands out. A nested region in its body may start another.
struct Loop {
  Loop* outer;
  Count end, from, to;
  bool ordered, is_new, has_chunk;
};
thread_local Loop* innermost;

bool take_first_chunk(Loop& loop, int schedule, Count start, Count chunk) {
  const bool ordered = loop.ordered;
  ChunkedStart* begin = ordered ? GOMP_loop_ull_ordered_static_start : GOMP_loop_ull_static_start;
  switch (schedule) {
    case STATIC:
    case AUTO:
      chunk = 0;
      break;
    case STATIC_CHUNKED:
    case STATIC_SIMD:
      break;
    case DYNAMIC:
      begin = ordered ? GOMP_loop_ull_ordered_dynamic_start : GOMP_loop_ull_dynamic_start;
      break;
    case GUIDED:
      begin = ordered ? GOMP_loop_ull_ordered_guided_start : GOMP_loop_ull_guided_start;
      break;
    case RUNTIME:
      return (ordered ? GOMP_loop_ull_ordered_runtime_start : GOMP_loop_ull_runtime_start)(
          true, start, loop.end, 1, &loop.from, &loop.to);
    default:
      refuse("this loop schedule");
  }
  return begin(true, start, loop.end, 1, chunk, &loop.from, &loop.to);
}

void start_loop(int schedule, Count start, Count end, int64_t chunk) {
  schedule &= ~MODIFIERS;
  const bool ordered = schedule >= STATIC_CHUNKED + ORDERED;
  Loop* loop = allocate<Loop>();
  *loop = {.outer = innermost, .end = end, .ordered = ordered, .is_new = true};
  loop->has_chunk =
      take_first_chunk(*loop, schedule - ordered * ORDERED, start, chunk < 1 ? 1 : chunk);
  innermost = loop;
}

template <class T>
int next_chunk(int* has_last, T* lower, T* upper, T* stride) {
  Loop* loop = innermost;
  if (!loop->is_new) {
    // These two continue a loop of any schedule.
    auto next = loop->ordered ? GOMP_loop_ull_ordered_runtime_next : GOMP_loop_ull_runtime_next;
    loop->has_chunk = next(&loop->from, &loop->to);
  }
  loop->is_new = false;
  if (!loop->has_chunk) {
    GOMP_loop_end_nowait();
    innermost = loop->outer;
    free(loop);
    return 0;
  }
  *has_last = loop->to == loop->end;
  *lower = loop->from;
  *upper = loop->to - 1;
  *stride = 1;
  return 1;
}

}  // namespace

#define ENTRY_POINTS(suffix, T)                                                                 \
  void __kmpc_for_static_init_##suffix(CALLER, int schedule, int* has_last, T* lower, T* upper, \
                                       T* stride, T, T chunk) {                                 \
    share_statically(schedule, has_last, lower, upper, stride, chunk);                          \
  }                                                                                             \
  void __kmpc_dispatch_init_##suffix(CALLER, int schedule, T lower, T upper, T, T chunk) {      \
    start_loop(schedule, lower, Count(upper) + 1, chunk);                                       \
  }                                                                                             \
  int __kmpc_dispatch_next_##suffix(CALLER, int* has_last, T* lower, T* upper, T* stride) {     \
    return next_chunk(has_last, lower, upper, stride);                                          \
  }                                                                                             \
  void __kmpc_dispatch_fini_##suffix(CALLER) {}

extern "C" {
ENTRY_POINTS(4, int32_t)
ENTRY_POINTS(4u, uint32_t)
ENTRY_POINTS(8, int64_t)
ENTRY_POINTS(8u, uint64_t)

void __kmpc_for_static_fini(CALLER) {}
void __kmpc_dispatch_deinit(CALLER) {}
void __kmpc_ordered(CALLER) { GOMP_ordered_start(); }
void __kmpc_end_ordered(CALLER) { GOMP_ordered_end(); }
}
