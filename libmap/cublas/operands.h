// The arguments of a routine, grouped so that one function serves every type and batching.
#pragma once

#include <cstdint>

#include "kermes/cublas_types.h"

namespace kermes::cublas {

// A factor or a result. The handle's pointer mode says whether it is in host or device memory.
struct Scalar {
  void* data;
  cudaDataType type;
};

// A vector or a column-major matrix in device memory, or a batch of them.
struct Operand {
  void* data;
  cudaDataType type;
  // A vector's increment or a matrix's leading dimension. With a negative increment, `data` is
  // still the lowest address, and so holds the last element.
  int64_t step;
  int64_t stride = 0;     // elements from one member of a batch to the next
  bool indirect = false;  // `data` is a device array with a pointer to each member
};

namespace builtin {
class Scratch;
}

// What a routine needs of the handle.
struct Queue {
  cudaStream_t stream;
  bool scalars_on_device;
  builtin::Scratch* scratch;
};

}  // namespace kermes::cublas
