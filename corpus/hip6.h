// What HIP 6's headers and MIOpen's kernels need, and clang has since dropped.
#pragma once

#if defined(__GFX9__) || defined(KERMES_WAVE64)
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif

#ifdef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
extern "C" {
__attribute__((device, const)) double __ocml_ceil_f64(double);
__attribute__((device, const)) double __ocml_floor_f64(double);
__attribute__((device, const)) double __ocml_rint_f64(double);
__attribute__((device, const)) double __ocml_trunc_f64(double);
}

// HIP declares the half-precision functions itself, where it believes that clang has not.
#pragma push_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#undef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#include <hip/amd_detail/hip_fp16_math_fwd.h>
#pragma pop_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#endif
