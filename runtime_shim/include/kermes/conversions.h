// Reinterpreting bits, and conversions with a chosen rounding.
#pragma once

#define __KERMES_BIT_CAST(name, To, From) \
  __KERMES_INTRINSIC To name(From x) { return __builtin_bit_cast(To, x); }
__KERMES_BIT_CAST(__float_as_int, int, float)
__KERMES_BIT_CAST(__float_as_uint, unsigned, float)
__KERMES_BIT_CAST(__int_as_float, float, int)
__KERMES_BIT_CAST(__uint_as_float, float, unsigned)
__KERMES_BIT_CAST(__double_as_longlong, long long, double)
__KERMES_BIT_CAST(__longlong_as_double, double, long long)
#undef __KERMES_BIT_CAST

__KERMES_INTRINSIC int __double2loint(double x) {
  return static_cast<int>(__double_as_longlong(x));
}
__KERMES_INTRINSIC int __double2hiint(double x) {
  return static_cast<int>(__double_as_longlong(x) >> 32);
}

__KERMES_INTRINSIC double __hiloint2double(int hi, int lo) {
  return __longlong_as_double(hi * 0x100000000ll + static_cast<unsigned>(lo));
}

__KERMES_INTRINSIC double __int2double_rn(int x) { return x; }
__KERMES_INTRINSIC double __uint2double_rn(unsigned x) { return x; }

#define __KERMES_CONVERT(name, form, To, to, From, from)    \
  __KERMES_INTRINSIC To name(From x) {                      \
    To result;                                              \
    asm("cvt." form " %0, %1;" : "=" to(result) : from(x)); \
    return result;                                          \
  }

// `form` starts with "i" where the result is an integer, which completes the rounding modifier.
#define __KERMES_ROUNDINGS(name, form, ...)           \
  __KERMES_CONVERT(name##_rn, "rn" form, __VA_ARGS__) \
  __KERMES_CONVERT(name##_rz, "rz" form, __VA_ARGS__) \
  __KERMES_CONVERT(name##_ru, "rp" form, __VA_ARGS__) \
  __KERMES_CONVERT(name##_rd, "rm" form, __VA_ARGS__)
__KERMES_ROUNDINGS(__float2int, "i.s32.f32", int, "r", float, "f")
__KERMES_ROUNDINGS(__float2uint, "i.u32.f32", unsigned, "r", float, "f")
__KERMES_ROUNDINGS(__float2ll, "i.s64.f32", long long, "l", float, "f")
__KERMES_ROUNDINGS(__float2ull, "i.u64.f32", unsigned long long, "l", float, "f")
__KERMES_ROUNDINGS(__double2int, "i.s32.f64", int, "r", double, "d")
__KERMES_ROUNDINGS(__double2uint, "i.u32.f64", unsigned, "r", double, "d")
__KERMES_ROUNDINGS(__double2ll, "i.s64.f64", long long, "l", double, "d")
__KERMES_ROUNDINGS(__double2ull, "i.u64.f64", unsigned long long, "l", double, "d")
__KERMES_ROUNDINGS(__int2float, ".f32.s32", float, "f", int, "r")
__KERMES_ROUNDINGS(__uint2float, ".f32.u32", float, "f", unsigned, "r")
__KERMES_ROUNDINGS(__ll2float, ".f32.s64", float, "f", long long, "l")
__KERMES_ROUNDINGS(__ull2float, ".f32.u64", float, "f", unsigned long long, "l")
__KERMES_ROUNDINGS(__ll2double, ".f64.s64", double, "d", long long, "l")
__KERMES_ROUNDINGS(__ull2double, ".f64.u64", double, "d", unsigned long long, "l")
__KERMES_ROUNDINGS(__double2float, ".f32.f64", float, "f", double, "d")
#undef __KERMES_ROUNDINGS
#undef __KERMES_CONVERT
