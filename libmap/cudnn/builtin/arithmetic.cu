// Element-wise operations on two tensors, and reductions.
#include "layer_arguments.h"
#include "view.h"

namespace kermes::dnn::device {
namespace {

__device__ Real combine(Operation operation, bool propagate_nan, Real a, Real b) {
  const bool gives_nan = propagate_nan && (a != a || b != b);
  switch (operation) {
    case Operation::multiply:
    case Operation::multiply_nonzero:
      return a * b;
    case Operation::minimum:
      return gives_nan ? a + b : fmin(a, b);
    case Operation::maximum:
    case Operation::largest_magnitude:
      return gives_nan ? a + b : fmax(a, b);
    case Operation::root:
      return sqrt(a);
    case Operation::complement:
      return 1 - a;
    default:
      return a + b;
  }
}

// What an element contributes to a reduction.
__device__ Real term(Operation operation, Real x) {
  if (operation == Operation::norm1 || operation == Operation::largest_magnitude) return fabs(x);
  if (operation == Operation::norm2) return x * x;
  return operation == Operation::multiply_nonzero && x == 0 ? 1 : x;
}

__device__ Real neutral(Operation operation) {
  if (operation == Operation::minimum) return INFINITY;
  if (operation == Operation::maximum) return -INFINITY;
  return operation == Operation::multiply || operation == Operation::multiply_nonzero;
}

}  // namespace

extern "C" __global__ void combine_tensors(Combine p) {
  const unsigned index = thread_index();
  if (index >= p.count) return;
  const Real a = Real(p.a_scale) * load(p.a, index);
  const Real b = p.b.data ? Real(p.b_scale) * load(p.b, index) : 0;
  store(p.c, index, combine(p.operation, p.propagate_nan, a, b), {1, p.c_scale});
}

extern "C" __global__ void reduce_rows(Reduce p) {
  const Team team(p.rows);
  const auto join = [&](Real a, Real b) { return combine(p.operation, p.propagate_nan, a, b); };
  Real result = neutral(p.operation);
  team.for_each([&](unsigned i) { result = join(result, term(p.operation, load(p.a, i))); });
  result = team.reduce(result, join);

  if (p.indices) {
    // The first element that equals the result. A row of ignored NaNs has none, and gets 0.
    __shared__ unsigned first_of_row[kBlockSize];
    unsigned& first = first_of_row[threadIdx.x / team.width];
    if (threadIdx.x % team.width == 0) first = ~0u;
    __syncthreads();
    team.for_each([&](unsigned i) {
      const Real x = term(p.operation, load(p.a, i));
      if (x == result || (x != x && result != result))
        atomicMin(&first, i - team.row * p.rows.length);
    });
    __syncthreads();
    if (team.leads) p.indices[team.row] = first == ~0u ? 0 : first;
  }

  if (p.operation == Operation::average) result /= p.rows.length;
  if (p.operation == Operation::norm2) result = sqrt(result);
  if (team.leads) store(p.c, team.row, result, p.blend);
}

}  // namespace kermes::dnn::device
