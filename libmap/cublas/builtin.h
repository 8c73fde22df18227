// The core of cuBLAS on kermes's own kernels, for when rocBLAS cannot run.
//
// The arguments are valid: sizes are not negative, enums are known, leading dimensions are large
// enough. Sizes may be zero. A combination of types that has no kernel returns NOT_SUPPORTED.
// A result in host memory is there on return. Nothing that a zero factor scales is read.
#pragma once

#include "operands.h"

namespace kermes::cublas::builtin {

using Status = cublasStatus_t;

// With an increment of 0 or less, these do nothing or give 0.
Status scal(Queue queue, int64_t n, Scalar alpha, Operand x);
Status asum(Queue queue, int64_t n, Operand x, Scalar result);
Status nrm2(Queue queue, int64_t n, Operand x, Scalar result);
// The result counts from 1, and is CUDA_R_32I or CUDA_R_64I.
Status amax(Queue queue, int64_t n, Operand x, Scalar result);
Status amin(Queue queue, int64_t n, Operand x, Scalar result);

Status axpy(Queue queue, int64_t n, Scalar alpha, Operand x, Operand y);
Status copy(Queue queue, int64_t n, Operand x, Operand y);
Status swap(Queue queue, int64_t n, Operand x, Operand y);
Status dot(Queue queue, int64_t n, Operand x, Operand y, Scalar result);
Status dotc(Queue queue, int64_t n, Operand x, Operand y, Scalar result);

Status rot(Queue queue, int64_t n, Operand x, Operand y, Scalar c, Scalar s);
Status rotm(Queue queue, int64_t n, Operand x, Operand y, Scalar param);
Status rotg(Queue queue, Scalar a, Scalar b, Scalar c, Scalar s);
Status rotmg(Queue queue, Scalar d1, Scalar d2, Scalar x1, Scalar y1, Scalar param);

Status gemv(Queue queue, cublasOperation_t trans, int64_t m, int64_t n, Scalar alpha, Operand A,
            Operand x, Scalar beta, Operand y, int64_t batch = 1);
Status ger(Queue queue, int64_t m, int64_t n, Scalar alpha, Operand x, Operand y, Operand A);
Status gerc(Queue queue, int64_t m, int64_t n, Scalar alpha, Operand x, Operand y, Operand A);

// The type of `alpha` is that of `beta`, and the least in which the products are summed.
Status gemm(Queue queue, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            int64_t k, Scalar alpha, Operand A, Operand B, Scalar beta, Operand C,
            int64_t batch = 1);
// C may be A or B, if that is not transposed and has the same leading dimension.
Status geam(Queue queue, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
            Scalar alpha, Operand A, Scalar beta, Operand B, Operand C);
Status trsm(Queue queue, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
            cublasDiagType_t diag, int64_t m, int64_t n, Scalar alpha, Operand A, Operand B,
            int64_t batch = 1);

}  // namespace kermes::cublas::builtin
