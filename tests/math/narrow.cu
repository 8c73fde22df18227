// Evaluates the expressions of narrow_cases.py on each set of operands in standard input: on the
// device if this is compiled as CUDA, else on the host.
#include <cuda_bf16.h>

#include <cstdio>
#include <cstring>
#include <vector>

using One = ONE;
using Two = TWO;
using Other = OTHER;

struct Operands {
  Two A, B, C;
  float f;
  double d;
  long long n;
};

using Bits = unsigned long long;
template <class Integer>
__host__ __device__ Bits bits_of(Integer value) {
  return value;
}
template <class Float>
__host__ __device__ Bits encoding(Float value) {
  Bits bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}
__host__ __device__ Bits bits_of(float value) { return encoding(value); }
__host__ __device__ Bits bits_of(One value) { return encoding(value); }
__host__ __device__ Bits bits_of(Two value) { return encoding(value); }

#define RESULT(...) *out++ = bits_of(__VA_ARGS__);
#define OPERANDS                          \
  const Two A = in.A, B = in.B, C = in.C; \
  const One a = A.x, b = B.x, c = C.x;

__host__ __device__ void anywhere(Operands in, Bits* out) {
  OPERANDS
  const float f = in.f;
  const double d = in.d;
  const long long n = in.n;
#include "anywhere.h"
}

#ifdef __CUDACC__
__global__ void on_device(const Operands* all, Bits* out) {
  const Operands in = all[blockIdx.x * blockDim.x + threadIdx.x];
  out += (blockIdx.x * blockDim.x + threadIdx.x) * CASES;
  anywhere(in, out);
  out += HOST_CASES;
  OPERANDS
#include "device_only.h"
}
#endif

int main() {
  std::vector<Operands> in(SAMPLES);
  std::vector<Bits> out(SAMPLES * CASES);
  if (fread(in.data(), sizeof in[0], SAMPLES, stdin) != SAMPLES) return 1;
#ifdef __CUDACC__
  Operands* operands;
  Bits* results;
  cudaMalloc(&operands, SAMPLES * sizeof in[0]);
  cudaMalloc(&results, out.size() * sizeof out[0]);
  cudaMemcpy(operands, in.data(), SAMPLES * sizeof in[0], cudaMemcpyHostToDevice);
  on_device<<<SAMPLES / 64, 64>>>(operands, results);
  if (cudaMemcpy(out.data(), results, out.size() * sizeof out[0], cudaMemcpyDeviceToHost)) return 1;
#else
  for (int i = 0; i < SAMPLES; ++i) anywhere(in[i], &out[i * CASES]);
#endif
  for (Bits bits : out) printf("%llu\n", bits);
}
