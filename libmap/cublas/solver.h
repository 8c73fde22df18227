// Batched factorisations, on rocSOLVER. Only the enums have been checked.
//
// Pivots count from 1. `info` is a device array in getrf, getri and matinv. Elsewhere it is one int
// on the host: 0, or minus the position of a bad argument.
#pragma once

#include "handle.h"

namespace kermes::cublas::solver {

Status getrf(Call call, int n, Operand A, int* pivots, int* info, int batch);
Status getri(Call call, int n, Operand A, const int* pivots, Operand C, int* info, int batch);
Status matinv(Call call, int n, Operand A, Operand C, int* info, int batch);
Status getrs(Call call, cublasOperation_t trans, int n, int nrhs, Operand A, const int* pivots,
             Operand B, int* info, int batch);
Status geqrf(Call call, int m, int n, Operand A, Operand tau, int* info, int batch);
Status gels(Call call, cublasOperation_t trans, int m, int n, int nrhs, Operand A, Operand C,
            int* info, int* ranks, int batch);

}  // namespace kermes::cublas::solver
