// One pass of a convolution, whichever of its three tensors it computes.
#pragma once

#include "descriptors.h"

namespace kermes::dnn {

enum class Pass { forward, backward_data, backward_filter };

struct Convolution {
  Pass pass;
  cudnnConvolutionStruct settings;
  Tensor x, w, y;  // or their gradients
  bool deterministic = false;

  Tensor& output() { return pass == Pass::forward ? y : pass == Pass::backward_data ? x : w; }
};

// Checks the descriptors against each other and fills in `convolution`, all but its memory.
cudnnStatus_t describe(Pass pass, cudnnHandle_t handle, const cudnnConvolutionStruct* settings,
                       const Layout* x, const Layout* w, const Layout* y, Convolution* convolution);

// The number of cuDNN's algorithms for a pass.
int algorithm_count(Pass pass);

// Whether an algorithm gives the same bits every time.
bool is_deterministic(Pass pass, int algorithm);

// Memory that the caller lends.
struct Workspace {
  void* data = nullptr;
  size_t bytes = 0;
};

// Runs on MIOpen if that can, else on the built-in kernels.
cudnnStatus_t convolve(cudnnHandle_t handle, const Convolution& convolution, Blend blend,
                       Workspace workspace);

}  // namespace kermes::dnn
