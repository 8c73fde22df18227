// Activations and softmax.
#include "bodies.h"
#include "builtin.h"
#include "checks.h"
#include "miopen.h"

namespace kermes::cudnn::api {
using namespace dnn;
namespace {

// Checks an element-wise call whose output may be its input.
cudnnStatus_t check_in_place(const char* function, const Tensor& input, const Tensor& output) {
  if (!input.same_dims(output)) return bad_param(function, "the tensors have the same dimensions");
  if (input.data == output.data && !input.same_strides(output)) {
    return bad_param(function, "tensors at one address have the same strides");
  }
  return check_operands(function, output, {&input});
}

bool is_softmax(cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode) {
  return at_most(algorithm, CUDNN_SOFTMAX_LOG) && at_most(mode, CUDNN_SOFTMAX_MODE_CHANNEL);
}

}  // namespace

cudnnStatus_t CreateActivationDescriptor(cudnnActivationDescriptor_t* activation) {
  return create(activation);
}

cudnnStatus_t DestroyActivationDescriptor(cudnnActivationDescriptor_t activation) {
  return destroy(activation);
}

cudnnStatus_t SetActivationDescriptor(cudnnActivationDescriptor_t activation,
                                      cudnnActivationMode_t mode, cudnnNanPropagation_t nan,
                                      double coef) {
  DNN_REQUIRE(activation && at_most(mode, CUDNN_ACTIVATION_SWISH));
  DNN_REQUIRE(at_most(nan, CUDNN_PROPAGATE_NAN));
  *activation = {mode, nan, coef, activation->swish_beta};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetActivationDescriptor(cudnnActivationDescriptor_t activation,
                                      cudnnActivationMode_t* mode, cudnnNanPropagation_t* nan,
                                      double* coef) {
  DNN_REQUIRE(activation);
  give(mode, activation->mode);
  give(nan, activation->nan);
  give(coef, activation->coef);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t activation,
                                               double swish_beta) {
  DNN_REQUIRE(activation);
  activation->swish_beta = swish_beta;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t activation,
                                               double* swish_beta) {
  DNN_REQUIRE(activation && swish_beta);
  *swish_beta = activation->swish_beta;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t ActivationForward(cudnnHandle_t handle, cudnnActivationDescriptor_t activation,
                                const void* alpha, cudnnTensorDescriptor_t xDesc, const void* xData,
                                const void* beta, cudnnTensorDescriptor_t yDesc, void* yData) {
  DNN_REQUIRE(handle && activation && are_set(xDesc, yDesc) && alpha && beta && xData && yData);
  Tensor x(*xDesc, xData), y(*yDesc, yData);
  DNN_TRY(check_in_place(__func__, x, y));
  Blend blend(y.type, alpha, beta);
  if (blend.is_plain() && miopen::activation_forward(handle, *activation, x, y)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::activation_forward(handle, *activation, blend, x, y);
}

cudnnStatus_t ActivationBackward(cudnnHandle_t handle, cudnnActivationDescriptor_t activation,
                                 const void* alpha, cudnnTensorDescriptor_t yDesc,
                                 const void* yData, cudnnTensorDescriptor_t dyDesc,
                                 const void* dyData, cudnnTensorDescriptor_t xDesc,
                                 const void* xData, const void* beta,
                                 cudnnTensorDescriptor_t dxDesc, void* dxData) {
  DNN_REQUIRE(handle && activation && are_set(yDesc, dyDesc, xDesc, dxDesc) && alpha && beta);
  DNN_REQUIRE(yData && dyData && xData && dxData);
  Tensor y(*yDesc, yData), dy(*dyDesc, dyData), x(*xDesc, xData), dx(*dxDesc, dxData);
  for (const Tensor* input : {&y, &dy, &x}) DNN_TRY(check_in_place(__func__, *input, dx));
  Blend blend(dx.type, alpha, beta);
  if (blend.is_plain() && miopen::activation_backward(handle, *activation, y, dy, x, dx)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::activation_backward(handle, *activation, blend, y, dy, x, dx);
}

cudnnStatus_t SoftmaxForward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                             cudnnSoftmaxMode_t mode, const void* alpha,
                             cudnnTensorDescriptor_t xDesc, const void* xData, const void* beta,
                             cudnnTensorDescriptor_t yDesc, void* yData) {
  DNN_REQUIRE(handle && is_softmax(algorithm, mode) && are_set(xDesc, yDesc) && alpha && beta);
  DNN_REQUIRE(xData && yData && xDesc->rank > 1);
  Tensor x(*xDesc, xData), y(*yDesc, yData);
  DNN_TRY(check_in_place(__func__, x, y));
  Blend blend(y.type, alpha, beta);
  if (blend.is_plain() && miopen::softmax_forward(handle, algorithm, mode, x, y)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::softmax_forward(handle, algorithm, mode, blend, x, y);
}

cudnnStatus_t SoftmaxBackward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                              cudnnSoftmaxMode_t mode, const void* alpha,
                              cudnnTensorDescriptor_t yDesc, const void* yData,
                              cudnnTensorDescriptor_t dyDesc, const void* dyData, const void* beta,
                              cudnnTensorDescriptor_t dxDesc, void* dxData) {
  DNN_REQUIRE(handle && is_softmax(algorithm, mode) && are_set(yDesc, dyDesc, dxDesc));
  DNN_REQUIRE(alpha && beta && yData && dyData && dxData && yDesc->rank > 1);
  Tensor y(*yDesc, yData), dy(*dyDesc, dyData), dx(*dxDesc, dxData);
  for (const Tensor* input : {&y, &dy}) DNN_TRY(check_in_place(__func__, *input, dx));
  Blend blend(dx.type, alpha, beta);
  if (blend.is_plain() && miopen::softmax_backward(handle, algorithm, mode, y, dy, dx)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::softmax_backward(handle, algorithm, mode, blend, y, dy, dx);
}

}  // namespace kermes::cudnn::api
