// What the repairs of execution spaces insert into a program. See docs/dialect.md.
#pragma once

// The ONLY_ON macros open the body of a function that the other side may name but not run.
#ifdef __CUDA_ARCH__
#define __KERMES_PREFERRED_ON_HOST __attribute__((enable_if(false, "")))
#define __KERMES_ONLY_ON_device
#define __KERMES_ONLY_ON_host                                                             \
  __assert_fail("device code reached a __host__ function", __FILE__, __LINE__, __func__), \
      __builtin_trap();
#else
#define __KERMES_PREFERRED_ON_HOST __attribute__((enable_if(true, "")))
#define __KERMES_ONLY_ON_device \
  __assert_fail("host code reached a __device__ function", __FILE__, __LINE__, __func__);
#define __KERMES_ONLY_ON_host
#endif
