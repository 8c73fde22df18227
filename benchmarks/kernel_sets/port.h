// What hipify-perl leaves to the porter. HIP's `_sync` calls want masks of 64 bits and check them,
// so hipcc gets its cheaper calls that have no mask. The sources give a width of 32 or less.
#pragma once

#include <hip/hip_runtime.h>

#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)

// hipcc adds floats with an instruction that can lose updates to managed and mapped memory, even
// under -mno-unsafe-fp-atomics. This is the safe form, which kermes has.
template <class Value>
__device__ float safe_atomic_add(float* address, Value value) {
  [[clang::atomic(fine_grained_memory, remote_memory)]] {
    return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
}

template <class T, class Value>
__device__ T safe_atomic_add(T* address, Value value) {
  return atomicAdd(address, value);
}

#define atomicAdd safe_atomic_add

// HIP answers these with an error, on which the samples stop.
#define hipProfilerStart() hipSuccess
#define hipProfilerStop() hipSuccess
