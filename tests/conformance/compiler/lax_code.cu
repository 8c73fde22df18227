// Everyday code that clang's defaults would delete or refuse, and nvcc runs.
#include <climits>

#include "check.h"

#pragma nv_diag_suppress 940
#pragma GCC diagnostic ignored "-Wreturn-type"

__device__ int lacks_return(int* out) { *out = 7; }

__global__ void call_it(int* out) {
  lacks_return(out);
  out[1] = 8;
}

// The shift by 32 is never reached.
template <int BITS>
__device__ unsigned mask(int bits) {
  return bits < 32 ? (1u << BITS) - 1 : ~0u;
}

__global__ void constants(int* out) {
  out[0] = (int)1e20f;
  out[1] = (int)-1e20;
  out[2] = (unsigned)5e9f;
  out[3] = mask<32>(32);
}

__global__ void to_wide_integers(int* out, double x) {
  out[0] = (__int128)-x >> 90;
  out[1] = (unsigned __int128)(float)x >> 90;
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int corners() const { return 0; }
};

struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__global__ void virtual_destructors(int* out) {
  Shape circle;
  Square square;
  Shape* shapes[] = {&circle, &square};
  out[threadIdx.x] = shapes[threadIdx.x]->corners();
}

int main() {
  Buffer<int> out(4);
  call_it<<<1, 1>>>(out.get());
  EXPECT(out.read()[0] == 7 && out.read()[1] == 8);
  constants<<<1, 1>>>(out.get());
  EXPECT(out.read() == std::vector<int>{INT_MAX, INT_MIN, -1, -1});
  to_wide_integers<<<1, 1>>>(out.get(), 0x3p90);
  EXPECT(out.read()[0] == -3 && out.read()[1] == 3);
  virtual_destructors<<<1, 2>>>(out.get());
  EXPECT(out.read()[0] == 0 && out.read()[1] == 4);
  return check::verdict();
}
