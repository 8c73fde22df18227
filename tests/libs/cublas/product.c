/* A C program, and a C++ one, that multiplies two matrices. */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>

int main(void) {
  float a[] = {1, 2, 3, 4}, c[4], one = 1, zero = 0, *there;
  cublasHandle_t handle;
  if (cudaMalloc((void**)&there, 2 * sizeof a) || cublasCreate(&handle)) return 1;
  if (cublasSetVector(4, sizeof(float), a, 1, there, 1)) return 2;
#ifdef __cplusplus
  if (cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &one, there, CUDA_R_32F, 2, there,
                   CUDA_R_32F, 2, &zero, there + 4, CUDA_R_32F, 2, CUDA_R_32F, CUBLAS_GEMM_DEFAULT))
    return 3;
#else
  if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &one, there, 2, there, 2, &zero,
                  there + 4, 2))
    return 3;
#endif
  if (cublasGetVector(4, sizeof(float), there + 4, 1, c, 1) || cublasDestroy(handle)) return 4;
  puts(c[0] == 10 && c[1] == 14 && c[2] == 14 && c[3] == 20 ? "PASS" : "FAIL");
  return 0;
}
