// flags: --extended-lambda --use_fast_math
// --use_fast_math turns these float functions into their intrinsics, and leaves double alone.
#include "sweep.h"

#define BECOMES(call, intrinsic) SWEEP(float(call == intrinsic), 1, Bound{0}, 0.1, 9, true)

__device__ float cosine_of_sincos(float x) {
  float sine, cosine;
  sincosf(x, &sine, &cosine);
  return cosine;
}

int main() {
  {
    using T = float;
    BECOMES(sinf(x), __sinf(x));
    BECOMES(std::cos(x), __cosf(x));
    BECOMES(tanf(x), __tanf(x));
    BECOMES(cosine_of_sincos(x), __cosf(x));
    BECOMES(logf(x), __logf(x));
    BECOMES(log2f(x), __log2f(x));
    BECOMES(log10f(x), __log10f(x));
    BECOMES(exp(x), __expf(x));
    BECOMES(exp10f(x), __exp10f(x));
    BECOMES(powf(x, y), __powf(x, y));
    BECOMES(tanhf(x), __tanhf(x));
    BECOMES(fdividef(x, y), __fdividef(x, y));
    // Subnormals are flushed.
    SWEEP(__fmul_rn(x, 1e-20f), 0, Bound{0}, 1e-20, 1e-19, true);
  }
  using T = double;
  SWEEP(sin(x), sinl(x), Bound{2}, -20, 20);
  SWEEP(exp(x), expl(x), Bound{1}, -20, 20);
  return check::verdict();
}
