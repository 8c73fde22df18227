// Products of tiles by WMMA and MFMA, in the layouts of matrix_layouts.cpp.
//
// These instructions read and write every lane, whatever EXEC says, and LLVM keeps live values of
// idle lanes in any register. So they run only when the whole wave is executing.
#include "tiles.h"

template <int N>
using Halves = Vector<_Float16, N>;
template <int N>
using Shorts = Vector<uint16_t, N>;
using Floats4 = Vector<float, 4>;

#define WMMA(name) INTRINSIC("amdgcn.wmma." name)
Floats8 wmma(Halves<16>, Halves<16>, Floats8) WMMA("f32.16x16x16.f16.v8f32.v16f16");
Floats8 wmma(Halves<8>, Halves<8>, Floats8) WMMA("f32.16x16x16.f16.v8f32.v8f16");
Floats8 wmma(Shorts<16>, Shorts<16>, Floats8) WMMA("f32.16x16x16.bf16.v8f32.v16i16");
Floats8 wmma(Shorts<8>, Shorts<8>, Floats8) WMMA("f32.16x16x16.bf16.v8f32.v8i16");
// Each factor follows whether it is signed, and the last operand asks for clamping.
Words8 wmma8(bool, Words4, bool, Words4, Words8, bool) WMMA("i32.16x16x16.iu8.v8i32.v4i32");
Words8 wmma8(bool, Words2, bool, Words2, Words8, bool) WMMA("i32.16x16x16.iu8.v8i32.v2i32");
Words8 wmma4(bool, Words2, bool, Words2, Words8, bool) WMMA("i32.16x16x16.iu4.v8i32.v2i32");
Words8 wmma4_k32(bool, Words2, bool, Words2, Words8, bool) WMMA("i32.16x16x32.iu4.v8i32.v2i32");

// The last three operands ask for broadcasts.
#define MFMA(name) INTRINSIC("amdgcn.mfma." name)
Floats4 mfma(Halves<4>, Halves<4>, Floats4, int, int, int) MFMA("f32.16x16x16f16");
Floats4 mfma(Shorts<4>, Shorts<4>, Floats4, int, int, int) MFMA("f32.16x16x16bf16.1k");
Floats4 mfma(float, float, Floats4, int, int, int) MFMA("f32.16x16x4f32");
Words4 mfma(uint32_t, uint32_t, Words4, int, int, int) MFMA("i32.16x16x16i8");
Words4 mfma(uint64_t, uint64_t, Words4, int, int, int) MFMA("i32.16x16x32.i8");
double mfma(double, double, double, int, int, int) MFMA("f64.4x4x4f64");

extern "C" Vector<double, 2> __kermes_generic_f64(double, double, double, double);

namespace {

template <class Element, int N>
INLINE Words8 wmma_floats(Vector<uint32_t, N> a, Vector<uint32_t, N> b, Words8 sums) {
  using Factor = Vector<Element, 2 * N>;
  return as<Words8>(wmma(as<Factor>(a), as<Factor>(b), as<Floats8>(sums)));
}

// A slab may be longer than an integer instruction takes, and is then halved.
template <int bits, bool a_signed, bool b_signed, int fitting, int N>
INLINE Words8 wmma_integers(Vector<uint32_t, N> a, Vector<uint32_t, N> b, Words8 sums) {
  if constexpr (N > fitting) {
    sums = wmma_integers<bits, a_signed, b_signed, fitting, N / 2>(a.lo, b.lo, sums);
    return wmma_integers<bits, a_signed, b_signed, fitting, N / 2>(a.hi, b.hi, sums);
  } else if constexpr (bits == 8) {
    return wmma8(a_signed, a, b_signed, b, sums, false);
  } else {
    return target::isa >= 12000 ? wmma4_k32(a_signed, a, b_signed, b, sums, false)
                                : wmma4(a_signed, a, b_signed, b, sums, false);
  }
}

// The MFMA functions multiply one warp's tiles.

template <class Element>
INLINE Words4 mfma_16_bits(Words2 a, Words2 b, Words4 sums) {
  using Factor = Vector<Element, 4>;
  return as<Words4>(mfma(as<Factor>(a), as<Factor>(b), as<Floats4>(sums), 0, 0, 0));
}

template <class Type>
INLINE Words4 mfma_widened(Words2 a, Words2 b, Words4 sums) {
  Floats4 total = as<Floats4>(sums);
#pragma unroll
  for (int k = 0; k < 2 * Type::count; k++) {
    int word = k / Type::count, i = k % Type::count;
    total = mfma(Type::element(a[word], i), Type::element(b[word], i), total, 0, 0, 0);
  }
  return as<Words4>(total);
}

INLINE Words4 mfma_signed_bytes(Words2 a, Words2 b, Words4 sums) {
  if (target::isa >= 9400) return mfma(as<uint64_t>(a), as<uint64_t>(b), sums, 0, 0, 0);
  return mfma(a[1], b[1], mfma(a[0], b[0], sums, 0, 0, 0), 0, 0, 0);
}

// MFMA has only signed bytes, so 128 is taken from an unsigned one. What the product then lacks is
// 128 times the other factor x, which is -128 * ~x - 128.
template <bool a_signed, bool b_signed>
INLINE Words4 mfma_bytes(Words2 a, Words2 b, Words4 sums) {
  constexpr uint32_t TOP_BITS = 0x80808080, DEPTH = 32, UNSIGNED = !a_signed + !b_signed;
  if (!a_signed) a ^= TOP_BITS;
  if (!b_signed) b ^= TOP_BITS;
  sums += DEPTH * ((UNSIGNED == 2 ? 128 * 128 : 0) - 128 * UNSIGNED);
  if (!a_signed) sums = mfma_signed_bytes(TOP_BITS, ~b, sums);
  if (!b_signed) sums = mfma_signed_bytes(~a, TOP_BITS, sums);
  return mfma_signed_bytes(a, b, sums);
}

template <Words4 multiply(Words2, Words2, Words4)>
INLINE Words8 both_warps(Words4 a, Words4 b, Words8 sums) {
  sums.lo = multiply(a.lo, b.lo, sums.lo);
  sums.hi = multiply(a.hi, b.hi, sums.hi);
  return sums;
}

// Folds some f16 into two running minima. Doubling drops the sign, and taking one away makes a zero
// the largest of all.
INLINE uint32_t smallest(Words2 words, uint32_t minima) {
  Shorts<4> sizes = as<Shorts<4>>(words) * uint16_t(2) - uint16_t(1);
  Shorts<2> least = __builtin_elementwise_min(sizes.lo, sizes.hi);
  return as<uint32_t>(__builtin_elementwise_min(least, as<Shorts<2>>(minima)));
}

INLINE bool is_subnormal(uint32_t minima) {
  return __builtin_reduce_min(as<Shorts<2>>(minima)) < 0x7FF;
}

}  // namespace

// Each factor is two slabs, and those of a short product end in zeros. On CDNA, it is the words of
// one warp and of the other.
#define PRODUCT(name, Slab) \
  PRIMITIVE Words8 __kermes_##name(Slab a0, Slab a1, Slab b0, Slab b1, Words8 sums, bool is_short)
#define WHOLE_LINES joined(a0, a1), joined(b0, b1), sums

PRODUCT(rdna3_f16, Words4) { return wmma_floats<_Float16>(WHOLE_LINES); }
PRODUCT(rdna4_f16, Words2) { return wmma_floats<_Float16>(WHOLE_LINES); }
PRODUCT(rdna3_bf16, Words4) { return wmma_floats<uint16_t>(WHOLE_LINES); }
PRODUCT(rdna4_bf16, Words2) { return wmma_floats<uint16_t>(WHOLE_LINES); }

#define SLAB_BY_SLAB(name, Slab, ...)                                  \
  PRODUCT(name, Slab) {                                                \
    sums = wmma_integers<__VA_ARGS__>(a0, b0, sums);                   \
    return is_short ? sums : wmma_integers<__VA_ARGS__>(a1, b1, sums); \
  }
#define RDNA_INTEGERS(name, bits, ...)                            \
  SLAB_BY_SLAB(rdna3_##name, Words4, bits, __VA_ARGS__, bits / 2) \
  SLAB_BY_SLAB(rdna4_##name, Words2, bits, __VA_ARGS__, 2)
EACH_SIGN(RDNA_INTEGERS, 8)
EACH_SIGN(RDNA_INTEGERS, 4)

PRODUCT(cdna_f16, Words2) { return both_warps<mfma_16_bits<_Float16>>(WHOLE_LINES); }

PRODUCT(cdna_f16_with_subnormals, Words2) {  // for a chip whose MFMA would flush them
  if (wave_ballot(is_subnormal(smallest(a0, smallest(a1, smallest(b0, smallest(b1, ~0u)))))))
    return both_warps<mfma_widened<F16>>(WHOLE_LINES);
  return both_warps<mfma_16_bits<_Float16>>(WHOLE_LINES);
}

// One test of all the factors of many tiles, which nearly always spares them their own.
PRIMITIVE uint32_t __kermes_smallest(Words2 words, uint32_t so_far) {
  return smallest(words, so_far);
}

PRIMITIVE bool __kermes_is_whole_and_normal(uint32_t minima) {
  return wave_ballot(!is_subnormal(minima)) == ~0ull;
}

PRODUCT(cdna_bf16, Words2) {
  if (target::isa == 9008) return both_warps<mfma_widened<BF16>>(WHOLE_LINES);
  return both_warps<mfma_16_bits<uint16_t>>(WHOLE_LINES);
}

PRODUCT(cdna_tf32, Words2) { return both_warps<mfma_widened<TF32>>(WHOLE_LINES); }

#define CDNA_BYTES(name, bits, ...) \
  PRODUCT(cdna_##name, Words2) { return both_warps<mfma_bytes<__VA_ARGS__>>(WHOLE_LINES); }
EACH_SIGN(CDNA_BYTES, 8)

// m8n8k4, in PTX's layout. The instruction's four blocks are the upper and lower rows of each warp,
// and it runs once for the even columns and once for the odd.
PRIMITIVE Vector<double, 2> __kermes_cdna_f64(double a, double b, double first, double second) {
  if (!is_whole_wave()) return __kermes_generic_f64(a, b, first, second);
  uint32_t lane = wave_lane(), low = lane % 4, block = lane / 4 % 4, high = lane / 16;
  uint32_t holder = 16 * block + 4 * high + low;  // of a sum. This mapping is its own inverse.
  double rows = wave_read(a, 16 * block + 4 * low + high);
  Vector<double, 2> sums = {first, second};
#pragma unroll
  for (int odd = 0; odd < 2; odd++) {
    double columns = wave_read(b, block / 2 * WARP_SIZE + 8 * low + 4 * odd + high);
    sums[odd] = wave_read(mfma(rows, columns, wave_read(sums[odd], holder), 0, 0, 0), holder);
  }
  return sums;
}
