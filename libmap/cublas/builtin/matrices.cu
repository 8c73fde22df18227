// The matrix routines that read each element once.
#include "elements.cuh"

namespace {

// Calls `visit` with each position in C. Blocks take squares, which suit transposed operands too.
template <class Visit>
__device__ void for_each_element(const Problem& p, Visit visit) {
  FOR_BLOCK(column, y, p.n, SUM_TILE) {
    FOR_BLOCK(row, x, p.m, SUM_TILE) {
      const int64_t i = row + threadIdx.x % SUM_TILE, j = column + threadIdx.x / SUM_TILE;
      if (i < p.m && j < p.n) visit(i, j);
    }
  }
}

// Makes LANES elements of a product, each from WARPS interleaved shares of its terms.
__device__ void multiply_rows(const Problem& p, int64_t member, int64_t row) {
  __shared__ Value shares[WARPS][LANES];
  const Value alpha = read(p.alpha);
  const bool is_needed = !is_zero(alpha);
  const Input A(p.A, member, is_needed), x(p.B, member, is_needed);
  const int i = A.is_column_major() ? threadIdx.x % LANES : threadIdx.x / WARPS;
  const int share = A.is_column_major() ? threadIdx.x / LANES : threadIdx.x % WARPS;

  Value sum = {};
  if (is_needed && row + i < p.m)
    for (int64_t term = share; term < p.k; term += WARPS) sum = sum + A(row + i, term) * x(term);
  shares[share][i] = sum;
  __syncthreads();
  if (share == 0 && row + i < p.m) {
    for (int other = 1; other < WARPS; ++other) sum = sum + shares[other][i];
    accumulate(Output(p.C, member), row + i, 0, alpha * sum, read(p.beta));
  }
  __syncthreads();
}

}  // namespace

// C = alpha A B + beta C, where B and C are vectors.
KERNEL gemv(Problem p) {
  FOR_BLOCK(member, z, p.batch, 1) { FOR_BLOCK(row, x, p.m, LANES) multiply_rows(p, member, row); }
}

// C += alpha A B', where A and B are vectors.
KERNEL ger(Problem p) {
  const Value alpha = read(p.alpha);
  if (is_zero(alpha)) return;
  const Input x(p.A), y(p.B);
  const Output C(p.C);
  for_each_element(p, [&](int64_t i, int64_t j) { C.at(i, j) = C(i, j) + x(i) * (alpha * y(j)); });
}

// C = alpha A + beta B.
KERNEL geam(Problem p) {
  const Value alpha = read(p.alpha), beta = read(p.beta);
  const Input A(p.A), B(p.B);
  const Output C(p.C);
  for_each_element(p, [&](int64_t i, int64_t j) {
    const Value first = is_zero(alpha) ? Value() : alpha * A(i, j);
    C.at(i, j) = is_zero(beta) ? first : first + beta * B(i, j);
  });
}
