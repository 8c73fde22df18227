// cuDNN's core on MIOpen. Arguments are already validated. Each function returns whether it queued
// the work. It declines, and writes nothing, if MIOpen is absent, fails or would do something else.
// Those without a Blend overwrite their output.
#pragma once

#include <optional>

#include "builtin.h"
#include "convolution.h"

namespace kermes::dnn::miopen {

// Frees what the handle holds of MIOpen.
void close(cudnnHandle_t handle);

bool fill(cudnnHandle_t handle, double value, const Tensor& y);
bool scale(cudnnHandle_t handle, double factor, const Tensor& y);
bool add(cudnnHandle_t handle, Blend blend, const Tensor& from, const Tensor& to);
bool bias_gradient(cudnnHandle_t handle, const Tensor& dy, const Tensor& db);

bool activation_forward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                        const Tensor& x, const Tensor& y);
bool activation_backward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                         const Tensor& y, const Tensor& dy, const Tensor& x, const Tensor& dx);

bool softmax_forward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                     cudnnSoftmaxMode_t mode, const Tensor& x, const Tensor& y);
bool softmax_backward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                      cudnnSoftmaxMode_t mode, const Tensor& y, const Tensor& dy, const Tensor& dx);

bool pooling_forward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& x,
                     const Tensor& y);
bool pooling_backward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& dy,
                      const Tensor& dx);

bool batch_norm_inference(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                          const builtin::BatchNorm& norm, const Tensor& x, const Tensor& y,
                          const void* mean, const void* variance);
bool batch_norm_backward(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                         const builtin::BatchNorm& norm, const Tensor& x, const Tensor& dy,
                         const Tensor& dx, void* dscale, void* dbias, const void* saved_mean,
                         const void* saved_inverse);

// The next two are empty where MIOpen declines. The output may have a wider type than the inputs.
std::optional<size_t> workspace_size(cudnnHandle_t handle, const Convolution& convolution);
std::optional<cudnnStatus_t> convolve(cudnnHandle_t handle, const Convolution& convolution,
                                      Blend blend, Workspace workspace);

// Lets MIOpen time its kernels, so that later calls get the fastest. Overwrites the output.
void tune(cudnnHandle_t handle, const Convolution& convolution);

}  // namespace kermes::dnn::miopen
