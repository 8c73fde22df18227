// What the repairs of execution spaces insert into a program. See docs/dialect.md.
#pragma once

// clang postpones its verdict on a call across spaces only in a function that it may discard.
#define __KERMES_DISCARDABLE inline __attribute__((used))

#ifdef __CUDA_ARCH__
#define __KERMES_LENIENT_device __KERMES_DISCARDABLE
#define __KERMES_LENIENT_host
#define __KERMES_ONLY_ON_device
#define __KERMES_ONLY_ON_host                                                             \
  __assert_fail("device code reached a __host__ function", __FILE__, __LINE__, __func__), \
      __builtin_trap();
#else
#define __KERMES_LENIENT_device
#define __KERMES_LENIENT_host __KERMES_DISCARDABLE
#define __KERMES_ONLY_ON_device \
  __assert_fail("host code reached a __device__ function", __FILE__, __LINE__, __func__);
#define __KERMES_ONLY_ON_host
#endif
