// Recurrent networks on MIOpen. Arguments are already validated. A pass is empty, and has written
// nothing, where MIOpen is absent or lacks the network. The passes of a training step agree on
// that.
#pragma once

#include <optional>

#include "rnn.h"

namespace kermes::dnn::miopen {

// Enough for any lengths and layout of such a batch.
size_t rnn_reserve_size(cudnnHandle_t handle, const cudnnRNNStruct& network,
                        const cudnnRNNDataStruct& x);

std::optional<cudnnStatus_t> rnn_forward(const rnn::Call& call, const void* x, rnn::States initial,
                                         void* y, rnn::States last);
std::optional<cudnnStatus_t> rnn_backward_data(const rnn::Call& call, const void* y, const void* dy,
                                               rnn::States initial, rnn::States dlast, void* dx,
                                               rnn::States dinitial);
// Adds to `call.weights`.
std::optional<cudnnStatus_t> rnn_backward_weights(const rnn::Call& call, const void* x,
                                                  const void* initial_h, const void* y);

}  // namespace kermes::dnn::miopen
