// What the host passes to the kernels. Both sides include this.
#pragma once

#include <cstdint>

#include "cuda_bf16.h"
#include "library_types.h"

#define BOTH_SIDES __host__ __device__ inline

namespace kermes::cublas::builtin {

// Holds a scalar of any type exactly.
struct Number {
  double re, im = 0;
};

// Scalars are few, so their types are told apart at run time, and multiply no kernels.
struct Place {
  void* data;
  cudaDataType type;

  template <class T>
  BOTH_SIDES T& as(int index) const {
    return static_cast<T*>(data)[index];
  }

  BOTH_SIDES bool is_complex() const { return type == CUDA_C_32F || type == CUDA_C_64F; }

  BOTH_SIDES Number load(int index = 0) const {
    if (type == CUDA_R_16F) return {__half2float(as<__half>(index))};
    if (type == CUDA_R_16BF) return {__bfloat162float(as<__nv_bfloat16>(index))};
    if (type == CUDA_R_32I) return {double(as<int>(index))};
    if (type == CUDA_R_32F || type == CUDA_C_32F)
      return {as<float>(index), is_complex() ? as<float>(index + 1) : 0};
    return {as<double>(index), is_complex() ? as<double>(index + 1) : 0};
  }

  BOTH_SIDES void store(Number value, int index = 0) const {
    store_part(value.re, index);
    if (is_complex()) store_part(value.im, index + 1);
  }

 private:
  BOTH_SIDES void store_part(double part, int index) const {
    if (type == CUDA_R_16F)
      as<__half>(index) = __double2half(part);
    else if (type == CUDA_R_16BF)
      as<__nv_bfloat16>(index) = __double2bfloat16(part);
    else if (type == CUDA_R_32I)
      as<int>(index) = int(part);
    else if (type == CUDA_R_64I)
      as<int64_t>(index) = int64_t(part);
    else if (type == CUDA_R_32F || type == CUDA_C_32F)
      as<float>(index) = float(part);
    else
      as<double>(index) = part;
  }
};

// A value that the host has read, or else the place from which the kernel reads it.
struct Factor {
  Place place;
  Number value;

  BOTH_SIDES Number get() const { return place.data ? place.load() : value; }
};

// Element (i, j) is `first + i * down + j * across` elements into a member of the batch. The steps
// express transposition, and reversal too. A vector is a single column.
struct View {
  void* data;
  int64_t first, down, across, stride;
  bool indirect, conjugated;
};

constexpr int THREADS = 256;  // in every block
constexpr int LANES = 32, WARPS = THREADS / LANES;
constexpr int GEMM_TILE = 64;  // the side of a block's square of results
constexpr int SUM_TILE = 16;   // the same, for geam and ger

// For vectors.cu. rot has c and s as its factors, and rotm its five parameters.
struct Update {
  int64_t n;
  View x, y;
  Factor factors[5];
};

// For reductions.cu. Several blocks leave their totals in `partials`. Then one block, which is
// given their number, combines them. The order is fixed, so results can be repeated.
struct Reduction {
  int64_t n;
  View x, y;
  void* partials;
  int partial_count;
  Place result;
};
constexpr int MOST_PARTIALS = 1024, PARTIAL_BYTES = 32;

// For the matrix kernels. C is m by n, and a product has k terms.
struct Problem {
  int64_t m, n, k, batch;
  Factor alpha, beta;
  View A, B, C;
};

}  // namespace kermes::cublas::builtin
