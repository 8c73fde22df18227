// Launches, pragmas and asm operands that nvcc takes and clang does not.
#include "check.h"

// clang-format off
template <int N>
__global__ void sizes(unsigned* out) {
  *out = N * 10000 + gridDim.x * 1000 + gridDim.y * 100 + blockDim.x * 10 + blockDim.y;
}

template <class T> struct Box {};
template <class T> unsigned two() { return 2; }
template <class T> int operator<<(Box<T>, int x) { return x; }
#define LAUNCH(kernel, ...) kernel << <3, \
  4 >> > (__VA_ARGS__)

void launches() {
  Buffer<unsigned> out(6);
  int n = operator<< <int>(Box<int>(), 5);
  sizes<1> << <2, 3 >> > (out.get());
  sizes<2><<<16 >> 2, 3>> >(out.get() + 1);
  sizes<3><<<{2, 3}, {unsigned(n)}, {}, {}>>>(out.get() + 2);
  sizes<4> << < two<Box<Box<int> > >(), {1, 2} >>
      > (out.get() + 3);
  LAUNCH(sizes<5>, out.get() + 4);
  sizes<6> << <1, 1>>> (out.get() + 5);
  EXPECT(out.read() == std::vector<unsigned>{12131, 24131, 32351, 42112, 53141, 61111});
  EXPECT_EQ(__LINE__, 27);
}

#define UNROLL _Pragma("unroll")

template <int N>
__global__ void loops(int* out, int n) {
#pragma unroll
  int sum = 0;
#pragma unroll 0
  for (int i = 0; i < n; ++i) sum += 1;
#pragma unroll -1
  for (int i = 0; i < n; ++i) sum += 10;
#pragma unroll (N - 3)
  for (int i = 0; i < n; ++i) sum += 100;
#pragma unroll
#pragma unroll 2
  for (int i = 0; i < n; ++i) sum += 1000;
  if (n == 0)
    UNROLL sum = -1;
  _Pragma("unroll") sum += 10000;
  _Pragma("unroll -2")
  for (int i = 0; i < n; ++i) sum += 100000;
  *out = sum;
#pragma unroll
}

template <bool Up> struct Rounding { static constexpr char mode[] = ".rmi"; };
template <> struct Rounding<true> { static constexpr char mode[] = ".rpi"; };
constexpr char type[] = ".f32";

template <bool Up>
__global__ void to_whole(float* out, float a) {
  asm("cvt%1%3%3 %0, %2;" : "=f"(*out) : "C"(Rounding<Up>::mode), "f"(a), "C"(type));
}
// clang-format on

int main() {
  launches();
  Buffer<int> sum(1);
  loops<2><<<1, 1>>>(sum.get(), 3);
  EXPECT_EQ(sum.read()[0], 313333);
  Buffer<float> rounded(2);
  to_whole<false><<<1, 1>>>(rounded.get(), 1.5f);
  to_whole<true><<<1, 1>>>(rounded.get() + 1, 1.5f);
  EXPECT(rounded.read() == std::vector<float>{1, 2});
  return check::verdict();
}
