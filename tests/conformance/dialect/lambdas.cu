// flags: --extended-lambda
// Extended lambdas and their traits.
#include <cuda/std/type_traits>

#include "check.h"

template <class F>
__host__ __device__ constexpr int traits() {
  return __nv_is_extended_device_lambda_closure_type(F) +
         2 * __nv_is_extended_host_device_lambda_closure_type(F) +
         4 * __nv_is_extended_device_lambda_with_preserved_return_type(F);
}

template <class F>
__global__ void apply(int* out, F f) {
  out[0] = f(1);
  out[1] = traits<F>();
}

template <int Traits, class F>
void expect(F f, int value) {
  static_assert(traits<F>() == Traits);
  Buffer<int> out(2);
  apply<<<1, 1>>>(out.get(), f);
  EXPECT(out.read() == std::vector<int>{value, Traits});
}

#define BOTH_SIDES [=] __host__ __device__
#define TIMES(factor) [=] __device__(int i) { return i * factor; }

struct Scaler {
  int factor = 7;
  void run() {
    expect<1>([*this] __device__(int i) { return factor * i; }, 7);
  }
};

template <class T>
void in_template(T n) {
  expect<1>([=] __device__(T i) { return i - n; }, -4);
}

__global__ void not_extended(int* out) {
  auto local = [] __device__(int i) { return i; };
  *out = local(traits<decltype(local)>());
}

int main() {
  int n = 5;
#ifndef __CUDA_ARCH__
  n += [] { return 0; }();  // only one side sees this, and both must name the next ones alike
#endif
  expect<1>([=] __device__(int i) { return i + n; }, 6);
  expect<1>([=] __device__(auto i) { return i + 2 * n; }, 11);
  expect<5>([=] __device__(int i) mutable -> int { return n += 2 * i; }, 7);
  expect<1>([] __device__(int i) -> decltype(i) { return -i; }, -1);
  expect<2>(BOTH_SIDES(int i) { return i + 3 * n; }, 16);
  expect<1>(TIMES(n), 5);
  Scaler().run();
  in_template(n);

  auto plain = [=] { return n; };
  const auto both = [=] __host__ __device__ { return n; };
  static_assert(traits<decltype(plain)>() == 0 && traits<decltype(both)>() == 2);
  static_assert(traits<Scaler>() == 0 && sizeof(both) >= sizeof(int));
  static_assert(cuda::std::is_same_v<cuda::std::invoke_result_t<decltype(both)>, int>);
  EXPECT_EQ(plain() + both(), 10);
  Buffer<int> out(1);
  not_extended<<<1, 1>>>(out.get());
  EXPECT_EQ(out.read()[0], 0);
  return check::verdict();
}
