// Finds and decodes single texels, for textures and surfaces.
#pragma once

#include "device.h"
#include "kermes/images.h"

using namespace kermes::images;

using Words = uint32_t __attribute__((ext_vector_type(4)));
using Ints = int32_t __attribute__((ext_vector_type(4)));
using Floats = float __attribute__((ext_vector_type(4)));
using Packed = unsigned __int128;  // four words, as primitives pass them

// Four words that pass between branches one by one, so that LLVM drops the work for unused ones.
struct Channels {
  __attribute__((always_inline)) Channels(Words words)
      : x(words.x), y(words.y), z(words.z), w(words.w) {}
  __attribute__((always_inline)) operator Words() const { return {x, y, z, w}; }

  uint32_t x, y, z, w;
};

// No kernel changes these, so an object that a whole wave shares is read with scalar loads.
using ImageRef = const CONSTANT Image&;
using LevelRef = const CONSTANT Level&;
using FormatRef = const CONSTANT Format&;

#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("nounroll")

INLINE ImageRef image_of(uint64_t object) { return *(const CONSTANT Image*)object; }

INLINE float least(float a, float b) { return __builtin_elementwise_minnum(a, b); }
INLINE float most(float a, float b) { return __builtin_elementwise_maxnum(a, b); }

template <class Integers>
INLINE Integers least(Integers a, Integers b) {
  return __builtin_elementwise_min(a, b);
}

template <class Integers>
INLINE Integers most(Integers a, Integers b) {
  return __builtin_elementwise_max(a, b);
}

// A NaN gives `low`.
template <class T>
INLINE T clamped(T value, T low, T high) {
  return least(most(value, low), high);
}

INLINE uint64_t address_of(LevelRef level, uint32_t byte, uint32_t row, uint32_t slice) {
  return level.start + uint64_t(slice * level.size[1] + row) * level.pitch + byte;
}

template <class T>
INLINE GLOBAL T& at_address(uint64_t address) {
  return *(GLOBAL T*)address;
}

INLINE Channels load_bytes(uint64_t address, uint32_t count) {
  using Pair = uint32_t __attribute__((ext_vector_type(2)));
  if (count < 4) {
    uint32_t bits = count < 2 ? at_address<uint8_t>(address) : at_address<uint16_t>(address);
    return Words{bits, 0, 0, 0};
  }
  if (count < 8) return Words{at_address<uint32_t>(address), 0, 0, 0};
  if (count >= 16) return at_address<Words>(address);
  Pair pair = at_address<Pair>(address);
  return Words{pair.x, pair.y, 0, 0};
}

// Both sides are on a scale of 255.
INLINE float from_srgb(float stored) {
  float base = (stored + 0.055f * 255) * (1 / (1.055f * 255));
  float curve = 255 * __builtin_amdgcn_exp2f(2.4f * __builtin_amdgcn_logf(base));
  return stored <= 0.04045f * 255 ? stored * (1 / 12.92f) : stored == 255 ? 255 : curve;
}

// The channels of a texel as 32-bit numbers. Fractions stay multiplied by `format.unit`, so that
// filtering them is exact. A channel that the format lacks is 0.
INLINE Channels widened(FormatRef format, Words stored) {
  uint32_t bits = format.channel_bits;
  if (bits >= 32) return stored;
  Words fields =
      bits == 8 ? Words(stored.x) << Words{24, 16, 8, 0} : stored.xxyy << Words{16, 0, 16, 0};
  Encoding encoding = format.encoding;
  bool is_signed = encoding == SIGNED || encoding == SIGNED_UNIT;
  Words whole = is_signed ? Words(Ints(fields) >> (32 - bits)) : fields >> (32 - bits);
  if (encoding == UNSIGNED || encoding == SIGNED) return whole;

  Floats numbers;
  if (encoding == FLOAT) {
    UNROLLED for (int i = 0; i < 4; ++i) {
      numbers[i] = __builtin_bit_cast(_Float16, uint16_t(whole[i]));
    }
    return Words(numbers);
  }
  // The two lowest numbers of a signed format both stand for -1.
  numbers = __builtin_convertvector(Ints(whole), Floats);
  numbers = __builtin_elementwise_maxnum(numbers, Floats(-format.unit));
  if (encoding != SRGB) return Words(numbers);
  return Words(Floats{from_srgb(numbers.x), from_srgb(numbers.y), from_srgb(numbers.z), numbers.w});
}

// What a read gives for widened channels.
INLINE Channels finished(FormatRef format, Words channels) {
  if (format.encoding < UNIT) return channels;
  Floats whole = Floats(channels);
  return Words(Floats{whole.x / format.unit, whole.y / format.unit, whole.z / format.unit,
                      whole.w / format.unit});
}
