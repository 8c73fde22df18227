// The pieces of a recurrent network: matrix products, changes of layout, and the cells.
#include "activation.h"
#include "sequence_arguments.h"

namespace kermes::dnn::device {
namespace {

__device__ Real element_or_zero(const View& matrix, unsigned row, unsigned column) {
  if (row >= matrix.sizes[0] || column >= matrix.sizes[1]) return 0;
  return load_at(matrix, row * matrix.strides[0] + column * matrix.strides[1]);
}

// Where an element of our array lies in the caller's.
struct Place {
  __device__ Place(const Rearrange& p, unsigned index) {
    const int sample = index / p.width % p.batch, time = index / p.width / p.batch;
    const long long row =
        p.first_rows ? p.first_rows[time] + sample : time * p.step_rows + sample * p.sample_rows;
    offset = row * p.width + index % p.width;
    is_padding = time >= p.lengths[sample];
  }

  long long offset;
  bool is_padding;
};

// The cell of one sample that a thread works on.
struct Unit {
  __device__ explicit Unit(const Step& p)
      : p(p), sample(thread_index() / p.hidden), number(thread_index() % p.hidden) {}

  __device__ bool exists() const { return sample < p.batch; }
  __device__ bool is_active() const { return p.time < p.lengths[sample]; }
  __device__ bool has_state() const { return number < p.state; }
  __device__ bool is_projected() const { return p.state < p.hidden; }

  __device__ Real& in(void* array, int width, int start = 0) const {
    return static_cast<Real*>(array)[sample * width + start + number];
  }
  __device__ Real& state(void* array) const { return in(array, p.state); }
  __device__ Real& cell(void* array) const { return in(array, p.hidden); }
  __device__ Real& gate(int g) const { return in(p.from_input, p.gates * p.hidden, g * p.hidden); }
  __device__ Real& recurrent(int g) const {
    return in(p.from_state, p.gates * p.hidden, g * p.hidden);
  }
  __device__ Real sum(int g) const { return gate(g) + recurrent(g); }
  __device__ void set_gradient(int g, Real value) const { gate(g) = recurrent(g) = value; }

  const Step& p;
  int sample, number;
};

enum LstmGate { kInput, kForget, kCandidate, kOutput };
enum GruGate { kReset, kUpdate, kNew };

__device__ Real clip(const Step& p, Real c) {
  if (!p.clips || (p.propagate_nan && c != c)) return c;
  return fmin(fmax(c, Real(p.lowest)), Real(p.highest));
}

__device__ Real lstm_forward(const Step& p, const Unit& unit) {
  const Real input = unit.gate(kInput) = logistic(unit.sum(kInput));
  const Real forget = unit.gate(kForget) = logistic(unit.sum(kForget));
  const Real candidate = unit.gate(kCandidate) = tanh(unit.sum(kCandidate));
  const Real output = unit.gate(kOutput) = logistic(unit.sum(kOutput));
  const Real c = unit.cell(p.next_c) = clip(p, forget * unit.cell(p.c) + input * candidate);
  return output * tanh(c);
}

__device__ void lstm_backward(const Step& p, const Unit& unit, Real dh) {
  const Real input = unit.gate(kInput), forget = unit.gate(kForget);
  const Real candidate = unit.gate(kCandidate), output = unit.gate(kOutput);
  const Real c = unit.cell(p.next_c), squashed = tanh(c);
  Real dc = unit.cell(p.dc) + dh * output * (1 - squashed * squashed);
  if (p.clips && (c <= Real(p.lowest) || c >= Real(p.highest))) dc = 0;
  unit.set_gradient(kInput, dc * candidate * input * (1 - input));
  unit.set_gradient(kForget, dc * unit.cell(p.c) * forget * (1 - forget));
  unit.set_gradient(kCandidate, dc * input * (1 - candidate * candidate));
  unit.set_gradient(kOutput, dh * squashed * output * (1 - output));
  unit.cell(p.dc) = dc * forget;
}

__device__ Real gru_forward(const Step& p, const Unit& unit) {
  const Real reset = unit.gate(kReset) = logistic(unit.sum(kReset));
  const Real update = unit.gate(kUpdate) = logistic(unit.sum(kUpdate));
  const Real fresh = unit.gate(kNew) = tanh(unit.gate(kNew) + reset * unit.recurrent(kNew));
  return (1 - update) * fresh + update * unit.state(p.h);
}

// Returns the part of the previous state's gradient that passes no matrix.
__device__ Real gru_backward(const Step& p, const Unit& unit, Real dh) {
  const Real reset = unit.gate(kReset), update = unit.gate(kUpdate), fresh = unit.gate(kNew);
  const Real dfresh = dh * (1 - update) * (1 - fresh * fresh);
  unit.set_gradient(kReset, dfresh * unit.recurrent(kNew) * reset * (1 - reset));
  unit.set_gradient(kUpdate, dh * (unit.state(p.h) - fresh) * update * (1 - update));
  unit.gate(kNew) = dfresh;
  unit.recurrent(kNew) = dfresh * reset;
  return dh * update;
}

}  // namespace

extern "C" __global__ void multiply(Multiply p) {
  __shared__ Real a[kTile][kTile + 1], b[kTile][kTile + 1];
  const unsigned x = threadIdx.x % kTile, y = threadIdx.x / kTile;
  const unsigned tiles_across = (p.c.sizes[1] - 1) / kTile + 1;
  const unsigned row = blockIdx.x / tiles_across * kTile + y;
  const unsigned column = blockIdx.x % tiles_across * kTile + x;
  Real sum = 0;
  for (unsigned start = 0; start < p.a.sizes[1]; start += kTile) {
    a[y][x] = element_or_zero(p.a, row, start + x);
    b[y][x] = element_or_zero(p.b, start + y, column);
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  if (row < p.c.sizes[0] && column < p.c.sizes[1])
    blend_at(p.c, row * p.c.strides[0] + column * p.c.strides[1], sum, {1, p.beta});
}

extern "C" __global__ void read_sequences(Rearrange p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const Place place(p, index);
  store_at(p.ours, index, place.is_padding ? 0 : load_at(p.theirs, place.offset));
}

extern "C" __global__ void write_sequences(Rearrange p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const Place place(p, index);
  if (place.is_padding && p.first_rows) return;
  store_at(p.theirs, place.offset, place.is_padding ? Real(p.padding) : load_at(p.ours, index));
}

// With a projection, the host then adds the projected outputs to the next state.
extern "C" __global__ void step_forward(Step p) {
  const Unit unit(p);
  if (!unit.exists()) return;
  Real output = 0;
  if (!unit.is_active()) {
    if (p.cell == Step::lstm) unit.cell(p.next_c) = unit.cell(p.c);
  } else if (p.cell == Step::lstm) {
    output = lstm_forward(p, unit);
  } else if (p.cell == Step::gru) {
    output = gru_forward(p, unit);
  } else {
    const Real sum = unit.sum(0);
    output = unit.gate(0) = p.cell == Step::tanh ? tanh(sum) : sum < 0 ? 0 : sum;
  }
  if (unit.is_projected()) unit.cell(p.unprojected) = output;
  if (!unit.has_state()) return;
  unit.state(p.next_h) = !unit.is_active() ? unit.state(p.h) : unit.is_projected() ? 0 : output;
}

// The host then adds to dh what flows back through the recurrent matrices.
extern "C" __global__ void step_backward(Step p) {
  const Unit unit(p);
  if (!unit.exists()) return;
  if (!unit.is_active()) {
    for (int gate = 0; gate < p.gates; gate++) unit.set_gradient(gate, 0);
    return;
  }
  const Real dh = unit.is_projected()
                      ? unit.cell(p.unprojected)
                      : unit.state(p.dh) + element_or_zero(p.dy, unit.sample, unit.number);
  Real direct = 0;
  if (p.cell == Step::lstm) {
    lstm_backward(p, unit, dh);
  } else if (p.cell == Step::gru) {
    direct = gru_backward(p, unit, dh);
  } else {
    const Real h = unit.gate(0);
    unit.set_gradient(0, p.cell == Step::tanh ? dh * (1 - h * h) : h > 0 ? dh : 0);
  }
  if (unit.has_state()) unit.state(p.dh) = direct;
}

}  // namespace kermes::dnn::device
