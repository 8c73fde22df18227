// Conversions and moves of 16-bit floats. Included once for each format, by format.h.

__KERMES_ANYWHERE unsigned short __KERMES_NAMED(__, _as_ushort)(__KERMES_ONE value) {
  const __KERMES_ONE_RAW raw = value;
  return raw.x;
}
__KERMES_ANYWHERE short __KERMES_NAMED(__, _as_short)(__KERMES_ONE value) {
  return static_cast<short>(__KERMES_BITS(value));
}
__KERMES_ANYWHERE __KERMES_ONE __KERMES_NAMED(__ushort_as_, )(unsigned short bits) {
  return __KERMES_ONE(__KERMES_ONE_RAW{bits});
}
__KERMES_ANYWHERE __KERMES_ONE __KERMES_NAMED(__short_as_, )(short bits) {
  return __KERMES_FROM_BITS(static_cast<unsigned short>(bits));
}

#define __KERMES_FORMAT __kermes::Narrow<__KERMES_FRACTION_BITS>

#define __KERMES_FROM(name, T, type, constraint, mode, ptx_mode)                     \
  __KERMES_ANYWHERE __KERMES_ONE name(T value) {                                     \
    unsigned short bits;                                                             \
    __KERMES_BY_SIDE(asm("cvt." ptx_mode "." __KERMES_PTX "." type                   \
                         " %0, %1;" : "=h"(bits) : constraint(value)),               \
                     bits = __KERMES_FORMAT::from(value, __kermes::Rounding::mode)); \
    return __KERMES_FROM_BITS(bits);                                                 \
  }

// `Register` holds the result on the device, which has none for a char.
#define __KERMES_TO(name, T, Register, type, constraint, mode, ptx_mode)                       \
  __KERMES_ANYWHERE T name(__KERMES_ONE value) {                                               \
    const unsigned short bits = __KERMES_BITS(value);                                          \
    Register result;                                                                           \
    __KERMES_BY_SIDE(asm("cvt." ptx_mode "i." type "." __KERMES_PTX                            \
                         " %0, %1;" : "=" constraint(result) : "h"(bits)),                     \
                     result = __KERMES_FORMAT::to_integer<T>(bits, __kermes::Rounding::mode)); \
    return static_cast<T>(result);                                                             \
  }

// clang-format off
#define __KERMES_ROUNDINGS(define, before, after, ...)                 \
  define(__KERMES_NAMED(before, after##_rn), __VA_ARGS__, rn, "rn")    \
  define(__KERMES_NAMED(before, after##_rz), __VA_ARGS__, rz, "rz")    \
  define(__KERMES_NAMED(before, after##_rd), __VA_ARGS__, rd, "rm")    \
  define(__KERMES_NAMED(before, after##_ru), __VA_ARGS__, ru, "rp")

#define __KERMES_INTEGER(name, T, type, constraint)                    \
  __KERMES_ROUNDINGS(__KERMES_FROM, __##name##2, , T, type, constraint) \
  __KERMES_ROUNDINGS(__KERMES_TO, __, 2##name, T, T, type, constraint)
// clang-format on

__KERMES_INTEGER(short, short, "s16", "h")
__KERMES_INTEGER(ushort, unsigned short, "u16", "h")
__KERMES_INTEGER(int, int, "s32", "r")
__KERMES_INTEGER(uint, unsigned, "u32", "r")
__KERMES_INTEGER(ll, long long, "s64", "l")
__KERMES_INTEGER(ull, unsigned long long, "u64", "l")
__KERMES_TO(__KERMES_NAMED(__, 2char_rz), signed char, int, "s8", "r", rz, "rz")
__KERMES_TO(__KERMES_NAMED(__, 2uchar_rz), unsigned char, unsigned, "u8", "r", rz, "rz")
__KERMES_ROUNDINGS(__KERMES_FROM, __float2, , float, "f32", "f")
__KERMES_FROM(__KERMES_NAMED(__float2, ), float, "f32", "f", rn, "rn")
__KERMES_FROM(__KERMES_NAMED(__double2, ), double, "f64", "d", rn, "rn")

__KERMES_ANYWHERE float __KERMES_NAMED(__, 2float)(__KERMES_ONE value) {
  const unsigned short bits = __KERMES_BITS(value);
  float result;
  __KERMES_BY_SIDE(asm("cvt.f32." __KERMES_PTX " %0, %1;" : "=f"(result) : "h"(bits)),
                   result = __KERMES_FORMAT::to_float(bits));
  return result;
}

#undef __KERMES_FORMAT
#undef __KERMES_FROM
#undef __KERMES_TO
#undef __KERMES_ROUNDINGS
#undef __KERMES_INTEGER

#ifdef __KERMES_WITH_CONVERSIONS
#define __KERMES_FROM(T, function) \
  inline __host__ __device__ __KERMES_ONE::__KERMES_ONE(T value) : __KERMES_ONE(function(value)) {}
#define __KERMES_TO(T, function) \
  inline __host__ __device__ __KERMES_ONE::operator T() const { return function(*this); }
#define __KERMES_BOTH_WAYS(T, name)                  \
  __KERMES_FROM(T, __KERMES_NAMED(__##name##2, _rn)) \
  __KERMES_TO(T, __KERMES_NAMED(__, 2##name##_rz))

__KERMES_NARROW_INTEGERS(__KERMES_BOTH_WAYS)
__KERMES_FROM(float, __KERMES_NAMED(__float2, ))
__KERMES_FROM(double, __KERMES_NAMED(__double2, ))
__KERMES_TO(float, __KERMES_NAMED(__, 2float))
__KERMES_TO(signed char, __KERMES_NAMED(__, 2char_rz))
__KERMES_TO(unsigned char, __KERMES_NAMED(__, 2uchar_rz))
#ifdef __CHAR_UNSIGNED__
__KERMES_TO(char, __KERMES_NAMED(__, 2uchar_rz))
#else
__KERMES_TO(char, __KERMES_NAMED(__, 2char_rz))
#endif

#undef __KERMES_FROM
#undef __KERMES_TO
#undef __KERMES_BOTH_WAYS
#endif
#undef __KERMES_NARROW_INTEGERS

#define __KERMES_PAIR(name, parameters, low, high) \
  __KERMES_ANYWHERE __KERMES_TWO name parameters { return __KERMES_TWO(low, high); }

// clang-format off
__KERMES_PAIR(__KERMES_NAMED(make_, 2), (__KERMES_ONE a, __KERMES_ONE b), a, b)
__KERMES_PAIR(__KERMES_NAMED(__halves2, 2), (__KERMES_ONE a, __KERMES_ONE b), a, b)
__KERMES_PAIR(__KERMES_NAMED_TWICE(__, 2, 2), (__KERMES_ONE a), a, a)
__KERMES_PAIR(__KERMES_NAMED(__low2, 2), (__KERMES_TWO a), a.x, a.x)
__KERMES_PAIR(__KERMES_NAMED(__high2, 2), (__KERMES_TWO a), a.y, a.y)
__KERMES_PAIR(__KERMES_NAMED(__lows2, 2), (__KERMES_TWO a, __KERMES_TWO b), a.x, b.x)
__KERMES_PAIR(__KERMES_NAMED(__highs2, 2), (__KERMES_TWO a, __KERMES_TWO b), a.y, b.y)
__KERMES_PAIR(__lowhigh2highlow, (__KERMES_TWO a), a.y, a.x)
__KERMES_PAIR(__KERMES_NAMED(__float2, 2_rn), (float a), __KERMES_NARROW(a), __KERMES_NARROW(a))
__KERMES_PAIR(__KERMES_NAMED(__floats2, 2_rn), (float a, float b),
              __KERMES_NARROW(a), __KERMES_NARROW(b))
__KERMES_PAIR(__KERMES_NAMED(__float22, 2_rn), (float2 a),
              __KERMES_NARROW(a.x), __KERMES_NARROW(a.y))
// clang-format on
#undef __KERMES_PAIR

__KERMES_ANYWHERE __KERMES_ONE __KERMES_NAMED(__low2, )(__KERMES_TWO pair) { return pair.x; }
__KERMES_ANYWHERE __KERMES_ONE __KERMES_NAMED(__high2, )(__KERMES_TWO pair) { return pair.y; }
__KERMES_ANYWHERE float __low2float(__KERMES_TWO pair) { return __KERMES_WIDE(pair.x); }
__KERMES_ANYWHERE float __high2float(__KERMES_TWO pair) { return __KERMES_WIDE(pair.y); }
__KERMES_ANYWHERE float2 __KERMES_NAMED(__, 22float2)(__KERMES_TWO pair) {
  return make_float2(__low2float(pair), __high2float(pair));
}
