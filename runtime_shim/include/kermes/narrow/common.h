// What the two 16-bit formats share, above all the host's rounding. The device rounds by PTX.
#pragma once

#ifdef __CUDA__
#define __KERMES_ANYWHERE static inline __host__ __device__ __attribute__((always_inline, nodebug))
#else
#define __KERMES_ANYWHERE static inline
#endif

// The statement for the side that is being compiled.
#if defined(__CUDA__) && defined(__CUDA_ARCH__)
#define __KERMES_BY_SIDE(on_device, ...) on_device
#else
#define __KERMES_BY_SIDE(on_device, ...) __VA_ARGS__
#endif

#define __KERMES_BITS(value) __KERMES_NAMED(__, _as_ushort)(value)
#define __KERMES_FROM_BITS(bits) __KERMES_NAMED(__ushort_as_, )(bits)
#define __KERMES_WIDE(value) __KERMES_NAMED(__, 2float)(value)
#define __KERMES_NARROW(value) __KERMES_NAMED(__float2, )(value)

namespace __kermes {

enum class Rounding { rn, rz, rd, ru };

// Orders the encodings as their values, with -0 below +0.
inline __host__ __device__ int rank(unsigned short bits) {
  return bits & 0x8000 ? 0x7FFF - bits : bits;
}

// Divides a magnitude by 2^shift, rounding as a number of that sign would be.
inline unsigned long long shift_rounding(bool is_negative, unsigned long long magnitude, int shift,
                                         Rounding mode) {
  if (shift <= 0) return magnitude << -shift;
  unsigned long long kept = shift < 64 ? magnitude >> shift : 0;
  // What is dropped, as a binary fraction. If it is far below a half, only its presence counts.
  unsigned long long dropped = shift <= 64 ? magnitude << (64 - shift) : magnitude != 0;
  const unsigned long long tie = 1ull << 63;
  if (mode == Rounding::rn) return kept + (dropped > tie || (dropped == tie && (kept & 1)));
  return kept + (dropped && mode == (is_negative ? Rounding::rd : Rounding::ru));
}

// A 16-bit format. All is integer arithmetic, which the host's floating-point modes cannot change.
template <int FractionBits>
struct Narrow {
  enum : int {
    Bias = (1 << (14 - FractionBits)) - 1,
    LeastExponent = 1 - Bias - FractionBits,  // of the last bit of a subnormal
    Unit = 1 << FractionBits,
    Infinity = 0x8000 - Unit,
    NaN = 0x7FFF,
  };

  // A finite number, ±significand × 2^exponent.
  struct Parts {
    bool is_negative;
    unsigned long long significand;
    int exponent;
  };

  static Parts split(unsigned short bits) {
    int biased = (bits & 0x7FFF) >> FractionBits;
    unsigned significand = (bits & (Unit - 1)) + (biased ? Unit : 0);
    return {bits >= 0x8000, significand, LeastExponent + (biased ? biased - 1 : 0)};
  }

  static unsigned short join(Parts number, Rounding mode) {
    long long bits = 0;
    if (number.significand) {
      int last = number.exponent + 63 - __builtin_clzll(number.significand) - FractionBits;
      if (last < LeastExponent) last = LeastExponent;
      // The leading one, and any carry, add themselves to the exponent field.
      bits = static_cast<long long>(last - LeastExponent) * Unit +
             static_cast<long long>(shift_rounding(number.is_negative, number.significand,
                                                   last - number.exponent, mode));
    }
    if (bits >= Infinity) {
      bool is_outward = mode == (number.is_negative ? Rounding::rd : Rounding::ru);
      bits = mode == Rounding::rn || is_outward ? Infinity : Infinity - 1;
    }
    return static_cast<unsigned short>(bits | (number.is_negative ? 0x8000 : 0));
  }

  template <class Bits, int Width, class Real>
  static unsigned short from_real(Real value, Rounding mode) {
    Bits bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    const int sign = 8 * sizeof bits - 1, top = (1 << (sign - Width)) - 1;
    const bool is_negative = bits >> sign;
    const int biased = static_cast<int>(bits >> Width) & top;
    const unsigned long long unit = 1ull << Width, fraction = bits & (unit - 1);
    if (biased == top && fraction) return NaN;
    if (biased == top) return is_negative ? 0x8000 | Infinity : Infinity;
    const int exponent = (biased ? biased : 1) - top / 2 - Width;
    return join({is_negative, fraction + (biased ? unit : 0), exponent}, mode);
  }
  static unsigned short from(float value, Rounding mode) {
    return from_real<unsigned, 23>(value, mode);
  }
  static unsigned short from(double value, Rounding mode) {
    return from_real<unsigned long long, 52>(value, mode);
  }
  template <class Integer>
  static unsigned short from(Integer value, Rounding mode) {
    const bool is_negative = value < 1 && value != 0;
    const unsigned long long bits = static_cast<unsigned long long>(value);
    return join({is_negative, is_negative ? 0 - bits : bits, 0}, mode);
  }

  static float to_float(unsigned short bits) {
    unsigned wide = static_cast<unsigned>(bits) << 16;
    if (FractionBits != 7) {
      if ((bits & 0x7FFF) < Infinity) {
        Parts number = split(bits);
        float size = __builtin_ldexpf(static_cast<float>(number.significand), number.exponent);
        return number.is_negative ? -size : size;
      }
      wide = (bits & 0x7FFF) > Infinity ? 0x7FFFFFFF : wide | 0x7F800000;
    }
    float value;
    __builtin_memcpy(&value, &wide, sizeof value);
    return value;
  }

  // Clamps to the range, and gives for a NaN what PTX's cvt does.
  template <class Integer>
  static Integer to_integer(unsigned short bits, Rounding mode) {
    if ((bits & 0x7FFF) > Infinity)
      return static_cast<Integer>(sizeof(Integer) == 8 ? 1ull << 63 : 0);
    const bool is_signed = static_cast<Integer>(-1) < 1;
    const unsigned long long highest = ~0ull >> (64 - 8 * sizeof(Integer) + is_signed);
    const Parts number = split(bits);
    const unsigned long long limit = !number.is_negative ? highest : is_signed ? highest + 1 : 0;
    unsigned long long size = limit;
    if ((bits & 0x7FFF) < Infinity && number.exponent + FractionBits < 64)
      size = shift_rounding(number.is_negative, number.significand, -number.exponent, mode);
    if (size > limit) size = limit;
    return static_cast<Integer>(number.is_negative ? 0 - size : size);
  }
};

}  // namespace __kermes
