// Parallel regions, and the constructs by which a team's threads wait for each other.
#include <stdarg.h>

#include "gomp.h"

// nvcc_compat/openmp/__init__.py gives each critical section's lock the name that gcc would.
extern "C" {
__attribute__((weak, visibility("default"))) void* unnamed_lock[4] asm(".gomp_critical_user_");
}

namespace {

constexpr int IN_REGISTERS = 4, FEW = 28, MANY = 1020;
constexpr int BIND_MASTER = 2, BIND_PRIMARY = 5;

// Clauses of the region that this thread is about to start.
thread_local struct {
  unsigned threads, binding;
} clauses;

struct Region {
  void* body;
  int count;
  void** captures;
};

// A body takes one word for each capture. In the x86-64 ABI, a large struct lies on the stack just
// as its members would as arguments, and a function ignores arguments beyond its own.
template <int ON_STACK>
void run_region(void* data) {
  struct Rest {
    void* words[ON_STACK];
  } rest = {};
  void* first[IN_REGISTERS] = {};
  const Region& region = *static_cast<Region*>(data);
  for (int i = 0; i < region.count; ++i)
    (i < IN_REGISTERS ? first[i] : rest.words[i - IN_REGISTERS]) = region.captures[i];
  int thread = omp_get_thread_num();
  auto body = reinterpret_cast<void (*)(int*, int*, void*, void*, void*, void*, Rest)>(region.body);
  body(&thread, &thread, first[0], first[1], first[2], first[3], rest);
}

}  // namespace

extern "C" {

// Only handed back to the functions here, which ignore it.
int __kmpc_global_thread_num(const void*) { return 0; }

void __kmpc_push_num_threads(CALLER, int threads) { clauses.threads = threads; }

void __kmpc_push_proc_bind(CALLER, int binding) {
  clauses.binding = binding == BIND_PRIMARY ? BIND_MASTER : binding;
}

void __kmpc_fork_call(const void*, int count, void* body, ...) {
  if (count > IN_REGISTERS + MANY) refuse("a parallel region that uses over 1024 local variables");
  Region region = {body, count, static_cast<void**>(__builtin_alloca(count * sizeof(void*)))};
  va_list captures;
  va_start(captures, body);
  for (int i = 0; i < count; ++i) region.captures[i] = va_arg(captures, void*);
  va_end(captures);
  auto [threads, binding] = clauses;
  clauses = {};
  GOMP_parallel(count <= IN_REGISTERS + FEW ? run_region<FEW> : run_region<MANY>, &region, threads,
                binding);
}

// Under a false `if` clause, the caller runs the body itself between these two.
void __kmpc_serialized_parallel(CALLER) {
  clauses = {};
  GOMP_parallel_start([](void*) {}, nullptr, 1);
}
void __kmpc_end_serialized_parallel(CALLER) { GOMP_parallel_end(); }

void __kmpc_barrier(CALLER) { GOMP_barrier(); }
void __kmpc_flush(const void*) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

int __kmpc_master(CALLER) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(CALLER) {}
int __kmpc_masked(CALLER, int filter) { return omp_get_thread_num() == filter; }
void __kmpc_end_masked(CALLER) {}
int __kmpc_single(CALLER) { return GOMP_single_start(); }
void __kmpc_end_single(CALLER) {}

void __kmpc_copyprivate(CALLER, size_t, void* mine, void (*copy)(void*, void*), int is_source) {
  // The first thread to arrive, which need not be the source, lends the team a mailbox.
  void* own_mailbox;
  auto mailbox = static_cast<void**>(GOMP_single_copy_start());
  if (!mailbox) GOMP_single_copy_end(mailbox = &own_mailbox);
  if (is_source) *mailbox = mine;
  GOMP_barrier();
  if (!is_source) copy(mine, *mailbox);
  GOMP_barrier();
}

void __kmpc_critical(CALLER, void** lock) {
  lock == unnamed_lock ? GOMP_critical_start() : GOMP_critical_name_start(lock);
}
void __kmpc_critical_with_hint(CALLER, void** lock, unsigned) { __kmpc_critical(nullptr, 0, lock); }
void __kmpc_end_critical(CALLER, void** lock) {
  lock == unnamed_lock ? GOMP_critical_end() : GOMP_critical_name_end(lock);
}

// Returning 1 has each thread add its share to the result, and then make the `end` call.
int __kmpc_reduce_nowait(CALLER, int, size_t, void*, void*, void** lock) {
  GOMP_critical_name_start(lock);
  return 1;
}
void __kmpc_end_reduce_nowait(CALLER, void** lock) { GOMP_critical_name_end(lock); }

int __kmpc_reduce(CALLER, int count, size_t size, void* shares, void* combine, void** lock) {
  return __kmpc_reduce_nowait(nullptr, 0, count, size, shares, combine, lock);
}
void __kmpc_end_reduce(CALLER, void** lock) {
  GOMP_critical_name_end(lock);
  GOMP_barrier();
}

// Cancellation does nothing unless the environment turns it on.
int __kmpc_cancel(CALLER, int) {
  if (omp_get_cancellation()) refuse("`cancel` under OMP_CANCELLATION=true");
  return 0;
}
int __kmpc_cancellationpoint(CALLER, int kind) { return __kmpc_cancel(nullptr, 0, kind); }
int __kmpc_cancel_barrier(CALLER) {
  GOMP_barrier();
  return 0;
}
}
