// The level 1 routines that make one number of vectors. Each keeps its total in a struct, whose
// `none` is the total of no elements, and whose `add` takes in another total.
#include "elements.cuh"

namespace {

// The size by which BLAS compares and sums.
__device__ Real size_of(Value a) { return fabs(real(a)) + fabs(imaginary(a)); }

struct Sum {
  Value total;

  static __device__ Sum none() { return {}; }
  __device__ void add(Sum other) { total = total + other.total; }
  __device__ Number result() const { return {real(total), imaginary(total)}; }
};

// Squares are summed in three ranges, and those of the outer two are scaled (Blue's method).
struct Norm {
  Real small, medium, large;

  static constexpr bool SINGLE = sizeof(Real) == 4;
  static constexpr Real SMALL = SINGLE ? 0x1p-63 : 0x1p-511, RAISED = SINGLE ? 0x1p75 : 0x1p537;
  static constexpr Real LARGE = SINGLE ? 0x1p40 : 0x1p486, LOWERED = SINGLE ? 0x1p-84 : 0x1p-538;

  static __device__ Norm none() { return {}; }
  static __device__ Norm of(Real part) {
    Real size = fabs(part);
    if (size < SMALL) return {(size * RAISED) * (size * RAISED), 0, 0};
    if (size > LARGE) return {0, 0, (size * LOWERED) * (size * LOWERED)};
    return {0, size * size, 0};
  }
  __device__ void add(Norm other) {
    small += other.small;
    medium += other.medium;
    large += other.large;
  }
  __device__ Number result() const {
    if (isnan(medium)) return {medium};
    return {hypot(hypot(sqrt(small) / RAISED, sqrt(medium)), sqrt(large) / LOWERED)};
  }
};

// The first of the elements with the highest score. A NaN has the lowest.
struct Best {
  Real score;
  int64_t position;  // from 1

  static __device__ Best none() { return {-INFINITY, INT64_MAX}; }
  static __device__ Best of(Real score, int64_t index) {
    return {isnan(score) ? -INFINITY : score, index + 1};
  }
  __device__ void add(Best other) {
    if (other.score > score || (other.score == score && other.position < position)) *this = other;
  }
  __device__ Number result() const { return {position == INT64_MAX ? 0 : double(position)}; }
};

template <class Total, class Term>
__device__ void reduce(const Reduction& p, Term term) {
  static_assert(sizeof(Total) <= PARTIAL_BYTES);
  __shared__ Total totals[THREADS];
  Total* partials = static_cast<Total*>(p.partials);
  Total total = Total::none();
  FOR_THREAD(i, p.n) total.add(term(i));
  FOR_THREAD(i, p.partial_count) total.add(partials[i]);
#pragma unroll 1
  for (int half = THREADS / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) totals[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x < half) total.add(totals[threadIdx.x + half]);
  }
  if (threadIdx.x != 0) return;
  if (gridDim.x == 1)
    p.result.store(total.result());
  else
    partials[blockIdx.x] = total;
}

}  // namespace

KERNEL dot(Reduction p) {
  Input x(p.x), y(p.y);
  reduce<Sum>(p, [&](int64_t i) { return Sum{x(i) * y(i)}; });
}

KERNEL asum(Reduction p) {
  Input x(p.x);
  reduce<Sum>(p, [&](int64_t i) { return Sum{make_value(size_of(x(i)), 0)}; });
}

KERNEL nrm2(Reduction p) {
  Input x(p.x);
  reduce<Norm>(p, [&](int64_t i) {
    Norm norm = Norm::of(real(x(i)));
    norm.add(Norm::of(imaginary(x(i))));
    return norm;
  });
}

KERNEL amax(Reduction p) {
  Input x(p.x);
  reduce<Best>(p, [&](int64_t i) { return Best::of(size_of(x(i)), i); });
}

KERNEL amin(Reduction p) {
  Input x(p.x);
  reduce<Best>(p, [&](int64_t i) { return Best::of(-size_of(x(i)), i); });
}
