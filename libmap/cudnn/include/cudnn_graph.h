/* cuDNN's graph API. Its functions link and return CUDNN_STATUS_NOT_SUPPORTED. */
#ifndef CUDNN_GRAPH_H_
#define CUDNN_GRAPH_H_

#include "kermes/cudnn_attributes.h"
#include "kermes/cudnn_basics.h"
#include "kermes/cudnn_graph_enums.h"

#define CUDNN_GRAPH_MAJOR CUDNN_MAJOR
#define CUDNN_GRAPH_MINOR CUDNN_MINOR
#define CUDNN_GRAPH_PATCH CUDNN_PATCHLEVEL

#ifdef __cplusplus
extern "C" {
#endif

/* Modes of operations */

typedef struct cudnnFractionStruct {
  int64_t numerator;
  int64_t denominator;
} cudnnFraction_t;

typedef enum {
  CUDNN_POINTWISE_ADD = 0,
  CUDNN_POINTWISE_ADD_SQUARE = 5,
  CUDNN_POINTWISE_DIV = 6,
  CUDNN_POINTWISE_MAX = 3,
  CUDNN_POINTWISE_MIN = 2,
  CUDNN_POINTWISE_MOD = 7,
  CUDNN_POINTWISE_MUL = 1,
  CUDNN_POINTWISE_POW = 8,
  CUDNN_POINTWISE_SUB = 9,
  CUDNN_POINTWISE_ABS = 10,
  CUDNN_POINTWISE_CEIL = 11,
  CUDNN_POINTWISE_COS = 12,
  CUDNN_POINTWISE_EXP = 13,
  CUDNN_POINTWISE_FLOOR = 14,
  CUDNN_POINTWISE_LOG = 15,
  CUDNN_POINTWISE_NEG = 16,
  CUDNN_POINTWISE_RSQRT = 17,
  CUDNN_POINTWISE_SIN = 18,
  CUDNN_POINTWISE_SQRT = 4,
  CUDNN_POINTWISE_TAN = 19,
  CUDNN_POINTWISE_ERF = 20,
  CUDNN_POINTWISE_IDENTITY = 21,
  CUDNN_POINTWISE_RECIPROCAL = 22,
  CUDNN_POINTWISE_ATAN2 = 23,
  CUDNN_POINTWISE_FLOOR_MOD = 24,
  CUDNN_POINTWISE_RELU_FWD = 100,
  CUDNN_POINTWISE_TANH_FWD = 101,
  CUDNN_POINTWISE_SIGMOID_FWD = 102,
  CUDNN_POINTWISE_ELU_FWD = 103,
  CUDNN_POINTWISE_GELU_FWD = 104,
  CUDNN_POINTWISE_SOFTPLUS_FWD = 105,
  CUDNN_POINTWISE_SWISH_FWD = 106,
  CUDNN_POINTWISE_GELU_APPROX_TANH_FWD = 107,
  CUDNN_POINTWISE_RELU_BWD = 200,
  CUDNN_POINTWISE_TANH_BWD = 201,
  CUDNN_POINTWISE_SIGMOID_BWD = 202,
  CUDNN_POINTWISE_ELU_BWD = 203,
  CUDNN_POINTWISE_GELU_BWD = 204,
  CUDNN_POINTWISE_SOFTPLUS_BWD = 205,
  CUDNN_POINTWISE_SWISH_BWD = 206,
  CUDNN_POINTWISE_GELU_APPROX_TANH_BWD = 207,
  CUDNN_POINTWISE_CMP_EQ = 300,
  CUDNN_POINTWISE_CMP_NEQ = 301,
  CUDNN_POINTWISE_CMP_GT = 302,
  CUDNN_POINTWISE_CMP_GE = 303,
  CUDNN_POINTWISE_CMP_LT = 304,
  CUDNN_POINTWISE_CMP_LE = 305,
  CUDNN_POINTWISE_LOGICAL_AND = 400,
  CUDNN_POINTWISE_LOGICAL_OR = 401,
  CUDNN_POINTWISE_LOGICAL_NOT = 402,
  CUDNN_POINTWISE_GEN_INDEX = 501,
  CUDNN_POINTWISE_BINARY_SELECT = 601,
} cudnnPointwiseMode_t;

typedef enum {
  CUDNN_RESAMPLE_NEAREST = 0,
  CUDNN_RESAMPLE_BILINEAR = 1,
  CUDNN_RESAMPLE_AVGPOOL = 2,
  CUDNN_RESAMPLE_AVGPOOL_INCLUDE_PADDING = 2,
  CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING = 4,
  CUDNN_RESAMPLE_MAXPOOL = 3,
} cudnnResampleMode_t;

typedef enum {
  CUDNN_SIGNAL_SET = 0,
  CUDNN_SIGNAL_WAIT = 1,
} cudnnSignalMode_t;

typedef enum {
  CUDNN_GENSTATS_SUM_SQSUM = 0,
} cudnnGenStatsMode_t;

typedef enum {
  CUDNN_BN_FINALIZE_STATISTICS_TRAINING = 0,
  CUDNN_BN_FINALIZE_STATISTICS_INFERENCE = 1,
} cudnnBnFinalizeStatsMode_t;

typedef enum {
  CUDNN_RNG_DISTRIBUTION_BERNOULLI = 0,
  CUDNN_RNG_DISTRIBUTION_UNIFORM = 1,
  CUDNN_RNG_DISTRIBUTION_NORMAL = 2,
} cudnnRngDistribution_t;

typedef enum {
  CUDNN_MOE_GROUPED_MATMUL_MODE_NONE = 0,
  CUDNN_MOE_GROUPED_MATMUL_MODE_GATHER = 1,
  CUDNN_MOE_GROUPED_MATMUL_MODE_SCATTER = 2,
} cudnnMoeGroupedMatmulMode_t;

typedef enum {
  CUDNN_ZERO_PAD = 0,
  CUDNN_NEG_INF_PAD = 1,
  CUDNN_EDGE_VAL_PAD = 2,
} cudnnPaddingMode_t;

typedef enum {
  CUDNN_CUDA_GRAPH_RETENTION_PER_GRAPH = 0,
  CUDNN_CUDA_GRAPH_RETENTION_NONE = 1,
} cudnnCudaGraphRetention_t;

/* Building and running graphs */

struct CUgraph_st;
typedef void* cudnnBackendDescriptor_t;
cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t* descriptor);
cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor);
cudnnStatus_t cudnnBackendInitialize(cudnnBackendDescriptor_t descriptor);
cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor);
cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void* arrayOfElements);
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t* elementCount,
                                       void* arrayOfElements);
cudnnStatus_t cudnnGetExecutionPlanWorkspaceSize(cudnnHandle_t handle,
                                                 cudnnBackendDescriptor_t executionPlan,
                                                 cudnnBackendDescriptor_t variantPack,
                                                 size_t* workspaceSizeInBytes);
cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack);
cudnnStatus_t cudnnBackendPopulateCudaGraph(cudnnHandle_t handle,
                                            cudnnBackendDescriptor_t executionPlan,
                                            cudnnBackendDescriptor_t variantPack,
                                            struct CUgraph_st* graph);
cudnnStatus_t cudnnBackendUpdateCudaGraph(cudnnHandle_t handle,
                                          cudnnBackendDescriptor_t executionPlan,
                                          cudnnBackendDescriptor_t variantPack,
                                          struct CUgraph_st* graph);

#ifdef __cplusplus
}
#endif

#endif
