// What only the device does with 16-bit floats. Included once for each format, by format.h.
// The runtime's own __ldg, __ldca, __stwb and their kin take these types as they are.

#define __KERMES_FMA(suffix, form)                                                                 \
  __KERMES_INTRINSIC __KERMES_ONE __hfma##suffix(__KERMES_ONE a, __KERMES_ONE b, __KERMES_ONE c) { \
    unsigned short bits;                                                                           \
    asm(form "." __KERMES_PTX " %0, %1, %2, %3;"                                                   \
        : "=h"(bits)                                                                               \
        : "h"(__KERMES_BITS(a)), "h"(__KERMES_BITS(b)), "h"(__KERMES_BITS(c)));                    \
    return __KERMES_FROM_BITS(bits);                                                               \
  }                                                                                                \
  __KERMES_INTRINSIC __KERMES_TWO __hfma2##suffix(__KERMES_TWO a, __KERMES_TWO b,                  \
                                                  __KERMES_TWO c) {                                \
    unsigned bits;                                                                                 \
    asm(form "." __KERMES_PTX "x2 %0, %1, %2, %3;"                                                 \
        : "=r"(bits)                                                                               \
        : "r"(__kermes::packed(a)), "r"(__kermes::packed(b)), "r"(__kermes::packed(c)));           \
    return __kermes::__KERMES_NAMED(unpacked_, )(bits);                                            \
  }
__KERMES_FMA(, "fma.rn")
__KERMES_FMA(_relu, "fma.rn.relu")
#undef __KERMES_FMA

__KERMES_INTRINSIC __KERMES_ONE __hfma_sat(__KERMES_ONE a, __KERMES_ONE b, __KERMES_ONE c) {
  return __kermes::saturate(__hfma(a, b, c));
}
__KERMES_INTRINSIC __KERMES_TWO __hfma2_sat(__KERMES_TWO a, __KERMES_TWO b, __KERMES_TWO c) {
  return __kermes::saturate(__hfma2(a, b, c));
}

// a * b + c, where each pair is a complex number.
__KERMES_INTRINSIC __KERMES_TWO __hcmadd(__KERMES_TWO a, __KERMES_TWO b, __KERMES_TWO c) {
  return __hfma2({__hneg(a.y), a.y}, {b.y, b.x}, __hfma2({a.x, a.x}, b, c));
}

#define __KERMES_FUNCTION(name, of_x)                           \
  __KERMES_INTRINSIC __KERMES_ONE h##name(__KERMES_ONE value) { \
    const float x = __KERMES_WIDE(value);                       \
    return __KERMES_NARROW(of_x);                               \
  }                                                             \
  __KERMES_INTRINSIC __KERMES_TWO h2##name(__KERMES_TWO pair) { \
    return {h##name(pair.x), h##name(pair.y)};                  \
  }
__KERMES_FUNCTION(ceil, ceilf(x))
__KERMES_FUNCTION(floor, floorf(x))
__KERMES_FUNCTION(trunc, truncf(x))
__KERMES_FUNCTION(rint, rintf(x))
__KERMES_FUNCTION(rcp, 1 / x)
__KERMES_FUNCTION(sqrt, sqrtf(x))
__KERMES_FUNCTION(rsqrt, rsqrtf(x))
__KERMES_FUNCTION(exp, expf(x))
__KERMES_FUNCTION(exp2, exp2f(x))
__KERMES_FUNCTION(exp10, exp10f(x))
__KERMES_FUNCTION(log, logf(x))
__KERMES_FUNCTION(log2, log2f(x))
__KERMES_FUNCTION(log10, log10f(x))
__KERMES_FUNCTION(sin, sinf(x))
__KERMES_FUNCTION(cos, cosf(x))
__KERMES_FUNCTION(tanh, tanhf(x))
__KERMES_FUNCTION(tanh_approx, tanhf(x))
#undef __KERMES_FUNCTION

#define __KERMES_SHUFFLE(name, Lane)                                                        \
  __KERMES_INTRINSIC __KERMES_TWO name##_sync(unsigned mask, __KERMES_TWO pair, Lane lane,  \
                                              int width = 32) {                             \
    const unsigned bits = name##_sync(mask, __kermes::packed(pair), lane, width);           \
    return __kermes::__KERMES_NAMED(unpacked_, )(bits);                                     \
  }                                                                                         \
  __KERMES_INTRINSIC __KERMES_ONE name##_sync(unsigned mask, __KERMES_ONE value, Lane lane, \
                                              int width = 32) {                             \
    return name##_sync(mask, __KERMES_TWO(value, value), lane, width).x;                    \
  }                                                                                         \
  __KERMES_INTRINSIC __KERMES_TWO name(__KERMES_TWO pair, Lane lane, int width = 32) {      \
    return name##_sync(__activemask(), pair, lane, width);                                  \
  }                                                                                         \
  __KERMES_INTRINSIC __KERMES_ONE name(__KERMES_ONE value, Lane lane, int width = 32) {     \
    return name##_sync(__activemask(), value, lane, width);                                 \
  }
__KERMES_SHUFFLE(__shfl, int)
__KERMES_SHUFFLE(__shfl_up, unsigned)
__KERMES_SHUFFLE(__shfl_down, unsigned)
__KERMES_SHUFFLE(__shfl_xor, int)
#undef __KERMES_SHUFFLE

// Programs define these themselves for the architectures that lack them.
#if __KERMES_SINCE(__KERMES_ATOMIC_SINCE)
__KERMES_INTRINSIC __KERMES_ONE atomicAdd(__KERMES_ONE* address, __KERMES_ONE value) {
  unsigned short bits = __KERMES_BITS(value);
  asm volatile("atom.add.noftz." __KERMES_PTX " %0, [%1], %0;" : "+h"(bits) : "l"(address));
  return __KERMES_FROM_BITS(bits);
}
#endif
#if __KERMES_SINCE(__KERMES_PAIR_ATOMIC_SINCE)
__KERMES_INTRINSIC __KERMES_TWO atomicAdd(__KERMES_TWO* address, __KERMES_TWO pair) {
  unsigned bits = __kermes::packed(pair);
  asm volatile("atom.add.noftz." __KERMES_PTX "x2 %0, [%1], %0;" : "+r"(bits) : "l"(address));
  return __kermes::__KERMES_NAMED(unpacked_, )(bits);
}
#endif
