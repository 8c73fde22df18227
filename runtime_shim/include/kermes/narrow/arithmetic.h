// Arithmetic and comparisons of 16-bit floats, on the host and the device. Included once for each
// format, by format.h. A float has over twice their digits, so computing in it rounds correctly.

#define __KERMES_BY_LANE(name, function) \
  __KERMES_ANYWHERE __KERMES_TWO name(__KERMES_TWO a) { return {function(a.x), function(a.y)}; }
#define __KERMES_BY_LANES(name, function)                               \
  __KERMES_ANYWHERE __KERMES_TWO name(__KERMES_TWO a, __KERMES_TWO b) { \
    return {function(a.x, b.x), function(a.y, b.y)};                    \
  }

__KERMES_ANYWHERE __KERMES_ONE __habs(__KERMES_ONE a) {
  return __KERMES_FROM_BITS(__KERMES_BITS(a) & 0x7FFF);
}
__KERMES_ANYWHERE __KERMES_ONE __hneg(__KERMES_ONE a) {
  return __KERMES_FROM_BITS(__KERMES_BITS(a) ^ 0x8000);
}
__KERMES_ANYWHERE __KERMES_ONE __hdiv(__KERMES_ONE a, __KERMES_ONE b) {
  return __KERMES_NARROW(__KERMES_WIDE(a) / __KERMES_WIDE(b));
}
__KERMES_BY_LANE(__habs2, __habs)
__KERMES_BY_LANE(__hneg2, __hneg)
__KERMES_BY_LANES(__h2div, __hdiv)

// These test bits, which neither -ffast-math nor flushing can spoil.
__KERMES_ANYWHERE bool __hisnan(__KERMES_ONE a) {
  return __KERMES_BITS(__habs(a)) > __kermes::Narrow<__KERMES_FRACTION_BITS>::Infinity;
}
__KERMES_ANYWHERE int __hisinf(__KERMES_ONE a) {
  if (__KERMES_BITS(__habs(a)) != __kermes::Narrow<__KERMES_FRACTION_BITS>::Infinity) return 0;
  return __KERMES_BITS(a) & 0x8000 ? -1 : 1;
}

namespace __kermes {

// Clamps to [0, 1]. A NaN becomes 0.
__KERMES_ANYWHERE __KERMES_ONE saturate(__KERMES_ONE a) {
  const float wide = __KERMES_WIDE(a);
  return wide >= 1 ? __KERMES_NARROW(1) : wide > 0 ? a : __KERMES_FROM_BITS(0);
}
__KERMES_BY_LANE(saturate, saturate)

// The host's minimum and maximum. -0 is less than +0.
__KERMES_ANYWHERE __KERMES_ONE choose(__KERMES_ONE a, __KERMES_ONE b, bool greater, bool nan_wins) {
  if (nan_wins ? __hisnan(a) || __hisnan(b) : __hisnan(a) && __hisnan(b))
    return __KERMES_FROM_BITS(0x7FFF);
  if (__hisnan(a) || __hisnan(b)) return __hisnan(a) ? b : a;
  return (rank(__KERMES_BITS(a)) > rank(__KERMES_BITS(b))) == greater ? a : b;
}

__KERMES_ANYWHERE unsigned packed(__KERMES_TWO pair) {
  unsigned bits;
  __builtin_memcpy(&bits, &pair, sizeof bits);
  return bits;
}
__KERMES_ANYWHERE __KERMES_TWO __KERMES_NAMED(unpacked_, )(unsigned bits) {
  __KERMES_TWO_RAW pair;
  __builtin_memcpy(&pair, &bits, sizeof bits);
  return pair;
}

}  // namespace __kermes

// One instruction on the device, for one value and for a pair.
#define __KERMES_BINARY(name, suffix, form, ...)                                                \
  __KERMES_ANYWHERE __KERMES_ONE name##suffix(__KERMES_ONE a, __KERMES_ONE b) {                 \
    unsigned short bits;                                                                        \
    __KERMES_BY_SIDE(                                                                           \
        asm(form "." __KERMES_PTX " %0, %1, %2;" : "=h"(bits) : "h"(__KERMES_BITS(a)),          \
            "h"(__KERMES_BITS(b))),                                                             \
        bits = __KERMES_BITS(__VA_ARGS__));                                                     \
    return __KERMES_FROM_BITS(bits);                                                            \
  }                                                                                             \
  __KERMES_ANYWHERE __KERMES_TWO name##2##suffix(__KERMES_TWO a, __KERMES_TWO b) {              \
    unsigned bits;                                                                              \
    __KERMES_BY_SIDE(                                                                           \
        asm(form "." __KERMES_PTX "x2 %0, %1, %2;" : "=r"(bits) : "r"(__kermes::packed(a)),     \
            "r"(__kermes::packed(b))),                                                          \
        bits = __kermes::packed(__KERMES_TWO(name##suffix(a.x, b.x), name##suffix(a.y, b.y)))); \
    return __kermes::__KERMES_NAMED(unpacked_, )(bits);                                         \
  }

// The `_rn` forms are never fused with a neighbour.
#define __KERMES_ARITHMETIC(name, op)                                                        \
  __KERMES_BINARY(__h##name, , #name, __KERMES_NARROW(__KERMES_WIDE(a) op __KERMES_WIDE(b))) \
  __KERMES_BINARY(__h##name, _rn, #name ".rn", __h##name(a, b))                              \
  __KERMES_ANYWHERE __KERMES_ONE __h##name##_sat(__KERMES_ONE a, __KERMES_ONE b) {           \
    return __kermes::saturate(__h##name(a, b));                                              \
  }                                                                                          \
  __KERMES_ANYWHERE __KERMES_TWO __h##name##2_sat(__KERMES_TWO a, __KERMES_TWO b) {          \
    return __kermes::saturate(__h##name##2(a, b));                                           \
  }

__KERMES_ARITHMETIC(add, +)
__KERMES_ARITHMETIC(sub, -)
__KERMES_ARITHMETIC(mul, *)
__KERMES_BINARY(__hmax, , "max", __kermes::choose(a, b, true, false))
__KERMES_BINARY(__hmin, , "min", __kermes::choose(a, b, false, false))
__KERMES_BINARY(__hmax, _nan, "max.NaN", __kermes::choose(a, b, true, true))
__KERMES_BINARY(__hmin, _nan, "min.NaN", __kermes::choose(a, b, false, true))

// A pair gives 1.0 or 0.0 for each value, or a mask of each, or whether both pass.
#define __KERMES_COMPARISON(name, test)                                               \
  __KERMES_ANYWHERE bool __h##name(__KERMES_ONE left, __KERMES_ONE right) {           \
    const float a = __KERMES_WIDE(left), b = __KERMES_WIDE(right);                    \
    return test;                                                                      \
  }                                                                                   \
  __KERMES_ANYWHERE __KERMES_TWO __h##name##2(__KERMES_TWO a, __KERMES_TWO b) {       \
    return __KERMES_NAMED(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y)); \
  }                                                                                   \
  __KERMES_ANYWHERE unsigned __h##name##2_mask(__KERMES_TWO a, __KERMES_TWO b) {      \
    return __h##name(a.x, b.x) * 0x0000FFFFu + __h##name(a.y, b.y) * 0xFFFF0000u;     \
  }                                                                                   \
  __KERMES_ANYWHERE bool __hb##name##2(__KERMES_TWO a, __KERMES_TWO b) {              \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                \
  }

// A comparison that a NaN fails, and its opposite, which a NaN passes.
#define __KERMES_OPPOSITES(name, opposite, test) \
  __KERMES_COMPARISON(name, test) __KERMES_COMPARISON(opposite, !(test))

__KERMES_OPPOSITES(eq, neu, a == b)
__KERMES_OPPOSITES(ne, equ, __builtin_islessgreater(a, b))
__KERMES_OPPOSITES(lt, geu, a < b)
__KERMES_OPPOSITES(le, gtu, a <= b)
__KERMES_OPPOSITES(gt, leu, a > b)
__KERMES_OPPOSITES(ge, ltu, a >= b)

__KERMES_ANYWHERE __KERMES_TWO __hisnan2(__KERMES_TWO a) { return __hneu2(a, a); }

#define __KERMES_OPERATOR(T, op, function)                                           \
  __KERMES_ANYWHERE T operator op(const T& a, const T& b) { return function(a, b); } \
  __KERMES_ANYWHERE T& operator op## = (T & a, const T& b) { return a = function(a, b); }

#define __KERMES_STEP(T, op, one)                                     \
  __KERMES_ANYWHERE T& operator op##op(T& a) { return a op## = one; } \
  __KERMES_ANYWHERE T operator op##op(T& a, int) {                    \
    const T old = a;                                                  \
    a op## = one;                                                     \
    return old;                                                       \
  }

#define __KERMES_RELATION(T, op, function) \
  __KERMES_ANYWHERE bool operator op(const T& a, const T& b) { return function(a, b); }

// For a pair `two` is 2 and `both` is b, as in the functions' names. So even != needs both values
// of a pair to differ.
#define __KERMES_OPERATORS(T, two, both, one)                          \
  __KERMES_OPERATOR(T, +, __hadd##two)                                 \
  __KERMES_OPERATOR(T, -, __hsub##two)                                 \
  __KERMES_OPERATOR(T, *, __hmul##two)                                 \
  __KERMES_OPERATOR(T, /, __h##two##div)                               \
  __KERMES_STEP(T, +, one)                                             \
  __KERMES_STEP(T, -, one)                                             \
  __KERMES_ANYWHERE T operator+(const T& a) { return a; }              \
  __KERMES_ANYWHERE T operator-(const T& a) { return __hneg##two(a); } \
  __KERMES_RELATION(T, ==, __h##both##eq##two)                         \
  __KERMES_RELATION(T, !=, __h##both##neu##two)                        \
  __KERMES_RELATION(T, <, __h##both##lt##two)                          \
  __KERMES_RELATION(T, <=, __h##both##le##two)                         \
  __KERMES_RELATION(T, >, __h##both##gt##two)                          \
  __KERMES_RELATION(T, >=, __h##both##ge##two)

#ifdef __KERMES_WITH_OPERATORS
__KERMES_OPERATORS(__KERMES_ONE, , , __KERMES_NARROW(1))
#endif
#ifdef __KERMES_WITH_PAIR_OPERATORS
__KERMES_OPERATORS(__KERMES_TWO, 2, b, __KERMES_NAMED(__float2, 2_rn)(1))
#endif

#undef __KERMES_BY_LANE
#undef __KERMES_BY_LANES
#undef __KERMES_BINARY
#undef __KERMES_ARITHMETIC
#undef __KERMES_COMPARISON
#undef __KERMES_OPPOSITES
#undef __KERMES_OPERATOR
#undef __KERMES_STEP
#undef __KERMES_RELATION
#undef __KERMES_OPERATORS
