// What the sets of kernels share. Each program prints a line for each kernel: its name, PASS or
// FAIL, and milliseconds. An argument multiplies the sizes, and has the kernels timed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL extern "C" __global__ void

constexpr int THREADS = 256;
constexpr unsigned ALL = 0xFFFFFFFF;

static int scale = 1, failures = 0;

inline void start(int argc, char** argv) { scale = argc > 1 ? atoi(argv[1]) : 1; }

inline int blocks(int threads) { return (threads + THREADS - 1) / THREADS; }

inline unsigned random_bits(int i) {
  unsigned x = (i + 1) * 2654435761u;
  x = (x ^ x >> 15) * 2246822519u;
  return x ^ x >> 13;
}

// Sums of these are exact in any order.
inline int small(int i) { return int(random_bits(i) % 17) - 8; }

inline float fraction(int i) { return (random_bits(i) >> 8) / 16777216.0f; }

inline int zero(int) { return 0; }

// Values on the host, and a copy on the device, as which it passes.
template <class T>
struct Array : std::vector<T> {
  T* device;

  template <class Fill>
  Array(int count, Fill fill) {
    for (int i = 0; i < count; i++) this->push_back(fill(i));
    cudaMalloc(&device, count * sizeof(T));
    cudaMemcpy(device, this->data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  explicit Array(int count) : Array(count, zero) {}
  Array(const Array&) = delete;
  ~Array() { (void)cudaFree(device); }
};

template <class Launch>
float milliseconds(Launch launch) {
  constexpr int TURNS = 20;
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  cudaEventRecord(before);
  for (int turn = 0; turn < TURNS; turn++) launch();
  cudaEventRecord(after);
  cudaEventSynchronize(after);
  float time = 0;
  cudaEventElapsedTime(&time, before, after);
  return time / TURNS;
}

// Launches a kernel, after which element i of `out` must be `expected(i)`.
template <class T, class Launch, class Expected>
void check(const char* name, Array<T>& out, Launch launch, Expected expected, double error = 0) {
  std::vector<T> got(out.size());
  launch();
  bool passed = !cudaMemcpy(got.data(), out.device, got.size() * sizeof(T), cudaMemcpyDeviceToHost);
  for (size_t i = 0; i < got.size(); i++) {
    T wanted = expected(i);
    passed &= error ? std::fabs(double(got[i] - wanted)) <= error * (1 + std::fabs(double(wanted)))
                    : got[i] == wanted;
  }
  failures += !passed;
  printf("%s %s %g\n", name, passed ? "PASS" : "FAIL", scale > 1 ? milliseconds(launch) : 0);
}

// The sum of term(i) for i from `first` to before `end`.
template <class Term>
auto sum(int first, int end, Term term) {
  decltype(term(0) + 0) total = 0;
  for (int i = first; i < end; i++) total += term(i);
  return total;
}

// A kernel's name, its output and its launch, for `check`.
#define LAUNCH(kernel, out, grid, block, ...) \
  #kernel, out, [&] { kernel<<<grid, block>>>(out.device, __VA_ARGS__); }
