// Local response normalisation across channels.
#include "arithmetic.h"
#include "bodies.h"
#include "builtin.h"
#include "builtin/launch.h"
#include "builtin/layer_arguments.h"
#include "checks.h"

namespace kermes::cudnn::api {

using namespace dnn;

namespace {

// The forward pass gives y in place of the gradients.
cudnnStatus_t run(cudnnHandle_t handle, const char* kernel, const cudnnLRNStruct& lrn, Blend blend,
                  const Tensor& x, const Tensor& y, const Tensor& dy, const Tensor& dx) {
  constexpr unsigned kChannels = 1 << 1;
  const builtin::Traversal order(x, kChannels);
  device::LocalResponse p = {order.elements(x), order.elements(y), order.elements(dy),
                             order.elements(dx)};
  p.count = x.count();
  p.channels = x.dims[1];
  p.behind = (lrn.window - 1) / 2;
  p.ahead = lrn.window / 2;
  p.weight = lrn.alpha / lrn.window;
  p.power = lrn.beta;
  p.offset = lrn.k;
  p.blend = builtin::on_device(blend);
  return builtin::launch(handle, {"cudnn/builtin/layers.cu", kernel}, builtin::threads(p.count),
                         {&x}, &p);
}

}  // namespace

cudnnStatus_t CreateLRNDescriptor(cudnnLRNDescriptor_t* lrn) { return create(lrn); }

cudnnStatus_t DestroyLRNDescriptor(cudnnLRNDescriptor_t lrn) { return destroy(lrn); }

cudnnStatus_t SetLRNDescriptor(cudnnLRNDescriptor_t lrn, unsigned window, double alpha, double beta,
                               double k) {
  DNN_REQUIRE(lrn && window >= CUDNN_LRN_MIN_N && window <= CUDNN_LRN_MAX_N);
  DNN_REQUIRE(beta >= CUDNN_LRN_MIN_BETA && k >= CUDNN_LRN_MIN_K);
  *lrn = {window, alpha, beta, k};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetLRNDescriptor(cudnnLRNDescriptor_t lrn, unsigned* window, double* alpha,
                               double* beta, double* k) {
  DNN_REQUIRE(lrn);
  give(window, lrn->window);
  give(alpha, lrn->alpha);
  give(beta, lrn->beta);
  give(k, lrn->k);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t LRNCrossChannelForward(cudnnHandle_t handle, cudnnLRNDescriptor_t lrn,
                                     cudnnLRNMode_t mode, const void* alpha,
                                     cudnnTensorDescriptor_t x_layout, const void* x_data,
                                     const void* beta, cudnnTensorDescriptor_t y_layout,
                                     void* y_data) {
  DNN_REQUIRE(handle && lrn && at_most(mode, CUDNN_LRN_CROSS_CHANNEL_DIM1) && alpha && beta);
  DNN_REQUIRE(are_set(x_layout, y_layout) && x_data && y_data);
  const Tensor x(*x_layout, x_data), y(*y_layout, y_data);
  DNN_REQUIRE(x.rank >= 4 && x.same_dims(y));
  DNN_TRY(check_operands(__func__, y, {&x}));
  DNN_SUPPORTED(x.data != y.data, "local response normalisation cannot work in place");
  const Blend blend(x.type, alpha, beta);
  if (blend.is_plain() && miopen::local_response(handle, *lrn, x, y)) return CUDNN_STATUS_SUCCESS;
  return run(handle, "local_response_forward", *lrn, blend, x, y, y, y);
}

cudnnStatus_t LRNCrossChannelBackward(cudnnHandle_t handle, cudnnLRNDescriptor_t lrn,
                                      cudnnLRNMode_t mode, const void* alpha,
                                      cudnnTensorDescriptor_t y_layout, const void* y_data,
                                      cudnnTensorDescriptor_t dy_layout, const void* dy_data,
                                      cudnnTensorDescriptor_t x_layout, const void* x_data,
                                      const void* beta, cudnnTensorDescriptor_t dx_layout,
                                      void* dx_data) {
  DNN_REQUIRE(handle && lrn && at_most(mode, CUDNN_LRN_CROSS_CHANNEL_DIM1) && alpha && beta);
  DNN_REQUIRE(are_set(x_layout, y_layout, dy_layout, dx_layout));
  DNN_REQUIRE(x_data && y_data && dy_data && dx_data);
  const Tensor x(*x_layout, x_data), y(*y_layout, y_data);
  const Tensor dy(*dy_layout, dy_data), dx(*dx_layout, dx_data);
  DNN_REQUIRE(x.rank >= 4 && x.same_dims(y) && x.same_dims(dy) && x.same_dims(dx));
  DNN_TRY(check_operands(__func__, dx, {&x, &y, &dy}));
  const Blend blend(x.type, alpha, beta);
  if (dx.data != dy.data && dx.data != x.data && dx.data != y.data)
    return run(handle, "local_response_backward", *lrn, blend, x, y, dy, dx);

  // A channel's gradient reads its neighbours, so a result in place takes a detour.
  const Scratch scratch(handle, dx.bytes());
  if (!scratch.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  const Tensor aside(dx, scratch.data());
  DNN_TRY(run(handle, "local_response_backward", *lrn, {}, x, y, dy, aside));
  return builtin::add(handle, blend, aside, dx);
}

}  // namespace kermes::cudnn::api
