// cudnnReduceTensor and its descriptor.
#include "arithmetic.h"
#include "bodies.h"
#include "builtin/launch.h"
#include "builtin/layer_arguments.h"
#include "checks.h"

namespace kermes::cudnn::api {

using namespace dnn;

namespace {

device::Operation on_device(cudnnReduceTensorOp_t operation) {
  switch (operation) {
    case CUDNN_REDUCE_TENSOR_MUL:
      return device::Operation::multiply;
    case CUDNN_REDUCE_TENSOR_MIN:
      return device::Operation::minimum;
    case CUDNN_REDUCE_TENSOR_MAX:
      return device::Operation::maximum;
    case CUDNN_REDUCE_TENSOR_AMAX:
      return device::Operation::largest_magnitude;
    case CUDNN_REDUCE_TENSOR_AVG:
      return device::Operation::average;
    case CUDNN_REDUCE_TENSOR_NORM1:
      return device::Operation::norm1;
    case CUDNN_REDUCE_TENSOR_NORM2:
      return device::Operation::norm2;
    case CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS:
      return device::Operation::multiply_nonzero;
    case CUDNN_REDUCE_TENSOR_ADD:
      break;
  }
  return device::Operation::add;
}

cudnnStatus_t check_reduction(cudnnHandle_t handle, cudnnReduceTensorDescriptor_t reduction,
                              const Layout* a, const Layout* c) {
  DNN_REQUIRE(handle && reduction && are_set(a, c) && c->broadcasts_to(*a));
  DNN_SUPPORTED(!reduction->has_indices() || reduction->index_type == CUDNN_32BIT_INDICES,
                "indices must have 32 bits");
  return CUDNN_STATUS_SUCCESS;
}

size_t indices_size(const cudnnReduceTensorStruct& reduction, const Layout& c) {
  return reduction.has_indices() ? c.count() * sizeof(uint32_t) : 0;
}

}  // namespace

cudnnStatus_t CreateReduceTensorDescriptor(cudnnReduceTensorDescriptor_t* reduction) {
  return create(reduction);
}

cudnnStatus_t DestroyReduceTensorDescriptor(cudnnReduceTensorDescriptor_t reduction) {
  return destroy(reduction);
}

cudnnStatus_t SetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t reduction,
                                        cudnnReduceTensorOp_t operation,
                                        cudnnDataType_t compute_type, cudnnNanPropagation_t nan,
                                        cudnnReduceTensorIndices_t indices,
                                        cudnnIndicesType_t index_type) {
  DNN_REQUIRE(reduction && at_most(operation, CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS));
  DNN_REQUIRE(size_of(compute_type) > 0 && at_most(nan, CUDNN_PROPAGATE_NAN));
  DNN_REQUIRE(at_most(indices, CUDNN_REDUCE_TENSOR_FLATTENED_INDICES));
  DNN_REQUIRE(at_most(index_type, CUDNN_8BIT_INDICES));
  *reduction = {operation, compute_type, nan, indices, index_type};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t reduction,
                                        cudnnReduceTensorOp_t* operation,
                                        cudnnDataType_t* compute_type, cudnnNanPropagation_t* nan,
                                        cudnnReduceTensorIndices_t* indices,
                                        cudnnIndicesType_t* index_type) {
  DNN_REQUIRE(reduction);
  give(operation, reduction->operation);
  give(compute_type, reduction->compute_type);
  give(nan, reduction->nan);
  give(indices, reduction->indices);
  give(index_type, reduction->index_type);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetReductionIndicesSize(cudnnHandle_t handle, cudnnReduceTensorDescriptor_t reduction,
                                      cudnnTensorDescriptor_t a, cudnnTensorDescriptor_t c,
                                      size_t* size) {
  DNN_REQUIRE(size);
  DNN_TRY(check_reduction(handle, reduction, a, c));
  *size = indices_size(*reduction, *c);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetReductionWorkspaceSize(cudnnHandle_t handle,
                                        cudnnReduceTensorDescriptor_t reduction,
                                        cudnnTensorDescriptor_t a, cudnnTensorDescriptor_t c,
                                        size_t* size) {
  DNN_REQUIRE(size);
  DNN_TRY(check_reduction(handle, reduction, a, c));
  *size = 0;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t ReduceTensor(cudnnHandle_t handle, cudnnReduceTensorDescriptor_t reduction,
                           void* indices, size_t indices_room, void*, size_t, const void* alpha,
                           cudnnTensorDescriptor_t a_layout, const void* a_data, const void* beta,
                           cudnnTensorDescriptor_t c_layout, void* c_data) {
  DNN_TRY(check_reduction(handle, reduction, a_layout, c_layout));
  DNN_REQUIRE(alpha && beta && a_data && c_data);
  const Tensor a(*a_layout, a_data), c(*c_layout, c_data);
  DNN_TRY(check_operands(__func__, c, {}));
  if (!reduction->has_indices()) indices = nullptr;
  if (reduction->has_indices() && (!indices || indices_room < indices_size(*reduction, c))) {
    bad_param(__func__, "indicesSizeInBytes >= the size from cudnnGetReductionIndicesSize");
    return CUDNN_STATUS_INVALID_VALUE;
  }
  DNN_SUPPORTED(reduction->compute_type != CUDNN_DATA_DOUBLE || a.type == CUDNN_DATA_DOUBLE,
                "only double tensors are reduced in double");
  const Blend blend(c.type, alpha, beta);
  if (miopen::reduce(handle, *reduction, blend, a, c)) return CUDNN_STATUS_SUCCESS;

  // Indices count in the order of the dimensions, not in that of the memory.
  const Layout shape = indices ? Layout::packed(a.type, a.rank, a.dims) : Layout(a);
  const builtin::Traversal order(shape, builtin::unit_axes(c));
  device::Reduce p = {order.elements(a), order.per_row(c), static_cast<unsigned*>(indices)};
  p.rows = order.rows();
  p.operation = on_device(reduction->operation);
  p.propagate_nan = reduction->nan == CUDNN_PROPAGATE_NAN;
  p.blend = builtin::on_device(blend);
  return builtin::launch(handle, {"cudnn/builtin/arithmetic.cu", "reduce_rows"}, p.rows, {&a, &c},
                         &p);
}

}  // namespace kermes::cudnn::api
