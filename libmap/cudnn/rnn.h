// Recurrent networks: their descriptors, where their weights lie, and their three passes.
#pragma once

#include "dropout.h"

struct cudnnRNNStruct {
  cudnnRNNAlgo_t algorithm = CUDNN_RNN_ALGO_STANDARD;
  cudnnRNNMode_t cell = CUDNN_RNN_RELU;
  cudnnRNNBiasMode_t bias = CUDNN_RNN_DOUBLE_BIAS;
  cudnnDirectionMode_t direction = CUDNN_UNIDIRECTIONAL;
  cudnnRNNInputMode_t input_mode = CUDNN_LINEAR_INPUT;
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  cudnnMathType_t math_type = CUDNN_DEFAULT_MATH;
  int inputs = 0;
  int hidden = 0;
  int state = 0;   // the width of h, which a projection makes less than `hidden`
  int layers = 0;  // 0 until set
  cudnnDropoutDescriptor_t dropout = nullptr;
  uint32_t flags = 0;

  struct Clip {
    cudnnRNNClipMode_t mode = CUDNN_RNN_CLIP_NONE;
    cudnnNanPropagation_t nan = CUDNN_PROPAGATE_NAN;
    double lowest = 0, highest = 0;
  } clip = {};

  int gates() const { return cell == CUDNN_LSTM ? 4 : cell == CUDNN_GRU ? 3 : 1; }
  int directions() const { return direction == CUDNN_BIDIRECTIONAL ? 2 : 1; }
  int pseudo_layers() const { return layers * directions(); }  // one for each direction of a layer
  int outputs() const { return state * directions(); }
  int inputs_of(int layer) const { return layer == 0 ? inputs : outputs(); }
  bool is_projected() const { return state < hidden; }
};

struct cudnnRNNDataStruct {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnRNNDataLayout_t layout = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED;
  int steps = 0;  // 0 until set
  int batch = 0;
  int width = 0;
  std::vector<int> lengths;
  unsigned char padding[sizeof(double)] = {};  // one element
};

namespace kermes::dnn::rnn {

// A tensor of rows, columns and a third axis of 1.
Tensor matrix(cudnnDataType_t type, int rows, int columns, const void* data);
Tensor rows(Tensor matrix, int first, int count);
Tensor transposed(Tensor matrix);

// The weights of one pseudo-layer, with the gates one below the other. A part that the network
// lacks has rank 0.
struct Weights {
  Weights(const cudnnRNNStruct& network, int pseudo_layer, const void* space);

  Tensor input, recurrent, projection;
  Tensor input_bias, recurrent_bias;  // one row each
};

size_t weight_space_size(const cudnnRNNStruct& network);

struct SpaceSizes {
  size_t work, reserve;
};

SpaceSizes space_sizes(const cudnnRNNStruct& network, const cudnnRNNDataStruct& x, bool training);

// What the passes share. All of it has been validated.
struct Call {
  cudnnHandle_t handle;
  const cudnnRNNStruct& network;
  const cudnnRNNDataStruct &x, &y;
  bool training;
  const void* weights;
  void *work, *reserve;
  size_t work_size, reserve_size;

  bool drops() const {
    return training && network.layers > 1 && network.dropout && network.dropout->probability > 0;
  }
};

// The hidden and cell states of every pseudo-layer, or their gradients. Either may be null.
struct States {
  const void *h, *c;
};

cudnnStatus_t forward(const Call& call, const void* x, States initial, void* y, States last);
cudnnStatus_t backward_data(const Call& call, const void* dy, States last, void* dx,
                            States initial);
// Adds to `call.weights`. It needs only what the other two passes left in the reserve space.
cudnnStatus_t backward_weights(const Call& call);

}  // namespace kermes::dnn::rnn
