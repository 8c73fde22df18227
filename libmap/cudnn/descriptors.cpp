// Layouts, and the descriptors of tensors and filters.
#include "descriptors.h"

#include <climits>

#include "bodies.h"
#include "checks.h"

namespace kermes::dnn {

size_t size_of(cudnnDataType_t type) {
  switch (type) {
    case CUDNN_DATA_DOUBLE:
    case CUDNN_DATA_INT64:
      return 8;
    case CUDNN_DATA_FLOAT:
    case CUDNN_DATA_INT32:
      return 4;
    case CUDNN_DATA_HALF:
    case CUDNN_DATA_BFLOAT16:
      return 2;
    case CUDNN_DATA_INT8:
    case CUDNN_DATA_UINT8:
      return 1;
    default:
      return 0;
  }
}

double scalar(cudnnDataType_t type, const void* value) {
  if (type == CUDNN_DATA_DOUBLE) return *static_cast<const double*>(value);
  return *static_cast<const float*>(value);
}

int window_count(int size, int pad, int64_t span, int stride) {
  int64_t room = size + 2 * int64_t{pad} - span;
  return room < 0 || room >= INT_MAX ? 0 : room / stride + 1;
}

Blend::Blend(cudnnDataType_t type, const void* alpha, const void* beta)
    : alpha(scalar(type, alpha)), beta(scalar(type, beta)) {}

Layout Layout::packed(cudnnDataType_t type, int rank, const int* dims, cudnnTensorFormat_t format) {
  Layout layout;
  layout.type = type;
  layout.rank = rank;
  int64_t stride = 1;
  auto place = [&](int axis) {
    layout.dims[axis] = dims[axis];
    layout.strides[axis] = stride;
    stride *= dims[axis];
  };
  bool channels_last = format == CUDNN_TENSOR_NHWC && rank > 1;
  if (channels_last) place(1);
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (axis != 1 || !channels_last) place(axis);
  }
  return layout;
}

int64_t Layout::count() const {
  int64_t product = 1;
  for (int axis = 0; axis < rank; ++axis) product *= dims[axis];
  return product;
}

size_t Layout::bytes() const {
  int64_t last = 0;
  for (int axis = 0; axis < rank; ++axis) last += (dims[axis] - 1) * strides[axis];
  return (last + 1) * size_of(type);
}

bool Layout::is_packed(cudnnTensorFormat_t format) const {
  return same_strides(packed(type, rank, dims, format));
}

bool Layout::may_overlap() const {
  // Each step along an axis must clear everything that the axes with smaller steps reach.
  for (int axis = 0; axis < rank; ++axis) {
    int64_t reach = 0;
    for (int other = 0; other < rank; ++other) {
      if (other == axis || strides[other] > strides[axis]) continue;
      reach += (dims[other] - 1) * strides[other];
    }
    if (dims[axis] > 1 && strides[axis] <= reach) return true;
  }
  return false;
}

bool Layout::same_dims(const Layout& other) const {
  return broadcasts_to(other) && other.broadcasts_to(*this);
}

bool Layout::same_strides(const Layout& other) const {
  for (int axis = 0; axis < rank; ++axis) {
    if (dims[axis] > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return rank == other.rank;
}

bool Layout::broadcasts_to(const Layout& other) const {
  for (int axis = 0; axis < rank; ++axis) {
    if (dims[axis] != 1 && dims[axis] != other.dims[axis]) return false;
  }
  return rank == other.rank;
}

namespace {

constexpr const char* kTooLarge = "a tensor of 2^31 elements or more";

cudnnStatus_t tensor_shape(cudnnDataType_t type, int rank, const int* dims) {
  DNN_REQUIRE(at_most(type, CUDNN_DATA_FP8_E5M3) && rank > 0 && dims);
  DNN_SUPPORTED(rank <= kMaxRank, "more than CUDNN_DIM_MAX dimensions");
  double count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    DNN_REQUIRE(dims[axis] > 0);
    count *= dims[axis];
  }
  DNN_SUPPORTED(size_of(type), "vector, Boolean, complex, FP8 and 4-bit types");
  DNN_SUPPORTED(count <= INT_MAX, kTooLarge);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t packed_tensor(Layout* layout, cudnnTensorFormat_t format, cudnnDataType_t type,
                            int rank, const int* dims) {
  DNN_REQUIRE(layout && at_most(format, CUDNN_TENSOR_NCHW_VECT_C));
  DNN_TRY(tensor_shape(type, rank, dims));
  DNN_REQUIRE(format != CUDNN_TENSOR_NCHW_VECT_C);  // which only the vector types have
  *layout = Layout::packed(type, rank, dims, format);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t size_in_bytes(const Layout* layout, size_t* size) {
  DNN_REQUIRE(are_set(layout) && size);
  *size = layout->bytes();
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace
}  // namespace kermes::dnn

namespace kermes::cudnn::api {
using namespace dnn;

cudnnStatus_t CreateTensorDescriptor(cudnnTensorDescriptor_t* tensor) { return create(tensor); }
cudnnStatus_t DestroyTensorDescriptor(cudnnTensorDescriptor_t tensor) { return destroy(tensor); }

cudnnStatus_t SetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, int rank,
                                    const int* dims, const int* strides) {
  DNN_REQUIRE(tensor && strides);
  DNN_TRY(tensor_shape(type, rank, dims));
  Layout layout = Layout::packed(type, rank, dims);
  for (int axis = 0; axis < rank; ++axis) {
    DNN_REQUIRE(strides[axis] > 0);
    layout.strides[axis] = strides[axis];
  }
  DNN_SUPPORTED(layout.bytes() / size_of(type) <= INT_MAX, kTooLarge);
  *tensor = {layout};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetTensorNdDescriptorEx(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                      cudnnDataType_t type, int rank, const int* dims) {
  return packed_tensor(tensor, format, type, rank, dims);
}

cudnnStatus_t SetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                    cudnnDataType_t type, int n, int c, int h, int w) {
  const int dims[] = {n, c, h, w};
  return packed_tensor(tensor, format, type, 4, dims);
}

cudnnStatus_t SetTensor4dDescriptorEx(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, int n,
                                      int c, int h, int w, int n_stride, int c_stride, int h_stride,
                                      int w_stride) {
  const int dims[] = {n, c, h, w}, strides[] = {n_stride, c_stride, h_stride, w_stride};
  return SetTensorNdDescriptor(tensor, type, 4, dims, strides);
}

cudnnStatus_t GetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, int requested,
                                    cudnnDataType_t* type, int* rank, int* dims, int* strides) {
  DNN_REQUIRE(tensor && rank && requested >= 0);
  give(type, tensor->type);
  *rank = tensor->rank;
  give_some(dims, requested, tensor->dims, tensor->rank);
  give_some(strides, requested, tensor->strides, tensor->rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t* type, int* n,
                                    int* c, int* h, int* w, int* n_stride, int* c_stride,
                                    int* h_stride, int* w_stride) {
  DNN_REQUIRE(tensor && (tensor->rank == 4 || tensor->rank == 0));
  give(type, tensor->type);
  give_each(tensor->dims, {n, c, h, w});
  give_each(tensor->strides, {n_stride, c_stride, h_stride, w_stride});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetTensorSizeInBytes(cudnnTensorDescriptor_t tensor, size_t* size) {
  return size_in_bytes(tensor, size);
}

cudnnStatus_t CreateFilterDescriptor(cudnnFilterDescriptor_t* filter) { return create(filter); }
cudnnStatus_t DestroyFilterDescriptor(cudnnFilterDescriptor_t filter) { return destroy(filter); }

cudnnStatus_t SetFilterNdDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                    cudnnTensorFormat_t format, int rank, const int* dims) {
  DNN_TRY(packed_tensor(filter, format, type, rank, dims));
  filter->format = format;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                    cudnnTensorFormat_t format, int k, int c, int h, int w) {
  const int dims[] = {k, c, h, w};
  return SetFilterNdDescriptor(filter, type, format, 4, dims);
}

cudnnStatus_t GetFilterNdDescriptor(cudnnFilterDescriptor_t filter, int requested,
                                    cudnnDataType_t* type, cudnnTensorFormat_t* format, int* rank,
                                    int* dims) {
  DNN_REQUIRE(filter && requested >= 0);
  give(type, filter->type);
  give(format, filter->format);
  give(rank, filter->rank);
  give_some(dims, requested, filter->dims, filter->rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t* type,
                                    cudnnTensorFormat_t* format, int* k, int* c, int* h, int* w) {
  DNN_REQUIRE(filter && (filter->rank == 4 || filter->rank == 0));
  give(type, filter->type);
  give(format, filter->format);
  give_each(filter->dims, {k, c, h, w});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetFilterSizeInBytes(cudnnFilterDescriptor_t filter, size_t* size) {
  return size_in_bytes(filter, size);
}

}  // namespace kermes::cudnn::api
