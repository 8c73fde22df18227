// By default device code fuses multiply-adds, keeps subnormals and divides exactly.
#include <cmath>

#include "check.h"

__global__ void kernel(const float* in, float* out) {
  out[0] = in[0] * in[0] - in[1];
  out[1] = in[2] * 0.5f;
  out[2] = in[3] / in[4];
  out[3] = sqrtf(in[2]);
}

int main() {
  const float near_one = 1 + 0x1p-12f, tiny = 0x1p-130f;
  Buffer<float> in(std::vector<float>{near_one, 1 + 0x1p-11f, tiny, 1e38f, 3e38f}), out(4);
  kernel<<<1, 1>>>(in.get(), out.get());
  EXPECT(out.read() == std::vector<float>{0x1p-24f, 0x1p-131f, 1e38f / 3e38f, 0x1p-65f});
  return check::verdict();
}
