// Local response normalisation and dropout.
#include "layer_arguments.h"
#include "view.h"

namespace kermes::dnn::device {
namespace {

// The base of the power that divides a channel. `first` is the index of the point's channel 0.
__device__ Real base_of(const LocalResponse& p, unsigned first, int channel) {
  Real squares = 0;
#pragma unroll 1
  for (int c = max(channel - p.behind, 0); c <= min(channel + p.ahead, p.channels - 1); c++) {
    const Real x = load(p.x, first + c);
    squares += x * x;
  }
  return Real(p.offset) + Real(p.weight) * squares;
}

// SplitMix64. Its state grows by a constant per draw, so each thread can go straight to its own.
constexpr unsigned long long kStep = 0x9E3779B97F4A7C15;

__device__ unsigned long long scramble(unsigned long long bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

__device__ void apply_mask(const Drop& p, unsigned index, bool is_kept) {
  store(p.to, index, is_kept ? load(p.from, index) / (1 - Real(p.probability)) : 0);
}

}  // namespace

extern "C" __global__ void local_response_forward(LocalResponse p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const int channel = index % p.channels;
  const Real base = base_of(p, index - channel, channel);
  store(p.y, index, load(p.x, index) * pow(base, Real(-p.power)), p.blend);
}

extern "C" __global__ void local_response_backward(LocalResponse p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const int channel = index % p.channels;
  const unsigned first = index - channel;
  Real through_windows = 0;
#pragma unroll 1
  for (int c = max(channel - p.ahead, 0); c <= min(channel + p.behind, p.channels - 1); c++)
    through_windows += load(p.dy, first + c) * load(p.y, first + c) / base_of(p, first, c);
  const Real direct = load(p.dy, index) * pow(base_of(p, first, channel), Real(-p.power));
  const Real factor = 2 * Real(p.weight) * Real(p.power);
  store(p.dx, index, direct - factor * load(p.x, index) * through_windows, p.blend);
}

extern "C" __global__ void seed_generator(Drop p) {
  if (thread_index() == 0) *p.generator = scramble(p.seed + kStep);
}

extern "C" __global__ void advance_generator(Drop p) {
  if (thread_index() == 0) *p.generator += p.count * kStep;
}

extern "C" __global__ void dropout_forward(Drop p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const unsigned draw = p.generator ? scramble(*p.generator + index * kStep) >> 40 : 0;
  const bool is_kept = draw * 0x1p-24f >= p.probability;
  p.mask[index] = is_kept;
  apply_mask(p, index, is_kept);
}

extern "C" __global__ void dropout_backward(Drop p) {
  const unsigned index = thread_index();
  if (index < p.count) apply_mask(p, index, p.mask[index]);
}

}  // namespace kermes::dnn::device
