// What the adapter calls: libgomp, as code from gcc calls it, and a little of the C library.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The first two parameters of most of clang's calls. libgomp needs neither.
#define CALLER const void*, int

using Count = unsigned long long;

extern "C" {
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_cancellation();

void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned binding);
void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_end();
void GOMP_barrier();
bool GOMP_single_start();
void* GOMP_single_copy_start();
void GOMP_single_copy_end(void* data);
void GOMP_critical_start();
void GOMP_critical_end();
void GOMP_critical_name_start(void** lock);
void GOMP_critical_name_end(void** lock);

using ChunkedStart = bool(bool up, Count start, Count end, Count step, Count chunk, Count* from,
                          Count* to);
using RuntimeStart = bool(bool up, Count start, Count end, Count step, Count* from, Count* to);
ChunkedStart GOMP_loop_ull_static_start, GOMP_loop_ull_ordered_static_start;
ChunkedStart GOMP_loop_ull_dynamic_start, GOMP_loop_ull_ordered_dynamic_start;
ChunkedStart GOMP_loop_ull_guided_start, GOMP_loop_ull_ordered_guided_start;
RuntimeStart GOMP_loop_ull_runtime_start, GOMP_loop_ull_ordered_runtime_start;
bool GOMP_loop_ull_runtime_next(Count* from, Count* to);
bool GOMP_loop_ull_ordered_runtime_next(Count* from, Count* to);
void GOMP_loop_end_nowait();
void GOMP_ordered_start();
void GOMP_ordered_end();

void GOMP_task(void (*body)(void*), void* data, void (*copy)(void*, void*), long size,
               long alignment, bool deferred, unsigned flags, uintptr_t* dependences, int priority,
               void* detach);
void GOMP_taskwait();
void GOMP_taskyield();
void GOMP_taskgroup_start();
void GOMP_taskgroup_end();

void* aligned_alloc(size_t alignment, size_t size);
void free(void* memory);
int dprintf(int file, const char* format, ...);
[[noreturn]] void abort();
}

[[noreturn]] inline void refuse(const char* what) {
  dprintf(2, "kermes: OpenMP in CUDA files does not support %s\n", what);
  abort();
}

constexpr size_t ALIGNMENT = 64;

inline size_t aligned(size_t size) { return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

template <class T>
T* allocate(size_t size = sizeof(T)) {
  void* memory = aligned_alloc(ALIGNMENT, aligned(size));
  if (!memory) refuse("running out of memory");
  return static_cast<T*>(memory);
}
