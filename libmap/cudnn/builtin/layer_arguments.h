// What the host hands to the kernels of arithmetic.cu, layers.cu and spatial.cu.
#pragma once

#include "arguments.h"

namespace kermes::dnn::device {

enum class Operation : int {
  add,
  multiply,
  minimum,
  maximum,
  root,
  complement,
  largest_magnitude,
  average,
  norm1,
  norm2,
  multiply_nonzero,
};

struct Combine {
  View a, b, c;  // b is left out of operations with one operand
  unsigned count;
  Operation operation;
  bool propagate_nan;
  double a_scale, b_scale, c_scale;
};

struct Reduce {
  View a, c;
  unsigned* indices;  // may be null
  Rows rows;
  Operation operation;
  bool propagate_nan;
  Blend blend;
};

// The views put the channels last.
struct LocalResponse {
  View x, y, dy, dx;
  unsigned count;
  int channels, behind, ahead;  // the window takes that many channels on each side
  double weight, power, offset;
  Blend blend;
};

struct Drop {
  View from, to;
  unsigned char* mask;
  unsigned long long* generator;
  unsigned long long seed;
  unsigned count;
  float probability;
};

// The grid and theta are packed. A backward pass has gradients in their place, or beside them.
struct Transform {
  View x, y, theta, grid, dgrid;
  View sums;  // the gradient of x, in the type of the arithmetic
  int height, width;
  Rows rows;
  Blend blend;
};

}  // namespace kermes::dnn::device
