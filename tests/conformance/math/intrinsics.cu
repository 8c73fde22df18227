// flags: --extended-lambda -Xcompiler -frounding-math
// Arithmetic with a chosen rounding matches the host's, and the fast functions keep their bounds.
#include <cfenv>

#include "sweep.h"

// `operation` reads its operands only after the mode is set, because they are volatile.
template <class T, class Operation>
T rounded(int mode, Operation operation) {
  fesetround(mode);
  volatile T result = operation();
  fesetround(FE_TONEAREST);
  return result;
}

#define ROUNDED(call, mode, expression) \
  SWEEP_AS(volatile T, call, rounded<T>(mode, [&] { return expression; }), ULPS(0, 0), -9, 9)

// The host computes these right only under -frounding-math, with which tests/math/ defines this.
#ifdef DIRECTED_ROUNDINGS
#define EVERY_ROUNDING(name, arguments, expression)        \
  ROUNDED(name##_rn arguments, FE_TONEAREST, expression);  \
  ROUNDED(name##_rz arguments, FE_TOWARDZERO, expression); \
  ROUNDED(name##_ru arguments, FE_UPWARD, expression);     \
  ROUNDED(name##_rd arguments, FE_DOWNWARD, expression)
#else
#define EVERY_ROUNDING(name, arguments, expression) \
  ROUNDED(name##_rn arguments, FE_TONEAREST, expression)
#endif

void single_precision() {
  using T = float;
  EVERY_ROUNDING(__fadd, (x, y), x + y);
  EVERY_ROUNDING(__fsub, (x, y), x - y);
  EVERY_ROUNDING(__fmul, (x, y), x * y);
  EVERY_ROUNDING(__fdiv, (x, y), x / y);
  EVERY_ROUNDING(__frcp, (x), 1 / x);
  EVERY_ROUNDING(__fsqrt, (x), sqrtf(x));
  EVERY_ROUNDING(__fmaf, (x, y, z), fmaf(x, y, z));
  EVERY_ROUNDING(__fmaf_ieee, (x, y, z), fmaf(x, y, z));
  SWEEP(__fadd_rn(__fmul_rn(x, y), z), float(float(x * y) + z), ULPS(0, 0), -9, 9, true);
  SWEEP(__frsqrt_rn(x), 1 / sqrtl(x), ULPS(0, 0), 0, 9);
  SWEEP(__saturatef(x) + 1, x > 1 ? 2 : x > 0 ? x + 1 : 1, ULPS(0, 0), -2, 2);
}

void double_precision() {
  using T = double;
  EVERY_ROUNDING(__dadd, (x, y), x + y);
  EVERY_ROUNDING(__dsub, (x, y), x - y);
  EVERY_ROUNDING(__dmul, (x, y), x * y);
  EVERY_ROUNDING(__ddiv, (x, y), x / y);
  EVERY_ROUNDING(__drcp, (x), 1 / x);
  EVERY_ROUNDING(__dsqrt, (x), sqrt(x));
  EVERY_ROUNDING(__fma, (x, y, z), fma(x, y, z));
}

void approximations() {
  using T = float;
  SWEEP(__fdividef(x, y), x / y, Bound{2}, -9, 9, true);
  SWEEP(__fdividef(x, y * 0x1p126f), 0, Bound{0}, 1.5, 3.5, true);
  SWEEP(__expf(x), expl(x), Bound{2 + 11}, -10, 10, true);
  SWEEP(__exp10f(x), exp10l(x), Bound{2 + 11}, -4, 4, true);
  SWEEP(__logf(x), logl(x), ABSOLUTE(exp2l(-21.41)), 0.5, 2, true);
  SWEEP(__logf(x), logl(x), Bound{3}, 2, 1e6, true);
  SWEEP(__log2f(x), log2l(x), ABSOLUTE(exp2l(-22)), 0.5, 2, true);
  SWEEP(__log2f(x), log2l(x), Bound{2}, 2, 1e6, true);
  SWEEP(__log2f(x), log2l(x), Bound{2}, 0, 1e-38, true);
  SWEEP(__log10f(x), log10l(x), Bound{3}, 2, 1e6, true);
  SWEEP(__sinf(x), sinl(x), ABSOLUTE(exp2l(-21.41)), -3.14, 3.14, true);
  SWEEP(__cosf(x), cosl(x), ABSOLUTE(exp2l(-21.19)), -3.14, 3.14, true);
  SWEEP(__tanhf(x), tanhl(x), Bound{1 << 13}, -4, 4, true);
  // The guide defines these by the others, from whose bounds theirs follow.
  SWEEP(__tanf(x), tanl(x), ABSOLUTE(2.5e-6), -1, 1, true);
  SWEEP(__powf(x, y), powl(x, y), Bound{24}, 2, 4, true);
}

int main() {
  single_precision();
  double_precision();
  approximations();
  return check::verdict();
}
