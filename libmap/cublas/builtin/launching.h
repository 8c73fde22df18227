// From the operands of a routine to the unit and the arguments of its kernel.
#pragma once

#include "../builtin.h"
#include "arguments.h"
#include "kernels.h"

namespace kermes::cublas::builtin {

struct Element {
  cudaDataType type;
  const char* name;  // in elements.cuh
  int bytes;
  bool is_floating;
};

// Null for a type that no kernel stores.
inline const Element* element(cudaDataType type) {
  static constexpr Element ELEMENTS[] = {
      {CUDA_R_16F, "R_16F", 2, true},  {CUDA_R_16BF, "R_16BF", 2, true},
      {CUDA_R_32F, "R_32F", 4, true},  {CUDA_R_64F, "R_64F", 8, true},
      {CUDA_C_32F, "C_32F", 8, true},  {CUDA_C_64F, "C_64F", 16, true},
      {CUDA_R_8I, "R_8I", 1, false},   {CUDA_C_8I, "C_8I", 2, false},
      {CUDA_R_32I, "R_32I", 4, false}, {CUDA_R_64I, "R_64I", 8, false},
  };
  for (const Element& known : ELEMENTS)
    if (known.type == type) return &known;
  return nullptr;
}

// Whether each operand or scalar has a floating-point type.
template <class... Typed>
bool are_floating(Typed... typed) {
  return (... && (element(typed.type) && element(typed.type)->is_floating));
}

inline libmap::Unit unit(const char* source, cudaDataType input, cudaDataType output) {
  return {source,
          std::string("INPUT=") + element(input)->name + " OUTPUT=" + element(output)->name};
}

inline Status status_of(cudaError_t status) {
  if (status == cudaSuccess) return CUBLAS_STATUS_SUCCESS;
  if (status == cudaErrorJitCompilerNotFound) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (status == cudaErrorMemoryAllocation) return CUBLAS_STATUS_ALLOC_FAILED;
  return CUBLAS_STATUS_EXECUTION_FAILED;
}

inline Place place(Scalar scalar) { return {scalar.data, scalar.type}; }

// A scalar in host memory is read now, since the caller may change it on return.
inline Factor factor(Queue queue, Scalar scalar) {
  if (queue.scalars_on_device) return {place(scalar), {}};
  return {{nullptr, scalar.type}, place(scalar).load()};
}

inline View vector(Operand x, int64_t n, bool conjugated = false) {
  return {x.data, x.step < 0 ? (1 - n) * x.step : 0, x.step, 0, x.stride, x.indirect, conjugated};
}

}  // namespace kermes::cublas::builtin
