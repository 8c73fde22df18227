/* The short vector types, and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

/* Calls `each(name, element)` for every family of vectors. */
#define __KERMES_VECTOR_FAMILIES(each)                                                             \
  each(char, signed char) each(uchar, unsigned char) each(short, short)                            \
      each(ushort, unsigned short) each(int, int) each(uint, unsigned int) each(long, long)        \
          each(ulong, unsigned long) each(longlong, long long) each(ulonglong, unsigned long long) \
              each(float, float) each(double, double)

/* The same for the families that CUDA 13 gives a choice of alignment. */
#define __KERMES_WIDE_VECTOR_FAMILIES(each)                             \
  each(long, long) each(ulong, unsigned long) each(longlong, long long) \
      each(ulonglong, unsigned long long) each(double, double)

#define __KERMES_VECTOR(name, alignment, ...) \
  typedef struct __align__(alignment) name {  \
    __VA_ARGS__;                              \
  } name;

#define __KERMES_VECTORS(name, T)                 \
  __KERMES_VECTOR(name##1, sizeof(T), T x)        \
  __KERMES_VECTOR(name##2, 2 * sizeof(T), T x, y) \
  __KERMES_VECTOR(name##3, sizeof(T), T x, y, z)  \
  __KERMES_VECTOR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x, y, z, w)

#define __KERMES_WIDE_VECTORS(name, T)           \
  __KERMES_VECTOR(name##4_16a, 16, T x, y, z, w) \
  __KERMES_VECTOR(name##4_32a, 32, T x, y, z, w)

__KERMES_VECTOR_FAMILIES(__KERMES_VECTORS)
__KERMES_WIDE_VECTOR_FAMILIES(__KERMES_WIDE_VECTORS)

#undef __KERMES_VECTOR
#undef __KERMES_VECTORS
#undef __KERMES_WIDE_VECTORS

/* The size of a grid or a block. Dimensions that are left out are 1. */
typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int __x = 1, unsigned int __y = 1,
                                     unsigned int __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __size) : x(__size.x), y(__size.y), z(__size.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
