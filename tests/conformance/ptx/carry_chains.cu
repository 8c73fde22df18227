// The carry flag lives across asm statements, inlined functions and C++ control flow.
#include "check.h"

using u32 = unsigned;
using u128 = unsigned __int128;

// A chain that chooses each instruction by its position, as big-number libraries do.
struct Chain {
  int position = 0;

  __device__ __forceinline__ u32 add(u32 a, u32 b) {
    if (position++ > 0) {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    return a;
  }
};

static __device__ u32 carry_out() {
  u32 carry;
  asm volatile("addc.u32 %0, 0, 0;" : "=r"(carry));
  return carry;
}

// Leaves its last carry for the caller.
static __device__ u128 add(u128 a, u128 b) {
  Chain chain;
  u128 sum = 0;
#pragma unroll
  for (int shift = 0; shift < 128; shift += 32)
    sum |= u128(chain.add(a >> shift, b >> shift)) << shift;
  return sum;
}

__device__ __noinline__ u128 subtract(u128 a, u128 b) {
  unsigned long long lo = a, hi = a >> 64;
  asm volatile("sub.cc.u64 %0, %0, %1;" : "+l"(lo) : "l"((unsigned long long)b));
  asm volatile("subc.u64 %0, %0, %1;" : "+l"(hi) : "l"((unsigned long long)(b >> 64)));
  return u128(hi) << 64 | lo;
}

struct Result {
  u128 sum, difference;
  u32 carry, no_borrow;
};

__global__ void compute(const u128* numbers, Result* results) {
  u128 a = numbers[threadIdx.x], b = numbers[threadIdx.y];
  Result& result = results[threadIdx.y * blockDim.x + threadIdx.x];
  result.sum = add(a, b);
  result.carry = carry_out();
  result.difference = subtract(a, b);
  // After a subtraction, an addition sees the opposite of the borrow.
  asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0; }"
      : "=r"(result.no_borrow)
      : "r"(u32(a)), "r"(u32(b)));
}

int main() {
  u128 ones = ~u128(0);
  std::vector<u128> numbers = {0, 1, ones, ones >> 1, ones >> 32, ones >> 64, ones << 32, ones / 7};
  Buffer<u128> input(numbers);
  Buffer<Result> output(64);
  compute<<<1, dim3(8, 8)>>>(input.get(), output.get());
  std::vector<Result> results = output.read();
  for (int i = 0; i < 64; i++) {
    u128 a = numbers[i % 8], b = numbers[i / 8];
    EXPECT(results[i].sum == a + b);
    EXPECT_EQ(results[i].carry, a + b < a);
    EXPECT(results[i].difference == a - b);
    EXPECT_EQ(results[i].no_borrow, u32(a) >= u32(b));
  }
  return check::verdict();
}
