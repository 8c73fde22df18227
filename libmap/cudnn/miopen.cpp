// No operation is mapped to MIOpen, so all are declined.
#include "miopen.h"

namespace kermes::dnn::miopen {

void close(cudnnHandle_t handle) {}
bool fill(cudnnHandle_t handle, double value, const Tensor& y) { return {}; }
bool scale(cudnnHandle_t handle, double factor, const Tensor& y) { return {}; }
bool add(cudnnHandle_t handle, Blend blend, const Tensor& from, const Tensor& to) { return {}; }
bool bias_gradient(cudnnHandle_t handle, const Tensor& dy, const Tensor& db) { return {}; }
bool activation_forward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                        const Tensor& x, const Tensor& y) {
  return {};
}
bool activation_backward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                         const Tensor& y, const Tensor& dy, const Tensor& x, const Tensor& dx) {
  return {};
}
bool softmax_forward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                     cudnnSoftmaxMode_t mode, const Tensor& x, const Tensor& y) {
  return {};
}
bool softmax_backward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                      cudnnSoftmaxMode_t mode, const Tensor& y, const Tensor& dy,
                      const Tensor& dx) {
  return {};
}
bool pooling_forward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& x,
                     const Tensor& y) {
  return {};
}
bool pooling_backward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& dy,
                      const Tensor& dx) {
  return {};
}
bool batch_norm_inference(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                          const builtin::BatchNorm& norm, const Tensor& x, const Tensor& y,
                          const void* mean, const void* variance) {
  return {};
}
bool batch_norm_training(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                         const builtin::BatchNorm& norm, const Tensor& x, const Tensor& y,
                         double factor, void* running_mean, void* running_variance,
                         void* saved_mean, void* saved_inverse) {
  return {};
}
bool batch_norm_backward(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                         const builtin::BatchNorm& norm, const Tensor& x, const Tensor& dy,
                         const Tensor& dx, void* dscale, void* dbias, const void* saved_mean,
                         const void* saved_inverse) {
  return {};
}
std::optional<size_t> workspace_size(cudnnHandle_t handle, const Convolution& convolution) {
  return {};
}
std::optional<cudnnStatus_t> convolve(cudnnHandle_t handle, const Convolution& convolution,
                                      Blend blend, Workspace workspace) {
  return {};
}
void tune(cudnnHandle_t handle, const Convolution& convolution, Workspace workspace) {}

}  // namespace kermes::dnn::miopen
