/* The C interface of cuBLAS. Programs include cublas_v2.h. */
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include <stddef.h>
#include <stdint.h>

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "kermes/cublas_types.h"

#define CUBLASWINAPI
#define CUBLASAPI

#ifdef __cplusplus
extern "C" {
#endif

#include "kermes/cublas_helpers.h"
#include "kermes/cublas_routines.h"

#ifdef __cplusplus
}

extern "C++" {
/* Before CUDA 11, a product's compute type was a cudaDataType. */
static inline cublasStatus_t cublasMigrateComputeType(cublasHandle_t handle, cudaDataType type,
                                                      cublasComputeType_t* compute) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (type == CUDA_R_16F)
    *compute = CUBLAS_COMPUTE_16F;
  else if (type == CUDA_R_32I)
    *compute = CUBLAS_COMPUTE_32I;
  else if (type == CUDA_R_32F || type == CUDA_C_32F)
    *compute = CUBLAS_COMPUTE_32F;
  else if (type == CUDA_R_64F || type == CUDA_C_64F)
    *compute = CUBLAS_COMPUTE_64F;
  else
    return CUBLAS_STATUS_NOT_SUPPORTED;
  return CUBLAS_STATUS_SUCCESS;
}

#define __KERMES_OLD_GEMM(name, parameters, ...)                                                   \
  static inline cublasStatus_t name(                                                               \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,     \
      int k, const void* alpha, parameters, cudaDataType type, cublasGemmAlgo_t algo) {            \
    cublasComputeType_t compute;                                                                   \
    if (cublasStatus_t failure = cublasMigrateComputeType(handle, type, &compute)) return failure; \
    return name(handle, transa, transb, m, n, k, alpha, __VA_ARGS__, compute, algo);               \
  }
#define __KERMES_LIST(...) __VA_ARGS__

__KERMES_OLD_GEMM(cublasGemmEx,
                  __KERMES_LIST(const void* A, cudaDataType a, int lda, const void* B,
                                cudaDataType b, int ldb, const void* beta, void* C, cudaDataType c,
                                int ldc),
                  A, a, lda, B, b, ldb, beta, C, c, ldc)
__KERMES_OLD_GEMM(cublasGemmBatchedEx,
                  __KERMES_LIST(const void* const* A, cudaDataType a, int lda, const void* const* B,
                                cudaDataType b, int ldb, const void* beta, void* const* C,
                                cudaDataType c, int ldc, int count),
                  A, a, lda, B, b, ldb, beta, C, c, ldc, count)
__KERMES_OLD_GEMM(cublasGemmStridedBatchedEx,
                  __KERMES_LIST(const void* A, cudaDataType a, int lda, long long strideA,
                                const void* B, cudaDataType b, int ldb, long long strideB,
                                const void* beta, void* C, cudaDataType c, int ldc,
                                long long strideC, int count),
                  A, a, lda, strideA, B, b, ldb, strideB, beta, C, c, ldc, strideC, count)

#undef __KERMES_LIST
#undef __KERMES_OLD_GEMM
}
#endif

#endif
