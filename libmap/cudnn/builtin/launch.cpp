#include "launch.h"

#include <climits>

#include "../checks.h"
#include "kernels.h"

namespace kermes::dnn::builtin {
namespace {

static_assert(device::kMaxRank == kMaxRank);

device::Element element_of(cudnnDataType_t type) {
  if (type == CUDNN_DATA_HALF) return device::Element::f16;
  if (type == CUDNN_DATA_BFLOAT16) return device::Element::bf16;
  return type == CUDNN_DATA_DOUBLE ? device::Element::f64 : device::Element::f32;
}

const char* spelling_of(cudnnDataType_t type) {
  if (type == CUDNN_DATA_HALF) return "__half";
  if (type == CUDNN_DATA_BFLOAT16) return "__nv_bfloat16";
  return type == CUDNN_DATA_DOUBLE ? "double" : "float";
}

}  // namespace

Traversal::Traversal(const Layout& shape, unsigned reduced_axes) : shape_(shape), kept_(0) {
  const auto is_reduced = [&](int axis) { return (reduced_axes >> axis & 1) != 0; };
  const auto precedes = [&](int a, int b) {
    return is_reduced(a) != is_reduced(b) ? is_reduced(b) : shape.strides[a] > shape.strides[b];
  };
  for (int axis = 0; axis < shape.rank; axis++) {
    int place = axis;
    for (; place > 0 && precedes(axis, order_[place - 1]); place--)
      order_[place] = order_[place - 1];
    order_[place] = axis;
    kept_ += !is_reduced(axis);
  }
}

device::View Traversal::elements(const Tensor& tensor) const { return view(tensor, shape_.rank); }

device::View Traversal::per_row(const Tensor& tensor) const { return view(tensor, kept_); }

// Axes that continue each other in memory are merged, since each one costs the kernel a division.
device::View Traversal::view(const Tensor& tensor, int axes) const {
  device::View view = {tensor.data, element_of(tensor.type), 1, {1}, {0}};
  for (int i = 0; i < axes; i++) {
    const int axis = order_[i], size = shape_.dims[axis];
    if (size == 1) continue;
    const int64_t stride = tensor.dims[axis] == 1 ? 0 : tensor.strides[axis];
    int last = view.rank - 1;
    if (view.sizes[last] > 1 && view.strides[last] != stride * size)
      view.sizes[last = view.rank++] = 1;
    view.sizes[last] = static_cast<unsigned>(view.sizes[last]) * size;
    view.strides[last] = stride;
  }
  return view;
}

device::Rows Traversal::rows() const {
  int64_t count = 1;
  for (int i = 0; i < kept_; i++) count *= shape_.dims[order_[i]];
  return rows_of(count, shape_.count() / count);
}

unsigned unit_axes(const Layout& layout) {
  unsigned axes = 0;
  for (int axis = 0; axis < layout.rank; axis++) axes |= (layout.dims[axis] == 1) << axis;
  return axes;
}

device::Rows rows_of(int64_t count, int64_t length) {
  constexpr int kElementsPerThread = 4;
  unsigned width = 1;
  while (width < 32 && width * kElementsPerThread < length) width *= 2;
  if (length >= device::kBlockSize * kElementsPerThread) width = device::kBlockSize;
  return {static_cast<unsigned>(count), static_cast<unsigned>(length), width};
}

device::View image(const Tensor& tensor) {
  device::View view = {tensor.data, element_of(tensor.type), 5, {1, 1, 1, 1, 1}, {}};
  for (int axis = 0; axis < tensor.rank; axis++) {
    const int place = axis < 2 ? axis : axis + view.rank - tensor.rank;
    view.sizes[place] = tensor.dims[axis];
    view.strides[place] = tensor.strides[axis];
  }
  return view;
}

device::Window window(int rank, const int* sizes, const int* padding, const int* strides,
                      const int* dilation) {
  device::Window window = {{1, 1, 1}, {0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
  for (int axis = 0; axis < rank; axis++) {
    const int place = axis + device::kSpatialRank - rank;
    window.sizes[place] = sizes[axis];
    window.padding[place] = padding[axis];
    window.strides[place] = strides[axis];
    if (dilation) window.dilation[place] = dilation[axis];
  }
  return window;
}

device::Activation on_device(const cudnnActivationStruct& activation) {
  using Function = device::Activation::Function;
  const bool propagates = activation.nan == CUDNN_PROPAGATE_NAN;
  switch (activation.mode) {
    case CUDNN_ACTIVATION_SIGMOID:
      return {Function::sigmoid, propagates, 0};
    case CUDNN_ACTIVATION_RELU:
      return {Function::relu, propagates, 0};
    case CUDNN_ACTIVATION_TANH:
      return {Function::tanh, propagates, 0};
    case CUDNN_ACTIVATION_CLIPPED_RELU:
      return {Function::clipped_relu, propagates, activation.coef};
    case CUDNN_ACTIVATION_ELU:
      return {Function::elu, propagates, activation.coef};
    case CUDNN_ACTIVATION_SWISH:
      return {Function::swish, propagates, activation.swish_beta};
    case CUDNN_ACTIVATION_IDENTITY:
      break;
  }
  return {Function::identity, propagates, 0};
}

cudnnStatus_t launch(cudnnHandle_t handle, const Kernel& kernel, device::Rows threads,
                     std::initializer_list<const Layout*> tensors, void* arguments) {
  bool has_doubles = false;
  for (const Layout* tensor : tensors) {
    if (!is_floating(tensor->type))
      return not_supported(kernel.name, "the built-in kernels take only floating-point tensors");
    if (tensor->count() > INT_MAX)
      return not_supported(kernel.name, "the built-in kernels take fewer than 2^31 elements");
    has_doubles |= tensor->type == CUDNN_DATA_DOUBLE;
  }
  libmap::Unit unit = {kernel.source, has_doubles ? "REAL=double" : "REAL=float"};
  if (kernel.is_typed) unit.macros.append(" STORED=").append(spelling_of(tensors.begin()[0]->type));
  const void* function;
  if (libmap::find_kernel(unit, kernel.name, function))
    return CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED;

  const unsigned rows_per_block = device::kBlockSize / threads.width;
  const dim3 grid((threads.count + rows_per_block - 1) / rows_per_block);
  if (cudaLaunchKernel(function, grid, device::kBlockSize, &arguments, 0, handle->stream))
    return CUDNN_STATUS_EXECUTION_FAILED;
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::dnn::builtin
