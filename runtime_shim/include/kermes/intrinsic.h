// How the device headers declare their functions.
#pragma once

// With no debug location of its own, an error in one of these functions points at its caller.
#define __KERMES_INTRINSIC static inline __device__ __attribute__((always_inline, nodebug))
