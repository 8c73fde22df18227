// The GEMM of problem.h, with `ldmatrix` and `mma.sync`. Build it with -arch=sm_80 or later.
#include "problem.h"

__device__ void load(unsigned (&r)[4], const Half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(unsigned(__cvta_generic_to_shared(row))));
}

__device__ void multiply(float (&d)[4], const unsigned (&a)[4], const unsigned* b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

extern "C" __global__ void __launch_bounds__(THREADS)
    gemm(const Half* a, const Half* b, float* d, int size, int k) {
  __shared__ __align__(16) Tile a_tile, b_tile;
  Copier a_copier(a, blockIdx.y, k), b_copier(b, blockIdx.x, k);
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int top = warp / 4 * 64, left = warp % 4 * 32;
  float sums[4][4][4] = {};
#pragma unroll 1
  for (int done = 0; done < k; done += STEP) {
    a_copier.next(a_tile), b_copier.next(b_tile);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < STEP; step += 16) {
      unsigned rows[4][4], columns[2][4];
#pragma unroll
      for (int i = 0; i < 4; i++)
        load(rows[i], &a_tile[top + 16 * i + lane % 16][step + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 2; j++)
        load(columns[j], &b_tile[left + 16 * j + lane / 16 * 8 + lane % 8][step + (lane & 8)]);
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) multiply(sums[i][j], rows[i], &columns[j / 2][j % 2 * 2]);
    }
    __syncthreads();
  }
  d += size_t(blockIdx.y * TILE + top + lane / 4) * size + blockIdx.x * TILE + left + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 4; j++)
#pragma unroll
      for (int r = 0; r < 4; r++) d[(16 * i + r / 2 * 8) * size + 8 * j + r % 2] = sums[i][j][r];
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

int main(int argc, char** argv) {
  Problem p(argc, argv);
  float* d = on_device(p.d);
  gemm<<<dim3(p.size / TILE, p.size / TILE), THREADS>>>(on_device(p.a), on_device(p.b), d, p.size,
                                                        p.k);
  cudaMemcpy(p.d.data(), d, p.d.size() * sizeof(float), cudaMemcpyDeviceToHost);
  return p.verdict();
}
