// What the matrix products share. llvm2gfx/matrix/ joins two m16n8 products into one of 16 by 16
// tiles, and calls the functions of matrix_generic.cpp, matrix_layouts.cpp and matrix_native.cpp.
//
// In PTX's layout, lane 4g + t holds:
//   of a factor, in register h + 2k, word t + 4k of line g + 8h. A line is a row of A or a column
//   of B, and always has eight words;
//   of the sums, in register c + 2h + 4n, the element in row g + 8h and column 2t + c + 8n.
//
// One register of a factor is a block, which is what `ldmatrix` calls a matrix. The two blocks of
// one k are a slab. A place counts bytes as if the blocks of a factor, each 8 rows of 16 bytes, lay
// in memory one after the other, and those of the wave's second warp after the first's.
#pragma once

#include "device.h"

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));
using Words2 = Vector<uint32_t, 2>;
using Words4 = Vector<uint32_t, 4>;
using Words8 = Vector<uint32_t, 8>;
using Floats8 = Vector<float, 8>;

template <class To, class From>
INLINE To as(From bits) {
  return __builtin_bit_cast(To, bits);
}

INLINE Words4 joined(Words2 low, Words2 high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3);
}

INLINE Words8 joined(Words4 low, Words4 high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

// A word of a factor holds `count` elements.
struct F16 {
  static constexpr int count = 2;
  INLINE float element(uint32_t word, int i) { return as<Vector<_Float16, 2>>(word)[i]; }
};

struct BF16 {
  static constexpr int count = 2;
  INLINE float element(uint32_t word, int i) {
    return as<float>(i ? word >> 16 << 16 : word << 16);
  }
};

struct TF32 {
  static constexpr int count = 1;
  INLINE float element(uint32_t word, int) { return as<float>(word >> 13 << 13); }
};

INLINE bool is_whole_wave() { return target::wave_size == 32 || wave_ballot(true) == ~0ull; }

// The value that lane `lane` of the wave has.
INLINE uint32_t wave_read(uint32_t value, uint32_t lane) {
  return __builtin_amdgcn_ds_bpermute(lane << 2, value);
}

INLINE double wave_read(double value, uint32_t lane) {
  Words2 words = as<Words2>(value);
  return as<double>(Words2{wave_read(words[0], lane), wave_read(words[1], lane)});
}

// Applies `define(name, bits, left is signed, right is signed)` to the products of these integers.
#define EACH_SIGN(define, bits)                                                            \
  define(s##bits##_s##bits, bits, true, true) define(s##bits##_u##bits, bits, true, false) \
      define(u##bits##_s##bits, bits, false, true) define(u##bits##_u##bits, bits, false, false)
