// Moves tiles between PTX's layout and those of AMD's matrix instructions.
//
// Every layout spells an element's place with the same bits, spread over the numbers of a lane and
// of a register. Below they are listed from the lowest, with the letters of tiles.h and w for the
// warp. The instructions do not care in which order they are given rows, columns or k. So those are
// chosen to leave sums where DPP can fetch them: columns go in the order (g1 g2 g0 h) of B's lines.
#include "tiles.h"

uint32_t dpp(uint32_t old, uint32_t value, uint32_t control, uint32_t rows, uint32_t banks,
             bool bound) INTRINSIC("amdgcn.update.dpp.i32");
uint32_t pick_bytes(uint32_t high, uint32_t low, uint32_t selector) INTRINSIC("amdgcn.perm");

namespace {

constexpr uint32_t SWAP_NEIGHBOURS = 0b10'11'00'01, FROM_ABOVE = 0x100, FROM_BELOW = 0x110;
constexpr uint32_t XOR_IN_ROW = 0x160;

INLINE bool lane_has(int bit) { return wave_lane() >> bit & 1; }

// Gives `low` of the lanes that lack a bit of the lane number for `high` of those that have it.
template <int bit>
INLINE Words2 trade(uint32_t low, uint32_t high) {
  if constexpr (bit == 2 || bit == 3) {  // DPP can choose its lanes by these
    constexpr uint32_t upper_banks = bit == 2 ? 0b1010 : 0b1100;
    return {dpp(low, high, FROM_BELOW + (1 << bit), 0xF, upper_banks, false),
            dpp(high, low, FROM_ABOVE + (1 << bit), 0xF, upper_banks ^ 0xF, false)};
  } else if constexpr (bit == 0) {  // LLVM folds DPP into a `v_perm`, but not into a select
    constexpr uint32_t KEPT = 0x03020100, RECEIVED = 0x07060504;
    uint32_t selector = lane_has(0) ? RECEIVED : KEPT;
    return {
        pick_bytes(dpp(0, high, SWAP_NEIGHBOURS, 0xF, 0xF, true), low, selector),
        pick_bytes(dpp(0, low, SWAP_NEIGHBOURS, 0xF, 0xF, true), high, selector ^ KEPT ^ RECEIVED)};
  } else {
    uint32_t received = wave_read(lane_has(bit) ? low : high, wave_lane() ^ 1 << bit);
    return {lane_has(bit) ? received : low, lane_has(bit) ? high : received};
  }
}

// Swaps the meanings of the half of a register and of bit 2 of the lane number.
template <int N>
INLINE Vector<uint32_t, N> exchange_halves(Vector<uint32_t, N> words) {
  constexpr uint32_t LOW_HALVES = 0x05040100, HIGH_HALVES = 0x03020706, SWIZZLE_XOR_4 = 0x101F;
#pragma unroll
  for (int i = 0; i < N; i++) {
    uint32_t other = target::wave_size == 32 ? dpp(0, words[i], XOR_IN_ROW + 4, 0xF, 0xF, true)
                                             : __builtin_amdgcn_ds_swizzle(words[i], SWIZZLE_XOR_4);
    words[i] = pick_bytes(other, words[i], lane_has(2) ? HIGH_HALVES : LOW_HALVES);
  }
  return words;
}

// Swaps the meanings of a bit of the register number and a bit of the lane number.
template <int register_bit, int lane_bit, int N>
INLINE Vector<uint32_t, N> exchange(Vector<uint32_t, N> words) {
#pragma unroll
  for (int low = 0; low < N; low++) {
    int high = low | 1 << register_bit;
    if (high == low) continue;
    Words2 traded = trade<lane_bit>(words[low], words[high]);
    words[low] = traded.x;
    words[high] = traded.y;
  }
  return words;
}

template <int N>
INLINE Vector<uint32_t, N> read_all(Vector<uint32_t, N> words, uint32_t lane) {
#pragma unroll
  for (int i = 0; i < N; i++) words[i] = wave_read(words[i], lane);
  return words;
}

// The lane to read, so that the nth bit of the lane number means what the nth of `order` did.
template <int... order>
INLINE uint32_t reordered() {
  uint32_t source = 0, n = 0;
  ((source |= (wave_lane() >> n++ & 1) << order), ...);
  return source;
}

// Each layout takes sums from registers (c h n) and lanes (t0 t1 g0 g1 g2 w), and back. f16 sums
// are moved while they are packed, so the half of a register stands for its lowest bit.

struct Generic {
  template <class Sums>
  INLINE Sums enter(Sums sums) {
    return sums;
  }
  template <class Sums>
  INLINE Sums leave(Sums sums) {
    return sums;
  }
};

// Registers (g0 h g1), lanes (t0 t1 c n g2).
struct Rdna {
  INLINE Words8 enter(Words8 sums) { return exchange<0, 2>(exchange<2, 3>(sums)); }
  INLINE Words8 leave(Words8 sums) { return enter(sums); }
  INLINE Words4 enter(Words4 sums) { return exchange_halves(exchange<1, 3>(sums)); }
  INLINE Words4 leave(Words4 sums) { return enter(sums); }
};

// Registers (g0 g1 w) and lanes (t0 t1 c n g2 h) spread each warp's sums over the whole wave. A
// warp that is alone takes the generic path, so its sums stay as they are.
struct Cdna {
  INLINE Words8 enter(Words8 sums) {
    return is_whole_wave() ? exchange<2, 5>(Rdna::enter(sums).s01452367) : sums;
  }
  INLINE Words8 leave(Words8 sums) {
    return is_whole_wave() ? Rdna::leave(exchange<2, 5>(sums).s01452367) : sums;
  }
  INLINE Words4 enter(Words4 sums) {
    return is_whole_wave() ? exchange<1, 5>(Rdna::enter(sums).s0213) : sums;
  }
  INLINE Words4 leave(Words4 sums) {
    return is_whole_wave() ? Rdna::leave(exchange<1, 5>(sums).s0213) : sums;
  }
};

INLINE Words8 widen(Words4 packed) {
  return as<Words8>(__builtin_convertvector(as<Vector<_Float16, 8>>(packed), Floats8));
}

INLINE Words4 narrow(Words8 sums) {
  return as<Words4>(__builtin_convertvector(as<Floats8>(sums), Vector<_Float16, 8>));
}

// A slab comes in registers (h) and lanes (t0 t1 g0 g1 g2 w). On RDNA it goes by way of registers
// (t0) and lanes (h t1 g0 g1 g2), where each lane finds what it needs in lane `source`.

// Registers (t0), with t1 in the highest bit of the lane number.
INLINE Words2 rdna4_gather(Words2 words, uint32_t source) { return read_all(words, source); }

// A slab whose two blocks are the same needs no trade.
INLINE Words2 rdna4_repeat(uint32_t block, uint32_t source) {
  return {wave_read(block, source & ~1), wave_read(block, (source & ~1) + 1)};
}

// Registers (t0 t1), and a copy in the upper 16 lanes.
INLINE Words4 rdna3_gather(Words2 words, uint32_t source) {
  return joined(read_all(words, source), read_all(words, source + 2));
}

INLINE Words4 rdna3_repeat(uint32_t block, uint32_t source) {
  return joined(rdna4_repeat(block, source), rdna4_repeat(block, (source & ~1) + 2));
}

INLINE uint32_t place(uint32_t line, uint32_t byte) { return line * 16 + byte; }

INLINE uint32_t own_warp_place() { return place(wave_lane() & WARP_SIZE, 0); }

// Of one of the four pairs of words in a line.
INLINE uint32_t pair_place(uint32_t line, uint32_t pair) {
  return place(line + pair / 2 * 16, pair % 2 * 8);
}

INLINE uint32_t place_in(uint32_t source) {
  return place(source % 2 * 8 + source / 4, source / 2 % 2 * 8);
}

}  // namespace

#define LAYOUT(name, Layout)                                                                 \
  PRIMITIVE Words8 __kermes_##name##_enter(uint32_t a, uint32_t b, uint32_t c, uint32_t d,   \
                                           uint32_t e, uint32_t f, uint32_t g, uint32_t h) { \
    return Layout::enter(Words8{a, b, c, d, e, f, g, h});                                    \
  }                                                                                          \
  PRIMITIVE Words8 __kermes_##name##_enter_halves(uint32_t a, uint32_t b, uint32_t c,        \
                                                  uint32_t d) {                              \
    return widen(Layout::enter(Words4{a, b, c, d}));                                         \
  }                                                                                          \
  PRIMITIVE Words8 __kermes_##name##_leave(Words8 sums) { return Layout::leave(sums); }      \
  PRIMITIVE Words4 __kermes_##name##_leave_halves(Words8 sums) {                             \
    return Layout::leave(narrow(sums));                                                      \
  }

LAYOUT(generic, Generic)
LAYOUT(rdna3, Rdna)
LAYOUT(rdna4, Rdna)
LAYOUT(cdna, Cdna)

// For `rows` and `columns`: the slab of two blocks; that of one block twice; that of the 8 bytes at
// `turned_place`, whose lines run across memory; and where a lane's part of a slab is in memory.
#define RDNA_SLABS(name, lines, Slab, ...)                                                   \
  PRIMITIVE Slab __kermes_##name##_##lines(uint32_t first, uint32_t second) {                \
    return name##_gather(trade<0>(first, second), reordered<__VA_ARGS__>());                 \
  }                                                                                          \
  PRIMITIVE Slab __kermes_##name##_##lines##_repeated(uint32_t block) {                      \
    return name##_repeat(block, reordered<__VA_ARGS__>());                                   \
  }                                                                                          \
  PRIMITIVE Slab __kermes_##name##_##lines##_turned(Words2 loaded) {                         \
    return name##_gather(exchange_halves(exchange<0, 3>(loaded)), reordered<__VA_ARGS__>()); \
  }                                                                                          \
  PRIMITIVE uint32_t __kermes_##name##_##lines##_place() {                                   \
    return place_in(reordered<__VA_ARGS__>());                                               \
  }

RDNA_SLABS(rdna3, rows, Words4, 4, 2, 0, 3)        // lanes (g2 g0 h g1)
RDNA_SLABS(rdna3, columns, Words4, 3, 4, 2, 0)     // lanes (g1 g2 g0 h)
RDNA_SLABS(rdna4, rows, Words2, 2, 0, 3, 4, 1)     // lanes (g0 h g1 g2 t1)
RDNA_SLABS(rdna4, columns, Words2, 3, 4, 2, 0, 1)  // lanes (g1 g2 g0 h t1)

// With e for the half of a word of the slab: halves (g0), registers (g1), lanes (h t1 e t0 g2).
PRIMITIVE uint32_t __kermes_turned_place() {
  return place(lane_has(0) * 8 + lane_has(1) * 4 + wave_lane() / 4 % 4, lane_has(4) * 8);
}

// Where a lane's word of a block is in PTX's layout.
PRIMITIVE uint32_t __kermes_word_place() { return wave_lane() % WARP_SIZE * 4 + own_warp_place(); }

// A warp that is alone loads two adjacent words of a line, where PTX's layout has two that are four
// apart. `lone_word` tells the generic path where it then finds a word.
PRIMITIVE uint32_t __kermes_lone_place() {
  return pair_place(wave_lane() / 4 % 8, wave_lane() % 4) + own_warp_place();
}

PRIMITIVE uint32_t __kermes_lone_word(uint32_t word) { return word / 2 + word % 2 * 4; }

// Registers (w). What is loaded has t0 in its registers instead, and lanes that end in (t1 k).
#define CDNA_SLABS(lines, ...)                                                        \
  PRIMITIVE Words2 __kermes_cdna_##lines(uint32_t first, uint32_t second) {           \
    return exchange<0, 3>(read_all(Words2{first, second}, reordered<__VA_ARGS__>())); \
  }                                                                                   \
  PRIMITIVE Words2 __kermes_cdna_##lines##_repeated(uint32_t block) {                 \
    return __kermes_cdna_##lines(block, block);                                       \
  }                                                                                   \
  PRIMITIVE uint32_t __kermes_cdna_##lines##_place() {                                \
    return pair_place(reordered<__VA_ARGS__>() / 4, wave_lane() / 16);                \
  }

CDNA_SLABS(rows, 2, 3, 4, 5, 0, 1)     // lanes (g0 g1 g2 h t0 t1)
CDNA_SLABS(columns, 3, 4, 2, 5, 0, 1)  // lanes (g1 g2 g0 h t0 t1)

// f16 sums are held as f32, and rounded after each product.
PRIMITIVE Words8 __kermes_round_to_halves(Words8 sums) { return widen(narrow(sums)); }

PRIMITIVE bool __kermes_is_whole_wave() { return is_whole_wave(); }
