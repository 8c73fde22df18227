/* The upper half of a float: __nv_bfloat16, __nv_bfloat162 and their functions. C gets only the
 * types. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

#define __KERMES_ONE __nv_bfloat16
#define __KERMES_TWO __nv_bfloat162
#define __KERMES_ONE_RAW __nv_bfloat16_raw
#define __KERMES_TWO_RAW __nv_bfloat162_raw
#define __KERMES_NAMED(before, after) before##bfloat16##after
#define __KERMES_NAMED_TWICE(before, between, after) before##bfloat16##between##bfloat16##after
#define __KERMES_PTX "bf16"
#define __KERMES_FRACTION_BITS 7
#define __KERMES_OTHER __half
#define __KERMES_ATOMIC_SINCE 800
#define __KERMES_PAIR_ATOMIC_SINCE 800
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __KERMES_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __KERMES_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __KERMES_WITH_PAIR_OPERATORS
#endif
#include "kermes/narrow/format.h"

#ifdef __cplusplus
inline __host__ __device__ __half::__half(__nv_bfloat16 other)
    : __half(__float2half(__bfloat162float(other))) {}
inline __host__ __device__ __nv_bfloat16::__nv_bfloat16(__half other)
    : __nv_bfloat16(__float2bfloat16(__half2float(other))) {}

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)

#endif
