// The GEMM of problem.h, with WMMA on RDNA 3 and MFMA on CDNA. A wave makes the sums of the same
// threads as in mma.cu: 64 by 32 on RDNA, and 64 by 64 on CDNA.
#include <hip/hip_runtime.h>

#include "problem.h"

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

#ifdef __GFX11__
constexpr int WAVE = 32;
using Factor = Vector<_Float16, 16>;
using Sums = Vector<float, 8>;

__device__ Factor load(const Half* row, int) {
  Factor factor;
  __builtin_memcpy(&factor, __builtin_assume_aligned(row, 16), sizeof factor);
  return factor;
}
__device__ Sums multiply(Factor a, Factor b, Sums sums) {
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sums);
}
__device__ int row_of(int lane, int index) { return 2 * index + lane / 16; }
#else
constexpr int WAVE = 64;
using Factor = Vector<_Float16, 4>;
using Sums = Vector<float, 4>;

__device__ Factor load(const Half* row, int lane) {
  return reinterpret_cast<const Factor*>(row)[lane / 16];
}
__device__ Sums multiply(Factor a, Factor b, Sums sums) {
  return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, sums, 0, 0, 0);
}
__device__ int row_of(int lane, int index) { return index + lane / 16 * 4; }
#endif

extern "C" __global__ void __launch_bounds__(THREADS)
    gemm(const Half* a, const Half* b, float* d, int size, int k) {
  constexpr int WIDTH = WAVE / 16;
  alignas(16) __shared__ Tile a_tile, b_tile;
  Copier a_copier(a, blockIdx.y, k), b_copier(b, blockIdx.x, k);
  int lane = threadIdx.x % WAVE, first = threadIdx.x - lane;
  int top = first / TILE * 64, left = first % TILE;
  Sums sums[4][WIDTH] = {};
#pragma unroll 1
  for (int done = 0; done < k; done += STEP) {
    a_copier.next(a_tile), b_copier.next(b_tile);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < STEP; step += 16) {
      Factor rows[4], columns[WIDTH];
#pragma unroll
      for (int i = 0; i < 4; i++) rows[i] = load(&a_tile[top + 16 * i + lane % 16][step], lane);
#pragma unroll
      for (int j = 0; j < WIDTH; j++)
        columns[j] = load(&b_tile[left + 16 * j + lane % 16][step], lane);
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < WIDTH; j++) sums[i][j] = multiply(rows[i], columns[j], sums[i][j]);
    }
    __syncthreads();
  }
  d += size_t(blockIdx.y * TILE + top) * size + blockIdx.x * TILE + left + lane % 16;
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
#pragma unroll
      for (int r = 0; r < 256 / WAVE; r++)
        d[(16 * i + row_of(lane, r)) * size + 16 * j] = sums[i][j][r];
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy = nullptr;
  (void)hipMalloc(&copy, values.size() * sizeof(T));
  (void)hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice);
  return copy;
}

int main(int argc, char** argv) {
  Problem p(argc, argv);
  float* d = on_device(p.d);
  gemm<<<dim3(p.size / TILE, p.size / TILE), THREADS>>>(on_device(p.a), on_device(p.b), d, p.size,
                                                        p.k);
  (void)hipMemcpy(p.d.data(), d, p.d.size() * sizeof(float), hipMemcpyDeviceToHost);
  return p.verdict();
}
