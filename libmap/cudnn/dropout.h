// Dropout, which recurrent networks use too.
#pragma once

#include "descriptors.h"

struct cudnnDropoutStruct {
  float probability = 0;
  void* states = nullptr;  // the generator, in the caller's device memory
  unsigned long long seed = 0;

  bool can_draw() const { return states || probability == 0; }
};

namespace kermes::dnn {

// `mask` has a byte for each element. The output may be the input.
cudnnStatus_t dropout_forward(cudnnHandle_t handle, const cudnnDropoutStruct& dropout,
                              const Tensor& x, const Tensor& y, void* mask);
cudnnStatus_t dropout_backward(cudnnHandle_t handle, const cudnnDropoutStruct& dropout,
                               const Tensor& dy, const Tensor& dx, void* mask);

}  // namespace kermes::dnn
