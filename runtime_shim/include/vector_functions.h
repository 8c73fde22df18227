/* make_float4 and its kin. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define __KERMES_MAKER(name, parameters, ...)                         \
  static __inline__ __host__ __device__ name make_##name parameters { \
    name vector = {__VA_ARGS__};                                      \
    return vector;                                                    \
  }

#define __KERMES_MAKERS(name, T)                    \
  __KERMES_MAKER(name##1, (T x), x)                 \
  __KERMES_MAKER(name##2, (T x, T y), x, y)         \
  __KERMES_MAKER(name##3, (T x, T y, T z), x, y, z) \
  __KERMES_MAKER(name##4, (T x, T y, T z, T w), x, y, z, w)

#define __KERMES_WIDE_MAKERS(name, T)                           \
  __KERMES_MAKER(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
  __KERMES_MAKER(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

__KERMES_VECTOR_FAMILIES(__KERMES_MAKERS)
__KERMES_WIDE_VECTOR_FAMILIES(__KERMES_WIDE_MAKERS)

#undef __KERMES_MAKER
#undef __KERMES_MAKERS
#undef __KERMES_WIDE_MAKERS

#endif
