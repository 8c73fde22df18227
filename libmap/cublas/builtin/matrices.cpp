// Launches the matrix routines.
#include <utility>

#include "launching.h"

namespace kermes::cublas::builtin {
namespace {

View transposed(View view) {
  std::swap(view.down, view.across);
  return view;
}

View matrix(Operand A, cublasOperation_t operation = CUBLAS_OP_N) {
  View view = {A.data, 0, 1, A.step, A.stride, A.indirect, operation == CUBLAS_OP_C};
  return operation == CUBLAS_OP_N ? view : transposed(view);
}

View upside_down(View view, int64_t rows) {
  view.first += (rows - 1) * view.down;
  view.down = -view.down;
  return view;
}

// Whether the kernels multiply A by B into C, with sums at least as precise as `alpha`.
bool can_multiply(Scalar alpha, Operand A, Operand B, Operand C) {
  if (A.type != B.type) return false;
  if (C.type == CUDA_R_32I) return A.type == CUDA_R_8I && alpha.type == CUDA_R_32I;
  if (A.type == CUDA_C_8I) return C.type == CUDA_C_32F && alpha.type == CUDA_C_32F;
  bool is_narrow = A.type == CUDA_R_16F || A.type == CUDA_R_16BF;
  if (A.type == C.type && are_floating(C))
    return alpha.type == C.type || (is_narrow && alpha.type == CUDA_R_32F);
  return (is_narrow || A.type == CUDA_R_8I) && C.type == CUDA_R_32F && alpha.type == CUDA_R_32F;
}

// The share of C that one block of a kernel takes at a time.
struct Kernel {
  const char *source, *name;
  int rows, columns;
};
constexpr Kernel GEMM = {"cublas/builtin/gemm.cu", "gemm", GEMM_TILE, GEMM_TILE};
constexpr Kernel GEMV = {"cublas/builtin/matrices.cu", "gemv", LANES, 1};
constexpr Kernel GER = {"cublas/builtin/matrices.cu", "ger", SUM_TILE, SUM_TILE};
constexpr Kernel GEAM = {"cublas/builtin/matrices.cu", "geam", SUM_TILE, SUM_TILE};
constexpr Kernel TRSM = {"cublas/builtin/trsm.cu", "trsm", 0, WARPS};  // whole columns

template <class... More>
Status run(Queue queue, Kernel kernel, cudaDataType input, cudaDataType output,
           const Problem& problem, More... more) {
  using libmap::blocks_for;
  dim3 grid(kernel.rows ? blocks_for(problem.m, kernel.rows) : 1,
            blocks_for(problem.n, kernel.columns), blocks_for(problem.batch, 1));
  return status_of(libmap::launch(unit(kernel.source, input, output), kernel.name,
                                  {grid, THREADS, queue.stream}, problem, more...));
}

Status rank_one(Queue queue, int64_t m, int64_t n, Scalar alpha, Operand x, Operand y, Operand A,
                bool conjugated) {
  if (!can_multiply(alpha, x, y, A)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  return run(
      queue, GER, x.type, A.type,
      {m, n, 1, 1, factor(queue, alpha), {}, vector(x, m), vector(y, n, conjugated), matrix(A)});
}

}  // namespace

Status gemv(Queue queue, cublasOperation_t trans, int64_t m, int64_t n, Scalar alpha, Operand A,
            Operand x, Scalar beta, Operand y, int64_t batch) {
  if (!can_multiply(alpha, A, x, y)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (m == 0 || n == 0 || batch == 0) return CUBLAS_STATUS_SUCCESS;
  if (trans != CUBLAS_OP_N) std::swap(m, n);
  return run(queue, GEMV, A.type, y.type,
             {m, 1, n, batch, factor(queue, alpha), factor(queue, beta), matrix(A, trans),
              vector(x, n), vector(y, m)});
}

Status ger(Queue queue, int64_t m, int64_t n, Scalar alpha, Operand x, Operand y, Operand A) {
  return rank_one(queue, m, n, alpha, x, y, A, false);
}

Status gerc(Queue queue, int64_t m, int64_t n, Scalar alpha, Operand x, Operand y, Operand A) {
  return rank_one(queue, m, n, alpha, x, y, A, true);
}

Status gemm(Queue queue, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            int64_t k, Scalar alpha, Operand A, Operand B, Scalar beta, Operand C, int64_t batch) {
  if (!can_multiply(alpha, A, B, C)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (m == 0 || n == 0 || batch == 0) return CUBLAS_STATUS_SUCCESS;
  // With no terms, not even an infinite alpha shows in the result.
  return run(queue, GEMM, A.type, C.type,
             {m, n, k, batch, k ? factor(queue, alpha) : Factor(), factor(queue, beta),
              matrix(A, transa), transposed(matrix(B, transb)), matrix(C)});
}

Status geam(Queue queue, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            Scalar alpha, Operand A, Scalar beta, Operand B, Operand C) {
  if (!can_multiply(alpha, A, B, C)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  return run(queue, GEAM, A.type, C.type,
             {m, n, 0, 1, factor(queue, alpha), factor(queue, beta), matrix(A, transa),
              matrix(B, transb), matrix(C)});
}

Status trsm(Queue queue, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
            cublasDiagType_t diag, int64_t m, int64_t n, Scalar alpha, Operand A, Operand B,
            int64_t batch) {
  if (!can_multiply(alpha, A, B, B)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (m == 0 || n == 0 || batch == 0) return CUBLAS_STATUS_SUCCESS;
  View triangle = matrix(A, trans), unknowns = matrix(B);
  bool is_lower = (uplo == CUBLAS_FILL_MODE_LOWER) == (trans == CUBLAS_OP_N);
  if (side == CUBLAS_SIDE_RIGHT) {  // X A = B is A' X' = B'
    triangle = transposed(triangle);
    unknowns = transposed(unknowns);
    std::swap(m, n);
    is_lower = !is_lower;
  }
  if (!is_lower) {  // number the equations and the unknowns backwards
    triangle = transposed(upside_down(transposed(upside_down(triangle, m)), m));
    unknowns = upside_down(unknowns, m);
  }
  return run(queue, TRSM, A.type, B.type,
             {m, n, m, batch, factor(queue, alpha), {}, triangle, {}, unknowns},
             diag == CUBLAS_DIAG_UNIT);
}

}  // namespace kermes::cublas::builtin
