// The built-in kernels for cuDNN's core. Arguments are already validated. Tensors have any strides
// and are float, double, half or bfloat16. Work goes on the handle's stream and needs no workspace.
#pragma once

#include "descriptors.h"

namespace kermes::dnn::builtin {

// Blends `from` into `to`. The types may differ, and dimensions of 1 in `from` are broadcast. The
// two may be the same tensor. With alpha 0, `from` is not read.
cudnnStatus_t add(cudnnHandle_t handle, Blend blend, const Tensor& from, const Tensor& to);
cudnnStatus_t fill(cudnnHandle_t handle, double value, const Tensor& to);

// Convolutions have 1 to 3 spatial dimensions.
cudnnStatus_t convolution_forward(cudnnHandle_t handle, const cudnnConvolutionStruct& convolution,
                                  Blend blend, const Tensor& x, const Tensor& w, const Tensor& y);
cudnnStatus_t convolution_backward_data(cudnnHandle_t handle,
                                        const cudnnConvolutionStruct& convolution, Blend blend,
                                        const Tensor& w, const Tensor& dy, const Tensor& dx);
cudnnStatus_t convolution_backward_filter(cudnnHandle_t handle,
                                          const cudnnConvolutionStruct& convolution, Blend blend,
                                          const Tensor& x, const Tensor& dy, const Tensor& dw);
cudnnStatus_t convolution_backward_bias(cudnnHandle_t handle, Blend blend, const Tensor& dy,
                                        const Tensor& db);

// y = activation(scales.alpha * convolution(x, w) + scales.beta * z + bias). z may be y, and is
// not read when its scale is 0. The bias may have another type than y.
cudnnStatus_t convolution_bias_activation(cudnnHandle_t handle,
                                          const cudnnConvolutionStruct& convolution,
                                          const cudnnActivationStruct& activation, Blend scales,
                                          const Tensor& x, const Tensor& w, const Tensor& z,
                                          const Tensor& bias, const Tensor& y);

// Every mode, identity too. y may be x, and dx may be dy.
cudnnStatus_t activation_forward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                                 Blend blend, const Tensor& x, const Tensor& y);
cudnnStatus_t activation_backward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                                  Blend blend, const Tensor& y, const Tensor& dy, const Tensor& x,
                                  const Tensor& dx);

// Pooling has 1 to 3 spatial dimensions. y may be smaller or larger than the formula says (Caffe
// rounds up). For averages, the backward pass gets x and y without memory.
cudnnStatus_t pooling_forward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, Blend blend,
                              const Tensor& x, const Tensor& y);
cudnnStatus_t pooling_backward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, Blend blend,
                               const Tensor& y, const Tensor& dy, const Tensor& x,
                               const Tensor& dx);

// y may be x, and dx may be dy.
cudnnStatus_t softmax_forward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                              cudnnSoftmaxMode_t mode, Blend blend, const Tensor& x,
                              const Tensor& y);
cudnnStatus_t softmax_backward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                               cudnnSoftmaxMode_t mode, Blend blend, const Tensor& y,
                               const Tensor& dy, const Tensor& dx);

// What the passes of batch normalisation share. Every array has the layout `parameters`, which is
// double for double data and otherwise float. Its dimensions of 1 are those summed over.
struct BatchNorm {
  Layout parameters;
  double epsilon = 0;
  const void* scale = nullptr;
  const void* bias = nullptr;  // the backward pass has none
};

cudnnStatus_t batch_norm_inference(cudnnHandle_t handle, const BatchNorm& norm, Blend blend,
                                   const Tensor& x, const Tensor& y, const void* mean,
                                   const void* variance);
// Either pair of statistics may be null. The running variance is the unbiased one.
cudnnStatus_t batch_norm_training(cudnnHandle_t handle, const BatchNorm& norm, Blend blend,
                                  const Tensor& x, const Tensor& y, double average_factor,
                                  void* running_mean, void* running_variance, void* saved_mean,
                                  void* saved_inverse_deviation);
// Without saved statistics, they are computed again.
cudnnStatus_t batch_norm_backward(cudnnHandle_t handle, const BatchNorm& norm, Blend data_blend,
                                  Blend parameter_blend, const Tensor& x, const Tensor& dy,
                                  const Tensor& dx, void* dscale, void* dbias,
                                  const void* saved_mean, const void* saved_inverse_deviation);

}  // namespace kermes::dnn::builtin
