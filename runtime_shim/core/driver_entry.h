// What each export of the driver API does around its body. The last error is the runtime's alone.
#pragma once

#include <cstring>
#include <type_traits>

#include "driver.h"
#include "entry.h"

namespace kermes::runtime {

CUresult enter_driver(Needs needs, bool waits, cudaError_t (*run)(void*), void* body);

template <class Body>
CUresult enter_driver(Needs needs, bool waits, Body&& body) {
  return enter_driver(needs, waits, run_body<Body>, &body);
}

// An argument as the runtime's type. The generator has checked that the two are alike.
template <class To, class From>
To as(From value) {
  if constexpr (std::is_class_v<To> || std::is_union_v<To>) {
    To converted;
    memcpy(static_cast<void*>(&converted), &value, sizeof converted);
    return converted;
  } else {
    return (To)value;
  }
}

inline const CUlaunchConfig* per_thread(const CUlaunchConfig* config, CUlaunchConfig& copy) {
  if (!config) return nullptr;
  copy = *config;
  copy.hStream = per_thread(copy.hStream);
  return &copy;
}

}  // namespace kermes::runtime
