// The kernel that calls cuFFT's callbacks. A kernel gets the registers, stack and shared memory
// for the functions that it is linked with, so this one is compiled into the program.
#pragma once

#include "cufft_pass.h"

// cufftXtSetCallback, with a kernel that takes a Pass and calls its routine.
extern "C" cufftResult cufftKermesSetCallback(cufftHandle plan, void** routines,
                                              cufftXtCallbackType type, void** infos,
                                              const void* kernel);

extern "C++" {
namespace __kermes_cufft {

template <class T>
__device__ void call_for(const Pass& pass, void* shared) {
  typedef T (*Load)(void*, size_t, void*, void*);
  typedef void (*Store)(void*, size_t, T, void*, void*);
  T* packed = static_cast<T*>(pass.packed);
  for_each_element(pass, [&](long long index, long long offset) {
    if (pass.stores)
      reinterpret_cast<Store>(pass.routine)(pass.data, offset, packed[index], pass.info, shared);
    else
      packed[index] = reinterpret_cast<Load>(pass.routine)(pass.data, offset, pass.info, shared);
  });
}

// This and its user are templates, so that only programs with callbacks compile them.
template <int>
__global__ void call_back(Pass pass) {
  extern __shared__ double2 __kermes_cufft_shared[];
  void* shared = pass.has_shared ? __kermes_cufft_shared : nullptr;
  switch (pass.type % CUFFT_CB_ST_COMPLEX) {
    case CUFFT_CB_LD_COMPLEX:
      return call_for<cufftComplex>(pass, shared);
    case CUFFT_CB_LD_COMPLEX_DOUBLE:
      return call_for<cufftDoubleComplex>(pass, shared);
    case CUFFT_CB_LD_REAL:
      return call_for<cufftReal>(pass, shared);
    default:
      return call_for<cufftDoubleReal>(pass, shared);
  }
}

template <int _Slot>
cufftResult set_callback(cufftHandle plan, void** routines, cufftXtCallbackType type,
                         void** infos) {
  const void* kernel = reinterpret_cast<const void*>(&call_back<_Slot>);
  return cufftKermesSetCallback(plan, routines, type, infos, kernel);
}

}  // namespace __kermes_cufft
}

#define cufftXtSetCallback(...) __kermes_cufft::set_callback<0>(__VA_ARGS__)
