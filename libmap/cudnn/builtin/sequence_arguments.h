// What the host hands to the kernels of recurrent.cu and ctc.cu.
#pragma once

#include "arguments.h"

namespace kermes::dnn::device {

constexpr int kTile = 16;
static_assert(kTile * kTile == kBlockSize);

// c = a * b + beta * c, for views of two axes. A block makes one tile of c.
struct Multiply {
  View a, b, c;
  double beta;
};

// Copies between the caller's sequences and a packed array of steps, samples and features.
struct Rearrange {
  View theirs, ours;
  const int* lengths;
  const int* first_rows;       // of each step in a packed layout; null for the padded layouts
  int step_rows, sample_rows;  // the strides of a padded layout
  int batch, width;
  unsigned count;
  double padding;
};

// One step of one direction of one layer. The arrays are in the type of the arithmetic and have a
// row for each sample. A sample that has no such step keeps its state.
struct Step {
  enum Cell : int { relu, tanh, lstm, gru } cell;
  const int* lengths;
  int time, batch, hidden, state, gates;  // `state` is less than `hidden` with a projection
  bool clips, propagate_nan;
  double lowest, highest;

  // The two sums that feed the gates. The forward pass leaves the gates' values in the first, and
  // the backward pass puts the gradients of the sums in both.
  void *from_input, *from_state;
  void *h, *next_h, *c, *next_c;
  void* unprojected;  // the cells' outputs, or in the backward pass their gradients
  View dy;
  void *dh, *dc;  // updated in place
};

// A block handles one sample. Everything is float.
struct Align {
  View probabilities, gradients;  // steps, samples, symbols
  float* costs;
  const int *labels, *label_lengths, *input_lengths;
  int longest_label;
  bool applies_softmax, skips_impossible;
  float* workspace;
  long long floats_per_sample;
};

}  // namespace kermes::dnn::device
