// flags: --expt-relaxed-constexpr
// Maths functions pick the same overloads in device code as in standard C++.
#include <math_constants.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <type_traits>

#include "check.h"

using namespace std;

#define HAS_TYPE(Type, ...) static_assert(is_same<decltype(__VA_ARGS__), Type>::value, #__VA_ARGS__)

// Operands come from memory, so that nothing is folded.
struct Inputs {
  int four, minus_three;
  unsigned five;
  long long big;
  float half;
  double quarter;
};

__host__ __device__ void evaluate(Inputs in, double* out) {
  HAS_TYPE(float, sin(in.half));
  HAS_TYPE(float, ::pow(in.half, in.half));
  HAS_TYPE(float, rsqrt(in.half));
  HAS_TYPE(double, sqrt(in.four));
  HAS_TYPE(double, pow(in.half, in.four));
  HAS_TYPE(long, lround(in.half));
  HAS_TYPE(bool, isnan(in.half));
  HAS_TYPE(unsigned, min(in.four, in.five));
  HAS_TYPE(double, max(in.half, in.quarter));

  int power;
  double all[] = {
      sqrt(in.four),
      std::exp2(in.minus_three),
      ::log2(in.five + 3),
      pow(in.half, in.four),
      std::pow(in.four, in.quarter * 2),
      pow(in.four, in.minus_three),
      atan2(in.four, 0) / CUDART_PIO2,
      fmod(in.five, in.four),
      fma(in.half, in.four, in.quarter),
      ldexp(in.five, in.four),
      frexp(in.five, &power),
      fmax(in.half, in.four),
      copysign(in.half, -in.quarter),
      double(ilogb(in.big)),
      double(abs(in.minus_three)),
      double(std::abs(-in.big) + llabs(-in.big) + labs(in.minus_three)),
      abs(-in.half) + std::abs(-in.quarter),
      double(min(in.minus_three, in.five)),
      double(max(in.minus_three, in.four) + min(in.big, -in.big)),
      double(umax(in.minus_three, in.five)),
      double(llmin(in.minus_three, in.five) + ullmin(in.minus_three, in.five)),
      max(in.half, in.quarter) + min(in.half, nanf("")),
      double(isnan(nan("")) + isinf(in.half * INFINITY) + signbit(-in.quarter)),
  };
  memcpy(out, all, sizeof all);
}

const vector<double> EXPECTED = {
    2, 0.125,      3,    0.0625, 2,          1.0 / 64,       1, 1, 2.25, 80, 0.625, 4, -0.5, 40,
    3, 0x1p41 + 3, 0.75, 5,      4 - 0x1p40, UINT_MAX - 2.0, 2, 1, 3};

__global__ void kernel(const Inputs* in, double* out) { evaluate(*in, out); }

int main() {
  Inputs inputs = {4, -3, 5, 1ll << 40, 0.5f, 0.25};
  Buffer<Inputs> in({inputs});
  Buffer<double> out(EXPECTED.size());
  kernel<<<1, 1>>>(in.get(), out.get());
  vector<double> on_host(EXPECTED.size());
  evaluate(inputs, on_host.data());
  for (const auto& got : {out.read(), on_host})
    for (size_t index = 0; index < EXPECTED.size(); ++index)
      if (!(fabs(got[index] / EXPECTED[index] - 1) < 1e-15)) EXPECT_EQ(got[index], EXPECTED[index]);
  return check::verdict();
}
