// The host's side of the built-in kernels: making views of tensors, and launching.
#pragma once

#include <initializer_list>

#include "../descriptors.h"
#include "arguments.h"

namespace kermes::dnn::builtin {

// An order in which to visit the elements of tensors of one shape. It follows the memory of
// `shape`, except that the axes that are reduced come last, so that they make up the rows.
class Traversal {
 public:
  explicit Traversal(const Layout& shape, unsigned reduced_axes = 0);

  device::View elements(const Tensor& tensor) const;  // its dimensions of 1 are broadcast
  device::View per_row(const Tensor& tensor) const;
  device::Rows rows() const;

 private:
  device::View view(const Tensor& tensor, int axes) const;

  Layout shape_;
  int order_[kMaxRank];
  int kept_;  // how many of `order_` are not reduced
};

// The axes in which `layout` has one element, as bits.
unsigned unit_axes(const Layout& layout);

// Rows with a number of threads to each that suits their length.
device::Rows rows_of(int64_t count, int64_t length);

// A tensor of three to five axes as one of five.
device::View image(const Tensor& tensor);

// `dilation` may be null.
device::Window window(int rank, const int* sizes, const int* padding, const int* strides,
                      const int* dilation);

device::Activation on_device(const cudnnActivationStruct& activation);
inline device::Blend on_device(Blend blend) { return {blend.alpha, blend.beta}; }

struct Kernel {
  const char* source;
  const char* name;
  bool is_typed = false;  // compiled for the first tensor's type, which it knows as STORED
};

// Runs a kernel on the handle's stream, unless the kernels cannot take one of `tensors`.
cudnnStatus_t launch(cudnnHandle_t handle, const Kernel& kernel, device::Rows threads,
                     std::initializer_list<const Layout*> tensors, void* arguments);

// One thread for each of `count` items.
inline device::Rows threads(int64_t count) { return {static_cast<unsigned>(count), 1, 1}; }

}  // namespace kermes::dnn::builtin
