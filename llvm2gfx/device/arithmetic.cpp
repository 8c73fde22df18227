// Arithmetic that AMD has instructions for, and that plain IR does not reach.
#include "device.h"

uint32_t perm(uint32_t hi, uint32_t lo, uint32_t selectors) INTRINSIC("amdgcn.perm");

PRIMITIVE uint32_t __kermes_permute_bytes(uint32_t lo, uint32_t hi, uint32_t selectors) {
  return perm(hi, lo, selectors);
}

PRIMITIVE float __kermes_approximate_rcp(float x) { return __builtin_amdgcn_rcpf(x); }
PRIMITIVE float __kermes_approximate_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
PRIMITIVE float __kermes_approximate_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
PRIMITIVE float __kermes_approximate_ex2(float x) { return __builtin_amdgcn_exp2f(x); }
PRIMITIVE float __kermes_approximate_lg2(float x) { return __builtin_amdgcn_logf(x); }

// The back end scales the angle to turns, and reduces it on the chips that need that.
PRIMITIVE float __kermes_approximate_sin(float x) { return __builtin_elementwise_sin(x); }
PRIMITIVE float __kermes_approximate_cos(float x) { return __builtin_elementwise_cos(x); }
