// Dropout and its descriptor.
#include "dropout.h"

#include "bodies.h"
#include "builtin/launch.h"
#include "builtin/layer_arguments.h"
#include "checks.h"

namespace kermes::dnn {
namespace {

constexpr char kLayers[] = "cudnn/builtin/layers.cu";
// The generator is one number. The rest is for callers that divide the size by an element's.
constexpr size_t kStatesSize = 64;

// The mask follows the order of the dimensions, since the two passes may differ in strides.
device::Drop drop(const cudnnDropoutStruct& dropout, const Tensor& from, const Tensor& to,
                  void* mask) {
  const builtin::Traversal order(Layout::packed(to.type, to.rank, to.dims));
  return {order.elements(from),
          order.elements(to),
          static_cast<unsigned char*>(mask),
          static_cast<unsigned long long*>(dropout.states),
          dropout.seed,
          static_cast<unsigned>(to.count()),
          dropout.probability};
}

size_t reserve_size(const Layout& x) { return (x.count() + 15) / 16 * 16; }

cudnnStatus_t check_pass(const Layout* from, const Layout* to, const void* reserve, size_t size) {
  DNN_REQUIRE(are_set(from, to) && reserve);
  DNN_REQUIRE(from->same_dims(*to));
  DNN_REQUIRE(size >= reserve_size(*from));
  return check_operands("dropout", *to, {from});
}

}  // namespace

cudnnStatus_t dropout_forward(cudnnHandle_t handle, const cudnnDropoutStruct& dropout,
                              const Tensor& x, const Tensor& y, void* mask) {
  device::Drop p = drop(dropout, x, y, mask);
  DNN_TRY(
      builtin::launch(handle, {kLayers, "dropout_forward"}, builtin::threads(p.count), {&y}, &p));
  if (!p.generator) return CUDNN_STATUS_SUCCESS;
  return builtin::launch(handle, {kLayers, "advance_generator"}, builtin::threads(1), {&y}, &p);
}

cudnnStatus_t dropout_backward(cudnnHandle_t handle, const cudnnDropoutStruct& dropout,
                               const Tensor& dy, const Tensor& dx, void* mask) {
  device::Drop p = drop(dropout, dy, dx, mask);
  return builtin::launch(handle, {kLayers, "dropout_backward"}, builtin::threads(p.count), {&dx},
                         &p);
}

}  // namespace kermes::dnn

namespace kermes::cudnn::api {

using namespace dnn;

cudnnStatus_t CreateDropoutDescriptor(cudnnDropoutDescriptor_t* dropout) { return create(dropout); }

cudnnStatus_t DestroyDropoutDescriptor(cudnnDropoutDescriptor_t dropout) {
  return destroy(dropout);
}

cudnnStatus_t DropoutGetStatesSize(cudnnHandle_t handle, size_t* size) {
  DNN_REQUIRE(handle && size);
  *size = kStatesSize;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t DropoutGetReserveSpaceSize(cudnnTensorDescriptor_t x, size_t* size) {
  DNN_REQUIRE(are_set(x) && size);
  *size = reserve_size(*x);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t RestoreDropoutDescriptor(cudnnDropoutDescriptor_t dropout, cudnnHandle_t handle,
                                       float probability, void* states, size_t size,
                                       unsigned long long seed) {
  DNN_REQUIRE(dropout && handle);
  DNN_REQUIRE(probability >= 0 && probability <= 1);
  if (states && size < kStatesSize) {
    bad_param(__func__, "stateSizeInBytes >= the size from cudnnDropoutGetStatesSize");
    return CUDNN_STATUS_INVALID_VALUE;
  }
  // Without states, callers change the probability of a generator that is already running.
  dropout->probability = probability;
  if (states) *dropout = {probability, states, seed};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetDropoutDescriptor(cudnnDropoutDescriptor_t dropout, cudnnHandle_t handle,
                                   float probability, void* states, size_t size,
                                   unsigned long long seed) {
  DNN_TRY(RestoreDropoutDescriptor(dropout, handle, probability, states, size, seed));
  if (!states) return CUDNN_STATUS_SUCCESS;
  device::Drop p = {{}, {}, nullptr, static_cast<unsigned long long*>(states), seed};
  return builtin::launch(handle, {kLayers, "seed_generator"}, builtin::threads(1), {}, &p);
}

cudnnStatus_t GetDropoutDescriptor(cudnnDropoutDescriptor_t dropout, cudnnHandle_t handle,
                                   float* probability, void** states, unsigned long long* seed) {
  DNN_REQUIRE(dropout && handle);
  give(probability, dropout->probability);
  give(states, dropout->states);
  give(seed, dropout->seed);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t DropoutForward(cudnnHandle_t handle, cudnnDropoutDescriptor_t dropout,
                             cudnnTensorDescriptor_t x_layout, const void* x,
                             cudnnTensorDescriptor_t y_layout, void* y, void* reserve,
                             size_t size) {
  DNN_REQUIRE(handle && dropout && x && y);
  DNN_REQUIRE(dropout->can_draw());
  DNN_TRY(check_pass(x_layout, y_layout, reserve, size));
  DNN_REQUIRE(x != y || x_layout->same_strides(*y_layout));
  return dropout_forward(handle, *dropout, {*x_layout, x}, {*y_layout, y}, reserve);
}

cudnnStatus_t DropoutBackward(cudnnHandle_t handle, cudnnDropoutDescriptor_t dropout,
                              cudnnTensorDescriptor_t dy_layout, const void* dy,
                              cudnnTensorDescriptor_t dx_layout, void* dx, void* reserve,
                              size_t size) {
  DNN_REQUIRE(handle && dropout && dy && dx);
  DNN_TRY(check_pass(dy_layout, dx_layout, reserve, size));
  DNN_REQUIRE(dy != dx || dy_layout->same_strides(*dx_layout));
  return dropout_backward(handle, *dropout, {*dy_layout, dy}, {*dx_layout, dx}, reserve);
}

}  // namespace kermes::cudnn::api
