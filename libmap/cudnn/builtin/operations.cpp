// Turns each operation of builtin.h into the arguments of a kernel.
#include "../builtin.h"
#include "launch.h"

namespace kermes::dnn::builtin {
namespace {

constexpr char kTensors[] = "cudnn/builtin/tensors.cu";
constexpr char kConvolution[] = "cudnn/builtin/convolution.cu";
constexpr char kPooling[] = "cudnn/builtin/pooling.cu";
constexpr char kSoftmax[] = "cudnn/builtin/softmax.cu";
constexpr char kBatchNorm[] = "cudnn/builtin/batch_norm.cu";

constexpr cudnnActivationStruct kIdentity = {CUDNN_ACTIVATION_IDENTITY};

device::Convolve convolve(const cudnnConvolutionStruct& convolution, Blend blend, const Tensor& x,
                          const Tensor& w, const Tensor& y) {
  device::Convolve p = {image(x), image(w), image(y)};
  p.window = window(convolution.rank, w.dims + 2, convolution.pads, convolution.strides,
                    convolution.dilations);
  p.groups = convolution.groups;
  p.blend = on_device(blend);
  if (convolution.mode == CUDNN_CONVOLUTION) {
    for (int axis = 2; axis < p.w.rank; axis++) {
      const int64_t last = (p.w.sizes[axis] - 1) * p.w.strides[axis];
      p.w.data = static_cast<char*>(p.w.data) + last * size_of(w.type);
      p.w.strides[axis] = -p.w.strides[axis];
    }
  }
  return p;
}

// A thread for each few channels of a group, at each point.
device::Rows bundles_of(const Tensor& target, int groups) {
  const int bundles = (target.dims[1] / groups - 1) / device::kChannelsPerThread + 1;
  return threads(target.count() / target.dims[1] * groups * bundles);
}

device::Pool pool(const cudnnPoolingStruct& pooling, Blend blend, const Tensor& x) {
  device::Pool p = {device::Pool::maximum, pooling.nan == CUDNN_PROPAGATE_NAN, image(x)};
  if (pooling.mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING)
    p.mode = device::Pool::average_with_padding;
  if (pooling.mode == CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING)
    p.mode = device::Pool::average_without_padding;
  p.window = window(pooling.rank, pooling.window, pooling.pads, pooling.strides, nullptr);
  p.blend = on_device(blend);
  return p;
}

Traversal softmax_order(cudnnSoftmaxMode_t mode, const Tensor& y) {
  constexpr unsigned kSamples = 1 << 0, kChannels = 1 << 1;
  return Traversal(y, mode == CUDNN_SOFTMAX_MODE_CHANNEL ? kChannels : ~kSamples);
}

// The arguments of a pass of batch normalisation, as they are gathered.
struct NormalizeCall : device::Normalize {
  NormalizeCall(const BatchNorm& norm, Blend data_blend, const Tensor& input)
      : device::Normalize{}, order(input, unit_axes(norm.parameters)), layout(norm.parameters) {
    x = order.elements(input);
    scale = array(norm.scale);
    bias = array(norm.bias);
    rows = order.rows();
    epsilon = norm.epsilon;
    blend = on_device(data_blend);
  }

  device::View array(const void* data) const { return order.per_row({layout, data}); }

  cudnnStatus_t run(cudnnHandle_t handle, const char* name, const Tensor& output) {
    return launch(handle, {kBatchNorm, name}, rows, {&output, &layout},
                  static_cast<device::Normalize*>(this));
  }

  Traversal order;
  Layout layout;
};

}  // namespace

cudnnStatus_t add(cudnnHandle_t handle, Blend blend, const Tensor& from, const Tensor& to) {
  if (blend.alpha != 0) return activation_forward(handle, kIdentity, blend, from, to);
  if (blend.beta != 0) return activation_forward(handle, kIdentity, {blend.beta, 0}, to, to);
  return fill(handle, 0, to);
}

cudnnStatus_t fill(cudnnHandle_t handle, double value, const Tensor& to) {
  device::Fill p = {Traversal(to).elements(to), static_cast<unsigned>(to.count()), value};
  return launch(handle, {kTensors, "fill"}, threads(p.count), {&to}, &p);
}

cudnnStatus_t convolution_forward(cudnnHandle_t handle, const cudnnConvolutionStruct& convolution,
                                  Blend blend, const Tensor& x, const Tensor& w, const Tensor& y) {
  return convolution_bias_activation(handle, convolution, kIdentity, blend, x, w, y, {}, y);
}

cudnnStatus_t convolution_bias_activation(cudnnHandle_t handle,
                                          const cudnnConvolutionStruct& convolution,
                                          const cudnnActivationStruct& activation, Blend scales,
                                          const Tensor& x, const Tensor& w, const Tensor& z,
                                          const Tensor& bias, const Tensor& y) {
  device::Convolve p = convolve(convolution, scales, x, w, y);
  p.z = image(z);
  p.bias = image(bias);
  p.activation = on_device(activation);
  p.rows = bundles_of(y, p.groups);
  const Kernel kernel = {kConvolution, "convolution_forward", true};
  return launch(handle, kernel, p.rows, {&x, &w, &y, &z, &bias}, &p);
}

cudnnStatus_t convolution_backward_data(cudnnHandle_t handle,
                                        const cudnnConvolutionStruct& convolution, Blend blend,
                                        const Tensor& w, const Tensor& dy, const Tensor& dx) {
  device::Convolve p = convolve(convolution, blend, dx, w, dy);
  p.rows = bundles_of(dx, p.groups);
  const Kernel kernel = {kConvolution, "convolution_backward_data", true};
  return launch(handle, kernel, p.rows, {&w, &dy, &dx}, &p);
}

cudnnStatus_t convolution_backward_filter(cudnnHandle_t handle,
                                          const cudnnConvolutionStruct& convolution, Blend blend,
                                          const Tensor& x, const Tensor& dy, const Tensor& dw) {
  device::Convolve p = convolve(convolution, blend, x, dw, dy);
  p.rows = rows_of(dw.count(), dy.count() / dy.dims[1]);
  const Kernel kernel = {kConvolution, "convolution_backward_filter", true};
  return launch(handle, kernel, p.rows, {&x, &dy, &dw}, &p);
}

cudnnStatus_t convolution_backward_bias(cudnnHandle_t handle, Blend blend, const Tensor& dy,
                                        const Tensor& db) {
  const Traversal order(dy, unit_axes(db));
  device::Sum p = {order.elements(dy), order.per_row(db), order.rows(), on_device(blend)};
  return launch(handle, {kTensors, "sum_rows"}, p.rows, {&dy, &db}, &p);
}

cudnnStatus_t activation_forward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                                 Blend blend, const Tensor& x, const Tensor& y) {
  const Traversal order(y);
  device::Activate p = {static_cast<unsigned>(y.count()), on_device(activation), on_device(blend),
                        order.elements(x), order.elements(y)};
  return launch(handle, {kTensors, "activation_forward"}, threads(p.count), {&x, &y}, &p);
}

cudnnStatus_t activation_backward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                                  Blend blend, const Tensor& y, const Tensor& dy, const Tensor& x,
                                  const Tensor& dx) {
  const Traversal order(dx);
  device::Activate p = {static_cast<unsigned>(dx.count()), on_device(activation), on_device(blend)};
  p.x = order.elements(x);
  p.y = order.elements(y);
  p.dy = order.elements(dy);
  p.dx = order.elements(dx);
  return launch(handle, {kTensors, "activation_backward"}, threads(p.count), {&dy, &dx}, &p);
}

cudnnStatus_t pooling_forward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, Blend blend,
                              const Tensor& x, const Tensor& y) {
  device::Pool p = pool(pooling, blend, x);
  p.y = image(y);
  p.count = y.count();
  return launch(handle, {kPooling, "pooling_forward"}, threads(p.count), {&x, &y}, &p);
}

cudnnStatus_t pooling_backward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, Blend blend,
                               const Tensor&, const Tensor& dy, const Tensor& x, const Tensor& dx) {
  device::Pool p = pool(pooling, blend, x.data ? x : dx);
  p.dy = image(dy);
  p.dx = image(dx);
  p.count = dx.count();
  return launch(handle, {kPooling, "pooling_backward"}, threads(p.count), {&dy, &dx}, &p);
}

cudnnStatus_t softmax_forward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                              cudnnSoftmaxMode_t mode, Blend blend, const Tensor& x,
                              const Tensor& y) {
  const Traversal order = softmax_order(mode, y);
  device::Softmax p = {order.rows(), algorithm == CUDNN_SOFTMAX_LOG, on_device(blend),
                       order.elements(y)};
  p.x = order.elements(x);
  return launch(handle, {kSoftmax, "softmax_forward"}, p.rows, {&x, &y}, &p);
}

cudnnStatus_t softmax_backward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                               cudnnSoftmaxMode_t mode, Blend blend, const Tensor& y,
                               const Tensor& dy, const Tensor& dx) {
  const Traversal order = softmax_order(mode, y);
  device::Softmax p = {order.rows(), algorithm == CUDNN_SOFTMAX_LOG, on_device(blend),
                       order.elements(y)};
  p.dy = order.elements(dy);
  p.dx = order.elements(dx);
  return launch(handle, {kSoftmax, "softmax_backward"}, p.rows, {&y, &dy, &dx}, &p);
}

cudnnStatus_t batch_norm_inference(cudnnHandle_t handle, const BatchNorm& norm, Blend blend,
                                   const Tensor& x, const Tensor& y, const void* mean,
                                   const void* variance) {
  NormalizeCall call(norm, blend, x);
  call.y = call.order.elements(y);
  call.mean = call.array(mean);
  call.variance = call.array(variance);
  return call.run(handle, "batch_norm_inference", y);
}

cudnnStatus_t batch_norm_training(cudnnHandle_t handle, const BatchNorm& norm, Blend blend,
                                  const Tensor& x, const Tensor& y, double average_factor,
                                  void* running_mean, void* running_variance, void* saved_mean,
                                  void* saved_inverse_deviation) {
  NormalizeCall call(norm, blend, x);
  call.y = call.order.elements(y);
  call.momentum = average_factor;
  call.mean = call.array(running_mean);
  call.variance = call.array(running_variance);
  call.saved_mean = call.array(saved_mean);
  call.saved_inverse_deviation = call.array(saved_inverse_deviation);
  return call.run(handle, "batch_norm_training", y);
}

cudnnStatus_t batch_norm_backward(cudnnHandle_t handle, const BatchNorm& norm, Blend data_blend,
                                  Blend parameter_blend, const Tensor& x, const Tensor& dy,
                                  const Tensor& dx, void* dscale, void* dbias,
                                  const void* saved_mean, const void* saved_inverse_deviation) {
  NormalizeCall call(norm, data_blend, x);
  call.dy = call.order.elements(dy);
  call.dx = call.order.elements(dx);
  call.parameter_blend = on_device(parameter_blend);
  call.dscale = call.array(dscale);
  call.dbias = call.array(dbias);
  call.saved_mean = call.array(saved_mean);
  call.saved_inverse_deviation = call.array(saved_inverse_deviation);
  return call.run(handle, "batch_norm_backward", dx);
}

}  // namespace kermes::dnn::builtin
