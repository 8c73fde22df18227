// Running convolutions.
#include "convolution.h"

#include "bodies.h"
#include "builtin.h"
#include "checks.h"
#include "miopen.h"

namespace kermes::dnn {

cudnnStatus_t convolve(cudnnHandle_t handle, const Convolution& c, Blend blend,
                       Workspace workspace) {
  if (auto status = miopen::convolve(handle, c, blend, workspace)) return *status;
  if (c.pass == Pass::forward) {
    return builtin::convolution_forward(handle, c.settings, blend, c.x, c.w, c.y);
  }
  if (c.pass == Pass::backward_data) {
    return builtin::convolution_backward_data(handle, c.settings, blend, c.w, c.y, c.x);
  }
  return builtin::convolution_backward_filter(handle, c.settings, blend, c.x, c.y, c.w);
}

namespace {

// Gives a described convolution its memory and its algorithm.
cudnnStatus_t convolution_arguments(Convolution* c, int algorithm, const void* x, const void* w,
                                    const void* y) {
  DNN_REQUIRE(x && w && y && algorithm >= 0 && algorithm < algorithm_count(c->pass));
  c->x = {c->x, x};
  c->w = {c->w, w};
  c->y = {c->y, y};
  c->deterministic = is_deterministic(c->pass, algorithm);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t convolution(Pass pass, cudnnHandle_t handle, const cudnnConvolutionStruct* settings,
                          int algorithm, const void* alpha, const void* beta, Workspace workspace,
                          const Layout* xDesc, const void* x, const Layout* wDesc, const void* w,
                          const Layout* yDesc, const void* y) {
  DNN_REQUIRE(alpha && beta);
  Convolution c;
  DNN_TRY(describe(pass, handle, settings, xDesc, wDesc, yDesc, &c));
  DNN_TRY(convolution_arguments(&c, algorithm, x, w, y));
  return convolve(handle, c, {c.x.type, alpha, beta}, workspace);
}

bool is_bias_of(const Layout& bias, const Layout& y) {
  return bias.broadcasts_to(y) && y.rank > 1 && bias.dims[1] == y.dims[1] &&
         bias.count() == y.dims[1];
}

// The fused call as MIOpen's convolution and passes of ours. Empty if MIOpen cannot.
std::optional<cudnnStatus_t> fuse_after_miopen(cudnnHandle_t handle, Convolution c,
                                               const cudnnActivationStruct& activation,
                                               Blend scales, const Tensor& z, const Tensor& bias,
                                               Workspace workspace) {
  if (!miopen::workspace_size(handle, c)) return {};
  Tensor y = c.y;
  // The sum is in float, so that half results are not rounded after each step.
  Layout layout = y;
  layout.type = CUDNN_DATA_FLOAT;
  Scratch memory(handle, layout.bytes());
  if (!memory.data()) return {};
  Tensor sum(layout, memory.data());
  c.y = sum;
  auto status = miopen::convolve(handle, c, {scales.alpha, 0}, workspace);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  if (scales.beta != 0) DNN_TRY(builtin::add(handle, {scales.beta, 1}, z, sum));
  DNN_TRY(builtin::add(handle, {1, 1}, bias, sum));
  return builtin::activation_forward(handle, activation, {}, sum, y);
}

}  // namespace
}  // namespace kermes::dnn

namespace kermes::cudnn::api {
using namespace dnn;

cudnnStatus_t ConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                 cudnnTensorDescriptor_t xDesc, const void* x,
                                 cudnnFilterDescriptor_t wDesc, const void* w,
                                 cudnnConvolutionDescriptor_t settings,
                                 cudnnConvolutionFwdAlgo_t algorithm, void* workspace, size_t bytes,
                                 const void* beta, cudnnTensorDescriptor_t yDesc, void* y) {
  return convolution(Pass::forward, handle, settings, algorithm, alpha, beta, {workspace, bytes},
                     xDesc, x, wDesc, w, yDesc, y);
}

cudnnStatus_t ConvolutionBackwardData(cudnnHandle_t handle, const void* alpha,
                                      cudnnFilterDescriptor_t wDesc, const void* w,
                                      cudnnTensorDescriptor_t dyDesc, const void* dy,
                                      cudnnConvolutionDescriptor_t settings,
                                      cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                      size_t bytes, const void* beta,
                                      cudnnTensorDescriptor_t dxDesc, void* dx) {
  return convolution(Pass::backward_data, handle, settings, algorithm, alpha, beta,
                     {workspace, bytes}, dxDesc, dx, wDesc, w, dyDesc, dy);
}

cudnnStatus_t ConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha,
                                        cudnnTensorDescriptor_t xDesc, const void* x,
                                        cudnnTensorDescriptor_t dyDesc, const void* dy,
                                        cudnnConvolutionDescriptor_t settings,
                                        cudnnConvolutionBwdFilterAlgo_t algorithm, void* workspace,
                                        size_t bytes, const void* beta,
                                        cudnnFilterDescriptor_t dwDesc, void* dw) {
  return convolution(Pass::backward_filter, handle, settings, algorithm, alpha, beta,
                     {workspace, bytes}, xDesc, x, dwDesc, dw, dyDesc, dy);
}

cudnnStatus_t ConvolutionBackwardBias(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t dyDesc, const void* dyData,
                                      const void* beta, cudnnTensorDescriptor_t dbDesc,
                                      void* dbData) {
  DNN_REQUIRE(handle && are_set(dyDesc, dbDesc) && alpha && beta && dyData && dbData);
  Tensor dy(*dyDesc, dyData), db(*dbDesc, dbData);
  DNN_REQUIRE(is_bias_of(db, dy));
  DNN_TRY(check_operands(__func__, db, {&dy}));
  Blend blend(db.type, alpha, beta);
  if (blend.is_plain() && miopen::bias_gradient(handle, dy, db)) return CUDNN_STATUS_SUCCESS;
  return builtin::convolution_backward_bias(handle, blend, dy, db);
}

cudnnStatus_t ConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void* alpha1, cudnnTensorDescriptor_t xDesc, const void* x,
    cudnnFilterDescriptor_t wDesc, const void* w, cudnnConvolutionDescriptor_t settings,
    cudnnConvolutionFwdAlgo_t algorithm, void* workspace, size_t bytes, const void* alpha2,
    cudnnTensorDescriptor_t zDesc, const void* zData, cudnnTensorDescriptor_t biasDesc,
    const void* biasData, cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t yDesc,
    void* y) {
  DNN_REQUIRE(alpha1 && alpha2 && are_set(zDesc, biasDesc) && biasData && activation);
  Convolution c;
  DNN_TRY(describe(Pass::forward, handle, settings, xDesc, wDesc, yDesc, &c));
  DNN_TRY(convolution_arguments(&c, algorithm, x, w, y));
  Tensor z(*zDesc, zData), bias(*biasDesc, biasData);
  Blend scales(c.y.type, alpha1, alpha2);
  DNN_REQUIRE(z.same_dims(c.y) && z.type == c.y.type && (z.data || scales.beta == 0));
  DNN_REQUIRE(z.data != y || z.same_strides(c.y));
  DNN_REQUIRE(is_bias_of(bias, c.y));
  DNN_REQUIRE(bias.type == c.y.type || (bias.type == CUDNN_DATA_FLOAT && size_of(c.y.type) == 2));
  auto status = fuse_after_miopen(handle, c, *activation, scales, z, bias, {workspace, bytes});
  if (status) return *status;
  return builtin::convolution_bias_activation(handle, c.settings, *activation, scales, c.x, c.w, z,
                                              bias, c.y);
}

}  // namespace kermes::cudnn::api
