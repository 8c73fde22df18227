// What the conformance programs share. They are plain CUDA, which NVIDIA's nvcc builds too.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace check {

inline int failures = 0;

inline void fail(int line, const std::string& what) {
  if (failures++ < 20) printf("line %d: %s\n", line, what.c_str());
}

template <class Got, class Want>
void equal(int line, const char* expression, Got got, Want want) {
  if (got == static_cast<Got>(want) && static_cast<Want>(got) == want) return;
  std::ostringstream text;
  text.precision(17);
  text << expression << " is " << +got << ", not " << +want;
  fail(line, text.str());
}

inline void succeeds(int line, const char* expression, cudaError_t status) {
  if (status == cudaSuccess) return;
  printf("line %d: %s: %s\n", line, expression, cudaGetErrorName(status));
  exit(1);
}

// What main returns.
inline int verdict() {
  if (!failures) puts("PASS");
  return failures != 0;
}

}  // namespace check

#define OK(...) check::succeeds(__LINE__, #__VA_ARGS__, (__VA_ARGS__))
#define EXPECT(...) ((__VA_ARGS__) ? void() : check::fail(__LINE__, "expected " #__VA_ARGS__))
#define EXPECT_EQ(got, want) check::equal(__LINE__, #got, (got), (want))

// Device memory. It starts as 0xCD bytes, so that a missing store shows.
template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count) : count_(count) {
    OK(cudaMalloc(&data_, count * sizeof(T)));
    OK(cudaMemset(data_, 0xCD, count * sizeof(T)));
  }
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    OK(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  T* get() const { return data_; }

  // Checks that the launches so far succeeded, and copies the contents back.
  std::vector<T> read() const {
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    std::vector<T> values(count_);
    OK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_;
  size_t count_;
};
