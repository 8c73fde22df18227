// libcudart holds no state: each function finds its namesake in the core, and calls it.
#pragma once

#define EXPORT extern "C" __attribute__((visibility(VISIBILITY)))

namespace kermes {

// A function of the core. Without one, this says why once and returns null.
void* core_function(const char* name);

template <class Function>
inline Function* bound(Function*& slot, const char* name) {
  Function* function = __atomic_load_n(&slot, __ATOMIC_ACQUIRE);
  if (!function) {
    function = reinterpret_cast<Function*>(core_function(name));
    __atomic_store_n(&slot, function, __ATOMIC_RELEASE);
  }
  return function;
}

}  // namespace kermes
