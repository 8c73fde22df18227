// What the host hands to the built-in kernels. Each kernel takes one of these structs.
#pragma once

namespace kermes::dnn::device {

constexpr int kMaxRank = 8;
constexpr int kSpatialRank = 3;  // problems with fewer spatial axes get leading axes of size 1
constexpr int kBlockSize = 256;
constexpr int kChannelsPerThread = 4;

enum class Element : int { f16, bf16, f32, f64 };

// A strided tensor of fewer than 2^31 elements. A stride of 0 repeats an axis.
struct View {
  void* data;  // null for an operand that was left out
  Element element;
  int rank;
  int sizes[kMaxRank];
  long long strides[kMaxRank];
};

// The output becomes alpha * result + beta * output, and is not read when beta is 0.
struct Blend {
  double alpha, beta;
};

// Splits a tensor's elements, in order, into `count` rows. `width` threads share each row.
struct Rows {
  unsigned count, length;
  unsigned width;  // a power of two up to 32, or kBlockSize
};

struct Activation {
  enum Function : int { identity, sigmoid, relu, tanh, clipped_relu, elu, swish } function;
  bool propagate_nan;
  double parameter;  // the ceiling of clipped_relu, the alpha of elu or the beta of swish
};

// How a filter or a pooling window slides over an image.
struct Window {
  int sizes[kSpatialRank], padding[kSpatialRank], strides[kSpatialRank], dilation[kSpatialRank];
};

struct Fill {
  View y;
  unsigned count;
  double value;
};

struct Activate {
  unsigned count;
  Activation activation;
  Blend blend;
  View x, y, dy, dx;
};

struct Sum {
  View x, sums;
  Rows rows;
  Blend blend;
};

struct Softmax {
  Rows rows;
  bool logarithm;
  Blend blend;
  View y, x, dy, dx;
};

// The views have five axes. A backward pass has gradients in place of some of the tensors.
struct Convolve {
  View x, w, y;
  View z, bias;  // the forward pass adds beta * z and the bias, and then activates
  Rows rows;     // the threads; for the filter's gradient, a row per weight
  Window window;
  int groups;
  Activation activation;
  Blend blend;
};

// The views have five axes.
struct Pool {
  enum Mode : int { maximum, average_with_padding, average_without_padding } mode;
  bool propagate_nan;
  View x, y, dy, dx;  // the backward pass of an average has only the sizes of x
  unsigned count;
  Window window;
  Blend blend;
};

// A row holds the elements that share their statistics. The views from `scale` on have one
// element per row.
struct Normalize {
  View x, y, dy, dx;
  View scale, bias, dscale, dbias, mean, variance, saved_mean, saved_inverse_deviation;
  Rows rows;
  double epsilon, momentum;
  Blend blend, parameter_blend;
};

}  // namespace kermes::dnn::device
