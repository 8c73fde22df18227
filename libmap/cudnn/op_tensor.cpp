// cudnnOpTensor and its descriptor.
#include "arithmetic.h"
#include "bodies.h"
#include "builtin/launch.h"
#include "builtin/layer_arguments.h"
#include "checks.h"

namespace kermes::cudnn::api {

using namespace dnn;

namespace {

device::Operation on_device(cudnnOpTensorOp_t operation) {
  switch (operation) {
    case CUDNN_OP_TENSOR_MUL:
      return device::Operation::multiply;
    case CUDNN_OP_TENSOR_MIN:
      return device::Operation::minimum;
    case CUDNN_OP_TENSOR_MAX:
      return device::Operation::maximum;
    case CUDNN_OP_TENSOR_SQRT:
      return device::Operation::root;
    case CUDNN_OP_TENSOR_NOT:
      return device::Operation::complement;
    case CUDNN_OP_TENSOR_ADD:
      break;
  }
  return device::Operation::add;
}

}  // namespace

cudnnStatus_t CreateOpTensorDescriptor(cudnnOpTensorDescriptor_t* op) { return create(op); }

cudnnStatus_t DestroyOpTensorDescriptor(cudnnOpTensorDescriptor_t op) { return destroy(op); }

cudnnStatus_t SetOpTensorDescriptor(cudnnOpTensorDescriptor_t op, cudnnOpTensorOp_t operation,
                                    cudnnDataType_t compute_type, cudnnNanPropagation_t nan) {
  DNN_REQUIRE(op && at_most(operation, CUDNN_OP_TENSOR_NOT) && at_most(nan, CUDNN_PROPAGATE_NAN));
  DNN_REQUIRE(size_of(compute_type) > 0);
  *op = {operation, compute_type, nan};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetOpTensorDescriptor(cudnnOpTensorDescriptor_t op, cudnnOpTensorOp_t* operation,
                                    cudnnDataType_t* compute_type, cudnnNanPropagation_t* nan) {
  DNN_REQUIRE(op);
  give(operation, op->operation);
  give(compute_type, op->compute_type);
  give(nan, op->nan);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t OpTensor(cudnnHandle_t handle, cudnnOpTensorDescriptor_t op, const void* alpha1,
                       cudnnTensorDescriptor_t a_layout, const void* a_data, const void* alpha2,
                       cudnnTensorDescriptor_t b_layout, const void* b_data, const void* beta,
                       cudnnTensorDescriptor_t c_layout, void* c_data) {
  DNN_REQUIRE(handle && op && alpha1 && beta && are_set(a_layout, c_layout) && a_data && c_data);
  const bool is_binary =
      op->operation != CUDNN_OP_TENSOR_SQRT && op->operation != CUDNN_OP_TENSOR_NOT;
  DNN_REQUIRE(!is_binary || (alpha2 && are_set(b_layout) && b_data));
  const Tensor a(*a_layout, a_data), c(*c_layout, c_data);
  const Tensor b = is_binary ? Tensor(*b_layout, b_data) : Tensor(c, nullptr);
  DNN_REQUIRE(a.same_dims(c) && b.broadcasts_to(c));
  DNN_TRY(check_operands(__func__, c, {}));
  DNN_REQUIRE(a.data != c.data || (a.type == c.type && a.same_strides(c)));
  DNN_REQUIRE(b.data != c.data || (b.type == c.type && b.same_dims(c) && b.same_strides(c)));
  DNN_SUPPORTED(op->compute_type == (c.type == CUDNN_DATA_DOUBLE ? c.type : CUDNN_DATA_FLOAT),
                "the compute type must be double for double tensors, and otherwise float");
  const Blend scales(c.type, alpha1, beta);
  const double b_scale = is_binary ? scalar(c.type, alpha2) : 0;
  DNN_SUPPORTED(op->operation != CUDNN_OP_TENSOR_NOT || scales.alpha == 1,
                "the manual does not say how alpha1 enters CUDNN_OP_TENSOR_NOT, so it must be 1");

  if (miopen::op_tensor(handle, *op, scales.alpha, a, b_scale, b, scales.beta, c))
    return CUDNN_STATUS_SUCCESS;
  const builtin::Traversal order(c);
  device::Combine p = {order.elements(a), order.elements(b), order.elements(c)};
  p.count = c.count();
  p.operation = on_device(op->operation);
  p.propagate_nan = op->nan == CUDNN_PROPAGATE_NAN;
  p.a_scale = scales.alpha;
  p.b_scale = b_scale;
  p.c_scale = scales.beta;
  return builtin::launch(handle, {"cudnn/builtin/arithmetic.cu", "combine_tensors"},
                         builtin::threads(p.count), {&a, &b, &c}, &p);
}

}  // namespace kermes::cudnn::api
