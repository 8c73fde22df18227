// Refusing a call, with the reason that cudnnGetLastErrorString gives, and common argument checks.
#pragma once

#include <initializer_list>

#include "descriptors.h"

namespace kermes::dnn {

// Both record the reason and return the status. not_supported also prints it, once per reason.
cudnnStatus_t bad_param(const char* function, const char* requirement);
cudnnStatus_t not_supported(const char* function, const char* reason);

// Whether every descriptor is there and has been set.
template <class... Descriptor>
bool are_set(const Descriptor*... descriptor) {
  return ((descriptor && descriptor->rank > 0) && ...);
}

// Whether an enum argument, which the caller may have filled with anything, is in 0 to `last`.
template <class Enum>
bool at_most(const Enum& value, Enum last) {
  unsigned number;
  __builtin_memcpy(&number, &value, sizeof number);
  return number <= static_cast<unsigned>(last);
}

// Float, double, half or bfloat16: what the kernels compute with.
bool is_floating(cudnnDataType_t type);

// Checks that the tensors share one floating type, and that the output can be written in parallel.
cudnnStatus_t check_operands(const char* function, const Layout& output,
                             std::initializer_list<const Layout*> inputs);

// The bodies of every cudnnCreate...Descriptor and cudnnDestroy...Descriptor.
template <class Descriptor>
cudnnStatus_t create(Descriptor** descriptor) {
  if (!descriptor) return bad_param("descriptor creation", "descriptor != nullptr");
  *descriptor = new Descriptor();
  return CUDNN_STATUS_SUCCESS;
}

template <class Descriptor>
cudnnStatus_t destroy(Descriptor* descriptor) {
  delete descriptor;
  return CUDNN_STATUS_SUCCESS;
}

// Stores a result that the caller may not want.
template <class Target, class Value>
void give(Target* target, Value value) {
  if (target) *target = static_cast<Target>(value);
}

template <class Value>
void give_each(const Value* values, std::initializer_list<int*> targets) {
  for (int* target : targets) give(target, *values++);
}

// Copies as many of `count` values as the caller has room for.
template <class Target, class Value>
void give_some(Target* targets, int room, const Value* values, int count) {
  for (int i = 0; targets && i < room && i < count; ++i) give(targets + i, values[i]);
}

}  // namespace kermes::dnn

#define DNN_REQUIRE(condition) \
  if (!(condition)) return ::kermes::dnn::bad_param(__func__, #condition)

#define DNN_SUPPORTED(condition, reason) \
  if (!(condition)) return ::kermes::dnn::not_supported(__func__, reason)

#define DNN_TRY(call) \
  if (cudnnStatus_t failure = (call); failure != CUDNN_STATUS_SUCCESS) return failure
