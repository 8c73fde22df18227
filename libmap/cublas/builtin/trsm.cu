// Solves A X = alpha C in place, where A is lower triangular. The host turns the other cases into
// this one. Each warp solves one column, LANES rows at a time, and the block shares squares of A.
#include "elements.cuh"

namespace {

using Square = Value[LANES][LANES + 1];  // the padding spreads a row over the banks

// Copies the square at (row, column), but nothing that lies above the diagonal or is implied.
__device__ void fetch(Square& square, const Input& A, int64_t size, int64_t row, int64_t column,
                      bool is_unit) {
  for (int item = threadIdx.x; item < LANES * LANES; item += THREADS) {
    const int i = A.is_column_major() ? item % LANES : item / LANES;
    const int j = A.is_column_major() ? item / LANES : item % LANES;
    const bool is_stored = row + i < size && column + j + is_unit <= row + i;
    square[j][i] = is_stored ? A(row + i, column + j) : Value();
  }
}

__device__ void solve_columns(const Problem& p, int64_t member, int64_t first, bool is_unit) {
  __shared__ Square square;
  __shared__ Value solved[WARPS][LANES];
  const Value alpha = read(p.alpha);
  const Input A(p.A, member, !is_zero(alpha));
  const Output X(p.C, member);
  const int lane = threadIdx.x % LANES, warp = threadIdx.x / LANES;
  const int64_t column = first + warp;

  for (int64_t row = 0; row < p.m; row += LANES) {
    const bool is_inside = row + lane < p.m && column < p.n;
    if (is_zero(alpha)) {
      if (is_inside) X.at(row + lane, column) = Value();
      continue;
    }
    Value rest = is_inside ? alpha * X(row + lane, column) : Value();
    // A thread reads back only what it has stored itself.
    for (int64_t done = 0; done < row; done += LANES) {
      fetch(square, A, p.m, row, done, is_unit);
      solved[warp][lane] = column < p.n ? X(done + lane, column) : Value();
      __syncthreads();
#pragma unroll 4
      for (int j = 0; j < LANES; ++j) rest = rest - square[j][lane] * solved[warp][j];
      __syncthreads();
    }
    fetch(square, A, p.m, row, row, is_unit);
    __syncthreads();
#pragma unroll 1
    for (int j = 0; j < LANES && row + j < p.m; ++j) {
      if (lane == j) solved[warp][j] = rest = is_unit ? rest : rest / square[j][j];
      __syncwarp();
      if (lane > j) rest = rest - square[j][lane] * solved[warp][j];
    }
    if (is_inside) X.at(row + lane, column) = rest;
    __syncthreads();
  }
}

}  // namespace

KERNEL trsm(Problem p, bool is_unit) {
  FOR_BLOCK(member, z, p.batch, 1) {
    FOR_BLOCK(first, y, p.n, WARPS) solve_columns(p, member, first, is_unit);
  }
}
