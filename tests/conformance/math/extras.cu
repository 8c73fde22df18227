// flags: --extended-lambda
// The functions that CUDA adds to C's keep to the error bounds of the CUDA programming guide.
#include "sweep.h"

namespace reference {

Real sinpi(Real x) {
  Real turn = remainderl(x, 2);
  if (turn == truncl(turn)) return copysignl(0, x);
  return sinl(PI * (fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn));
}

Real cospi(Real x) { return sinl(PI * (0.5L - fabsl(remainderl(x, 2)))); }

// The x >= 0 where `below` stops being true, by halving the ratio of the bounds.
template <class Below>
Real root(Below below) {
  Real low = 1e-400L, high = 30;
  for (int step = 0; step < 76; ++step) {
    Real middle = sqrtl(low * high);
    (below(middle) ? low : high) = middle;
  }
  return low;
}

Real erfcinv(Real y);

Real erfinv(Real y) {
  if (!(fabsl(y) <= 0.5L)) return copysignl(erfcinv(1 - fabsl(y)), y);
  return y == 0 ? y : copysignl(root([&](Real x) { return erfl(x) < fabsl(y); }), y);
}

Real erfcinv(Real y) {
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  if (y > 1.5L) return -erfcinv(2 - y);
  return y >= 0.5L ? erfinv(1 - y) : root([&](Real x) { return erfcl(x) > y; });
}

Real erfcx(Real x) {
  if (x < 10) return expl(x * x) * erfcl(x);
  Real fraction = x;  // Laplace's continued fraction
  for (int k = 40; k > 0; --k) fraction = x + k / (2 * fraction);
  return 1 / (sqrtl(PI) * fraction);
}

Real bessel_i(int order, Real x) {
  Real term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 200; ++k) sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

Real norm(Real x, Real y, Real z, Real w = 0) { return hypotl(hypotl(x, y), hypotl(z, w)); }

}  // namespace reference

template <int Which, class T>
__host__ __device__ T sincos_part(T x) {
  T parts[2];
  sincos(x, &parts[0], &parts[1]);
  return parts[Which];
}

template <int Which, class T>
__host__ __device__ T sincospi_part(T x) {
  T parts[2];
  sincospi(x, &parts[0], &parts[1]);
  return parts[Which];
}

// These have no overload for float.
#define FOR_T(name, ...) (sizeof(T) == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

__device__ float norm_of(bool inverse, float x, float y, float z) {
  float all[] = {x, y, z};
  return inverse ? rnormf(3, all) : normf(3, all);
}

__device__ double norm_of(bool inverse, double x, double y, double z) {
  double all[] = {x, y, z};
  return inverse ? rnorm(3, all) : norm(3, all);
}

#define ON_BOTH_SIDES(call, expected, bound, ...)                                         \
  do {                                                                                    \
    SWEEP(call, expected, bound, __VA_ARGS__);                                            \
    auto all = operands<T>({__VA_ARGS__});                                                \
    std::vector<T> got;                                                                   \
    for (auto [x, y, z] : all) got.push_back(call);                                       \
    compare("host " #call, all, got, [](Real x, Real, Real) { return expected; }, bound); \
  } while (false)

template <class T>
void extras() {
  ON_BOTH_SIDES(cospi(x), reference::cospi(x), ULPS(1, 2), -4, 4);
  ON_BOTH_SIDES(erfcinv(x), reference::erfcinv(x), ULPS(4, 6), 0, 2);
  ON_BOTH_SIDES(erfcx(x), reference::erfcx(x), ULPS(4, 4), -9, 40);
  ON_BOTH_SIDES(erfinv(x), reference::erfinv(x), ULPS(2, 5), -1, 1);
  ON_BOTH_SIDES(normcdf(x), erfcl(-x / sqrtl(2)) / 2, ULPS(5, 5), -14, 6);
  ON_BOTH_SIDES(normcdfinv(x) + 0, x == 0.5L ? 0 : -sqrtl(2) * reference::erfcinv(2 * x),
                ULPS(5, 8), 0, 1);
  ON_BOTH_SIDES(rcbrt(x), 1 / cbrtl(x), ULPS(1, 1), -9, 9);
  ON_BOTH_SIDES(rsqrt(x), 1 / sqrtl(x), ULPS(2, 1), 0, 9);
  ON_BOTH_SIDES(sinpi(x), reference::sinpi(x), ULPS(1, 2), -4, 4);
  ON_BOTH_SIDES(sincos_part<0>(x), sinl(x), ULPS(2, 2), -20, 20);
  ON_BOTH_SIDES(sincos_part<1>(x), cosl(x), ULPS(2, 2), -20, 20);
  ON_BOTH_SIDES(sincospi_part<0>(x), reference::sinpi(x), ULPS(1, 2), -4, 4);
  ON_BOTH_SIDES(sincospi_part<1>(x), reference::cospi(x), ULPS(1, 2), -4, 4);

  SWEEP(exp10(x), exp10l(x), ULPS(2, 1), -45, 45);
  SWEEP(cyl_bessel_i0(x), reference::bessel_i(0, x), ULPS(6, 6), -40, 40, true);
  SWEEP(cyl_bessel_i1(x), reference::bessel_i(1, x), ULPS(6, 6), -40, 40, true);
  SWEEP(FOR_T(rhypot, x, y), 1 / hypotl(x, y), ULPS(2, 1), -9, 9);
  SWEEP(FOR_T(norm3d, x, y, z), reference::norm(x, y, z), ULPS(3, 2), -9, 9);
  SWEEP(FOR_T(norm4d, x, y, z, x), reference::norm(x, y, z, x), ULPS(3, 2), -9, 9);
  SWEEP(FOR_T(rnorm3d, x, y, z), 1 / reference::norm(x, y, z), ULPS(2, 1), -9, 9);
  SWEEP(FOR_T(rnorm4d, x, y, z, x), 1 / reference::norm(x, y, z, x), ULPS(2, 1), -9, 9);
  // The guide gives these no bound; three operands round about as those above do.
  SWEEP(norm_of(false, x, y, z), reference::norm(x, y, z), ULPS(3, 2), -9, 9);
  SWEEP(norm_of(true, x, y, z), 1 / reference::norm(x, y, z), ULPS(3, 2), -9, 9);
}

template <class T>
void bessel() {
  const Bound near = ULPS(9, 7), far = {near.ulps, sizeof(T) == 4 ? 2.2e-6 : 5e-12};
  SWEEP(j0(x), j0l(x), near, -8, 8, true);
  SWEEP(j1(x), j1l(x), near, -8, 8, true);
  SWEEP(y0(x), y0l(x), near, 0, 8, true);
  SWEEP(y1(x), y1l(x), near, 0, 8, true);
  SWEEP(j0(x), j0l(x), far, -99, 99);
  SWEEP(j1(x), j1l(x), far, -99, 99);
  SWEEP(y0(x), y0l(x), far, 0, 99);
  SWEEP(y1(x), y1l(x), far, 0, 99);
  SWEEP(jn(int(fabs(y)), x), jnl(int(fabsl(y)), x), far, -128, 128, true);
  SWEEP(jn(3, x), jnl(3, x), far, -9, 9);
  SWEEP(yn(int(y) / 4, x), ynl(int(y) / 4, x), far, 32, 128, true);
}

int main() {
  extras<float>();
  extras<double>();
  bessel<float>();
  bessel<double>();
  return check::verdict();
}
