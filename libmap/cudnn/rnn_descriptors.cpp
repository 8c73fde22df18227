// The descriptors of recurrent networks and of their sequences.
#include <climits>
#include <cstring>

#include "bodies.h"
#include "checks.h"
#include "rnn.h"

namespace kermes::cudnn::api {

using namespace dnn;

cudnnStatus_t CreateRNNDescriptor(cudnnRNNDescriptor_t* network) { return create(network); }

cudnnStatus_t DestroyRNNDescriptor(cudnnRNNDescriptor_t network) { return destroy(network); }

cudnnStatus_t SetRNNDescriptor_v8(cudnnRNNDescriptor_t network, cudnnRNNAlgo_t algorithm,
                                  cudnnRNNMode_t cell, cudnnRNNBiasMode_t bias,
                                  cudnnDirectionMode_t direction, cudnnRNNInputMode_t input_mode,
                                  cudnnDataType_t type, cudnnDataType_t compute_type,
                                  cudnnMathType_t math_type, int32_t inputs, int32_t hidden,
                                  int32_t projected, int32_t layers,
                                  cudnnDropoutDescriptor_t dropout, uint32_t flags) {
  constexpr int kMostLayers = 1 << 16;
  DNN_REQUIRE(network);
  DNN_REQUIRE(at_most(algorithm, CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H));
  DNN_REQUIRE(at_most(cell, CUDNN_GRU) && at_most(bias, CUDNN_RNN_SINGLE_REC_BIAS));
  DNN_REQUIRE(at_most(direction, CUDNN_BIDIRECTIONAL) && at_most(input_mode, CUDNN_SKIP_INPUT));
  DNN_REQUIRE(at_most(math_type, CUDNN_FMA_MATH) && flags <= CUDNN_RNN_PADDED_IO_ENABLED);
  DNN_REQUIRE(inputs > 0 && hidden > 0 && layers > 0 && projected > 0 && projected <= hidden);
  DNN_REQUIRE(input_mode == CUDNN_LINEAR_INPUT || inputs == hidden);
  DNN_REQUIRE(is_floating(type));
  DNN_REQUIRE(compute_type == type || (size_of(type) == 2 && compute_type == CUDNN_DATA_FLOAT));
  DNN_SUPPORTED(projected == hidden || cell == CUDNN_LSTM, "only an LSTM can have a projection");
  const double widest = inputs > 2.0 * projected ? inputs : 2.0 * projected;
  DNN_SUPPORTED(4.0 * hidden * widest <= INT_MAX && layers <= kMostLayers,
                "the network has too many layers, or too many weights in one");
  *network = {algorithm, cell,   bias,      direction, input_mode, type,  compute_type, math_type,
              inputs,    hidden, projected, layers,    dropout,    flags, network->clip};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetRNNDescriptor_v8(cudnnRNNDescriptor_t network, cudnnRNNAlgo_t* algorithm,
                                  cudnnRNNMode_t* cell, cudnnRNNBiasMode_t* bias,
                                  cudnnDirectionMode_t* direction, cudnnRNNInputMode_t* input_mode,
                                  cudnnDataType_t* type, cudnnDataType_t* compute_type,
                                  cudnnMathType_t* math_type, int32_t* inputs, int32_t* hidden,
                                  int32_t* projected, int32_t* layers,
                                  cudnnDropoutDescriptor_t* dropout, uint32_t* flags) {
  DNN_REQUIRE(network);
  if (network->layers == 0) return CUDNN_STATUS_NOT_INITIALIZED;
  give(algorithm, network->algorithm);
  give(cell, network->cell);
  give(bias, network->bias);
  give(direction, network->direction);
  give(input_mode, network->input_mode);
  give(type, network->type);
  give(compute_type, network->compute_type);
  give(math_type, network->math_type);
  give(inputs, network->inputs);
  give(hidden, network->hidden);
  give(projected, network->state);
  give(layers, network->layers);
  give(dropout, network->dropout);
  give(flags, network->flags);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t RNNSetClip_v8(cudnnRNNDescriptor_t network, cudnnRNNClipMode_t mode,
                            cudnnNanPropagation_t nan, double lowest, double highest) {
  DNN_REQUIRE(network && lowest <= highest);
  DNN_REQUIRE(at_most(mode, CUDNN_RNN_CLIP_MINMAX) && at_most(nan, CUDNN_PROPAGATE_NAN));
  network->clip = {mode, nan, lowest, highest};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t RNNSetClip_v9(cudnnRNNDescriptor_t network, cudnnRNNClipMode_t mode, double lowest,
                            double highest) {
  return RNNSetClip_v8(network, mode, CUDNN_PROPAGATE_NAN, lowest, highest);
}

cudnnStatus_t RNNGetClip_v8(cudnnRNNDescriptor_t network, cudnnRNNClipMode_t* mode,
                            cudnnNanPropagation_t* nan, double* lowest, double* highest) {
  DNN_REQUIRE(network);
  give(mode, network->clip.mode);
  give(nan, network->clip.nan);
  give(lowest, network->clip.lowest);
  give(highest, network->clip.highest);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t RNNGetClip_v9(cudnnRNNDescriptor_t network, cudnnRNNClipMode_t* mode, double* lowest,
                            double* highest) {
  return RNNGetClip_v8(network, mode, nullptr, lowest, highest);
}

cudnnStatus_t CreateRNNDataDescriptor(cudnnRNNDataDescriptor_t* data) { return create(data); }

cudnnStatus_t DestroyRNNDataDescriptor(cudnnRNNDataDescriptor_t data) { return destroy(data); }

cudnnStatus_t SetRNNDataDescriptor(cudnnRNNDataDescriptor_t data, cudnnDataType_t type,
                                   cudnnRNNDataLayout_t layout, int steps, int batch, int width,
                                   const int* lengths, void* padding) {
  DNN_REQUIRE(data && lengths && steps > 0 && batch > 0 && width > 0);
  DNN_REQUIRE(at_most(layout, CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED));
  DNN_SUPPORTED(is_floating(type), "sequences must have a floating-point type");
  const bool is_packed = layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  for (int i = 0; i < batch; i++) {
    DNN_REQUIRE(lengths[i] >= 0 && lengths[i] <= steps);
    DNN_REQUIRE(!is_packed || i == 0 || lengths[i] <= lengths[i - 1]);
  }
  *data = {type, layout, steps, batch, width, {lengths, lengths + batch}};
  if (padding) std::memcpy(data->padding, padding, size_of(type));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetRNNDataDescriptor(cudnnRNNDataDescriptor_t data, cudnnDataType_t* type,
                                   cudnnRNNDataLayout_t* layout, int* steps, int* batch, int* width,
                                   int room, int* lengths, void* padding) {
  DNN_REQUIRE(data && data->steps > 0);
  DNN_REQUIRE(room == 0 || (lengths && room >= data->batch));
  give(type, data->type);
  give(layout, data->layout);
  give(steps, data->steps);
  give(batch, data->batch);
  give(width, data->width);
  if (room) std::memcpy(lengths, data->lengths.data(), data->batch * sizeof(int));
  if (padding) std::memcpy(padding, data->padding, size_of(data->type));
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::cudnn::api
