// Copies of vectors and matrices between the host and the device.
#include <optional>

#include "bodies.h"
#include "cuda_runtime_api.h"

namespace kermes::cublas {
namespace {

// Without a stream, the copy blocks.
cublasStatus_t copy(int64_t m, int64_t n, int64_t size, const void* A, int64_t lda, void* B,
                    int64_t ldb, std::optional<cudaStream_t> stream = {}) {
  if (m < 0 || n < 0 || size <= 0 || lda <= 0 || ldb <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  if (n > 1 && (lda < m || ldb < m)) return CUBLAS_STATUS_INVALID_VALUE;
  auto kind = cudaMemcpyDefault;
  cudaError_t status;
  if (n == 1 || (lda == m && ldb == m)) {
    size_t bytes = m * n * size;
    status = stream ? cudaMemcpyAsync(B, A, bytes, kind, *stream) : cudaMemcpy(B, A, bytes, kind);
  } else if (stream) {
    status = cudaMemcpy2DAsync(B, ldb * size, A, lda * size, m * size, n, kind, *stream);
  } else {
    status = cudaMemcpy2D(B, ldb * size, A, lda * size, m * size, n, kind);
  }
  return status ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// A vector is a matrix of one row.
#define COPIES(way, width, Int)                                                                   \
  cublasStatus_t api::way##Vector##width(Int n, Int size, const void* x, Int incx, void* y,       \
                                         Int incy) {                                              \
    return copy(1, n, size, x, incx, y, incy);                                                    \
  }                                                                                               \
  cublasStatus_t api::way##VectorAsync##width(Int n, Int size, const void* x, Int incx, void* y,  \
                                              Int incy, cudaStream_t stream) {                    \
    return copy(1, n, size, x, incx, y, incy, stream);                                            \
  }                                                                                               \
  cublasStatus_t api::way##Matrix##width(Int m, Int n, Int size, const void* A, Int lda, void* B, \
                                         Int ldb) {                                               \
    return copy(m, n, size, A, lda, B, ldb);                                                      \
  }                                                                                               \
  cublasStatus_t api::way##MatrixAsync##width(Int m, Int n, Int size, const void* A, Int lda,     \
                                              void* B, Int ldb, cudaStream_t stream) {            \
    return copy(m, n, size, A, lda, B, ldb, stream);                                              \
  }

COPIES(Set, , int)
COPIES(Get, , int)
COPIES(Set, _64, int64_t)
COPIES(Get, _64, int64_t)

}  // namespace kermes::cublas
