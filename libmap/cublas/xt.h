// cuBLASXt's routines copy their matrices to a device, and call their namesakes in cuBLAS.
#pragma once

#include <functional>
#include <list>

#include "handle.h"

namespace kermes::cublas::xt {

// One call. The handle's device is current while it lasts.
class Staging {
 public:
  explicit Staging(cublasXtHandle_t handle);
  ~Staging();

  // Replaces a matrix and its leading dimension with those of a copy. If it is not const, `finish`
  // copies it back.
  template <class T>
  Status stage(T*& matrix, size_t& ld, size_t rows, size_t columns) {
    void* data = const_cast<std::remove_const_t<T>*>(matrix);
    const Status status = copy_in(data, ld, rows, columns, sizeof(T), !std::is_const_v<T>);
    matrix = static_cast<T*>(data);
    return status;
  }

  Status finish();

  cublasHandle_t blas = nullptr;  // null until the program has selected devices

 private:
  Status copy_in(void*& data, size_t& ld, size_t rows, size_t columns, size_t element,
                 bool is_result);

  int previous_device_ = 0;
  std::list<DeviceMemory> copies_;
  std::function<cudaError_t()> copy_back_;
};

}  // namespace kermes::cublas::xt
