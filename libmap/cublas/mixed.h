// The Ex routines, whose types are arguments. Sizes and enums have been checked.
//
// What rocBLAS lacks, and sizes beyond 32 bits, go to the built-in kernels.
#pragma once

#include "handle.h"

namespace kermes::cublas::mixed {

using Type = cudaDataType;

// Says that these types have no kernel, and returns CUBLAS_STATUS_NOT_SUPPORTED.
Status refuse_types(Call call);

// Only for a type that has been accepted.
inline rocblas_datatype theirs(Type type) { return *to_rocblas_datatype(type); }

Status axpy(Call call, int64_t n, Scalar alpha, Operand x, Operand y, Type execution);
Status dot(Call call, int64_t n, Operand x, Operand y, Scalar result, Type execution);
Status dotc(Call call, int64_t n, Operand x, Operand y, Scalar result, Type execution);
Status nrm2(Call call, int64_t n, Operand x, Scalar result, Type execution);
Status asum(Call call, int64_t n, Operand x, Scalar result, Type execution);
Status scal(Call call, int64_t n, Scalar alpha, Operand x, Type execution);
Status copy(Call call, int64_t n, Operand x, Operand y);
Status swap(Call call, int64_t n, Operand x, Operand y);
Status iamax(Call call, int64_t n, Operand x, Scalar result);
Status iamin(Call call, int64_t n, Operand x, Scalar result);
Status rot(Call call, int64_t n, Operand x, Operand y, void* c, Scalar s, Type execution);
Status rotm(Call call, int64_t n, Operand x, Operand y, Scalar param, Type execution);
Status rotg(Call call, void* a, Scalar b, void* c, Scalar s, Type execution);
Status rotmg(Call call, Scalar d1, Scalar d2, Scalar x1, Scalar y1, Scalar param, Type execution);

Status gemm(Call call, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            int64_t k, Scalar alpha, Operand A, Operand B, Scalar beta, Operand C,
            int64_t batch = 1);
Status gemm(Call call, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            int64_t k, void* alpha, Operand A, Operand B, void* beta, Operand C, int64_t batch,
            cublasComputeType_t compute, cublasGemmAlgo_t algo);
inline Status gemm(Call call, cublasOperation_t transa, cublasOperation_t transb, int64_t m,
                   int64_t n, int64_t k, void* alpha, Operand A, Operand B, void* beta, Operand C,
                   cublasComputeType_t compute, cublasGemmAlgo_t algo) {
  return gemm(call, transa, transb, m, n, k, alpha, A, B, beta, C, 1, compute, algo);
}

Status syrk(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int64_t n, int64_t k,
            Scalar alpha, Operand A, Scalar beta, Operand C);
Status herk(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int64_t n, int64_t k,
            Scalar alpha, Operand A, Scalar beta, Operand C);

}  // namespace kermes::cublas::mixed
