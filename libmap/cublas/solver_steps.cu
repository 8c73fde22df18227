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
