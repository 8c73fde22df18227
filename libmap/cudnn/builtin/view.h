// Device code for reading, writing and reducing strided tensors.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "arguments.h"

namespace kermes::dnn::device {

// The type of the arithmetic. The host picks double if a tensor holds doubles, else float.
using Real = REAL;

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Where the element lies that comes `index`th when the last axis runs fastest.
__device__ inline long long offset_of(const View& view, unsigned index) {
  long long offset = 0;
#pragma unroll 1
  for (int axis = view.rank - 1; axis > 0; axis--) {
    offset += index % view.sizes[axis] * view.strides[axis];
    index /= view.sizes[axis];
  }
  return offset + index * view.strides[0];
}

__device__ inline Real load_at(const View& view, long long offset) {
  if (sizeof(Real) == sizeof(double) && view.element == Element::f64)
    return static_cast<const double*>(view.data)[offset];
  if (view.element == Element::f32) return static_cast<const float*>(view.data)[offset];
  if (view.element == Element::f16) return __half2float(static_cast<__half*>(view.data)[offset]);
  return __bfloat162float(static_cast<__nv_bfloat16*>(view.data)[offset]);
}

__device__ inline void store_at(const View& view, long long offset, Real value) {
  if (sizeof(Real) == sizeof(double) && view.element == Element::f64)
    static_cast<double*>(view.data)[offset] = value;
  else if (view.element == Element::f32)
    static_cast<float*>(view.data)[offset] = value;
  else if (view.element == Element::f16)
    static_cast<__half*>(view.data)[offset] = __half(value);
  else
    static_cast<__nv_bfloat16*>(view.data)[offset] = __nv_bfloat16(value);
}

__device__ inline void blend_at(const View& view, long long offset, Real value, Blend blend) {
  value *= Real(blend.alpha);
  if (blend.beta != 0) value += Real(blend.beta) * load_at(view, offset);
  store_at(view, offset, value);
}

__device__ inline Real load(const View& view, unsigned index) {
  return load_at(view, offset_of(view, index));
}

__device__ inline void store(const View& view, unsigned index, Real value, Blend blend = {1, 0}) {
  blend_at(view, offset_of(view, index), value, blend);
}

// The threads that share a row. Those past the last row get an empty one, so that the whole block
// can take part in each reduction.
struct Team {
  __device__ explicit Team(const Rows& rows) : width(rows.width) {
    row = blockIdx.x * (kBlockSize / width) + threadIdx.x / width;
    const unsigned member = threadIdx.x % width;
    has_row = row < rows.count;
    leads = has_row && member == 0;
    begin = has_row ? row * rows.length + member : 0;
    end = has_row ? (row + 1) * rows.length : 0;
  }

  // Calls `visit` with the index of each element in this thread's share of the row.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
#pragma unroll 1
    for (unsigned index = begin; index < end; index += width) visit(index);
  }

  // Combines one value from each member, in a fixed order, and gives all of them the result.
  template <class Combine>
  __device__ Real reduce(Real value, Combine combine) const {
    for (unsigned distance = min(width, 32u) / 2; distance; distance /= 2)
      value = combine(value, __shfl_xor_sync(~0u, value, distance));
    if (width <= 32) return value;
    __shared__ Real of_warp[kBlockSize / 32];
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < kBlockSize / 32; warp++) value = combine(value, of_warp[warp]);
    return value;
  }

  __device__ Real add_up(Real value) const {
    return reduce(value, [](Real a, Real b) { return a + b; });
  }

  // The sum of `term(index)` over the row.
  template <class Term>
  __device__ Real sum(Term term) const {
    Real total = 0;
    for_each([&](unsigned index) { total += term(index); });
    return add_up(total);
  }

  unsigned width, row, begin, end;
  bool has_row, leads;
};

}  // namespace kermes::dnn::device
