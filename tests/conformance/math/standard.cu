// flags: --extended-lambda
// <cmath>'s functions keep to the error bounds of the CUDA programming guide.
#include "sweep.h"

// The device's result for T against the host's for long double.
#define STANDARD(call, ...) SWEEP(std::call, std::call, __VA_ARGS__)

template <class T>
void accurate() {
  constexpr double EXPONENT = sizeof(T) == 4 ? 105 : 750;
  STANDARD(acos(x), ULPS(2, 2), -1, 1);
  STANDARD(acosh(x), ULPS(4, 3), 1, 4);
  STANDARD(asin(x), ULPS(2, 2), -1, 1);
  STANDARD(asinh(x), ULPS(3, 3), -4, 4);
  STANDARD(atan(x), ULPS(2, 2), -4, 4);
  STANDARD(atan2(x, y), ULPS(3, 2), -4, 4);
  STANDARD(atanh(x), ULPS(3, 2), -1, 1);
  STANDARD(cbrt(x), ULPS(1, 1), -9, 9);
  STANDARD(cos(x), ULPS(2, 2), -20, 20);
  STANDARD(cosh(x), ULPS(2, 1), -20, 20);
  STANDARD(erf(x), ULPS(2, 2), -4, 4);
  STANDARD(erfc(x), ULPS(4, 5), -3, 12);
  STANDARD(exp(x), ULPS(2, 1), -EXPONENT, EXPONENT);
  STANDARD(exp2(x), ULPS(2, 1), -1.5 * EXPONENT, 1.5 * EXPONENT);
  STANDARD(expm1(x), ULPS(1, 1), -4, 4);
  STANDARD(hypot(x, y), ULPS(3, 2), -9, 9);
  STANDARD(lgamma(std::fabs(x)), ULPS(6, 4), 0, 9);
  STANDARD(lgamma(x), ULPS(6, 4), -2.2, 0, true);
  STANDARD(log(x), ULPS(1, 1), 0, 4);
  STANDARD(log10(x), ULPS(2, 1), 0, 4);
  STANDARD(log1p(x), ULPS(1, 1), -1, 4);
  STANDARD(log2(x), ULPS(1, 1), 0, 4);
  STANDARD(pow(x, y), ULPS(4, 2), -5, 20);
  STANDARD(pow(x, decltype(x)(2)), ULPS(4, 2), -5, 20);
  STANDARD(sin(x), ULPS(2, 2), -20, 20);
  STANDARD(sinh(x), ULPS(3, 2), -20, 20);
  STANDARD(tan(x), ULPS(4, 2), -20, 20);
  STANDARD(tanh(x), ULPS(2, 1), -4, 4);
  STANDARD(tgamma(x), ULPS(5, 10), -20, 35);
}

// One of the results of a function that has two.
template <int Which, class T>
__host__ __device__ T frexp_part(T x) {
  int power;
  T fraction = std::frexp(x, &power);
  return Which == 0 ? fraction : std::isfinite(x) ? power : 0;
}

template <int Which, class T>
__host__ __device__ T modf_part(T x) {
  T whole, fraction = std::modf(x, &whole);
  return Which == 0 ? fraction : whole;
}

template <int Which, class T>
__host__ __device__ T remquo_part(T x, T y) {
  int quotient;
  T rest = std::remquo(x, y, &quotient);
  return Which == 0 ? rest : std::isnan(rest) ? 0 : quotient % 8;  // only three bits are defined
}

// These have one right answer, which the host's version for the same type gives.
#define EXACT(call, ...) SWEEP_AS(T, call, call, ULPS(0, 0), __VA_ARGS__)

template <class T>
void exact() {
  EXACT(std::abs(x), -9, 9);
  EXACT(std::ceil(x), -9, 9);
  EXACT(std::copysign(x, y), -9, 9);
  EXACT(std::fabs(x), -9, 9);
  EXACT(std::fdim(x, y), -9, 9);
  EXACT(std::floor(x), -9, 9);
  EXACT(std::fma(x, y, z), -9, 9);
  EXACT(std::fmod(x, y), -99, 99);
  EXACT(std::ldexp(x, int(std::fmod(std::isfinite(y) ? y : 0, T(300)))), -300, 300);
  EXACT(std::scalbn(x, int(y)), -200, 200, true);
  EXACT(std::scalbln(x, long(y) * long(y) * long(y) * long(y) * long(y)), -300, 300, true);
  EXACT(std::llrint(x) + std::lrint(y), -1e3, 1e3, true);
  EXACT(std::llround(x) + std::lround(y), -1e3, 1e3, true);
  EXACT(std::logb(x), -9, 9);
  EXACT(std::nearbyint(x), -9, 9);
  EXACT(std::nextafter(x, y), -9, 9);
  EXACT(std::remainder(x, y), -99, 99);
  EXACT(std::rint(x), -9, 9);
  EXACT(std::round(x), -9, 9);
  EXACT(std::sqrt(x), 0, 9);
  EXACT(std::trunc(x), -9, 9);
  EXACT(frexp_part<0>(x), -9, 9);
  EXACT(frexp_part<1>(x), -9, 9);
  EXACT(modf_part<0>(x), -9, 9);
  EXACT(modf_part<1>(x), -9, 9);
  EXACT(remquo_part<0>(x, y), -99, 99);
  EXACT(remquo_part<1>(x, y), -99, 99);
  EXACT(isnan(x) + 2 * !!isinf(x) + 4 * isfinite(x) + 8 * !!signbit(x), -9, 9);

  // C leaves these cases open, and CUDA does not.
  SWEEP(fmax(x, y), x == y && std::signbit(x) ? y : x == y ? x : fmaxl(x, y), ULPS(0, 0), -9, 9);
  SWEEP(fmin(x, y), x == y && std::signbit(x) ? x : x == y ? y : fminl(x, y), ULPS(0, 0), -9, 9);
  SWEEP(ilogb(x), x == 0 || x != x ? INT32_MIN : ilogbl(x), ULPS(0, 0), -9, 9);
}

int main() {
  accurate<float>();
  accurate<double>();
  exact<float>();
  exact<double>();
  return check::verdict();
}
