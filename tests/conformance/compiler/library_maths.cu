// flags: --expt-relaxed-constexpr
// Maths that reaches the compiler as builtins, and not through CUDA's own functions.
#include <cmath>

#include "check.h"

template <class T>
__host__ __device__ void compute(T x, T* out) {
#ifdef __clang__
  out[0] = sizeof(T) == 4 ? __builtin_sinf(x) : __builtin_sin(x);
  out[1] = sizeof(T) == 4 ? __builtin_powf(x, 0.3f) : __builtin_pow(x, 0.3);
  out[2] = sizeof(T) == 4 ? __builtin_cbrtf(x) : __builtin_cbrt(x);
  out[3] = sizeof(T) == 4 ? __builtin_fmodf(x, 0.7f) : __builtin_fmod(x, 0.7);
#else
  out[0] = std::sin(x), out[1] = std::pow(x, T(0.3));
  out[2] = std::cbrt(x), out[3] = std::fmod(x, T(0.7));
#endif
}

template <class T>
__global__ void kernel(const T* in, T* out) {
  compute(*in, out);
}

template <class T>
void run(T x, T tolerance) {
  Buffer<T> in(std::vector<T>{x}), out(4);
  kernel<<<1, 1>>>(in.get(), out.get());
  T want[4];
  compute(x, want);
  auto got = out.read();
  for (int i = 0; i < 4; i++) EXPECT(std::fabs(got[i] - want[i]) <= tolerance * std::fabs(want[i]));
}

int main() {
  run(123456.789f, 5e-7f);
  run(123456.789, 1e-15);
  return check::verdict();
}
