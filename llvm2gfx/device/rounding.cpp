// Fused multiply-add with directed rounding. One asm statement changes the MODE register, computes
// and changes it back, so the optimiser can neither fold the operation nor move another into it.
#include "device.h"

// The MODE register's rounding field has two bits for f32, and above them two for f64.
enum Rounding { UP = 0x5, DOWN = 0xa, TO_ZERO = 0xf };

// LLVM does not delay an asm statement until matrix and transcendental results are ready. It does
// delay this exclusive or, which it cannot see to be idle.
template <class Bits, class Float>
INLINE Float when_ready(Float x) {
  Bits zero = 0;
  asm("" : "+s"(zero));
  return __builtin_bit_cast(Float, __builtin_bit_cast(Bits, x) ^ zero);
}

// Before RDNA, two wait states must separate a write to a hardware register from its next use.
#define IN_MODE(operation)                                              \
  if (target::isa >= 10000)                                             \
    asm("s_round_mode %3\n" operation " %0, %1, %2, %0\ns_round_mode 0" \
        : "+v"(c)                                                       \
        : "v"(a), "v"(b), "n"(rounding));                               \
  else                                                                  \
    asm("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), %3\n"             \
        "s_nop 0\n" operation                                           \
        " %0, %1, %2, %0\n"                                             \
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0\n"              \
        "s_nop 1"                                                       \
        : "+v"(c)                                                       \
        : "v"(a), "v"(b), "n"(rounding))

#define DIRECTED_FMA(name, mode, Float, Bits, type)                            \
  PRIMITIVE Float __kermes_fma_##name##_##type(Float a, Float b, Float c) {    \
    constexpr int rounding = mode;                                             \
    a = when_ready<Bits>(a), b = when_ready<Bits>(b), c = when_ready<Bits>(c); \
    IN_MODE("v_fma_" #type);                                                   \
    return c;                                                                  \
  }

DIRECTED_FMA(rp, UP, float, uint32_t, f32)
DIRECTED_FMA(rm, DOWN, float, uint32_t, f32)
DIRECTED_FMA(rz, TO_ZERO, float, uint32_t, f32)
DIRECTED_FMA(rp, UP, double, uint64_t, f64)
DIRECTED_FMA(rm, DOWN, double, uint64_t, f64)
DIRECTED_FMA(rz, TO_ZERO, double, uint64_t, f64)
