// cuDNN 8's names for batch normalisation.
#include "bodies.h"
#include "checks.h"

namespace kermes::cudnn::api {

using namespace dnn;

namespace {

cudnnBatchNormMode_t as_batch_norm(cudnnNormMode_t mode) {
  return mode == CUDNN_NORM_PER_CHANNEL ? CUDNN_BATCHNORM_SPATIAL : CUDNN_BATCHNORM_PER_ACTIVATION;
}

cudnnBatchNormOps_t as_batch_norm(cudnnNormOps_t ops) {
  if (ops == CUDNN_NORM_OPS_NORM_ADD_ACTIVATION) return CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION;
  return ops == CUDNN_NORM_OPS_NORM ? CUDNN_BATCHNORM_OPS_BN : CUDNN_BATCHNORM_OPS_BN_ACTIVATION;
}

cudnnStatus_t check_options(cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
                            int groups) {
  DNN_REQUIRE(at_most(mode, CUDNN_NORM_PER_CHANNEL) && at_most(algorithm, CUDNN_NORM_ALGO_PERSIST));
  DNN_REQUIRE(at_most(ops, CUDNN_NORM_OPS_NORM_ADD_ACTIVATION) && groups > 0);
  DNN_SUPPORTED(groups == 1, "normalisation takes only one group");
  return CUDNN_STATUS_SUCCESS;
}

// Batch normalisation has one descriptor for its parameters and its statistics.
cudnnStatus_t check_statistics(const Layout* parameters, const Layout* statistics) {
  DNN_REQUIRE(are_set(parameters));
  if (!statistics) return CUDNN_STATUS_SUCCESS;
  DNN_REQUIRE(statistics->type == parameters->type && statistics->same_dims(*parameters));
  DNN_SUPPORTED(statistics->same_strides(*parameters),
                "the statistics must have the scale's strides");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t DeriveNormTensorDescriptor(cudnnTensorDescriptor_t parameters,
                                         cudnnTensorDescriptor_t statistics,
                                         cudnnTensorDescriptor_t x, cudnnNormMode_t mode,
                                         int groups) {
  DNN_REQUIRE(statistics);
  DNN_TRY(check_options(mode, CUDNN_NORM_OPS_NORM, CUDNN_NORM_ALGO_STANDARD, groups));
  DNN_TRY(DeriveBNTensorDescriptor(parameters, x, as_batch_norm(mode)));
  *statistics = *parameters;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t NormalizationForwardInference(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* alpha, const void* beta, cudnnTensorDescriptor_t x_layout, const void* x,
    cudnnTensorDescriptor_t parameters, const void* scale, const void* bias,
    cudnnTensorDescriptor_t statistics, const void* mean, const void* variance,
    cudnnTensorDescriptor_t, const void*, cudnnActivationDescriptor_t,
    cudnnTensorDescriptor_t y_layout, void* y, double epsilon, int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  DNN_TRY(check_statistics(parameters, statistics));
  DNN_SUPPORTED(ops == CUDNN_NORM_OPS_NORM, "inference cannot add or activate");
  return BatchNormalizationForwardInference(handle, as_batch_norm(mode), alpha, beta, x_layout, x,
                                            y_layout, y, parameters, scale, bias, mean, variance,
                                            epsilon);
}

cudnnStatus_t GetNormalizationForwardTrainingWorkspaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t z, cudnnTensorDescriptor_t y,
    cudnnTensorDescriptor_t parameters, cudnnActivationDescriptor_t activation,
    cudnnTensorDescriptor_t statistics, size_t* size, int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  DNN_TRY(check_statistics(parameters, statistics));
  return GetBatchNormalizationForwardTrainingExWorkspaceSize(
      handle, as_batch_norm(mode), as_batch_norm(ops), x, z, y, parameters, activation, size);
}

cudnnStatus_t GetNormalizationBackwardWorkspaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y, cudnnTensorDescriptor_t dy,
    cudnnTensorDescriptor_t dz, cudnnTensorDescriptor_t dx, cudnnTensorDescriptor_t parameters,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t statistics, size_t* size,
    int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  DNN_TRY(check_statistics(parameters, statistics));
  return GetBatchNormalizationBackwardExWorkspaceSize(handle, as_batch_norm(mode),
                                                      as_batch_norm(ops), x, y, dy, dz, dx,
                                                      parameters, activation, size);
}

cudnnStatus_t GetNormalizationTrainingReserveSpaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t x, size_t* size, int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  return GetBatchNormalizationTrainingExReserveSpaceSize(handle, as_batch_norm(mode),
                                                         as_batch_norm(ops), activation, x, size);
}

cudnnStatus_t NormalizationForwardTraining(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* alpha, const void* beta, cudnnTensorDescriptor_t x_layout, const void* x,
    cudnnTensorDescriptor_t parameters, const void* scale, const void* bias, double average_factor,
    cudnnTensorDescriptor_t statistics, void* running_mean, void* running_variance, double epsilon,
    void* saved_mean, void* saved_inverse_deviation, cudnnActivationDescriptor_t activation,
    cudnnTensorDescriptor_t z_layout, const void* z, cudnnTensorDescriptor_t y_layout, void* y,
    void* work, size_t work_size, void* reserve, size_t reserve_size, int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  DNN_TRY(check_statistics(parameters, statistics));
  return BatchNormalizationForwardTrainingEx(
      handle, as_batch_norm(mode), as_batch_norm(ops), alpha, beta, x_layout, x, z_layout, z,
      y_layout, y, parameters, scale, bias, average_factor, running_mean, running_variance, epsilon,
      saved_mean, saved_inverse_deviation, activation, work, work_size, reserve, reserve_size);
}

cudnnStatus_t NormalizationBackward(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* data_alpha, const void* data_beta, const void* parameter_alpha,
    const void* parameter_beta, cudnnTensorDescriptor_t x_layout, const void* x,
    cudnnTensorDescriptor_t y_layout, const void* y, cudnnTensorDescriptor_t dy_layout,
    const void* dy, cudnnTensorDescriptor_t dz_layout, void* dz, cudnnTensorDescriptor_t dx_layout,
    void* dx, cudnnTensorDescriptor_t parameters, const void* scale, const void* bias, void* dscale,
    void* dbias, double epsilon, cudnnTensorDescriptor_t statistics, const void* saved_mean,
    const void* saved_inverse_deviation, cudnnActivationDescriptor_t activation, void* work,
    size_t work_size, void* reserve, size_t reserve_size, int groups) {
  DNN_TRY(check_options(mode, ops, algorithm, groups));
  DNN_TRY(check_statistics(parameters, statistics));
  return BatchNormalizationBackwardEx(
      handle, as_batch_norm(mode), as_batch_norm(ops), data_alpha, data_beta, parameter_alpha,
      parameter_beta, x_layout, x, y_layout, y, dy_layout, dy, dz_layout, dz, dx_layout, dx,
      parameters, scale, bias, dscale, dbias, epsilon, saved_mean, saved_inverse_deviation,
      activation, work, work_size, reserve, reserve_size);
}

}  // namespace kermes::cudnn::api
