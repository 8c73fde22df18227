// What cuBLAS's factorisations do beyond rocSOLVER's. A block takes one matrix at a time.
#include "solver_steps.h"

using kermes::cublas::solver::Step;

// Makes each of `to` the identity, and each of `numbers` the first zero on the diagonal of `from`.
extern "C" __global__ void start_inverse(Step step) {
  long long rows = step.n * step.parts;
  for (long long member = blockIdx.x; member < step.batch; member += gridDim.x) {
    REAL* to = static_cast<REAL* const*>(step.to)[member];
    for (long long i = threadIdx.x; i < rows * step.n; i += blockDim.x)
      to[i / rows * step.to_step * step.parts + i % rows] = i % rows == i / rows * step.parts;
    if (threadIdx.x != 0) continue;
    const REAL* from = static_cast<const REAL* const*>(step.from)[member];
    step.numbers[member] = 0;
    for (int i = step.n - 1; i >= 0; --i) {
      const REAL* pivot = from + i * (step.from_step + 1LL) * step.parts;
      if (pivot[0] == 0 && pivot[step.parts - 1] == 0) step.numbers[member] = i + 1;
    }
  }
}

// Copies `from` into `memory` without padding, and points `to` at the copies.
extern "C" __global__ void copy_matrices(Step step) {
  long long rows = step.n * step.parts, size = rows * step.n;
  for (long long member = blockIdx.x; member < step.batch; member += gridDim.x) {
    const REAL* from = static_cast<const REAL* const*>(step.from)[member];
    REAL* copy = static_cast<REAL*>(step.memory) + member * size;
    for (long long i = threadIdx.x; i < size; i += blockDim.x)
      copy[i] = from[i / rows * step.from_step * step.parts + i % rows];
    if (threadIdx.x == 0) static_cast<REAL**>(step.to)[member] = copy;
  }
}

// Fills `numbers` with pivots that exchange no rows.
extern "C" __global__ void keep_rows(Step step) {
  for (long long member = blockIdx.x; member < step.batch; member += gridDim.x)
    for (int i = threadIdx.x; i < step.n; i += blockDim.x)
      step.numbers[member * step.n + i] = i + 1;
}

namespace {

struct Number {
  REAL real, imaginary;
};

struct Matrix {
  REAL* data;
  long long step;
  int parts;

  __device__ Number get(int row, int column) const {
    const REAL* at = data + (row + column * step) * parts;
    return {at[0], parts == 2 ? at[1] : 0};
  }
  __device__ void set(int row, int column, Number value) const {
    REAL* at = data + (row + column * step) * parts;
    at[0] = value.real;
    if (parts == 2) at[1] = value.imaginary;
  }
};

__device__ REAL size_of(Number a) { return fabs(a.real) + fabs(a.imaginary); }

__device__ Number times(Number a, Number b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// The divisor is scaled first, or its square could overflow.
__device__ Number divided(Number a, Number b) {
  REAL size = size_of(b);
  Number unit = {b.real / size, -b.imaginary / size}, top = times(a, unit);
  REAL bottom = size * (unit.real * unit.real + unit.imaginary * unit.imaginary);
  return {top.real / bottom, top.imaginary / bottom};
}

// Brings the largest of column `k`, from the diagonal down, onto the diagonal. Returns its row.
__device__ int exchange_rows(Matrix A, int n, int k) {
  int best = k;
  for (int row = k + 1; row < n; ++row)
    if (size_of(A.get(row, k)) > size_of(A.get(best, k))) best = row;
  __syncthreads();
  for (int column = threadIdx.x; column < n; column += blockDim.x) {
    Number kept = A.get(k, column);
    A.set(k, column, A.get(best, column));
    A.set(best, column, kept);
  }
  __syncthreads();
  return best;
}

__device__ void eliminate(Matrix A, int n, int k) {
  for (int row = k + 1 + threadIdx.x; row < n; row += blockDim.x) {
    Number factor = divided(A.get(row, k), A.get(k, k));
    A.set(row, k, factor);
    for (int column = k + 1; column < n; ++column) {
      Number old = A.get(row, column), part = times(factor, A.get(k, column));
      A.set(row, column, {old.real - part.real, old.imaginary - part.imaginary});
    }
  }
}

}  // namespace

// Replaces each of `to` by its LU factors. `memory` gets the pivots, and `numbers` the first zero.
extern "C" __global__ void factorise(Step step) {
  for (long long member = blockIdx.x; member < step.batch; member += gridDim.x) {
    Matrix A = {static_cast<REAL* const*>(step.to)[member], step.to_step, step.parts};
    int* pivots = static_cast<int*>(step.memory) + member * step.n;
    int first_zero = 0;
    for (int k = 0; k < step.n; ++k) {
      int row = exchange_rows(A, step.n, k);
      if (threadIdx.x == 0) pivots[k] = row + 1;
      if (size_of(A.get(k, k)) != 0)
        eliminate(A, step.n, k);
      else if (!first_zero)
        first_zero = k + 1;
      __syncthreads();
    }
    if (threadIdx.x == 0) step.numbers[member] = first_zero;
  }
}
