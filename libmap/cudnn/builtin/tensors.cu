// Filling, activation and sums. Addition, scaling and changes of type or layout are activations
// with the identity.
#include "activation.h"
#include "view.h"

namespace kermes::dnn::device {

extern "C" __global__ void fill(Fill p) {
  const unsigned index = thread_index();
  if (index < p.count) store(p.y, index, p.value);
}

extern "C" __global__ void activation_forward(Activate p) {
  const unsigned index = thread_index();
  if (index < p.count) store(p.y, index, activate(p.activation, load(p.x, index)), p.blend);
}

extern "C" __global__ void activation_backward(Activate p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const Real x = load(p.x, index), y = load(p.y, index), dy = load(p.dy, index);
  store(p.dx, index, activate_backward(p.activation, x, y, dy), p.blend);
}

extern "C" __global__ void sum_rows(Sum p) {
  const Team team(p.rows);
  const Real sum = team.sum([&](unsigned i) { return load(p.x, i); });
  if (team.leads) store(p.sums, team.row, sum, p.blend);
}

}  // namespace kermes::dnn::device
