// Batch normalisation. The Ex forms add their addition and activation as further passes.
#include "bodies.h"
#include "builtin.h"
#include "checks.h"
#include "miopen.h"

namespace kermes::cudnn::api {
using namespace dnn;
using builtin::BatchNorm;
namespace {

using Descriptor = cudnnTensorDescriptor_t;

Layout parameters_of(const Layout& x, cudnnBatchNormMode_t mode) {
  int dims[kMaxRank];
  for (int axis = 0; axis < x.rank; ++axis) {
    bool is_kept = axis == 1 || (axis > 1 && mode == CUDNN_BATCHNORM_PER_ACTIVATION);
    dims[axis] = is_kept ? x.dims[axis] : 1;
  }
  return Layout::packed(x.type == CUDNN_DATA_DOUBLE ? x.type : CUDNN_DATA_FLOAT, x.rank, dims);
}

cudnnStatus_t batch_norm_input(cudnnBatchNormMode_t mode, const Layout* x) {
  DNN_REQUIRE(at_most(mode, CUDNN_BATCHNORM_SPATIAL_PERSISTENT) && are_set(x));
  DNN_REQUIRE(x->rank >= 3 && x->rank <= 5);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t batch_norm_operands(cudnnHandle_t handle, cudnnBatchNormMode_t mode, const Layout* x,
                                  const Layout* output, const Layout* parameters, double epsilon) {
  DNN_TRY(batch_norm_input(mode, x));
  DNN_REQUIRE(handle && are_set(output, parameters) && x->same_dims(*output));
  DNN_REQUIRE(epsilon >= CUDNN_BN_MIN_EPSILON);
  DNN_TRY(check_operands(__func__, *output, {x}));
  Layout expected = parameters_of(*x, mode);
  DNN_REQUIRE(parameters->same_dims(expected) && parameters->type == expected.type);
  return check_operands(__func__, *parameters, {});
}

cudnnStatus_t batch_norm_fusion(cudnnBatchNormOps_t ops, cudnnActivationDescriptor_t activation) {
  DNN_REQUIRE(at_most(ops, CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION));
  if (ops == CUDNN_BATCHNORM_OPS_BN) return CUDNN_STATUS_SUCCESS;
  DNN_REQUIRE(activation);
  // The backward pass has only the output to take the slope from.
  DNN_SUPPORTED(activation->mode != CUDNN_ACTIVATION_SWISH, "swish");
  return CUDNN_STATUS_SUCCESS;
}

bool matches(const Layout* tensor, const void* data, const Layout& x) {
  return are_set(tensor) && data && tensor->same_dims(x) && tensor->type == x.type;
}

cudnnStatus_t no_memory_needed(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                               cudnnBatchNormOps_t ops, cudnnActivationDescriptor_t activation,
                               const Layout* x, size_t* bytes) {
  DNN_REQUIRE(handle && bytes);
  DNN_TRY(batch_norm_input(mode, x));
  DNN_TRY(batch_norm_fusion(ops, activation));
  *bytes = 0;
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t DeriveBNTensorDescriptor(Descriptor derived, Descriptor x,
                                       cudnnBatchNormMode_t mode) {
  DNN_REQUIRE(derived);
  DNN_TRY(batch_norm_input(mode, x));
  *derived = {parameters_of(*x, mode)};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t BatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    Descriptor xDesc, const void* xData, Descriptor yDesc, void* yData, Descriptor parameters,
    const void* scale, const void* bias, const void* mean, const void* variance, double epsilon) {
  DNN_REQUIRE(alpha && beta && xData && yData && scale && bias && mean && variance);
  DNN_TRY(batch_norm_operands(handle, mode, xDesc, yDesc, parameters, epsilon));
  BatchNorm norm = {*parameters, epsilon, scale, bias};
  Tensor x(*xDesc, xData), y(*yDesc, yData);
  Blend blend(y.type, alpha, beta);
  if (blend.is_plain() && miopen::batch_norm_inference(handle, mode, norm, x, y, mean, variance)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::batch_norm_inference(handle, norm, blend, x, y, mean, variance);
}

cudnnStatus_t BatchNormalizationForwardTrainingEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops, const void* alpha,
    const void* beta, Descriptor xDesc, const void* xData, Descriptor zDesc, const void* zData,
    Descriptor yDesc, void* yData, Descriptor parameters, const void* scale, const void* bias,
    double factor, void* running_mean, void* running_variance, double epsilon, void* saved_mean,
    void* saved_inverse, cudnnActivationDescriptor_t activation, void*, size_t, void*, size_t) {
  DNN_REQUIRE(alpha && beta && xData && yData && scale && bias);
  DNN_REQUIRE(!running_mean == !running_variance && !saved_mean == !saved_inverse);
  DNN_TRY(batch_norm_operands(handle, mode, xDesc, yDesc, parameters, epsilon));
  DNN_TRY(batch_norm_fusion(ops, activation));
  bool adds = ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION;
  DNN_REQUIRE(!adds || matches(zDesc, zData, *xDesc));

  BatchNorm norm = {*parameters, epsilon, scale, bias};
  Tensor x(*xDesc, xData), y(*yDesc, yData);
  // Never on MIOpen: it takes the variance from the mean of squares, which a large mean swamps.
  auto normalize = [&](Blend blend, const Tensor& output) {
    return builtin::batch_norm_training(handle, norm, blend, x, output, factor, running_mean,
                                        running_variance, saved_mean, saved_inverse);
  };
  Blend blend(y.type, alpha, beta);
  if (ops == CUDNN_BATCHNORM_OPS_BN) return normalize(blend, y);

  Scratch memory(handle, y.bytes());
  if (!memory.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  Tensor sum(y, memory.data());
  DNN_TRY(normalize({}, sum));
  if (adds) DNN_TRY(builtin::add(handle, {1, 1}, {*zDesc, zData}, sum));
  return builtin::activation_forward(handle, *activation, blend, sum, y);
}

cudnnStatus_t BatchNormalizationForwardTraining(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                                                const void* alpha, const void* beta,
                                                Descriptor xDesc, const void* x, Descriptor yDesc,
                                                void* y, Descriptor parameters, const void* scale,
                                                const void* bias, double factor, void* running_mean,
                                                void* running_variance, double epsilon,
                                                void* saved_mean, void* saved_inverse) {
  return BatchNormalizationForwardTrainingEx(
      handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, xDesc, x, nullptr, nullptr, yDesc, y,
      parameters, scale, bias, factor, running_mean, running_variance, epsilon, saved_mean,
      saved_inverse, nullptr, nullptr, 0, nullptr, 0);
}

cudnnStatus_t BatchNormalizationBackwardEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    const void* data_alpha, const void* data_beta, const void* parameter_alpha,
    const void* parameter_beta, Descriptor xDesc, const void* xData, Descriptor yDesc,
    const void* yData, Descriptor dyDesc, const void* dyData, Descriptor dzDesc, void* dzData,
    Descriptor dxDesc, void* dxData, Descriptor parameters, const void* scale, const void*,
    void* dscale, void* dbias, double epsilon, const void* saved_mean, const void* saved_inverse,
    cudnnActivationDescriptor_t activation, void*, size_t, void*, size_t) {
  DNN_REQUIRE(data_alpha && data_beta && parameter_alpha && parameter_beta);
  DNN_REQUIRE(xData && dxData && scale && dscale && dbias && !saved_mean == !saved_inverse);
  DNN_TRY(batch_norm_operands(handle, mode, xDesc, dxDesc, parameters, epsilon));
  DNN_TRY(batch_norm_fusion(ops, activation));
  bool activates = ops != CUDNN_BATCHNORM_OPS_BN;
  bool adds = ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION;
  DNN_REQUIRE(matches(dyDesc, dyData, *xDesc));
  DNN_REQUIRE(!activates || matches(yDesc, yData, *xDesc));
  DNN_REQUIRE(!adds || matches(dzDesc, dzData, *xDesc));

  BatchNorm norm = {*parameters, epsilon, scale};
  Tensor x(*xDesc, xData), dy(*dyDesc, dyData), dx(*dxDesc, dxData);
  Blend data_blend(x.type, data_alpha, data_beta);
  Blend parameter_blend(x.type, parameter_alpha, parameter_beta);
  Scratch memory(handle, activates ? dx.bytes() : 0);
  if (activates) {
    if (!memory.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    // These activations have the sign of their input, so y can stand in for it.
    Tensor y(*yDesc, yData), inner(dx, memory.data());
    DNN_TRY(builtin::activation_backward(handle, *activation, {}, y, dy, y, inner));
    if (adds) DNN_TRY(builtin::add(handle, data_blend, inner, {*dzDesc, dzData}));
    dy = inner;
  }
  if (data_blend.is_plain() && parameter_blend.is_plain() &&
      miopen::batch_norm_backward(handle, mode, norm, x, dy, dx, dscale, dbias, saved_mean,
                                  saved_inverse)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::batch_norm_backward(handle, norm, data_blend, parameter_blend, x, dy, dx, dscale,
                                      dbias, saved_mean, saved_inverse);
}

cudnnStatus_t BatchNormalizationBackward(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                                         const void* data_alpha, const void* data_beta,
                                         const void* parameter_alpha, const void* parameter_beta,
                                         Descriptor xDesc, const void* x, Descriptor dyDesc,
                                         const void* dy, Descriptor dxDesc, void* dx,
                                         Descriptor parameters, const void* scale, void* dscale,
                                         void* dbias, double epsilon, const void* saved_mean,
                                         const void* saved_inverse) {
  return BatchNormalizationBackwardEx(
      handle, mode, CUDNN_BATCHNORM_OPS_BN, data_alpha, data_beta, parameter_alpha, parameter_beta,
      xDesc, x, nullptr, nullptr, dyDesc, dy, nullptr, nullptr, dxDesc, dx, parameters, scale,
      nullptr, dscale, dbias, epsilon, saved_mean, saved_inverse, nullptr, nullptr, 0, nullptr, 0);
}

cudnnStatus_t GetBatchNormalizationForwardTrainingExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops, Descriptor x,
    Descriptor, Descriptor, Descriptor, cudnnActivationDescriptor_t activation, size_t* bytes) {
  return no_memory_needed(handle, mode, ops, activation, x, bytes);
}

cudnnStatus_t GetBatchNormalizationBackwardExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops, Descriptor x,
    Descriptor, Descriptor, Descriptor, Descriptor, Descriptor,
    cudnnActivationDescriptor_t activation, size_t* bytes) {
  return no_memory_needed(handle, mode, ops, activation, x, bytes);
}

cudnnStatus_t GetBatchNormalizationTrainingExReserveSpaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    cudnnActivationDescriptor_t activation, Descriptor x, size_t* bytes) {
  return no_memory_needed(handle, mode, ops, activation, x, bytes);
}

}  // namespace kermes::cudnn::api
