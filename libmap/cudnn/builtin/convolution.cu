// Direct convolution and its gradients. They need no workspace and give the same bits on each run.
// All of them cross-correlate: for a true convolution the host mirrors the filter's view.
#include "activation.h"
#include "image.h"
#include "view.h"

namespace kermes::dnn::device {

// The inner loops know the type of x, w and y, and so need not ask the view.
__device__ inline Real element(const View& view, long long offset) {
  return static_cast<const STORED*>(view.data)[offset];
}

// Computes a few channels of one group at one point, which share what they load from `source`,
// and calls `finish(sample, channel, point, sum)` for each. `backward` goes from y to x.
template <bool backward, class Finish>
__device__ void gather(const Convolve& p, Finish finish) {
  const View &source = backward ? p.y : p.x, &target = backward ? p.x : p.y;
  const int sources = source.sizes[1] / p.groups, targets = target.sizes[1] / p.groups;
  unsigned index = thread_index();
  if (index >= p.rows.count) return;
  const Point point = take_point(index, target);
  const int bundles = (targets + kChannelsPerThread - 1) / kChannelsPerThread;
  const int first = take(index, bundles) * kChannelsPerThread;
  const int group = take(index, p.groups), sample = index;
  const int channels = min(kChannelsPerThread, targets - first);
  const int first_filter = backward ? group * sources : group * targets + first;

  Real sums[kChannelsPerThread] = {};
  taps_of(p.window).for_each([&](Point tap) {
    const Point from = backward ? output_of(p.window, point, tap) : input_of(p.window, point, tap);
    if (!contains(source, from)) return;
    long long value_at = offset_of(source, sample, group * sources, from);
    long long weight_at = offset_of(p.w, first_filter, backward ? first : 0, tap);
#pragma unroll 1
    for (int channel = 0; channel < sources; channel++) {
      const Real value = element(source, value_at);
#pragma unroll
      for (int i = 0; i < kChannelsPerThread; i++)
        if (i < channels)
          sums[i] += value * element(p.w, weight_at + i * p.w.strides[backward ? 1 : 0]);
      value_at += source.strides[1];
      weight_at += p.w.strides[backward ? 0 : 1];
    }
  });
#pragma unroll
  for (int i = 0; i < kChannelsPerThread; i++)
    if (i < channels) finish(sample, group * targets + first + i, point, sums[i]);
}

extern "C" __global__ void convolution_forward(Convolve p) {
  gather<false>(p, [&](int sample, int channel, Point point, Real sum) {
    Real y = Real(p.blend.alpha) * sum;
    if (p.blend.beta != 0)
      y += Real(p.blend.beta) * load_at(p.z, offset_of(p.z, sample, channel, point));
    if (p.bias.data) y += load_at(p.bias, channel * p.bias.strides[1]);
    store_at(p.y, offset_of(p.y, sample, channel, point), activate(p.activation, y));
  });
}

extern "C" __global__ void convolution_backward_data(Convolve p) {
  gather<true>(p, [&](int sample, int channel, Point point, Real sum) {
    blend_at(p.x, offset_of(p.x, sample, channel, point), sum, p.blend);
  });
}

extern "C" __global__ void convolution_backward_filter(Convolve p) {
  const Team team(p.rows);
  unsigned weight = team.row;
  const Point tap = take_point(weight, p.w);
  const int channel = take(weight, p.w.sizes[1]), filter = weight;
  const int group = filter / (p.w.sizes[0] / p.groups);

  // The weights times the outputs can pass 2^32, so this counts within the row.
  Real sum = 0;
  for (unsigned i = threadIdx.x % team.width; team.has_row && i < p.rows.length; i += team.width) {
    unsigned sample = i;
    const Point output = take_point(sample, p.y), input = input_of(p.window, output, tap);
    if (!contains(p.x, input)) continue;
    sum += element(p.y, offset_of(p.y, sample, filter, output)) *
           element(p.x, offset_of(p.x, sample, group * p.w.sizes[1] + channel, input));
  }
  sum = team.add_up(sum);
  if (team.leads) blend_at(p.w, offset_of(p.w, filter, channel, tap), sum, p.blend);
}

}  // namespace kermes::dnn::device
