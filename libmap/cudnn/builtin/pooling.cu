// Pooling. The backward pass gathers instead of scattering, so every mode is deterministic.
#include "image.h"
#include "view.h"

namespace kermes::dnn::device {

// The inputs under an output's window, without the padding.
__device__ inline Box inputs_of(const Pool& p, Point output) {
  Box box;
  const Point corner = input_of(p.window, output, {});
  for (int axis = 0; axis < kSpatialRank; axis++) {
    box.begin.at[axis] = max(corner.at[axis], 0);
    box.end.at[axis] = min(corner.at[axis] + p.window.sizes[axis], p.x.sizes[2 + axis]);
  }
  return box;
}

// The outputs whose windows cover an input.
__device__ inline Box outputs_of(const Pool& p, Point input) {
  Box box;
  for (int axis = 0; axis < kSpatialRank; axis++) {
    const int padded = input.at[axis] + p.window.padding[axis];
    const int size = p.window.sizes[axis], stride = p.window.strides[axis];
    box.begin.at[axis] = padded < size ? 0 : (padded - size) / stride + 1;
    box.end.at[axis] = min(padded / stride + 1, p.dy.sizes[2 + axis]);
  }
  return box;
}

__device__ inline int divisor(const Pool& p, const Box& inputs) {
  return p.mode == Pool::average_with_padding ? taps_of(p.window).volume()
                                              : max(inputs.volume(), 1);
}

// A NaN ranks above all numbers if it propagates, and below them if not.
__device__ inline bool outranks(const Pool& p, Real a, Real b) {
  return a > b || (p.propagate_nan ? a != a && b == b : a == a && b != b);
}

extern "C" __global__ void pooling_forward(Pool p) {
  unsigned index = thread_index();
  if (index >= p.count) return;
  const Point output = take_point(index, p.y);
  const int channel = take(index, p.y.sizes[1]), sample = index;
  const Box inputs = inputs_of(p, output);

  Real largest = -INFINITY, sum = 0;
  inputs.for_each([&](Point input) {
    const Real x = load_at(p.x, offset_of(p.x, sample, channel, input));
    if (outranks(p, x, largest)) largest = x;
    sum += x;
  });
  const Real y = p.mode == Pool::maximum ? largest : sum / divisor(p, inputs);
  blend_at(p.y, offset_of(p.y, sample, channel, output), y, p.blend);
}

// Whether `input` is the first of the largest values among `inputs`.
__device__ inline bool wins(const Pool& p, int sample, int channel, Point input,
                            const Box& inputs) {
  const Real x = load_at(p.x, offset_of(p.x, sample, channel, input));
  bool reached = false;
  return inputs.all_of([&](Point other) {
    reached |=
        other.at[0] == input.at[0] && other.at[1] == input.at[1] && other.at[2] == input.at[2];
    const Real rival = load_at(p.x, offset_of(p.x, sample, channel, other));
    return reached ? !outranks(p, rival, x) : outranks(p, x, rival);
  });
}

extern "C" __global__ void pooling_backward(Pool p) {
  unsigned index = thread_index();
  if (index >= p.count) return;
  const Point input = take_point(index, p.dx);
  const int channel = take(index, p.dx.sizes[1]), sample = index;

  Real dx = 0;
  outputs_of(p, input).for_each([&](Point output) {
    const Box inputs = inputs_of(p, output);
    const Real dy = load_at(p.dy, offset_of(p.dy, sample, channel, output));
    if (p.mode != Pool::maximum)
      dx += dy / divisor(p, inputs);
    else if (wins(p, sample, channel, input, inputs))
      dx += dy;
  });
  blend_at(p.dx, offset_of(p.dx, sample, channel, input), dx, p.blend);
}

}  // namespace kermes::dnn::device
