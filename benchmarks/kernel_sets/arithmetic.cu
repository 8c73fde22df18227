// Ordinary kernels that mostly compute. The host runs the same formulas for the expected values.
#include "harness.h"

#define FORMULA __host__ __device__ inline

// A kernel that applies a formula to each element.
#define MAP(name, Out, In)                           \
  KERNEL name(Out* out, const In* in, In p, int n) { \
    int i = blockIdx.x * blockDim.x + threadIdx.x;   \
    if (i < n) out[i] = name##_of(in[i], p);         \
  }

using Wide = unsigned long long;

FORMULA float normal_below(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float series =
      k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
  float tail = 0.3989423f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

FORMULA float option_price_of(float x, float rate) {
  float price = 5 + 25 * x, years = 2 - x, spread = 0.3f * sqrtf(years);
  float d = (logf(price / 15) + (rate + 0.045f) * years) / spread;
  return price * normal_below(d) - 15 * expf(-rate * years) * normal_below(d - spread);
}
MAP(option_price, float, float)

FORMULA float gelu_of(float x, float gain) {
  x = gain * (x - 0.5f);
  return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}
MAP(gelu, float, float)

FORMULA float gaussian_of(float x, float power) {
  return sqrtf(-2 * logf(1 - x)) * cosf(6.283185f * x) + powf(x, power);
}
MAP(gaussian, float, float)

FORMULA double great_circle_of(double x, double latitude) {
  double rise = sin((x - latitude) / 2);
  return 2 * asin(sqrt(rise * rise + cos(x) * cos(latitude) * exp(-x) / 4));
}
MAP(great_circle, double, double)

FORMULA float clamped_of(float x, float top) { return fminf(fmaxf(6 * x - 2, 0.0f), top); }
MAP(clamped, float, float)

// Rounding never decides these orbits, which stay in or leave at once.
FORMULA int mandelbrot_of(float x, float imaginary) {
  float real = x < 0.75f ? x / 2 - 0.25f : 3 * x, a = 0, b = 0;
  int turns = 0;
  for (; turns < 64 && a * a + b * b < 4; turns++) {
    float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  return turns;
}
MAP(mandelbrot, int, float)

FORMULA unsigned murmur_of(unsigned key, unsigned hash) {
  for (int word = 0; word < 4; word++) {
    unsigned k = (key + word) * 0xCC9E2D51;
    hash ^= (k << 15 | k >> 17) * 0x1B873593;
    hash = (hash << 13 | hash >> 19) * 5 + 0xE6546B64;
  }
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  return hash ^ hash >> 13;
}
MAP(murmur, unsigned, unsigned)

FORMULA int coordinates_of(int index, int side) {
  int x = index % side, y = index / side % (side + 2), z = index / side / (side + 2);
  return (x * 31 + y) * 31 + z;
}
MAP(coordinates, int, int)

FORMULA unsigned euclid_of(unsigned a, unsigned b) {
  while (b) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}
MAP(euclid, unsigned, unsigned)

FORMULA Wide modular_power_of(Wide base, Wide modulus) {
  Wide result = 1;
  for (unsigned exponent = modulus % 64; exponent; exponent /= 2, base = base * base % modulus)
    if (exponent & 1) result = result * base % modulus;
  return result;
}
MAP(modular_power, Wide, Wide)

FORMULA float pull(float4 on, float4 by) {
  float x = by.x - on.x, y = by.y - on.y, z = by.z - on.z;
  float inverse = 1 / sqrtf(x * x + y * y + z * z + 0.01f);
  return by.w * inverse * inverse * inverse * (x + y + z);
}

KERNEL n_body(float* out, const float4* bodies, int sources) {
  __shared__ float4 tile[THREADS];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i];
  float total = 0;
  for (int first = 0; first < sources; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < blockDim.x; k++) total += pull(own, tile[k]);
    __syncthreads();
  }
  out[i] = total;
}

struct Affine {
  float rows[3][4];
};

KERNEL transform(float* out, const float* points, Affine matrix, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2];
  for (int k = 0; k < 3; k++) {
    const float* row = matrix.rows[k];
    out[3 * i + k] = row[0] * x + row[1] * y + row[2] * z + row[3];
  }
}

// The rest is made of what C++ leaves undefined out of range, and kermes gives NVIDIA's results
// for.
FORMULA unsigned exact_shifts_of(unsigned x, unsigned bits) {
  return x >> (x % 8 * bits) & ((1u << bits) - 1);
}
MAP(exact_shifts, unsigned, unsigned)

FORMULA Wide exact_wide_shifts_of(Wide x, Wide bits) { return x << bits ^ x >> (64 - bits); }
MAP(exact_wide_shifts, Wide, Wide)

FORMULA int exact_float_to_int_of(float x, float gain) { return int(x * gain); }
MAP(exact_float_to_int, int, float)

FORMULA int exact_double_to_int_of(double x, double gain) { return int(x * gain); }
MAP(exact_double_to_int, int, double)

FORMULA long long exact_double_to_long_of(double x, double gain) { return (long long)(x * gain); }
MAP(exact_double_to_long, long long, double)

#define CHECK_MAP(name, in, p, error)                           \
  {                                                             \
    Array<decltype(name##_of(0, 1))> out(n);                    \
    check(                                                      \
        LAUNCH(name, out, blocks(n), THREADS, in.device, p, n), \
        [&](int i) { return name##_of(in[i], p); }, error);     \
  }

int main(int argc, char** argv) {
  start(argc, argv);
  const int n = 4096 * scale;
  Array<float> floats(4 * n, fraction);
  Array<double> doubles(n, fraction);
  Array<unsigned> words(n, random_bits);
  Array<int> indices(n, [](int i) { return i; });
  Array<Wide> wides(n, random_bits);
  CHECK_MAP(option_price, floats, 0.02f, 1e-4)
  CHECK_MAP(gelu, floats, 6, 1e-5)
  CHECK_MAP(gaussian, floats, 1.5f, 1e-4)
  CHECK_MAP(great_circle, doubles, 0.9, 1e-12)
  CHECK_MAP(clamped, floats, 3, 1e-6)
  CHECK_MAP(mandelbrot, floats, 0.1f, 0)
  CHECK_MAP(murmur, words, 42, 0)
  CHECK_MAP(coordinates, indices, 17, 0)
  CHECK_MAP(euclid, words, 720720, 0)
  CHECK_MAP(modular_power, wides, 4294967291, 0)
  CHECK_MAP(exact_shifts, words, 3, 0)
  CHECK_MAP(exact_wide_shifts, wides, 13, 0)
  CHECK_MAP(exact_float_to_int, floats, 1000, 0)
  CHECK_MAP(exact_double_to_int, doubles, 1000, 0)
  CHECK_MAP(exact_double_to_long, doubles, 1e15, 0)

  Array<float> forces(n / 8), moved(3 * n);
  const float4* bodies = reinterpret_cast<float4*>(floats.data());
  check(
      LAUNCH(n_body, forces, blocks(n / 8), THREADS, (float4*)floats.device, 512),
      [&](int i) { return sum(0, 512, [&](int k) { return pull(bodies[i], bodies[k]); }); }, 1e-2);
  const Affine matrix = {{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}};
  check(
      LAUNCH(transform, moved, blocks(n), THREADS, floats.device, matrix, n),
      [&](int i) {
        const float* row = matrix.rows[i % 3];
        return row[3] + sum(0, 3, [&](int k) { return row[k] * floats[i / 3 * 3 + k]; });
      },
      1e-5);
  return failures;
}
