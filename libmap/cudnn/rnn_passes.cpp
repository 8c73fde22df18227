// The passes of a recurrent network. They work on padded arrays with a row for each step of each
// sample, in float (or double), whatever the caller's layout and type.
#include <cmath>
#include <cstring>
#include <utility>

#include "builtin.h"
#include "builtin/launch.h"
#include "builtin/sequence_arguments.h"
#include "checks.h"
#include "rnn.h"

namespace kermes::dnn::rnn {
namespace {

constexpr char kRecurrent[] = "cudnn/builtin/recurrent.cu";
const Blend kCopy(1, 0), kAdd(1, 1);

// Hands out the parts of one of the caller's buffers. Without a buffer it only measures.
struct Arena {
  void* take(size_t bytes) {
    constexpr size_t kAlignment = 16;
    const uintptr_t address = reinterpret_cast<uintptr_t>(base) + used;
    used += (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return reinterpret_cast<void*>(address);
  }

  void* base;
  size_t used = 0;
};

// What the forward pass records of one pseudo-layer. The states have one more step than the data:
// going forward, step t leads from block t to block t + 1, and going backward the other way.
struct Tape {
  Tensor from_input, from_state, h, c;
  Tensor unprojected, dprojected;
};

struct Buffers {
  Buffers(const cudnnRNNStruct& network, const cudnnRNNDataStruct& x, bool training, Arena& work,
          Arena& reserve) {
    const cudnnDataType_t type =
        network.type == CUDNN_DATA_DOUBLE ? network.type : CUDNN_DATA_FLOAT;
    const int all = x.steps * x.batch, units = network.gates() * network.hidden;
    const auto take = [&](Arena& arena, int rows, int columns) {
      return matrix(type, rows, columns, arena.take(size_of(type) * rows * columns));
    };
    lengths = static_cast<int*>(work.take(sizeof(int) * (size_t(x.batch) + x.steps)));
    output = take(work, all, network.outputs());

    // Inference needs no record, so its layers share one tape and work in place on `output`.
    Arena& kept = training ? reserve : work;
    for (int layer = 0; layer < network.layers; layer++) {
      const bool is_own = training || layer == 0;
      inputs.push_back(is_own ? take(kept, all, network.inputs_of(layer)) : output);
      masks.push_back(training && layer > 0 ? kept.take(inputs.back().count()) : nullptr);
      for (int direction = 0; direction < network.directions(); direction++) {
        Tape tape = is_own ? Tape() : tapes[direction];
        if (is_own) {
          tape.from_input = take(kept, all, units);
          tape.from_state = take(kept, all, units);
          tape.h = take(kept, all + x.batch, network.state);
          if (network.cell == CUDNN_LSTM) tape.c = take(kept, all + x.batch, network.hidden);
          if (network.is_projected()) tape.unprojected = take(kept, all, network.hidden);
          if (network.is_projected()) tape.dprojected = take(kept, all, network.state);
        }
        tapes.push_back(tape);
      }
    }
    if (!training) return;
    dinput = take(work, all, network.inputs);
    dbetween = take(work, all, network.outputs());
    dh = take(work, x.batch, network.state);
    dc = take(work, x.batch, network.hidden);
    dunprojected = take(work, x.batch, network.hidden);
  }

  int* lengths;  // of each sample, and then the first row of each step in a packed layout
  Tensor output;
  std::vector<Tensor> inputs;  // by layer, after dropout
  std::vector<void*> masks;
  std::vector<Tape> tapes;
  Tensor dinput, dbetween, dh, dc, dunprojected;
};

Tensor columns(const Tensor& matrix, int first, int count) {
  return transposed(rows(transposed(matrix), first, count));
}

double padding_of(const cudnnRNNDataStruct& data) {
  if (size_of(data.type) > 2) {
    double aligned;
    std::memcpy(&aligned, data.padding, sizeof aligned);
    if (data.type == CUDNN_DATA_DOUBLE) return aligned;
    float narrow;
    std::memcpy(&narrow, data.padding, sizeof narrow);
    return narrow;
  }
  const int bits = data.padding[0] | data.padding[1] << 8;
  const int places = data.type == CUDNN_DATA_HALF ? 10 : 7, top = 0x7FFF >> places;
  const int exponent = bits >> places & top, fraction = bits & ((1 << places) - 1);
  double magnitude = fraction ? NAN : INFINITY;
  if (exponent == 0)
    magnitude = std::ldexp(fraction, 1 - top / 2 - places);
  else if (exponent < top)
    magnitude = std::ldexp(fraction + (1 << places), exponent - top / 2 - places);
  return bits & 0x8000 ? -magnitude : magnitude;
}

device::Step::Cell cell_of(cudnnRNNMode_t mode) {
  if (mode == CUDNN_LSTM) return device::Step::lstm;
  if (mode == CUDNN_GRU) return device::Step::gru;
  return mode == CUDNN_RNN_TANH ? device::Step::tanh : device::Step::relu;
}

class Pass : Call {
 public:
  explicit Pass(const Call& call)
      : Call(call),
        work_{work},
        reserve_{reserve},
        buffers_(network, x, training, work_, reserve_) {}

  cudnnStatus_t forward(const void* input, States initial, void* output, States last) {
    DNN_TRY(upload_lengths());
    DNN_TRY(rearrange("read_sequences", x, input, buffers_.inputs[0]));
    for (int layer = 0; layer < network.layers; layer++) {
      const int first = layer * network.directions(), end = first + network.directions();
      for (int pseudo = first; pseudo < end; pseudo++) DNN_TRY(run(pseudo, initial, last));
      const bool is_last = layer + 1 == network.layers;
      const Tensor& result = is_last ? buffers_.output : buffers_.inputs[layer + 1];
      for (int pseudo = first; pseudo < end; pseudo++) {
        const Tensor states = all_steps(buffers_.tapes[pseudo].h, !is_reversed(pseudo));
        DNN_TRY(builtin::add(handle, kCopy, states, share_of(result, pseudo)));
      }
      if (drops() && !is_last)
        DNN_TRY(
            dropout_forward(handle, *network.dropout, result, result, buffers_.masks[layer + 1]));
    }
    return rearrange("write_sequences", y, output, buffers_.output);
  }

  cudnnStatus_t backward_data(const void* doutput, States last, void* dinput, States initial) {
    DNN_TRY(upload_lengths());
    Tensor dy = buffers_.output, spare = buffers_.dbetween;
    DNN_TRY(rearrange("read_sequences", y, doutput, dy));
    for (int layer = network.layers - 1; layer >= 0; layer--) {
      const Tensor dx = layer == 0 ? buffers_.dinput : spare;
      DNN_TRY(builtin::fill(handle, 0, dx));
      const int first = layer * network.directions();
      for (int pseudo = first; pseudo < first + network.directions(); pseudo++)
        DNN_TRY(run_back(pseudo, share_of(dy, pseudo), last, dx, initial));
      if (drops() && layer > 0)
        DNN_TRY(dropout_backward(handle, *network.dropout, dx, dx, buffers_.masks[layer]));
      std::swap(dy, spare);
    }
    return rearrange("write_sequences", x, dinput, buffers_.dinput);
  }

  cudnnStatus_t backward_weights() {
    for (int pseudo = 0; pseudo < network.pseudo_layers(); pseudo++) {
      const Tape& tape = buffers_.tapes[pseudo];
      const Weights dw(network, pseudo, weights);
      const Tensor& input = buffers_.inputs[pseudo / network.directions()];
      const Tensor h = all_steps(tape.h, is_reversed(pseudo));
      if (dw.input.rank) DNN_TRY(multiply(transposed(tape.from_input), input, 1, dw.input));
      DNN_TRY(multiply(transposed(tape.from_state), h, 1, dw.recurrent));
      if (dw.projection.rank)
        DNN_TRY(multiply(transposed(tape.dprojected), tape.unprojected, 1, dw.projection));
      if (dw.input_bias.rank)
        DNN_TRY(builtin::convolution_backward_bias(handle, kAdd, tape.from_input, dw.input_bias));
      if (dw.recurrent_bias.rank)
        DNN_TRY(
            builtin::convolution_backward_bias(handle, kAdd, tape.from_state, dw.recurrent_bias));
    }
    return CUDNN_STATUS_SUCCESS;
  }

 private:
  // Runs one pseudo-layer over all steps.
  cudnnStatus_t run(int pseudo, States initial, States last) {
    const Tape& tape = buffers_.tapes[pseudo];
    const Weights w(network, pseudo, weights);
    const Tensor& input = buffers_.inputs[pseudo / network.directions()];
    const bool reversed = is_reversed(pseudo);
    const int start = reversed ? x.steps : 0, finish = x.steps - start;
    DNN_TRY(load(theirs(initial.h, pseudo, network.state), at(tape.h, start)));
    if (tape.c.rank) DNN_TRY(load(theirs(initial.c, pseudo, network.hidden), at(tape.c, start)));

    DNN_TRY(load(w.input_bias, tape.from_input));
    DNN_TRY(load(w.recurrent_bias, tape.from_state));
    if (w.input.rank) DNN_TRY(multiply(input, transposed(w.input), 1, tape.from_input));
    for (int gate = 0; !w.input.rank && gate < network.gates(); gate++)
      DNN_TRY(builtin::add(handle, kAdd, input, gate_of(tape.from_input, gate)));

    for (int done = 0; done < x.steps; done++) {
      const int time = reversed ? x.steps - 1 - done : done;
      const Tensor h = at(tape.h, time + reversed), next_h = at(tape.h, time + !reversed);
      const Tensor unprojected = at(tape.unprojected, time);
      DNN_TRY(multiply(h, transposed(w.recurrent), 1, at(tape.from_state, time)));
      DNN_TRY(step("step_forward", pseudo, time, unprojected, {}));
      if (w.projection.rank) DNN_TRY(multiply(unprojected, transposed(w.projection), 1, next_h));
    }
    DNN_TRY(save(at(tape.h, finish), theirs(last.h, pseudo, network.state)));
    return save(at(tape.c, finish), theirs(last.c, pseudo, network.hidden));
  }

  // Runs one pseudo-layer back over all steps, and adds to `dx`.
  cudnnStatus_t run_back(int pseudo, const Tensor& dy, States last, const Tensor& dx,
                         States initial) {
    const Tape& tape = buffers_.tapes[pseudo];
    const Weights w(network, pseudo, weights);
    const Tensor& dh = buffers_.dh;
    DNN_TRY(load(theirs(last.h, pseudo, network.state), dh));
    if (tape.c.rank) DNN_TRY(load(theirs(last.c, pseudo, network.hidden), buffers_.dc));
    if (w.projection.rank) DNN_TRY(builtin::add(handle, kCopy, dy, tape.dprojected));

    for (int done = 0; done < x.steps; done++) {
      const int time = is_reversed(pseudo) ? done : x.steps - 1 - done;
      if (w.projection.rank) {
        DNN_TRY(builtin::add(handle, kAdd, dh, at(tape.dprojected, time)));
        DNN_TRY(multiply(at(tape.dprojected, time), w.projection, 0, buffers_.dunprojected));
      }
      DNN_TRY(step("step_backward", pseudo, time, buffers_.dunprojected, at(dy, time)));
      DNN_TRY(multiply(at(tape.from_state, time), w.recurrent, 1, dh));
    }

    if (w.input.rank) DNN_TRY(multiply(tape.from_input, w.input, 1, dx));
    for (int gate = 0; !w.input.rank && gate < network.gates(); gate++)
      DNN_TRY(builtin::add(handle, kAdd, gate_of(tape.from_input, gate), dx));
    if (tape.c.rank) DNN_TRY(save(buffers_.dc, theirs(initial.c, pseudo, network.hidden)));
    return save(dh, theirs(initial.h, pseudo, network.state));
  }

  bool is_reversed(int pseudo) const { return pseudo % network.directions() == 1; }

  Tensor at(const Tensor& array, int time) const { return rows(array, time * x.batch, x.batch); }

  Tensor all_steps(const Tensor& states, int first) const {
    return rows(states, first * x.batch, x.steps * x.batch);
  }

  Tensor share_of(const Tensor& outputs, int pseudo) const {
    return columns(outputs, is_reversed(pseudo) * network.state, network.state);
  }

  Tensor gate_of(const Tensor& sums, int gate) const {
    return columns(sums, gate * network.hidden, network.hidden);
  }

  // One pseudo-layer's part of the caller's states. It has rank 0 if those were left out.
  Tensor theirs(const void* states, int pseudo, int width) const {
    return states ? at(matrix(network.type, x.batch, width, states), pseudo) : Tensor();
  }

  cudnnStatus_t load(const Tensor& optional, const Tensor& to) const {
    return optional.rank ? builtin::add(handle, kCopy, optional, to) : builtin::fill(handle, 0, to);
  }

  cudnnStatus_t save(const Tensor& from, const Tensor& optional) const {
    if (!from.rank || !optional.rank) return CUDNN_STATUS_SUCCESS;
    return builtin::add(handle, kCopy, from, optional);
  }

  cudnnStatus_t launch(const char* kernel, device::Rows threads, void* arguments) const {
    return builtin::launch(handle, {kRecurrent, kernel}, threads, {&buffers_.output}, arguments);
  }

  cudnnStatus_t multiply(const Tensor& a, const Tensor& b, double beta, const Tensor& c) const {
    device::Multiply p = {builtin::image(a), builtin::image(b), builtin::image(c), beta};
    const auto tiles = [](unsigned size) { return (size - 1) / device::kTile + 1; };
    return launch("multiply", {tiles(c.dims[0]) * tiles(c.dims[1]), 1, device::kBlockSize}, &p);
  }

  cudnnStatus_t step(const char* kernel, int pseudo, int time, const Tensor& unprojected,
                     const Tensor& dy) const {
    const Tape& tape = buffers_.tapes[pseudo];
    const int from = time + is_reversed(pseudo), to = time + !is_reversed(pseudo);
    device::Step p = {cell_of(network.cell), buffers_.lengths, time,           x.batch,
                      network.hidden,        network.state,    network.gates()};
    p.clips = network.clip.mode == CUDNN_RNN_CLIP_MINMAX;
    p.propagate_nan = network.clip.nan == CUDNN_PROPAGATE_NAN;
    p.lowest = network.clip.lowest;
    p.highest = network.clip.highest;
    p.from_input = at(tape.from_input, time).data;
    p.from_state = at(tape.from_state, time).data;
    p.h = at(tape.h, from).data;
    p.next_h = at(tape.h, to).data;
    p.c = at(tape.c, from).data;
    p.next_c = at(tape.c, to).data;
    p.unprojected = unprojected.data;
    p.dy = builtin::image(dy);
    p.dh = buffers_.dh.data;
    p.dc = buffers_.dc.data;
    return launch(kernel, builtin::threads(x.batch * network.hidden), &p);
  }

  cudnnStatus_t rearrange(const char* kernel, const cudnnRNNDataStruct& layout, const void* data,
                          const Tensor& ours) const {
    const bool is_packed = layout.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
    const bool by_sample = layout.layout == CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED;
    device::Rearrange p = {builtin::image(matrix(layout.type, 1, 1, data)), builtin::image(ours)};
    p.lengths = buffers_.lengths;
    p.first_rows = is_packed ? buffers_.lengths + x.batch : nullptr;
    p.step_rows = by_sample ? 1 : x.batch;
    p.sample_rows = by_sample ? x.steps : 1;
    p.batch = x.batch;
    p.width = layout.width;
    p.count = ours.count();
    p.padding = padding_of(layout);
    return launch(kernel, builtin::threads(p.count), &p);
  }

  cudnnStatus_t upload_lengths() const {
    std::vector<int> table = x.lengths;
    for (int time = 0, running = x.batch, row = 0; time < x.steps; time++, row += running) {
      while (running > 0 && x.lengths[running - 1] <= time) running--;
      table.push_back(row);
    }
    // A copy from pageable memory has read its source by the time that it returns.
    const cudaError_t failure =
        cudaMemcpyAsync(buffers_.lengths, table.data(), table.size() * sizeof(int),
                        cudaMemcpyHostToDevice, handle->stream);
    return failure ? CUDNN_STATUS_EXECUTION_FAILED : CUDNN_STATUS_SUCCESS;
  }

  Arena work_, reserve_;
  Buffers buffers_;
};

}  // namespace

SpaceSizes space_sizes(const cudnnRNNStruct& network, const cudnnRNNDataStruct& x, bool training) {
  Arena work = {}, reserve = {};
  const Buffers measured(network, x, training, work, reserve);
  // Programs measure for training, and then run inference in the same workspace.
  const size_t for_inference = training ? space_sizes(network, x, false).work : 0;
  return {work.used > for_inference ? work.used : for_inference, reserve.used};
}

cudnnStatus_t forward(const Call& call, const void* x, States initial, void* y, States last) {
  return Pass(call).forward(x, initial, y, last);
}

cudnnStatus_t backward_data(const Call& call, const void* dy, States last, void* dx,
                            States initial) {
  return Pass(call).backward_data(dy, last, dx, initial);
}

cudnnStatus_t backward_weights(const Call& call) { return Pass(call).backward_weights(); }

}  // namespace kermes::dnn::rnn
