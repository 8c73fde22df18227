// Softmax and its logarithm, along rows.
#include "view.h"

namespace kermes::dnn::device {

extern "C" __global__ void softmax_forward(Softmax p) {
  const Team team(p.rows);
  Real largest = -INFINITY;
  team.for_each([&](unsigned i) { largest = fmax(largest, load(p.x, i)); });
  largest = team.reduce(largest, [](Real a, Real b) { return fmax(a, b); });
  const auto shifted = [&](unsigned i) { return load(p.x, i) - largest; };
  const Real total = team.sum([&](unsigned i) { return exp(shifted(i)); });
  team.for_each([&](unsigned i) {
    const Real x = shifted(i);
    store(p.y, i, p.logarithm ? x - log(total) : exp(x) / total, p.blend);
  });
}

extern "C" __global__ void softmax_backward(Softmax p) {
  const Team team(p.rows);
  const Real total =
      team.sum([&](unsigned i) { return load(p.dy, i) * (p.logarithm ? 1 : load(p.y, i)); });
  team.for_each([&](unsigned i) {
    const Real y = load(p.y, i), dy = load(p.dy, i);
    store(p.dx, i, p.logarithm ? dy - exp(y) * total : y * (dy - total), p.blend);
  });
}

}  // namespace kermes::dnn::device
