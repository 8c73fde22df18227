// The weight space: the matrices of every pseudo-layer, and then the biases of every one.
#include <utility>

#include "bodies.h"
#include "checks.h"
#include "rnn.h"

namespace kermes::dnn::rnn {
namespace {

bool has_input_bias(const cudnnRNNStruct& network) {
  return network.bias == CUDNN_RNN_DOUBLE_BIAS || network.bias == CUDNN_RNN_SINGLE_INP_BIAS;
}

bool has_recurrent_bias(const cudnnRNNStruct& network) {
  return network.bias == CUDNN_RNN_DOUBLE_BIAS || network.bias == CUDNN_RNN_SINGLE_REC_BIAS;
}

int input_columns(const cudnnRNNStruct& network, int layer) {
  return layer == 0 && network.input_mode == CUDNN_SKIP_INPUT ? 0 : network.inputs_of(layer);
}

// The elements of the matrices of the first `count` pseudo-layers.
size_t matrix_elements(const cudnnRNNStruct& network, size_t count) {
  const size_t directions = network.directions();
  const size_t in_first_layer = count < directions ? count : directions;
  const size_t columns = in_first_layer * input_columns(network, 0) +
                         (count - in_first_layer) * network.outputs() + count * network.state;
  const size_t projection_rows = network.is_projected() ? count * network.state : 0;
  return (columns * network.gates() + projection_rows) * network.hidden;
}

size_t bias_elements(const cudnnRNNStruct& network, size_t count) {
  const int biases = has_input_bias(network) + has_recurrent_bias(network);
  return count * biases * network.gates() * network.hidden;
}

// Callers ask for addresses in a space that is null, to learn the offsets.
void* advanced(const void* data, cudnnDataType_t type, size_t elements) {
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data) + elements * size_of(type));
}

// Describes rows of a matrix as cuDNN does, with a leading axis of 1.
void describe(const Tensor& whole, int first, int count, cudnnTensorDescriptor_t layout,
              void** address) {
  const int dims[] = {1, count, whole.dims[1]};
  if (layout) *layout = {whole.rank ? Layout::packed(whole.type, 3, dims) : Layout()};
  give(address, whole.rank ? rows(whole, first, count).data : nullptr);
}

}  // namespace

Tensor matrix(cudnnDataType_t type, int rows, int columns, const void* data) {
  const int dims[] = {rows, columns, 1};
  return {Layout::packed(type, 3, dims), data};
}

Tensor rows(Tensor matrix, int first, int count) {
  matrix.data = advanced(matrix.data, matrix.type, first * matrix.strides[0]);
  matrix.dims[0] = count;
  return matrix;
}

Tensor transposed(Tensor matrix) {
  std::swap(matrix.dims[0], matrix.dims[1]);
  std::swap(matrix.strides[0], matrix.strides[1]);
  return matrix;
}

Weights::Weights(const cudnnRNNStruct& network, int pseudo_layer, const void* space) {
  size_t offset = matrix_elements(network, pseudo_layer);
  const auto take = [&](int rows, int columns) {
    const void* data = advanced(space, network.type, offset);
    offset += static_cast<size_t>(rows) * columns;
    return matrix(network.type, rows, columns, data);
  };
  const int units = network.gates() * network.hidden;
  if (int columns = input_columns(network, pseudo_layer / network.directions()))
    input = take(units, columns);
  recurrent = take(units, network.state);
  if (network.is_projected()) projection = take(network.state, network.hidden);

  offset = matrix_elements(network, network.pseudo_layers()) + bias_elements(network, pseudo_layer);
  if (has_input_bias(network)) input_bias = take(1, units);
  if (has_recurrent_bias(network)) recurrent_bias = take(1, units);
}

size_t weight_space_size(const cudnnRNNStruct& network) {
  const int count = network.pseudo_layers();
  return (matrix_elements(network, count) + bias_elements(network, count)) * size_of(network.type);
}

}  // namespace kermes::dnn::rnn

namespace kermes::cudnn::api {

using namespace dnn;

cudnnStatus_t GetRNNWeightSpaceSize(cudnnHandle_t handle, cudnnRNNDescriptor_t network,
                                    size_t* size) {
  DNN_REQUIRE(handle && network && network->layers > 0 && size);
  *size = rnn::weight_space_size(*network);
  return CUDNN_STATUS_SUCCESS;
}

// The identifiers run through the gates' input matrices, their recurrent ones and the projection.
cudnnStatus_t GetRNNWeightParams(cudnnHandle_t handle, cudnnRNNDescriptor_t network,
                                 int32_t pseudo_layer, size_t size, const void* space, int32_t id,
                                 cudnnTensorDescriptor_t matrix_layout, void** matrix,
                                 cudnnTensorDescriptor_t bias_layout, void** bias) {
  DNN_REQUIRE(handle && network && pseudo_layer >= 0 && pseudo_layer < network->pseudo_layers());
  const int gates = network->gates();
  DNN_REQUIRE(id >= 0 && id < 2 * gates + (network->cell == CUDNN_LSTM));
  DNN_REQUIRE(size >= rnn::weight_space_size(*network));
  const rnn::Weights weights(*network, pseudo_layer, space);
  const Tensor matrices[] = {weights.input, weights.recurrent, weights.projection};
  const Tensor biases[] = {weights.input_bias, weights.recurrent_bias, {}};
  const int first = id % gates * network->hidden;
  const int count = id < 2 * gates ? network->hidden : network->state;
  rnn::describe(matrices[id / gates], first, count, matrix_layout, matrix);
  rnn::describe(rnn::transposed(biases[id / gates]), first, count, bias_layout, bias);
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::cudnn::api
