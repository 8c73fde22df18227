// Recursion, function pointers, virtual functions and stacks of a size known only at run time.
#include <alloca.h>

#include <new>

#include "check.h"

__host__ __device__ int ackermann(int m, int n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int plus_thread(int x) { return x + threadIdx.x + blockDim.x; }
__device__ int (*operations[])(int) = {twice, negated, plus_thread};

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
  int side;
};
struct Line : Shape {
  __device__ int area() const override { return 0; }
};

__device__ __noinline__ int area_of(const Shape& shape) { return shape.area(); }

__device__ __noinline__ int triangle(int n) {
  volatile int* terms = (int*)alloca(n * sizeof(int));
  for (int i = 0; i < n; i++) terms[i] = i + 1;
  int total = 0;
  for (int i = 0; i < n; i++) total += terms[n - 1 - i];
  return total;
}

__device__ __noinline__ const uint3& own_index() { return threadIdx; }

__global__ void kernel(int* out) {
  int t = threadIdx.x;
  Square square(t);
  Line line;
  out += 5 * t;
  out[0] = ackermann(t % 3, t % 4);
  out[1] = operations[t % 3](t);
  out[2] = area_of(t % 2 ? (const Shape&)square : line);
  out[3] = triangle(t % 9);
  out[4] = own_index().x;
}

int main() {
  const int N = 70;
  Buffer<int> out(5 * N);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  kernel<<<1, N>>>(out.get());
  auto got = out.read();
  for (int t = 0; t < N; t++) {
    EXPECT_EQ(got[5 * t], ackermann(t % 3, t % 4));
    EXPECT_EQ(got[5 * t + 1], t % 3 == 0 ? 2 * t : t % 3 == 1 ? -t : 2 * t + N);
    EXPECT_EQ(got[5 * t + 2], t % 2 ? t * t : 0);
    EXPECT_EQ(got[5 * t + 3], t % 9 * (t % 9 + 1) / 2);
    EXPECT_EQ(got[5 * t + 4], t);
  }
  return check::verdict();
}
