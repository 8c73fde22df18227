#include "miopen_rnn.h"

#include <climits>

#include "builtin.h"
#include "checks.h"
#include "core/notices.h"
#include "miopen_session.h"

namespace kermes::dnn::miopen {
namespace {

// MIOpen has no projection or clipping, and keeps a half network's states in half.
bool suits(const cudnnRNNStruct& network) {
  return network.type == CUDNN_DATA_FLOAT && network.input_mode == CUDNN_LINEAR_INPUT &&
         !network.is_projected() && network.clip.mode == CUDNN_RNN_CLIP_NONE &&
         rnn::weight_space_size(network) <= INT_MAX / 2;
}

// It takes sequences that lie step by step without padding.
bool suits(const rnn::Call& call) {
  const bool is_packed = call.x.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  for (int length : call.x.lengths)
    if (length < (is_packed ? 1 : call.x.steps)) return false;
  return call.x.layout != CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED && suits(call.network) &&
         !call.drops();
}

// MIOpen has an LSTM's last two gates the other way round, and a GRU's first two.
int their_gate(cudnnRNNMode_t cell, int gate) {
  const bool is_swapped = cell == CUDNN_LSTM ? gate >= 2 : cell == CUDNN_GRU && gate < 2;
  return is_swapped ? gate ^ 1 : gate;
}

size_t aligned(size_t bytes) { return (bytes + 255) / 256 * 256; }

void* writable(const void* data) { return const_cast<void*>(data); }

// A network and a batch as MIOpen describes them. False if it cannot run them.
class Problem {
 public:
  // `lengths` must not grow.
  Problem(cudnnHandle_t handle, const cudnnRNNStruct& network, const std::vector<int>& lengths)
      : call(handle, "recurrent network"), handle_(handle), network_(network) {
    if (!call || !call.session().has_rocblas) return;
    int running = lengths.size();
    for (steps = 0; steps < lengths[0]; steps++) {
      while (lengths[running - 1] <= steps) running--;
      x.push_back(tensor({running, network.inputs}));
      y.push_back(tensor({running, network.outputs()}));
    }
    states = tensor({network.pseudo_layers(), int(lengths.size()), network.hidden});
    descriptor = call.own(api.miopenCreateRNNDescriptor, api.miopenDestroyRNNDescriptor);
    const auto bias = network.bias == CUDNN_RNN_NO_BIAS ? miopenRNNNoBias : miopenRNNwithBias;
    const miopenHandle_t theirs = call.session().handle;
    if (api.miopenSetRNNDescriptor(descriptor, network.hidden, network.layers, miopenRNNlinear,
                                   *cudnn::to_miopenRNNDirectionMode_t(network.direction),
                                   *cudnn::to_miopenRNNMode_t(network.cell), bias, miopenRNNdefault,
                                   miopenFloat) ||
        api.miopenGetRNNParamsSize(theirs, descriptor, x[0], &weight_size, miopenFloat) ||
        api.miopenGetRNNWorkspaceSize(theirs, descriptor, steps, x.data(), &work_size) ||
        api.miopenGetRNNTrainingReserveSize(theirs, descriptor, steps, x.data(), &reserve_size))
      return;
    weights = tensor({int(weight_size / sizeof(float))});
  }

  // MIOpen indexes its spaces with ints.
  explicit operator bool() const { return weights && reserve_size / sizeof(float) <= INT_MAX; }

  // MIOpen's workspace carries gradients from one backward pass to the other. Only cuDNN's reserve
  // space lasts that long, so it holds both of MIOpen's spaces.
  size_t training_size() const { return aligned(reserve_size) + work_size; }
  void* work_in(void* reserve) const { return static_cast<char*>(reserve) + aligned(reserve_size); }

  // Fills MIOpen's weight space. A bias that the network lacks becomes 0.
  cudnnStatus_t export_weights(const void* ours, void* theirs) {
    DNN_TRY(builtin::fill(handle_, 0,
                          rnn::matrix(network_.type, 1, weight_size / sizeof(float), theirs)));
    return pair_weights(ours, theirs, true);
  }

  cudnnStatus_t add_gradients(void* ours, const void* theirs) {
    return pair_weights(ours, theirs, false);
  }

  template <class Function, class... Argument>
  cudnnStatus_t run(Function function, Argument... arguments) {
    if (function(call.session().handle, descriptor, steps, arguments...) == miopenStatusSuccess)
      return CUDNN_STATUS_SUCCESS;
    // The built-in kernels cannot step in: a later pass would not know whose reserve space it has.
    say("MIOpen failed to run a recurrent network; set KERMES_LIBRARIES=builtin to do without it");
    return CUDNN_STATUS_EXECUTION_FAILED;
  }

  Call call;
  miopenRNNDescriptor_t descriptor = nullptr;
  int steps = 0;
  std::vector<miopenTensorDescriptor_t> x, y;  // one for each step
  miopenTensorDescriptor_t states = nullptr, weights = nullptr;
  size_t weight_size = 0, work_size = 0, reserve_size = 0;

 private:
  miopenTensorDescriptor_t tensor(std::initializer_list<int> dims) {
    return call.tensor(Layout::packed(network_.type, dims.size(), dims.begin()));
  }

  // Copies each gate's matrices and biases to MIOpen's places for them, or adds them from there.
  cudnnStatus_t pair_weights(const void* ours, const void* theirs, bool outward) {
    const int gates = network_.gates(), hidden = network_.hidden;
    const miopenTensorDescriptor_t unused = tensor({1});
    const auto move = [&](auto find_offset, int pseudo, int id, const Tensor& whole) {
      if (!whole.rank) return CUDNN_STATUS_SUCCESS;
      const int gate = id % gates, their_id = id - gate + their_gate(network_.cell, gate);
      size_t offset;
      if (find_offset(descriptor, pseudo, x[0], their_id, unused, &offset))
        return CUDNN_STATUS_INTERNAL_ERROR;
      const Tensor here = rnn::rows(whole, gate * hidden, hidden);
      const Tensor there(here, static_cast<const float*>(theirs) + offset);
      return outward ? builtin::add(handle_, {1, 0}, here, there)
                     : builtin::add(handle_, {1, 1}, there, here);
    };
    for (int pseudo = 0; pseudo < network_.pseudo_layers(); pseudo++) {
      const rnn::Weights w(network_, pseudo, ours);
      for (int id = 0; id < 2 * gates; id++) {
        const Tensor bias = rnn::transposed(id < gates ? w.input_bias : w.recurrent_bias);
        DNN_TRY(
            move(api.miopenGetRNNLayerParamOffset, pseudo, id, id < gates ? w.input : w.recurrent));
        DNN_TRY(move(api.miopenGetRNNLayerBiasOffset, pseudo, id, bias));
      }
    }
    return CUDNN_STATUS_SUCCESS;
  }

  cudnnHandle_t handle_;
  const cudnnRNNStruct& network_;
};

// Calls `pass(problem, room for MIOpen's weights, hx)` if MIOpen can run the call.
template <class Pass>
std::optional<cudnnStatus_t> attempt(const rnn::Call& call, const void* hx, Pass pass) {
  if (!suits(call)) return {};
  Problem problem(call.handle, call.network, call.x.lengths);
  if (!problem || (call.training && call.reserve_size < problem.training_size())) return {};
  const Scratch weights(call.handle, problem.weight_size);
  if (!weights.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  if (hx) return pass(problem, weights.data(), hx);

  // Without hx, MIOpen would leave the recurrent bias out of the first step.
  const Layout states = rnn::matrix(call.network.type, call.network.pseudo_layers() * call.x.batch,
                                    call.network.hidden, nullptr);
  const Scratch zeros(call.handle, states.bytes());
  if (!zeros.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  DNN_TRY(builtin::fill(call.handle, 0, {states, zeros.data()}));
  return pass(problem, weights.data(), zeros.data());
}

}  // namespace

size_t rnn_reserve_size(cudnnHandle_t handle, const cudnnRNNStruct& network,
                        const cudnnRNNDataStruct& x) {
  if (!suits(network)) return 0;
  const Problem problem(handle, network, std::vector<int>(x.batch, x.steps));
  return problem ? problem.training_size() : 0;
}

std::optional<cudnnStatus_t> rnn_forward(const rnn::Call& call, const void* x, rnn::States initial,
                                         void* y, rnn::States last) {
  return attempt(call, initial.h, [&](Problem& p, void* weights, const void* hx) {
    DNN_TRY(p.export_weights(call.weights, weights));
    const auto run = [&](auto function, auto... spaces) {
      return p.run(function, p.x.data(), x, p.states, hx, p.states, initial.c, p.weights, weights,
                   p.y.data(), y, p.states, writable(last.h), p.states, writable(last.c),
                   spaces...);
    };
    if (call.training)
      return run(api.miopenRNNForwardTraining, p.work_in(call.reserve), p.work_size, call.reserve,
                 p.reserve_size);
    const Scratch work(call.handle, p.work_size);
    if (!work.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    return run(api.miopenRNNForwardInference, work.data(), p.work_size);
  });
}

std::optional<cudnnStatus_t> rnn_backward_data(const rnn::Call& call, const void* y, const void* dy,
                                               rnn::States initial, rnn::States dlast, void* dx,
                                               rnn::States dinitial) {
  return attempt(call, initial.h, [&](Problem& p, void* weights, const void* hx) {
    DNN_TRY(p.export_weights(call.weights, weights));
    return p.run(api.miopenRNNBackwardData, p.y.data(), y, p.y.data(), dy, p.states, dlast.h,
                 p.states, dlast.c, p.weights, weights, p.states, hx, p.states, initial.c,
                 p.x.data(), dx, p.states, writable(dinitial.h), p.states, writable(dinitial.c),
                 p.work_in(call.reserve), p.work_size, call.reserve, p.reserve_size);
  });
}

std::optional<cudnnStatus_t> rnn_backward_weights(const rnn::Call& call, const void* x,
                                                  const void* initial_h, const void* y) {
  return attempt(call, initial_h, [&](Problem& p, void* gradients, const void* hx) {
    // For a GRU, MIOpen overwrites part of what it reads, which would spoil a second call.
    const bool copies = call.network.cell == CUDNN_GRU;
    const Scratch copy(call.handle, copies ? p.work_size : 0);
    void* work = copies ? copy.data() : p.work_in(call.reserve);
    if (!work) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    if (copies && cudaMemcpyAsync(work, p.work_in(call.reserve), p.work_size,
                                  cudaMemcpyDeviceToDevice, call.handle->stream))
      return CUDNN_STATUS_EXECUTION_FAILED;
    DNN_TRY(p.run(api.miopenRNNBackwardWeights, p.x.data(), x, p.states, hx, p.y.data(), y,
                  p.weights, gradients, work, p.work_size, call.reserve, p.reserve_size));
    return p.add_gradients(writable(call.weights), gradients);
  });
}

}  // namespace kermes::dnn::miopen
