// Pooling and its descriptor.
#include "bodies.h"
#include "builtin.h"
#include "checks.h"
#include "miopen.h"

namespace kermes::cudnn::api {
using namespace dnn;
namespace {

// The spatial size of y is the caller's to choose.
cudnnStatus_t pooling_operands(const cudnnPoolingStruct& pooling, const Layout& x,
                               const Layout& y) {
  DNN_REQUIRE(x.rank == pooling.rank + 2 && y.rank == x.rank);
  DNN_REQUIRE(x.dims[0] == y.dims[0] && x.dims[1] == y.dims[1]);
  DNN_SUPPORTED(pooling.rank <= 3, "more than 3 spatial dimensions");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t CreatePoolingDescriptor(cudnnPoolingDescriptor_t* pooling) { return create(pooling); }
cudnnStatus_t DestroyPoolingDescriptor(cudnnPoolingDescriptor_t pooling) {
  return destroy(pooling);
}

cudnnStatus_t SetPoolingNdDescriptor(cudnnPoolingDescriptor_t pooling, cudnnPoolingMode_t mode,
                                     cudnnNanPropagation_t nan, int rank, const int* window,
                                     const int* pads, const int* strides) {
  DNN_REQUIRE(pooling && rank > 0 && window && pads && strides);
  DNN_REQUIRE(at_most(mode, CUDNN_POOLING_MAX_DETERMINISTIC) && at_most(nan, CUDNN_PROPAGATE_NAN));
  DNN_SUPPORTED(rank <= kMaxSpatialRank, "more than CUDNN_DIM_MAX - 2 dimensions");
  cudnnPoolingStruct result;
  result.rank = rank;
  result.mode = mode;
  result.nan = nan;
  for (int axis = 0; axis < rank; ++axis) {
    DNN_REQUIRE(window[axis] > 0 && pads[axis] >= 0 && strides[axis] > 0);
    result.window[axis] = window[axis];
    result.pads[axis] = pads[axis];
    result.strides[axis] = strides[axis];
  }
  *pooling = result;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetPooling2dDescriptor(cudnnPoolingDescriptor_t pooling, cudnnPoolingMode_t mode,
                                     cudnnNanPropagation_t nan, int height, int width, int pad_h,
                                     int pad_w, int stride_h, int stride_w) {
  const int window[] = {height, width}, pads[] = {pad_h, pad_w}, strides[] = {stride_h, stride_w};
  return SetPoolingNdDescriptor(pooling, mode, nan, 2, window, pads, strides);
}

cudnnStatus_t GetPoolingNdDescriptor(cudnnPoolingDescriptor_t pooling, int requested,
                                     cudnnPoolingMode_t* mode, cudnnNanPropagation_t* nan,
                                     int* rank, int* window, int* pads, int* strides) {
  DNN_REQUIRE(pooling && requested >= 0);
  give(mode, pooling->mode);
  give(nan, pooling->nan);
  give(rank, pooling->rank);
  give_some(window, requested, pooling->window, pooling->rank);
  give_some(pads, requested, pooling->pads, pooling->rank);
  give_some(strides, requested, pooling->strides, pooling->rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetPooling2dDescriptor(cudnnPoolingDescriptor_t pooling, cudnnPoolingMode_t* mode,
                                     cudnnNanPropagation_t* nan, int* height, int* width,
                                     int* pad_h, int* pad_w, int* stride_h, int* stride_w) {
  DNN_REQUIRE(pooling && (pooling->rank == 2 || pooling->rank == 0));
  give(mode, pooling->mode);
  give(nan, pooling->nan);
  give_each(pooling->window, {height, width});
  give_each(pooling->pads, {pad_h, pad_w});
  give_each(pooling->strides, {stride_h, stride_w});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetPoolingNdForwardOutputDim(cudnnPoolingDescriptor_t pooling,
                                           cudnnTensorDescriptor_t x, int rank, int* dims) {
  DNN_REQUIRE(are_set(pooling, x) && dims && rank == x->rank && rank == pooling->rank + 2);
  int result[kMaxRank] = {x->dims[0], x->dims[1]};
  for (int axis = 0; axis < pooling->rank; ++axis) {
    result[axis + 2] = window_count(x->dims[axis + 2], pooling->pads[axis], pooling->window[axis],
                                    pooling->strides[axis]);
    DNN_REQUIRE(result[axis + 2] > 0);
  }
  give_some(dims, rank, result, rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetPooling2dForwardOutputDim(cudnnPoolingDescriptor_t pooling,
                                           cudnnTensorDescriptor_t x, int* n, int* c, int* h,
                                           int* w) {
  DNN_REQUIRE(n && c && h && w);
  int dims[4];
  DNN_TRY(GetPoolingNdForwardOutputDim(pooling, x, 4, dims));
  give_each(dims, {n, c, h, w});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t PoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t pooling,
                             const void* alpha, cudnnTensorDescriptor_t xDesc, const void* xData,
                             const void* beta, cudnnTensorDescriptor_t yDesc, void* yData) {
  DNN_REQUIRE(handle && are_set(pooling, xDesc, yDesc) && alpha && beta && xData && yData);
  Tensor x(*xDesc, xData), y(*yDesc, yData);
  DNN_TRY(pooling_operands(*pooling, x, y));
  DNN_TRY(check_operands(__func__, y, {&x}));
  Blend blend(y.type, alpha, beta);
  if (blend.is_plain() && miopen::pooling_forward(handle, *pooling, x, y)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::pooling_forward(handle, *pooling, blend, x, y);
}

cudnnStatus_t PoolingBackward(cudnnHandle_t handle, cudnnPoolingDescriptor_t pooling,
                              const void* alpha, cudnnTensorDescriptor_t yDesc, const void* yData,
                              cudnnTensorDescriptor_t dyDesc, const void* dyData,
                              cudnnTensorDescriptor_t xDesc, const void* xData, const void* beta,
                              cudnnTensorDescriptor_t dxDesc, void* dxData) {
  DNN_REQUIRE(handle && are_set(pooling, dyDesc, dxDesc) && alpha && beta && dyData && dxData);
  // An average's gradient needs neither x nor y, so the caller may leave them out.
  bool is_max = pooling->is_max();
  DNN_REQUIRE(!is_max || (are_set(xDesc, yDesc) && xData && yData));
  Tensor dy(*dyDesc, dyData), dx(*dxDesc, dxData);
  Tensor y(are_set(yDesc) ? *yDesc : *dyDesc, is_max ? yData : nullptr);
  Tensor x(are_set(xDesc) ? *xDesc : *dxDesc, is_max ? xData : nullptr);
  DNN_REQUIRE(y.same_dims(dy) && x.same_dims(dx));
  DNN_TRY(pooling_operands(*pooling, x, y));
  DNN_TRY(check_operands(__func__, dx, {&y, &dy, &x}));
  Blend blend(dx.type, alpha, beta);
  if (blend.is_plain() && miopen::pooling_backward(handle, *pooling, dy, dx)) {
    return CUDNN_STATUS_SUCCESS;
  }
  return builtin::pooling_backward(handle, *pooling, blend, y, dy, x, dx);
}

}  // namespace kermes::cudnn::api
