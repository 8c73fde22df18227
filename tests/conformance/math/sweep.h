// Runs a function on the GPU over seeded and edge operands, and compares it with a reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "check.h"

#ifndef SAMPLES
#define SAMPLES 256
#endif

using Real = long double;
constexpr Real PI = 3.14159265358979323846264338327950288L;

// The error that the CUDA programming guide allows: so many units in the last place from the
// correctly rounded result, or else an absolute error.
struct Bound {
  Real ulps, absolute = 0;
};

// Operands are drawn evenly from this interval. Unless `only`, the edge values and every
// magnitude join them.
struct Domain {
  double low, high;
  bool only = false;
};

template <class T>
struct Operands {
  T x, y, z;
};

template <class T>
std::vector<Operands<T>> operands(Domain domain) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(1);
  auto fraction = [&] { return std::ldexp(double(random() >> 11), -53); };
  auto inside = [&] { return T(domain.low + (domain.high - domain.low) * fraction()); };
  auto anywhere = [&] {
    int lowest = Limits::min_exponent - Limits::digits;
    int power = lowest + random() % (Limits::max_exponent - lowest);
    return T(std::ldexp(random() % 2 ? 1 + fraction() : -1 - fraction(), power));
  };
  std::vector<Operands<T>> all;
  for (int index = 0; index < 2 * SAMPLES; ++index) all.push_back({inside(), inside(), inside()});
  if (domain.only) return all;

  for (int index = 0; index < SAMPLES; ++index) all.push_back({anywhere(), anywhere(), anywhere()});
  // Most functions overflow or underflow within one of these.
  for (double reach : {40, 200, 800}) {
    domain = {-reach, reach};
    for (int index = 0; index < SAMPLES / 2; ++index) all.push_back({inside(), inside(), inside()});
  }
  std::vector<T> edges = {Limits::quiet_NaN()};
  for (T edge : {T(0), Limits::denorm_min(), Limits::min(), T(0.5), T(1), T(2), T(2.5),
                 Limits::max(), Limits::infinity()})
    edges.insert(edges.end(), {edge, -edge});
  for (T x : edges)
    for (T y : edges) all.push_back({x, y, edges[random() % edges.size()]});
  return all;
}

template <class T, class Function>
__global__ void apply(Function function, const Operands<T>* in, T* out, int count) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = function(in[index].x, in[index].y, in[index].z);
}

template <class T, class Function>
std::vector<T> on_device(Function function, const std::vector<Operands<T>>& all) {
  Buffer<Operands<T>> in(all);
  Buffer<T> out(all.size());
  apply<<<(all.size() + 127) / 128, 128>>>(function, in.get(), out.get(), int(all.size()));
  return out.read();
}

// How many values of T lie between the two, one end included. Infinity follows the largest.
template <class T>
Real distance(T got, T want) {
  auto rank = [](T value) {
    uint64_t bits = 0;
    T magnitude = std::fabs(value);
    memcpy(&bits, &magnitude, sizeof magnitude);
    return value < 0 ? -Real(bits) : Real(bits);
  };
  if (std::isnan(got) || std::isnan(want))
    return std::isnan(got) && std::isnan(want) ? 0 : INFINITY;
  if (got == 0 && want == 0 && std::signbit(got) != std::signbit(want)) return INFINITY;
  return std::fabs(rank(got) - rank(want));
}

template <class T, class Reference>
void compare(const char* name, const std::vector<Operands<T>>& all, const std::vector<T>& got,
             Reference reference, Bound bound) {
  Real worst = 0;
  char report[256];
  for (size_t index = 0; index < all.size(); ++index) {
    auto [x, y, z] = all[index];
    Real want = reference(x, y, z), error = distance(got[index], T(want));
    if (error <= std::max(worst, bound.ulps) || std::fabs(got[index] - want) < bound.absolute)
      continue;
    worst = error;
    snprintf(report, sizeof report, "%zu-bit %s at %.17g, %g, %g is %.17g, not %.17Lg: %Lg ulps",
             8 * sizeof(T), name, x, y, z, got[index], want, error);
  }
  if (worst > 0) check::failures++, puts(report);
}

// In `call`, x, y and z have the type T. In `reference` they have the type `Wide`.
#define SWEEP_AS(Wide, call, reference, bound, ...)                                            \
  do {                                                                                         \
    auto all = operands<T>({__VA_ARGS__});                                                     \
    auto got = on_device([] __device__(T x, T y, T z) -> T { return call; }, all);             \
    compare(#call, all, got, [](Wide x, Wide y, Wide z) -> Real { return reference; }, bound); \
  } while (false)

#define SWEEP(...) SWEEP_AS(Real, __VA_ARGS__)

// The bounds for float and for double.
#define ULPS(single, twice) (Bound{sizeof(T) == 4 ? single : twice})
#define ABSOLUTE(error) (Bound{0, error})
