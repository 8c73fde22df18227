// Division and square roots are rounded correctly, at the ends of the range too, so the host's
// results are the expected ones.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>

constexpr int COUNT = 1 << 18;

template <typename T>
struct Case {
  T a, b, quotient, root, remainder;
};

template <typename T>
__global__ void compute(Case<T>* cases) {
  Case<T>& own = cases[blockIdx.x * blockDim.x + threadIdx.x];
  own.quotient = own.a / own.b;
  own.root = sqrt(own.a);
  own.remainder = fmod(own.a, own.b);
}

template <typename T>
bool same(T got, T wanted) {
  return std::isnan(wanted) ? std::isnan(got) : memcmp(&got, &wanted, sizeof(T)) == 0;
}

template <typename T>
int mismatches() {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0,
                     1,
                     -3,
                     Limits::min(),
                     Limits::max(),
                     Limits::denorm_min(),
                     Limits::infinity(),
                     Limits::quiet_NaN()};
  std::mt19937_64 random(sizeof(T));
  auto any = [&] {
    uint64_t bits = random();
    T value;
    memcpy(&value, &bits, sizeof value);
    return random() % 16 ? value : edges[random() % 8];
  };
  Case<T>* cases;
  cudaMallocHost(&cases, COUNT * sizeof *cases);
  for (int i = 0; i < COUNT; ++i) {
    T b = any(), near_one = 1 + T(random() % 1000003) / 77777;
    T subnormal = std::ldexp(Limits::min(), -int(random() % (Limits::digits + 4)));
    const T numerators[] = {any(), b * near_one * subnormal, near_one * subnormal,
                            b * near_one * (Limits::max() / 8)};
    cases[i] = {numerators[i % 4], b};
  }
  compute<<<COUNT / 256, 256>>>(cases);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < COUNT; ++i) {
    auto [a, b, quotient, root, remainder] = cases[i];
    if (same(quotient, a / b) && same(root, std::sqrt(a)) && same(remainder, std::fmod(a, b)))
      continue;
    if (++wrong < 5) printf("%a, %a gave %a, %a, %a\n", a, b, quotient, root, remainder);
  }
  return wrong;
}

int main() { puts(mismatches<float>() + mismatches<double>() ? "FAIL" : "PASS"); }
