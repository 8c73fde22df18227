// Tasks. clang fills in a record that the adapter allocates, and libgomp carries a pointer to it.
#include "gomp.h"

namespace {

// The start of clang's record. The task's private variables follow.
struct Task {
  void* shared;
  int (*body)(int, Task*);
  int part;
  int (*destroy)(int, Task*);
  int priority;
};

// Lies before the record.
struct alignas(ALIGNMENT) Header {
  size_t size;
  unsigned flags;
  bool started, has_next_part;
};

struct Dependence {
  uintptr_t address;
  size_t size;
  uint8_t kind;
};

constexpr unsigned FINAL = 2, HAS_DESTRUCTORS = 8, HAS_PRIORITY = 32;
constexpr unsigned GOMP_FINAL = 2, GOMP_DEPEND = 8, GOMP_PRIORITY = 16;
constexpr uint8_t READS = 1, ALL_MEMORY = 128;
constexpr int BY_GRAIN_SIZE = 1, BY_TASK_COUNT = 2;

Header& header_of(Task* task) { return reinterpret_cast<Header*>(task)[-1]; }

void discard(Task* task) {
  if (header_of(task).flags & HAS_DESTRUCTORS) task->destroy(0, task);
  free(&header_of(task));
}

void run_task(void* data) {
  Task* task = *static_cast<Task**>(data);
  if (!task) return;
  Header& header = header_of(task);
  header.started = true;
  do {
    header.has_next_part = false;
    task->body(0, task);
  } while (header.has_next_part);
  discard(task);
}

// A null task only waits for its dependences.
void submit(Task* task, bool deferred, int count = 0, const Dependence* dependences = nullptr) {
  // libgomp takes the count, the count of writes, and the addresses with the written ones first.
  auto list = static_cast<uintptr_t*>(__builtin_alloca((count + 2) * sizeof(uintptr_t)));
  int writes = 0, reads = 0;
  for (int i = 0; i < count; ++i) {
    if (dependences[i].kind & ALL_MEMORY) refuse("omp_all_memory");
    list[2 + (dependences[i].kind == READS ? count - ++reads : writes++)] = dependences[i].address;
  }
  list[0] = count;
  list[1] = writes;
  const unsigned flags = task ? header_of(task).flags : 0;
  GOMP_task(run_task, &task, nullptr, sizeof task, alignof(Task*), deferred,
            (flags & FINAL ? GOMP_FINAL : 0) | (count ? GOMP_DEPEND : 0) | GOMP_PRIORITY, list,
            flags & HAS_PRIORITY ? task->priority : 0, nullptr);
}

// What lies in `copy` where `field` lies in `original`.
template <class T>
T* counterpart(T* field, Task* original, Task* copy) {
  const ptrdiff_t offset = reinterpret_cast<char*>(field) - reinterpret_cast<char*>(original);
  return reinterpret_cast<T*>(reinterpret_cast<char*>(copy) + offset);
}

Task* duplicate(Task* original) {
  const Header& header = header_of(original);
  Header* memory = allocate<Header>(header.size);
  __builtin_memcpy(memory, &header, header.size);
  Task* copy = reinterpret_cast<Task*>(memory + 1);
  copy->shared = counterpart(original->shared, original, copy);
  return copy;
}

}  // namespace

extern "C" {

Task* __kmpc_omp_task_alloc(CALLER, unsigned flags, size_t record_size, size_t shared_size,
                            int (*body)(int, Task*)) {
  const size_t size = sizeof(Header) + aligned(record_size) + shared_size;
  Header* header = allocate<Header>(size);
  *header = {.size = size, .flags = flags};
  Task* task = reinterpret_cast<Task*>(header + 1);
  *task = {.shared = reinterpret_cast<char*>(task) + aligned(record_size), .body = body};
  return task;
}

int __kmpc_omp_task(CALLER, Task* task) {
  // An untied task comes in parts, each of which ends by submitting the task again.
  if (header_of(task).started)
    header_of(task).has_next_part = true;
  else
    submit(task, true);
  return 0;
}

int __kmpc_omp_task_with_deps(CALLER, Task* task, int count, Dependence* dependences, int, void*) {
  submit(task, true, count, dependences);
  return 0;
}

// libgomp must call the body, so nvcc_compat/openmp/__init__.py removes clang's call between these.
void __kmpc_omp_task_begin_if0(CALLER, Task* task) { submit(task, false); }
void __kmpc_omp_task_complete_if0(CALLER, Task*) {}

void __kmpc_omp_taskwait_deps_51(CALLER, int count, Dependence* dependences, int, void*,
                                 int nowait) {
  submit(nullptr, nowait, count, dependences);
}

int __kmpc_omp_taskwait(CALLER) {
  GOMP_taskwait();
  return 0;
}

int __kmpc_omp_taskyield(CALLER, int) {
  GOMP_taskyield();
  return 0;
}

void __kmpc_taskgroup(CALLER) { GOMP_taskgroup_start(); }
void __kmpc_end_taskgroup(CALLER) { GOMP_taskgroup_end(); }

// The bounds lie in the record. clang puts the task group around this call.
void __kmpc_taskloop(CALLER, Task* pattern, int deferred, Count* lower, Count* upper, int64_t, int,
                     int division, Count amount, void (*construct)(Task*, Task*, int is_last)) {
  const Count total = int64_t(*upper - *lower) < 0 ? 0 : *upper - *lower + 1;
  Count tasks = omp_get_num_threads();
  if (division == BY_TASK_COUNT && amount) tasks = amount;
  if (division == BY_GRAIN_SIZE && amount) tasks = total < amount ? 1 : total / amount;
  if (tasks > total) tasks = total;
  for (Count i = 0, start = *lower; i < tasks; ++i) {
    Task* task = duplicate(pattern);
    *counterpart(lower, pattern, task) = start;
    start += total / tasks + (i < total % tasks);
    *counterpart(upper, pattern, task) = start - 1;
    if (construct) construct(task, pattern, i == tasks - 1);
    submit(task, deferred);
  }
  discard(pattern);
}
}
