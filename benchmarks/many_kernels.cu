// KERNELS different kernels of one size, for how compile time grows with their number.
#include <cuda_runtime.h>

#include <array>
#include <utility>

template <int N>
__global__ void smooth(const float* in, float* out, int count) {
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < count ? in[i] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += tile[(threadIdx.x + k * (N + 1)) % 256] * (N + k + 1);
  if (i < count) out[i] = sum / (1 + expf(-sum));
}

using Kernel = void (*)(const float*, float*, int);

template <int... N>
std::array<Kernel, KERNELS> instances(std::integer_sequence<int, N...>) {
  return {smooth<N>...};
}

std::array<Kernel, KERNELS> kernels = instances(std::make_integer_sequence<int, KERNELS>());
