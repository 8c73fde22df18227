// Run with OMP_NUM_THREADS=4.
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include "check.h"

int gcc_thread();
int gcc_lock_size();
void gcc_owners(int* owners, int count);
void gcc_region(void (*body)());
void gcc_criticals(int& unnamed, int& named);
void slow_increment(int& count);

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
using Ints = std::vector<int>;

__global__ void square(int* out, int value) { out[value] = value * value; }

void regions(bool no) {
  std::set<pthread_t> threads;
  Buffer<int> squares(4);
#pragma omp parallel
  {
    square<<<1, 1>>>(squares.get(), gcc_thread());
#pragma omp critical
    threads.insert(pthread_self());
#pragma omp parallel if (no) num_threads(7)
    EXPECT(omp_get_num_threads() == 1 && omp_get_thread_num() == 0 && omp_get_level() == 2);
  }
  EXPECT_EQ(threads.size(), 4);
  EXPECT(squares.read() == Ints{0, 1, 4, 9});
#pragma omp parallel num_threads(3) proc_bind(close)
  EXPECT_EQ(omp_get_num_threads(), 3);
#pragma omp parallel
  EXPECT_EQ(omp_get_num_threads(), 4);

#define EIGHT(f, x) f(x##0) f(x##1) f(x##2) f(x##3) f(x##4) f(x##5) f(x##6) f(x##7)
#define FORTY(f) EIGHT(f, 1) EIGHT(f, 2) EIGHT(f, 3) EIGHT(f, 4) EIGHT(f, 5)
#define DECLARE(n) int v##n = n;
#define CHECK(n) EXPECT_EQ(v##n, n);
  FORTY(DECLARE)
#pragma omp parallel
  {
    FORTY(CHECK)
  }
}

#define CHECK_SCHEDULE(...)                                                   \
  {                                                                           \
    Ints visits(count), order;                                                \
    T last = 0;                                                               \
    PRAGMA(omp parallel for schedule(__VA_ARGS__) lastprivate(last))          \
    for (T i = 5 + 3 * count; i > 5; i -= 3) ++visits[(i - 6) / 3], last = i; \
    EXPECT(visits == Ints(count, 1) && (!count || last == 8));                \
    PRAGMA(omp parallel for schedule(__VA_ARGS__) ordered)                    \
    for (T i = 0; i < count; ++i) {                                           \
      if (i % 5 == 4) continue;                                               \
      PRAGMA(omp ordered) order.push_back(i);                                 \
    }                                                                         \
    EXPECT(T(order.size()) == count - count / 5);                             \
    EXPECT(std::is_sorted(order.begin(), order.end()));                       \
  }

template <class T>
void schedules() {
  for (T count : {0, 1, 3, 4, 14, 101}) {
    CHECK_SCHEDULE(static)
    CHECK_SCHEDULE(static, 3)
    CHECK_SCHEDULE(simd : static, 200)
    CHECK_SCHEDULE(dynamic)
    CHECK_SCHEDULE(monotonic : dynamic, 7)
    CHECK_SCHEDULE(guided, 2)
    CHECK_SCHEDULE(runtime)
    CHECK_SCHEDULE(auto)
  }
}

void sharing() {
  Ints ours(10), gccs(10), chunked(10);
#pragma omp parallel
  {
#pragma omp for schedule(static) nowait
    for (int& owner : ours) owner = omp_get_thread_num();
#pragma omp for schedule(static, 2) nowait
    for (int i = 0; i < 10; ++i) chunked[i] = omp_get_thread_num();
    gcc_owners(gccs.data(), 10);
  }
  EXPECT(ours == gccs && ours.back() == 3);
  EXPECT(chunked == Ints{0, 0, 1, 1, 2, 2, 3, 3, 0, 0});

  static Ints owners(6, -1);
  gcc_region([] {
#pragma omp for schedule(static, 1)
    for (int i = 0; i < 6; ++i) owners[i] = omp_get_thread_num();
  });
  EXPECT(owners == Ints{0, 1, 2, 0, 1, 2});

  omp_set_max_active_levels(2);
  long double sum = 0;
  double most = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < 10; ++i) {
    most = std::max(most, i * 0.5);
#pragma omp parallel for schedule(guided) num_threads(2) reduction(+ : sum) collapse(2)
    for (int j = 0; j < 5; ++j)
      for (int k = 0; k < 2; ++k) sum += i * omp_get_num_threads();
  }
  EXPECT(sum == 900 && most == 4.5);
}

int own = 0;
#pragma omp threadprivate(own)

void synchronisation() {
  int unnamed = 0, named = 0, locked = 0, singles = 0, masters = 0, sections = 0, total = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
  EXPECT_EQ(sizeof(omp_lock_t) * 100 + sizeof(omp_nest_lock_t), gcc_lock_size());
  own = 10;
#pragma omp parallel copyin(own)
  {
    own += omp_get_thread_num();
    for (int round = 0; round < 20; ++round) {
#pragma omp critical
      slow_increment(unnamed);
#pragma omp critical(tally)
      slow_increment(named);
      gcc_criticals(unnamed, named);
      omp_set_lock(&lock);
      slow_increment(locked);
      omp_unset_lock(&lock);
    }
    for (int round = 1; round <= 5; ++round) {
      int told = -1;
#pragma omp single copyprivate(told)
      told = ++singles;
      EXPECT_EQ(told, round);
    }
#pragma omp master
    masters += 1 + omp_get_thread_num();
#pragma omp flush
#pragma omp barrier
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 10;
    }
    EXPECT(sections == 11 && masters == 1);
#pragma omp atomic
    total += own;
  }
  EXPECT(unnamed == 160 && named == 160 && locked == 80 && total == 46);
}

int fibonacci(int n) {
  if (n < 2) return n;
  int a, b;
#pragma omp task shared(a) if (n > 5)
  a = fibonacci(n - 1);
#pragma omp task shared(b) untied final(n < 8)
  {
    b = fibonacci(n - 2) - 1;
#pragma omp taskyield
    ++b;
  }
#pragma omp taskwait
  return a + b;
}

void tasks() {
  auto counted = std::make_shared<int>(2);
#pragma omp parallel
#pragma omp single
  {
    EXPECT_EQ(fibonacci(15), 610);
    int chain = 1, seen = 0, last = 0;
#pragma omp task depend(out : chain) shared(chain)
    usleep(5000), chain += 2;
#pragma omp task depend(inout : chain) shared(chain) firstprivate(counted) priority(1)
    chain *= *counted;
#pragma omp task depend(in : chain) shared(chain, seen) if (false) final(true)
    seen = chain + omp_in_final();
    EXPECT_EQ(seen, 7);
    Ints visits(50);
#pragma omp taskloop grainsize(7) shared(visits) firstprivate(counted) lastprivate(last)
    for (int i = 49; i >= 0; --i) visits[i] += *counted, last = i + 100;
    EXPECT(visits == Ints(50, 2) && last == 100);
  }
  EXPECT_EQ(counted.use_count(), 1);
}

int main(int count, char**) {
  regions(count > 5);
  schedules<int>();
  schedules<unsigned long>();
  sharing();
  synchronisation();
  tasks();
  return check::verdict();
}
