// What HIP 6's headers need, and clang has since dropped. See `control` in compilers.py.
#pragma once

#ifdef __GFX9__
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif

extern "C" {
__attribute__((device, const)) double __ocml_ceil_f64(double);
__attribute__((device, const)) double __ocml_floor_f64(double);
__attribute__((device, const)) double __ocml_rint_f64(double);
}
