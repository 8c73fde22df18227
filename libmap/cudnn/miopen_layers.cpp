// The operations other than convolution. Memory bounds their speed, so copying a tensor into a form
// that MIOpen takes would cost more than the built-in kernel does. They are declined instead.
#include <cmath>

#include "miopen.h"
#include "miopen_session.h"

namespace kermes::dnn::miopen {
namespace {

using Layouts = std::initializer_list<const Layout*>;

bool is_float(const Layout& layout) { return layout.type == CUDNN_DATA_FLOAT; }
bool is_float_or_half(const Layout& layout) {
  return is_float(layout) || layout.type == CUDNN_DATA_HALF;
}

bool are_packed(Layouts layouts, cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW) {
  for (const Layout* layout : layouts) {
    if (!layout->is_packed(format)) return false;
  }
  return true;
}

// Whether the tensors have no gaps, and their elements in the same order.
bool are_dense(Layouts layouts) {
  return are_packed(layouts) || are_packed(layouts, CUDNN_TENSOR_NHWC);
}

Layout nchw(cudnnDataType_t type, int64_t n, int64_t c, int64_t h, int64_t w) {
  const int dims[] = {int(n), int(c), int(h), int(w)};
  return Layout::packed(type, 4, dims);
}

Layout flat(const Layout& layout) { return nchw(layout.type, 1, 1, 1, layout.count()); }

// A packed tensor with its spatial dimensions regrouped as two.
Layout planes(const Layout& layout) {
  int64_t plane = layout.count() / layout.dims[0] / layout.dims[1];
  int width = layout.rank > 2 ? layout.dims[layout.rank - 1] : 1;
  return nchw(layout.type, layout.dims[0], layout.dims[1], plane / width, width);
}

miopenActivationDescriptor_t describe(Call& call, miopenActivationMode_t mode, double coef) {
  auto made = call.own(api.miopenCreateActivationDescriptor, api.miopenDestroyActivationDescriptor);
  call.note(mode);
  // MIOpen's tanh is beta * tanh(alpha * x).
  api.miopenSetActivationDescriptor(made, mode, mode == miopenActivationTANH ? 1 : coef, 1, 1);
  return made;
}

// MIOpen evaluates half activations in half, which only the rectifiers survive unharmed.
bool suits(const cudnnActivationStruct& activation, Layouts layouts) {
  const Layout& first = **layouts.begin();
  bool is_relu = activation.mode == CUDNN_ACTIVATION_RELU;
  return are_dense(layouts) && (is_relu ? is_float_or_half(first) : is_float(first));
}

// A view in which MIOpen's channel mode does this softmax. Its half kernel sums in half.
std::optional<Layout> softmax_view(cudnnSoftmaxMode_t mode, Layouts layouts) {
  const Layout& x = **layouts.begin();
  if (!is_float(x) || !are_dense(layouts)) return {};
  if (mode == CUDNN_SOFTMAX_MODE_INSTANCE)
    return nchw(x.type, x.dims[0], x.count() / x.dims[0], 1, 1);
  if (are_packed(layouts)) return planes(x);
  return nchw(x.type, x.count() / x.dims[1], x.dims[1], 1, 1);
}

bool suits(const cudnnPoolingStruct& pooling, const Layout& x, const Layout& y) {
  if (pooling.rank < 2 || !is_float_or_half(x) || !are_packed({&x, &y})) return false;
  for (int axis = 0; axis < pooling.rank; ++axis) {
    int pad = pooling.pads[axis], window = pooling.window[axis];
    int count = window_count(x.dims[axis + 2], pad, window, pooling.strides[axis]);
    if (pad >= window || y.dims[axis + 2] != count) return false;
  }
  return true;
}

miopenPoolingDescriptor_t describe(Call& call, const cudnnPoolingStruct& pooling) {
  auto made = call.own(api.miopenCreatePoolingDescriptor, api.miopenDestroyPoolingDescriptor);
  call.note(pooling);
  api.miopenSetNdPoolingDescriptor(made, *cudnn::to_miopenPoolingMode_t(pooling.mode), pooling.rank,
                                   pooling.window, pooling.pads, pooling.strides);
  return made;
}

bool suits(const builtin::BatchNorm& norm, Layouts layouts) {
  const Layout& x = **layouts.begin();
  return is_float_or_half(x) && are_packed(layouts) && norm.parameters.is_packed() &&
         x.count() > norm.parameters.count();
}

// Whether MIOpen sums over the batch correctly. For all but small planes, MIOpen 3.4 may read four
// elements at a time, and so past a plane's end into the next channel. For very long channels it
// keeps partial sums in the output, in that tensor's type.
bool sums_correctly(const Layout& x) {
  int64_t channel = x.count() / x.dims[1], plane = channel / x.dims[0];
  return (plane % 4 == 0 || plane <= 60) && (is_float(x) || channel < 1 << 25);
}

// MIOpen's batch normalisation declares its inputs without const.
void* input(const void* array) { return const_cast<void*>(array); }

}  // namespace

bool fill(cudnnHandle_t handle, double value, const Tensor& y) {
  Call call(handle, "tensor fill");
  float number = value;
  return call && is_float(y) && are_dense({&y}) &&
         call.run(api.miopenSetTensor, call.tensor(flat(y)), y.data, &number);
}

bool scale(cudnnHandle_t handle, double factor, const Tensor& y) {
  Call call(handle, "tensor scaling");
  float number = factor;
  return call && is_float(y) && are_dense({&y}) && factor != 0 &&
         call.run(api.miopenScaleTensor, call.tensor(flat(y)), y.data, &number);
}

bool add(cudnnHandle_t handle, Blend blend, const Tensor& from, const Tensor& to) {
  Call call(handle, "tensor addition");
  // MIOpen reads both operands whatever their factors, and 0 times NaN is not 0.
  if (!call || blend.alpha == 0 || blend.beta == 0 || !is_float(to) || to.rank < 2) return false;
  bool is_bias = from.dims[1] == to.dims[1] && from.count() == to.dims[1];
  if (!are_packed({&from, &to}) || !(is_bias || from.same_dims(to))) return false;
  float alpha = blend.alpha, beta = blend.beta;
  auto sum = call.tensor(planes(to));
  return call.run(api.miopenOpTensor, miopenTensorOpAdd, &beta, sum, to.data, &alpha,
                  call.tensor(planes(from)), from.data, &zero, sum, to.data);
}

bool bias_gradient(cudnnHandle_t handle, const Tensor& dy, const Tensor& db) {
  Call call(handle, "bias gradient");
  return call && is_float(dy) && are_packed({&dy, &db}) &&
         call.run(api.miopenConvolutionBackwardBias, &one, call.tensor(planes(dy)), dy.data, &zero,
                  call.tensor(planes(db)), db.data);
}

bool activation_forward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                        const Tensor& x, const Tensor& y) {
  Call call(handle, "forward activation");
  auto mode = cudnn::to_miopenActivationMode_t(activation.mode);
  if (!call || !mode || !suits(activation, {&x, &y})) return false;
  double coef = activation.coef;
  // MIOpen's ReLU multiplies by 0 or 1, which turns minus infinity into NaN. Its clipped ReLU
  // takes maxima, which never keep a NaN.
  if (mode == miopenActivationRELU) {
    mode = miopenActivationCLIPPEDRELU;
    coef = INFINITY;
  }
  if (mode == miopenActivationCLIPPEDRELU && activation.nan == CUDNN_PROPAGATE_NAN) return false;
  auto tensor = call.tensor(flat(x));
  return call.run(api.miopenActivationForward, describe(call, *mode, coef), &one, tensor, x.data,
                  &zero, tensor, y.data);
}

bool activation_backward(cudnnHandle_t handle, const cudnnActivationStruct& activation,
                         const Tensor& y, const Tensor& dy, const Tensor& x, const Tensor& dx) {
  Call call(handle, "backward activation");
  auto mode = cudnn::to_miopenActivationMode_t(activation.mode);
  // MIOpen gives the ceiling itself a slope of 1, which is wrong after an in-place forward pass.
  if (!call || !mode || mode == miopenActivationCLIPPEDRELU) return false;
  if (!suits(activation, {&y, &dy, &x, &dx})) return false;
  auto tensor = call.tensor(flat(x));
  return call.run(api.miopenActivationBackward, describe(call, *mode, activation.coef), &one,
                  tensor, y.data, tensor, dy.data, tensor, x.data, &zero, tensor, dx.data);
}

bool softmax_forward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                     cudnnSoftmaxMode_t mode, const Tensor& x, const Tensor& y) {
  Call call(handle, "forward softmax");
  auto view = softmax_view(mode, {&x, &y});
  if (!call || !view) return false;
  auto tensor = call.tensor(*view);
  return call.run(api.miopenSoftmaxForward_V2, &one, tensor, x.data, &zero, tensor, y.data,
                  *cudnn::to_miopenSoftmaxAlgorithm_t(algorithm), MIOPEN_SOFTMAX_MODE_CHANNEL);
}

bool softmax_backward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                      cudnnSoftmaxMode_t mode, const Tensor& y, const Tensor& dy,
                      const Tensor& dx) {
  Call call(handle, "backward softmax");
  auto view = softmax_view(mode, {&y, &dy, &dx});
  if (!call || !view) return false;
  auto tensor = call.tensor(*view);
  return call.run(api.miopenSoftmaxBackward_V2, &one, tensor, y.data, tensor, dy.data, &zero,
                  tensor, dx.data, *cudnn::to_miopenSoftmaxAlgorithm_t(algorithm),
                  MIOPEN_SOFTMAX_MODE_CHANNEL);
}

bool pooling_forward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& x,
                     const Tensor& y) {
  Call call(handle, "forward pooling");
  if (!call || !suits(pooling, x, y)) return false;
  if (pooling.is_max() && pooling.nan == CUDNN_PROPAGATE_NAN) return false;
  return call.run(api.miopenPoolingForward, describe(call, pooling), &one,
                  call.tensor(x, CUDNN_TENSOR_NCHW), x.data, &zero,
                  call.tensor(y, CUDNN_TENSOR_NCHW), y.data, false, nullptr, 0);
}

bool pooling_backward(cudnnHandle_t handle, const cudnnPoolingStruct& pooling, const Tensor& dy,
                      const Tensor& dx) {
  Call call(handle, "backward pooling");
  // For maxima MIOpen wants indexes from the forward pass, which cuDNN has no place to keep.
  if (!call || pooling.is_max() || !suits(pooling, dx, dy)) return false;
  auto small = call.tensor(dy, CUDNN_TENSOR_NCHW), large = call.tensor(dx, CUDNN_TENSOR_NCHW);
  // It reads neither x nor y.
  return call.run(api.miopenPoolingBackward, describe(call, pooling), &one, small, dy.data, small,
                  dy.data, large, dx.data, &zero, large, dx.data, nullptr);
}

bool batch_norm_inference(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                          const builtin::BatchNorm& norm, const Tensor& x, const Tensor& y,
                          const void* mean, const void* variance) {
  Call call(handle, "batch normalisation for inference");
  if (!call || !suits(norm, {&x, &y})) return false;
  auto data = call.tensor(planes(x), CUDNN_TENSOR_NCHW);
  return call.run(api.miopenBatchNormalizationForwardInference,
                  *cudnn::to_miopenBatchNormMode_t(mode), &one, &zero, data, x.data, data, y.data,
                  call.tensor(planes(norm.parameters)), input(norm.scale), input(norm.bias),
                  input(mean), input(variance), norm.epsilon);
}

bool batch_norm_backward(cudnnHandle_t handle, cudnnBatchNormMode_t mode,
                         const builtin::BatchNorm& norm, const Tensor& x, const Tensor& dy,
                         const Tensor& dx, void* dscale, void* dbias, const void* saved_mean,
                         const void* saved_inverse) {
  Call call(handle, "backward batch normalisation");
  // When it computes the statistics again, MIOpen 3.4 counts some elements of large planes twice.
  if (!saved_mean || !sums_correctly(x)) return false;
  if (!call || !suits(norm, {&x, &dy, &dx}) || dx.data == x.data || dx.data == dy.data)
    return false;
  auto data = call.tensor(planes(x), CUDNN_TENSOR_NCHW);
  return call.run(api.miopenBatchNormalizationBackward, *cudnn::to_miopenBatchNormMode_t(mode),
                  &one, &zero, &one, &zero, data, x.data, data, dy.data, data, dx.data,
                  call.tensor(planes(norm.parameters)), norm.scale, dscale, dbias, norm.epsilon,
                  saved_mean, saved_inverse);
}

}  // namespace kermes::dnn::miopen
