// The numbers and matrices of the kernels. The macros INPUT and OUTPUT name the stored types.
#pragma once

#include "arguments.h"

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)

using namespace kermes::cublas::builtin;

namespace {

template <class R>
struct Complex {
  R re, im;

  friend __device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend __device__ Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
  friend __device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  // Scaled so that the square of the divisor neither overflows nor vanishes.
  friend __device__ Complex operator/(Complex a, Complex b) {
    R size = fmax(fabs(b.re), fabs(b.im));
    Complex conjugate = {b.re / size, -b.im / size}, top = a * conjugate;
    R bottom = b.re * conjugate.re - b.im * conjugate.im;
    return {top.re / bottom, top.im / bottom};
  }
};

using R_8I = signed char;
using R_32I = int;
using R_64I = int64_t;
using R_16F = __half;
using R_16BF = __nv_bfloat16;
using R_32F = float;
using R_64F = double;
using C_8I = Complex<signed char>;
using C_32F = Complex<float>;
using C_64F = Complex<double>;

// Real and complex numbers under the same names.
// clang-format off
template <class R> __device__ R real(R a) { return a; }
template <class R> __device__ R real(Complex<R> a) { return a.re; }
template <class R> __device__ R imaginary(R) { return 0; }
template <class R> __device__ R imaginary(Complex<R> a) { return a.im; }
template <class R> __device__ R conjugate(R a) { return a; }
template <class R> __device__ Complex<R> conjugate(Complex<R> a) { return {a.re, -a.im}; }
template <class T> __device__ bool is_zero(T a) { return real(a) == 0 && imaginary(a) == 0; }

template <class T> struct Computed { using Type = T; };
template <> struct Computed<R_16F> { using Type = float; };
template <> struct Computed<R_16BF> { using Type = float; };
// clang-format on

// What arithmetic is done in.
using Value = Computed<OUTPUT>::Type;
using Real = decltype(real(Value()));

__device__ Value make_value(Real re, Real im) {
  Real parts[] = {re, im};
  Value value;
  memcpy(&value, parts, sizeof value);
  return value;
}

__device__ Value read(const Factor& factor) {
  Number number = factor.get();
  return make_value(number.re, number.im);
}

// One member of a batch.
template <class Stored>
class Matrix {
 public:
  // An operand that is not `needed` may be a null pointer, even where it stands for an array.
  __device__ explicit Matrix(const View& view, int64_t member = 0, bool needed = true)
      : down_(view.down), across_(view.across), conjugated_(view.conjugated) {
    start_ = view.indirect && needed ? static_cast<Stored**>(view.data)[member]
                                     : static_cast<Stored*>(view.data) + member * view.stride;
    start_ += view.first;
  }

  __device__ Stored& at(int64_t i, int64_t j = 0) const { return start_[i * down_ + j * across_]; }

  __device__ Value operator()(int64_t i, int64_t j = 0) const {
    typename Computed<Stored>::Type stored = at(i, j);
    Value value = make_value(real(stored), imaginary(stored));
    return conjugated_ ? conjugate(value) : value;
  }

  // Whether neighbouring threads do best to take neighbouring rows.
  __device__ bool is_column_major() const { return down_ == 1 || down_ == -1; }

 private:
  Stored* start_;
  int64_t down_, across_;
  bool conjugated_;
};
using Input = Matrix<INPUT>;
using Output = Matrix<OUTPUT>;

// Stores `term + beta * C(i, j)`. If beta is zero, what C held does not matter, be it a NaN.
__device__ void accumulate(const Output& C, int64_t i, int64_t j, Value term, Value beta) {
  C.at(i, j) = is_zero(beta) ? term : term + beta * C(i, j);
}

}  // namespace

// Grids are capped, so each block or thread takes every so-manieth piece of the work.
#define FOR_BLOCK(index, axis, count, each)                          \
  for (int64_t index = blockIdx.axis * int64_t(each); index < count; \
       index += gridDim.axis * int64_t(each))
#define FOR_THREAD(index, count)                                                      \
  for (int64_t index = blockIdx.x * int64_t(blockDim.x) + threadIdx.x; index < count; \
       index += gridDim.x * int64_t(blockDim.x))
