// C = alpha A B + beta C. A block makes a square of C, from slices of A and B in shared memory, and
// each of its threads keeps 4 by 4 sums in registers.
#include "elements.cuh"

namespace {

constexpr int DEPTH = 16;  // terms in a slice
constexpr int SIDE = 16;   // the threads form a square
constexpr int EACH = GEMM_TILE / SIDE;
using Slice = Value[DEPTH][GEMM_TILE + 1];  // the padding spreads a column over the banks

// Copies the part of a `rows` by `terms` matrix that starts at (row, term), with zeros beyond it.
__device__ void fetch(Slice& slice, const Input& matrix, int64_t row, int64_t rows, int64_t term,
                      int64_t terms) {
  for (int item = threadIdx.x; item < DEPTH * GEMM_TILE; item += THREADS) {
    int i = matrix.is_column_major() ? item % GEMM_TILE : item / DEPTH;
    int j = matrix.is_column_major() ? item / GEMM_TILE : item % DEPTH;
    slice[j][i] = row + i < rows && term + j < terms ? matrix(row + i, term + j) : Value();
  }
}

__device__ void multiply_square(const Problem& p, int64_t member, int64_t row, int64_t column) {
  __shared__ Slice left, right;
  const Value alpha = read(p.alpha), beta = read(p.beta);
  const int64_t terms = is_zero(alpha) ? 0 : p.k;
  const Input A(p.A, member, terms), B(p.B, member, terms);
  const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;

  Value sums[EACH][EACH] = {};
  for (int64_t term = 0; term < terms; term += DEPTH) {
    fetch(left, A, row, p.m, term, terms);
    fetch(right, B, column, p.n, term, terms);
    __syncthreads();
#pragma unroll 2
    for (int t = 0; t < DEPTH; ++t)
      for (int i = 0; i < EACH; ++i)
        for (int j = 0; j < EACH; ++j)
          sums[i][j] = sums[i][j] + left[t][x + i * SIDE] * right[t][y + j * SIDE];
    __syncthreads();
  }

  const Output C(p.C, member);
#pragma unroll
  for (int item = 0; item < EACH * EACH; ++item) {
    const int64_t i = row + x + item % EACH * SIDE, j = column + y + item / EACH * SIDE;
    if (i < p.m && j < p.n) accumulate(C, i, j, alpha * sums[item % EACH][item / EACH], beta);
  }
}

}  // namespace

// `B` is given transposed, so that it has the same shape as `A`.
KERNEL gemm(Problem p) {
  FOR_BLOCK(member, z, p.batch, 1) {
    FOR_BLOCK(column, y, p.n, GEMM_TILE) {
      FOR_BLOCK(row, x, p.m, GEMM_TILE) multiply_square(p, member, row, column);
    }
  }
}
