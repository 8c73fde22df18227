// The descriptors of element-wise operations, reductions and local response normalisation.
#pragma once

#include "descriptors.h"

struct cudnnOpTensorStruct {
  cudnnOpTensorOp_t operation = CUDNN_OP_TENSOR_ADD;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
};

struct cudnnReduceTensorStruct {
  cudnnReduceTensorOp_t operation = CUDNN_REDUCE_TENSOR_ADD;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
  cudnnReduceTensorIndices_t indices = CUDNN_REDUCE_TENSOR_NO_INDICES;
  cudnnIndicesType_t index_type = CUDNN_32BIT_INDICES;

  bool selects() const {
    return operation == CUDNN_REDUCE_TENSOR_MIN || operation == CUDNN_REDUCE_TENSOR_MAX ||
           operation == CUDNN_REDUCE_TENSOR_AMAX;
  }
  bool has_indices() const { return selects() && indices == CUDNN_REDUCE_TENSOR_FLATTENED_INDICES; }
};

// The defaults are the manual's.
struct cudnnLRNStruct {
  unsigned window = 5;
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 2;
};

// Each returns whether MIOpen took the work, as in miopen.h.
namespace kermes::dnn::miopen {

bool op_tensor(cudnnHandle_t handle, const cudnnOpTensorStruct& op, float a_scale, const Tensor& a,
               float b_scale, const Tensor& b, float c_scale, const Tensor& c);
bool reduce(cudnnHandle_t handle, const cudnnReduceTensorStruct& reduction, Blend blend,
            const Tensor& a, const Tensor& c);
bool local_response(cudnnHandle_t handle, const cudnnLRNStruct& lrn, const Tensor& x,
                    const Tensor& y);

}  // namespace kermes::dnn::miopen
