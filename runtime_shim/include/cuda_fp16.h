/* IEEE half precision: __half, __half2 and their functions. C gets only the types. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define __KERMES_ONE __half
#define __KERMES_TWO __half2
#define __KERMES_ONE_RAW __half_raw
#define __KERMES_TWO_RAW __half2_raw
#define __KERMES_NAMED(before, after) before##half##after
#define __KERMES_NAMED_TWICE(before, between, after) before##half##between##half##after
#define __KERMES_PTX "f16"
#define __KERMES_FRACTION_BITS 10
#define __KERMES_OTHER __nv_bfloat16
#define __KERMES_ATOMIC_SINCE 700
#define __KERMES_PAIR_ATOMIC_SINCE 600
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __KERMES_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __KERMES_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __KERMES_WITH_PAIR_OPERATORS
#endif
#include "kermes/narrow/format.h"

#ifdef __cplusplus
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
typedef __half nv_half;
typedef __half2 nv_half2;
#endif
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)

#endif
