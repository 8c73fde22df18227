// The connectionist temporal classification loss (Graves and others, 2006), in logarithms.
#include <math.h>

#include "sequence_arguments.h"

namespace kermes::dnn::device {
namespace {

constexpr int kBlank = 0;

__device__ float log_add(float a, float b) {
  if (a == -INFINITY) return b;
  if (b == -INFINITY) return a;
  return fmaxf(a, b) + log1pf(expf(-fabsf(a - b)));
}

// One sample. Its states are the labels with a blank before, between and after them.
struct Sample {
  __device__ explicit Sample(const Align& p)
      : p(p), labels(p.labels), length(p.label_lengths[blockIdx.x]) {
    for (unsigned earlier = 0; earlier < blockIdx.x; earlier++)
      labels += max(p.label_lengths[earlier], 0);
    steps = p.input_lengths[blockIdx.x];
    states = 2 * length + 1;
    symbols = p.probabilities.sizes[2];
    log_sums = p.workspace + blockIdx.x * p.floats_per_sample;
    before = log_sums + steps;
    after = before + static_cast<long long>(steps) * states;
  }

  // The host cannot check labels and lengths that lie on the device.
  __device__ bool is_valid() const {
    if (length < 0 || length > p.longest_label) return false;
    for (int i = 0; i < length; i++)
      if (labels[i] <= kBlank || labels[i] >= symbols) return false;
    return steps >= 0 && steps <= p.probabilities.sizes[0];
  }

  __device__ bool is_possible() const {
    int needed = length;
    for (int i = 1; i < length; i++) needed += labels[i] == labels[i - 1];
    return steps > 0 && needed <= steps;
  }

  __device__ float& at(const View& view, int step, int symbol) const {
    const long long offset =
        step * view.strides[0] + blockIdx.x * view.strides[1] + symbol * view.strides[2];
    return static_cast<float*>(view.data)[offset];
  }

  __device__ int symbol_of(int state) const { return state % 2 ? labels[state / 2] : kBlank; }

  __device__ float log_probability(int step, int symbol) const {
    const float input = at(p.probabilities, step, symbol);
    return p.applies_softmax ? input - log_sums[step] : logf(input);
  }

  __device__ void normalize(int step) const {
    float largest = -INFINITY, sum = 0;
    for (int s = 0; s < symbols; s++) largest = fmaxf(largest, at(p.probabilities, step, s));
    for (int s = 0; s < symbols; s++) sum += expf(at(p.probabilities, step, s) - largest);
    log_sums[step] = largest + logf(sum);
  }

  __device__ float& entry(float* table, int step, int state) const {
    return table[static_cast<long long>(step) * states + state];
  }

  // The paths that reach a state from the step before (`direction` -1) or after (+1).
  __device__ float paths_into(float* table, int step, int state, int direction) const {
    const int neighbor = step + direction;
    if (neighbor < 0) return state < 2 ? 0 : -INFINITY;
    if (neighbor >= steps && direction > 0) return state >= states - 2 ? 0 : -INFINITY;
    float sum = -INFINITY;
#pragma unroll 1
    for (int distance = 0; distance <= 2; distance++) {
      const int other = state + direction * distance;
      if (other < 0 || other >= states) break;
      if (distance == 2 && symbol_of(other) == symbol_of(state)) break;
      sum =
          log_add(sum, entry(table, neighbor, other) + log_probability(neighbor, symbol_of(other)));
    }
    return sum;
  }

  // Sets every gradient of the sample to `value(step, symbol)`.
  template <class Value>
  __device__ void set_gradients(Value value) const {
    if (!p.gradients.data) return;
    for (unsigned i = threadIdx.x; i < p.gradients.sizes[0] * symbols; i += kBlockSize)
      at(p.gradients, i / symbols, i % symbols) = value(i / symbols, i % symbols);
  }

  const Align& p;
  const int* labels;
  int length, steps, states, symbols;
  float* log_sums;
  float *before, *after;  // by step and state; neither includes that step's own probability
};

}  // namespace

extern "C" __global__ void ctc_loss(Align p) {
  const Sample sample(p);
  const bool is_valid = sample.is_valid();
  if (!is_valid || !sample.is_possible()) {
    const float result = is_valid ? 0 : NAN;
    if (threadIdx.x == 0) p.costs[blockIdx.x] = result;
    if (!is_valid || !p.skips_impossible) sample.set_gradients([=](int, int) { return result; });
    return;
  }

  if (p.applies_softmax)
    for (int step = threadIdx.x; step < sample.steps; step += kBlockSize) sample.normalize(step);
  __syncthreads();
  for (int step = 0; step < sample.steps; step++) {
    const int mirrored = sample.steps - 1 - step;
    for (int state = threadIdx.x; state < sample.states; state += kBlockSize) {
      sample.entry(sample.before, step, state) = sample.paths_into(sample.before, step, state, -1);
      sample.entry(sample.after, mirrored, state) =
          sample.paths_into(sample.after, mirrored, state, 1);
    }
    __syncthreads();
  }
  // Every complete path would go on to the last blank in one more step.
  const float likelihood = sample.paths_into(sample.before, sample.steps, sample.states - 1, -1);
  if (threadIdx.x == 0) p.costs[blockIdx.x] = -likelihood;
  if (!p.gradients.data) return;

  sample.set_gradients([&](int step, int symbol) {
    return step < sample.steps ? expf(sample.log_probability(step, symbol)) : 0;
  });
  __syncthreads();
  for (int step = threadIdx.x; step < sample.steps; step += kBlockSize) {
    for (int state = 0; state < sample.states; state++) {
      const int symbol = sample.symbol_of(state);
      const float share = sample.entry(sample.before, step, state) +
                          sample.log_probability(step, symbol) +
                          sample.entry(sample.after, step, state);
      sample.at(p.gradients, step, symbol) -= expf(share - likelihood);
    }
  }
}

}  // namespace kermes::dnn::device
