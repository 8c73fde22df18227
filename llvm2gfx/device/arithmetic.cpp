// Arithmetic that AMD has instructions for, and that plain IR does not reach.
#include "device.h"

uint32_t perm(uint32_t hi, uint32_t lo, uint32_t selectors) INTRINSIC("amdgcn.perm");
int32_t sdot4(uint32_t, uint32_t, int32_t, bool clamp) INTRINSIC("amdgcn.sdot4");
uint32_t udot4(uint32_t, uint32_t, uint32_t, bool clamp) INTRINSIC("amdgcn.udot4");
uint32_t sbfe(uint32_t, uint32_t position, uint32_t length) INTRINSIC("amdgcn.sbfe.i32");
uint32_t ubfe(uint32_t, uint32_t position, uint32_t length) INTRINSIC("amdgcn.ubfe.i32");

PRIMITIVE uint32_t __kermes_bit_field_s32(uint32_t a, uint32_t position, uint32_t length) {
  return sbfe(a, position, length);
}

PRIMITIVE uint32_t __kermes_bit_field_u32(uint32_t a, uint32_t position, uint32_t length) {
  return ubfe(a, position, length);
}

PRIMITIVE uint32_t __kermes_permute_bytes(uint32_t lo, uint32_t hi, uint32_t selectors) {
  return perm(hi, lo, selectors);
}

INLINE bool has_dot4() { return target::isa >= 9006; }

template <class Byte>
INLINE uint32_t dot4_by_bytes(uint32_t a, uint32_t b, uint32_t sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += Byte(a >> shift) * Byte(b >> shift);
  return sum;
}

PRIMITIVE uint32_t __kermes_dot4_s32(uint32_t a, uint32_t b, uint32_t sum) {
  return has_dot4() ? sdot4(a, b, sum, false) : dot4_by_bytes<int8_t>(a, b, sum);
}

PRIMITIVE uint32_t __kermes_dot4_u32(uint32_t a, uint32_t b, uint32_t sum) {
  return has_dot4() ? udot4(a, b, sum, false) : dot4_by_bytes<uint8_t>(a, b, sum);
}

PRIMITIVE float __kermes_approximate_rcp(float x) { return __builtin_amdgcn_rcpf(x); }
PRIMITIVE float __kermes_approximate_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
PRIMITIVE float __kermes_approximate_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
PRIMITIVE float __kermes_approximate_ex2(float x) { return __builtin_amdgcn_exp2f(x); }
PRIMITIVE float __kermes_approximate_lg2(float x) { return __builtin_amdgcn_logf(x); }

// The back end scales the angle to turns, and reduces it on the chips that need that.
PRIMITIVE float __kermes_approximate_sin(float x) { return __builtin_elementwise_sin(x); }
PRIMITIVE float __kermes_approximate_cos(float x) { return __builtin_elementwise_cos(x); }
