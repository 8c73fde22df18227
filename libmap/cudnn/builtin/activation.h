// The activation functions and their derivatives, as device code.
#pragma once

#include "view.h"

namespace kermes::dnn::device {

__device__ inline Real logistic(Real x) { return 1 / (1 + exp(-x)); }

__device__ inline Real activate(const Activation& activation, Real x) {
  const Real parameter = activation.parameter;
  const bool keeps_nan = activation.propagate_nan && x != x;
  switch (activation.function) {
    case Activation::sigmoid:
      return logistic(x);
    case Activation::tanh:
      return tanh(x);
    case Activation::elu:
      return x > 0 ? x : parameter * expm1(x);
    case Activation::swish:
      return x * logistic(parameter * x);
    case Activation::relu:
      return keeps_nan ? x : fmax(x, Real(0));
    case Activation::clipped_relu:
      return keeps_nan ? x : fmin(fmax(x, Real(0)), parameter);
    default:
      return x;
  }
}

// After a forward pass in place, x holds y. Only swish needs more of x than y can tell.
__device__ inline Real activate_backward(const Activation& activation, Real x, Real y, Real dy) {
  const Real parameter = activation.parameter;
  switch (activation.function) {
    case Activation::sigmoid:
      return dy * y * (1 - y);
    case Activation::tanh:
      return dy * (1 - y * y);
    case Activation::elu:
      return x > 0 ? dy : dy * (y + parameter);
    case Activation::swish: {
      const Real gate = logistic(parameter * x);
      return dy * gate * (1 + parameter * x * (1 - gate));
    }
    case Activation::relu:
      return x > 0 ? dy : 0;
    case Activation::clipped_relu:
      return x > 0 && x < parameter ? dy : 0;
    default:
      return dy;
  }
}

}  // namespace kermes::dnn::device
