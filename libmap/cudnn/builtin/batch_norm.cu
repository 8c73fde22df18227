// Batch normalisation.
#include "view.h"

namespace kermes::dnn::device {

struct Moments {
  Real mean, variance;
};

// Two passes, since a sum of squares loses the variance of data whose mean is large.
__device__ inline Moments moments(const Normalize& p, const Team& team) {
  const Real mean = team.sum([&](unsigned i) { return load(p.x, i); }) / p.rows.length;
  const Real squares = team.sum([&](unsigned i) {
    const Real deviation = load(p.x, i) - mean;
    return deviation * deviation;
  });
  return {mean, squares / p.rows.length};
}

__device__ inline Real inverse_deviation(const Normalize& p, Real variance) {
  return 1 / sqrt(variance + Real(p.epsilon));
}

__device__ inline void normalize(const Normalize& p, const Team& team, Real mean, Real inverse) {
  const Real scale = load(p.scale, team.row), bias = load(p.bias, team.row);
  team.for_each(
      [&](unsigned i) { store(p.y, i, (load(p.x, i) - mean) * inverse * scale + bias, p.blend); });
}

extern "C" __global__ void batch_norm_inference(Normalize p) {
  const Team team(p.rows);
  if (!team.has_row) return;
  const Real variance = load(p.variance, team.row);
  normalize(p, team, load(p.mean, team.row), inverse_deviation(p, variance));
}

extern "C" __global__ void batch_norm_training(Normalize p) {
  const Team team(p.rows);
  const auto [mean, variance] = moments(p, team);
  if (!team.has_row) return;
  const Real inverse = inverse_deviation(p, variance);
  normalize(p, team, mean, inverse);
  if (team.leads && p.mean.data) {
    const Blend running = {p.momentum, 1 - p.momentum};
    const Real unbiased = variance * p.rows.length / max(p.rows.length - 1, 1u);
    store(p.mean, team.row, mean, running);
    store(p.variance, team.row, unbiased, running);
  }
  if (team.leads && p.saved_mean.data) {
    store(p.saved_mean, team.row, mean);
    store(p.saved_inverse_deviation, team.row, inverse);
  }
}

extern "C" __global__ void batch_norm_backward(Normalize p) {
  const Team team(p.rows);
  Real mean = 0, inverse = 0;
  if (!p.saved_mean.data) {
    const Moments found = moments(p, team);
    mean = found.mean;
    inverse = inverse_deviation(p, found.variance);
  } else if (team.has_row) {
    mean = load(p.saved_mean, team.row);
    inverse = load(p.saved_inverse_deviation, team.row);
  }
  const auto normalized = [&](unsigned i) { return (load(p.x, i) - mean) * inverse; };
  const auto gradient = [&](unsigned i) { return load(p.dy, i); };
  const Real dbias = team.sum(gradient);
  const Real dscale = team.sum([&](unsigned i) { return gradient(i) * normalized(i); });
  if (!team.has_row) return;

  const Real factor = load(p.scale, team.row) * inverse;
  team.for_each([&](unsigned i) {
    const Real through_statistics = (dbias + normalized(i) * dscale) / p.rows.length;
    store(p.dx, i, factor * (gradient(i) - through_statistics), p.blend);
  });
  if (!team.leads) return;
  store(p.dscale, team.row, dscale, p.parameter_blend);
  store(p.dbias, team.row, dbias, p.parameter_blend);
}

}  // namespace kermes::dnn::device
