// Filling, scaling, adding and transforming tensors.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <climits>

#include "bodies.h"
#include "builtin.h"
#include "checks.h"
#include "miopen.h"

struct cudnnTensorTransformStruct {
  int rank = 0;
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  int before[kermes::dnn::kMaxRank] = {};
  int after[kermes::dnn::kMaxRank] = {};
  unsigned folds[kermes::dnn::kMaxSpatialRank] = {};
  cudnnFoldingDirection_t direction = CUDNN_TRANSFORM_FOLD;
};

namespace kermes::cudnn::api {
using namespace dnn;
namespace {

double element(cudnnDataType_t type, const void* value) {
  if (type == CUDNN_DATA_HALF) return __half2float(*static_cast<const __half*>(value));
  if (type != CUDNN_DATA_BFLOAT16) return scalar(type, value);
  return __bfloat162float(*static_cast<const __nv_bfloat16*>(value));
}

cudnnStatus_t padded_dims(const cudnnTensorTransformStruct& transform, const Layout& source,
                          int* dims) {
  DNN_REQUIRE(transform.rank == source.rank);
  for (int axis = 0; axis < source.rank; ++axis) {
    DNN_SUPPORTED(axis < 2 || transform.folds[axis - 2] == 1, "folding");
    DNN_SUPPORTED(transform.before[axis] >= 0 && transform.after[axis] >= 0, "negative padding");
    int64_t size = int64_t{source.dims[axis]} + transform.before[axis] + transform.after[axis];
    DNN_REQUIRE(size <= INT_MAX);
    dims[axis] = size;
  }
  return CUDNN_STATUS_SUCCESS;
}

// Without `transform` there is no padding.
cudnnStatus_t transformation(cudnnHandle_t handle, const cudnnTensorTransformStruct* transform,
                             const void* alpha, const Layout* from, const void* source,
                             const void* beta, const Layout* to, void* target) {
  DNN_REQUIRE(handle && are_set(from, to) && alpha && beta && source && target);
  Layout padded = *from;
  if (transform) DNN_TRY(padded_dims(*transform, *from, padded.dims));
  DNN_REQUIRE(padded.same_dims(*to));
  DNN_REQUIRE(source != target || (from->same_strides(*to) && from->type == to->type));
  DNN_TRY(check_operands(__func__, *to, {}));
  DNN_SUPPORTED(is_floating(from->type), "integer tensors");
  DNN_SUPPORTED((from->type == CUDNN_DATA_DOUBLE) == (to->type == CUDNN_DATA_DOUBLE),
                "converting to or from double");
  Blend blend(to->type, alpha, beta);
  Tensor inside(*to, target);
  if (!from->same_dims(*to)) {
    DNN_TRY(builtin::add(handle, {0, blend.beta}, inside, inside));
    blend.beta = 1;
    for (int axis = 0; axis < to->rank; ++axis) {
      size_t offset = transform->before[axis] * to->strides[axis] * size_of(to->type);
      inside.data = static_cast<char*>(inside.data) + offset;
      inside.dims[axis] = from->dims[axis];
    }
  }
  return builtin::add(handle, blend, {*from, source}, inside);
}

}  // namespace

cudnnStatus_t SetTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t yDesc, void* y,
                        const void* value) {
  DNN_REQUIRE(handle && are_set(yDesc) && y && value);
  DNN_TRY(check_operands(__func__, *yDesc, {}));
  // Unlike alpha and beta, the value has the tensor's own type.
  Tensor target(*yDesc, y);
  double number = element(yDesc->type, value);
  if (miopen::fill(handle, number, target)) return CUDNN_STATUS_SUCCESS;
  return builtin::fill(handle, number, target);
}

cudnnStatus_t ScaleTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t yDesc, void* y,
                          const void* alpha) {
  DNN_REQUIRE(handle && are_set(yDesc) && y && alpha);
  DNN_TRY(check_operands(__func__, *yDesc, {}));
  Tensor target(*yDesc, y);
  double factor = scalar(yDesc->type, alpha);
  if (miopen::scale(handle, factor, target)) return CUDNN_STATUS_SUCCESS;
  return builtin::add(handle, {factor, 0}, target, target);
}

cudnnStatus_t AddTensor(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t aDesc,
                        const void* A, const void* beta, cudnnTensorDescriptor_t cDesc, void* C) {
  DNN_REQUIRE(handle && are_set(aDesc, cDesc) && alpha && beta && A && C);
  DNN_REQUIRE(aDesc->broadcasts_to(*cDesc));
  DNN_TRY(check_operands(__func__, *cDesc, {aDesc}));
  Blend blend(cDesc->type, alpha, beta);
  Tensor from(*aDesc, A), to(*cDesc, C);
  if (miopen::add(handle, blend, from, to)) return CUDNN_STATUS_SUCCESS;
  return builtin::add(handle, blend, from, to);
}

cudnnStatus_t TransformTensor(cudnnHandle_t handle, const void* alpha,
                              cudnnTensorDescriptor_t xDesc, const void* x, const void* beta,
                              cudnnTensorDescriptor_t yDesc, void* y) {
  return transformation(handle, nullptr, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t TransformTensorEx(cudnnHandle_t handle, cudnnTensorTransformDescriptor_t transform,
                                const void* alpha, cudnnTensorDescriptor_t xDesc, const void* x,
                                const void* beta, cudnnTensorDescriptor_t yDesc, void* y) {
  DNN_REQUIRE(are_set(transform));
  return transformation(handle, transform, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t TransformFilter(cudnnHandle_t handle, cudnnTensorTransformDescriptor_t transform,
                              const void* alpha, cudnnFilterDescriptor_t xDesc, const void* x,
                              const void* beta, cudnnFilterDescriptor_t yDesc, void* y) {
  DNN_REQUIRE(are_set(transform));
  return transformation(handle, transform, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t InitTransformDest(cudnnTensorTransformDescriptor_t transform,
                                cudnnTensorDescriptor_t source, cudnnTensorDescriptor_t target,
                                size_t* bytes) {
  DNN_REQUIRE(are_set(transform, source) && target && bytes);
  int dims[kMaxRank];
  DNN_TRY(padded_dims(*transform, *source, dims));
  DNN_TRY(SetTensorNdDescriptorEx(target, transform->format, source->type, source->rank, dims));
  *bytes = target->bytes();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CreateTensorTransformDescriptor(cudnnTensorTransformDescriptor_t* transform) {
  return create(transform);
}

cudnnStatus_t DestroyTensorTransformDescriptor(cudnnTensorTransformDescriptor_t transform) {
  return destroy(transform);
}

cudnnStatus_t SetTensorTransformDescriptor(cudnnTensorTransformDescriptor_t transform,
                                           uint32_t rank, cudnnTensorFormat_t format,
                                           const int32_t* before, const int32_t* after,
                                           const uint32_t* folds,
                                           cudnnFoldingDirection_t direction) {
  DNN_REQUIRE(transform && rank > 2 && at_most(format, CUDNN_TENSOR_NCHW_VECT_C));
  DNN_REQUIRE(at_most(direction, CUDNN_TRANSFORM_UNFOLD));
  DNN_SUPPORTED(rank <= kMaxRank, "more than CUDNN_DIM_MAX dimensions");
  cudnnTensorTransformStruct result;
  result.rank = rank;
  result.format = format;
  result.direction = direction;
  for (int axis = 0; axis < result.rank; ++axis) {
    result.before[axis] = before ? before[axis] : 0;
    result.after[axis] = after ? after[axis] : 0;
    if (axis >= 2) result.folds[axis - 2] = folds ? folds[axis - 2] : 1;
  }
  *transform = result;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetTensorTransformDescriptor(cudnnTensorTransformDescriptor_t transform,
                                           uint32_t requested, cudnnTensorFormat_t* format,
                                           int32_t* before, int32_t* after, uint32_t* folds,
                                           cudnnFoldingDirection_t* direction) {
  DNN_REQUIRE(transform && requested > 2 && requested <= kMaxRank);
  give(format, transform->format);
  give_some(before, requested, transform->before, transform->rank);
  give_some(after, requested, transform->after, transform->rank);
  give_some(folds, requested - 2, transform->folds, transform->rank - 2);
  give(direction, transform->direction);
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::cudnn::api
