// Nested minima and maxima pass over a signalling NaN in any position.
#include <cmath>
#include <limits>

#include "check.h"

// Each has a kernel of its own, because only an inner result with one use is merged.
#define NESTED(name, outer, inner)                               \
  __global__ void name(const float* rows, float* results) {      \
    const float* row = rows + 3 * threadIdx.x;                   \
    results[threadIdx.x] = outer(inner(row[0], row[1]), row[2]); \
  }
NESTED(least, fminf, fminf)
NESTED(greatest, fmaxf, fmaxf)
NESTED(greater_of_lesser, fmaxf, fminf)
NESTED(lesser_of_greater, min, max)

std::vector<float> run(void (*kernel)(const float*, float*)) {
  const float nan = std::numeric_limits<float>::signaling_NaN();
  Buffer<float> rows({nan, 1, 2, nan, 2, 1, 1, nan, 2, 2, nan, 1, 1, 2, nan, 2, 1, nan});
  Buffer<float> results(6);
  kernel<<<1, 6>>>(rows.get(), results.get());
  return results.read();
}

int main() {
  EXPECT(run(least) == std::vector<float>(6, 1));
  EXPECT(run(greatest) == std::vector<float>(6, 2));
  EXPECT(run(greater_of_lesser) == std::vector<float>{2, 2, 2, 2, 1, 1});
  EXPECT(run(lesser_of_greater) == std::vector<float>{1, 1, 1, 1, 2, 2});
  return check::verdict();
}
