// __managed__ variables, wherever they can be declared.
#include "check.h"

struct Pair {
  char tag;
  double value;
};

namespace outer {
__managed__ int table[3] = {1, 2, 3};
namespace {
__managed__ Pair pair = {'a', 0.5};
}
}  // namespace outer

static __device__ __managed__ float file_local = 4;
__managed__ int large[5000];
__managed__ int* pointer;
template <class T>
__managed__ T instance = T(2);

__global__ void update(int* out) {
  static __managed__ int calls = 10;
  *out = ++calls;
  outer::table[2] += outer::table[0];
  outer::pair.value *= outer::pair.tag - 'a' + 2;
  file_local += 1;
  large[4999] += *pointer;
  instance<int> += 1;
  instance<double> *= 2;
}

int main() {
  Buffer<int> calls(1);
  outer::table[0] = 5;
  pointer = &outer::table[1];
  for (int i = 0; i < 2; ++i) update<<<1, 1>>>(calls.get());
  EXPECT_EQ(calls.read()[0], 12);
  EXPECT_EQ(outer::table[2], 13);
  EXPECT_EQ(outer::pair.value, 2.0);
  EXPECT_EQ(file_local, 6.0f);
  EXPECT_EQ(large[4999], 4);
  EXPECT_EQ(instance<int>, 4);
  EXPECT_EQ(instance<double>, 8.0);
  return check::verdict();
}
