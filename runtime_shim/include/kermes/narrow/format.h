/* Defines one 16-bit floating-point format. cuda_fp16.h and cuda_bf16.h each include this, after
 * describing theirs by the macros that are undefined at the end. */

#include "../../vector_functions.h"

typedef struct __align__(2) {
  unsigned short x;
} __KERMES_ONE_RAW;

typedef struct __align__(4) {
  unsigned short x, y;
} __KERMES_TWO_RAW;

#ifdef __cplusplus
extern "C++" {
#include "common.h"

#include "types.h"

#include "conversions.h"

#include "arithmetic.h"

#ifdef __CUDACC__
#include "device.h"
#endif
}
#else
typedef __KERMES_ONE_RAW __KERMES_ONE;
typedef __KERMES_TWO_RAW __KERMES_TWO;
#endif

#undef __KERMES_ONE
#undef __KERMES_TWO
#undef __KERMES_ONE_RAW
#undef __KERMES_TWO_RAW
#undef __KERMES_NAMED
#undef __KERMES_NAMED_TWICE
#undef __KERMES_PTX
#undef __KERMES_FRACTION_BITS
#undef __KERMES_OTHER
#undef __KERMES_ATOMIC_SINCE
#undef __KERMES_PAIR_ATOMIC_SINCE
#undef __KERMES_WITH_CONVERSIONS
#undef __KERMES_WITH_OPERATORS
#undef __KERMES_WITH_PAIR_OPERATORS
