// OpenMP code that the host compiler builds, called from the regions of main.cu.
#include <omp.h>
#include <sched.h>

int gcc_thread() { return omp_get_thread_num(); }
int gcc_lock_size() { return sizeof(omp_lock_t) * 100 + sizeof(omp_nest_lock_t); }

void gcc_owners(int* owners, int count) {
#pragma omp for schedule(static)
  for (int i = 0; i < count; ++i) owners[i] = omp_get_thread_num();
}

void gcc_region(void (*body)()) {
#pragma omp parallel num_threads(3)
  body();
}

// Loses counts unless its callers exclude each other.
void slow_increment(int& count) {
  int before = count;
  sched_yield();
  count = before + 1;
}

void gcc_criticals(int& unnamed, int& named) {
#pragma omp critical
  slow_increment(unnamed);
#pragma omp critical(tally)
  slow_increment(named);
}
