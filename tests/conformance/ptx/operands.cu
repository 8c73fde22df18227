// How C++ values, constants and addresses get into and out of asm statements.
#include "check.h"

struct Results {
  int immediate, early, stored, through_pointer, from_constant, swapped[2], kept, offset, dead;
  float literals[3];
  double wide;
  short narrow;
  unsigned short halves[2];
};

__constant__ int table[4] = {10, 20, 30, 40};

template <int Count, int Offset>
__device__ int load_and_shift(const int* p) {
  int x;
  asm volatile("ld.s32 %0, [%1+%2]; shl.b32 %0, %0, %3;"
               : "=r"(x)
               : "l"(p), "n"(Offset), "n"(Count));
  return x;
}

template <bool IsHopper>
__device__ int pick() {
  bool is_hopper = IsHopper;
  if (is_hopper) asm volatile("wgmma.fence.sync.aligned;");
  return 3;
}

__global__ void compute(const int* in, Results* out) {
  out->immediate = load_and_shift<4, -4>(in + 2) + load_and_shift<1, 4>(in + 2);
  asm("mov.s32 %0, %1; sub.s32 %0, %0, %2;" : "=r"(out->early) : "r"(in[3]), "r"(in[0]));

  // Not volatile and with no clobber, yet its store must happen.
  int copy;
  asm("st.global.s32 [%1], %2; mov.b32 %0, %2;" : "=r"(copy) : "l"(&out->stored), "r"(in[1]));

  const int* moved;
  asm("add.u64 %0, %1, 3 * 4;" : "=l"(moved) : "l"(in));
  out->through_pointer = *moved + copy;
  asm("{ .reg .u64 a; cvta.to.const.u64 a, %1; ld.const.s32 %0, [a+4]; }"
      : "=r"(out->from_constant)
      : "l"(table + in[0]));

  int a = in[0], b = in[1];
  asm("xor.b32 %0, %0, %1; xor.b32 %1, %0, %1; xor.b32 %0, %0, %1;" : "+r"(a), "+r"(b));
  out->swapped[0] = a;
  out->swapped[1] = b;

  int kept = in[2];
  asm("{ .reg .pred p; setp.lt.s32 p, %1, 0; @p ld.s32 %0, [%2]; }"
      : "+r"(kept)
      : "r"(a), "l"(0ull));
  out->kept = kept;
  asm("add.s32 %0, %1+5, WARP_SZ;" : "=r"(out->offset) : "r"(in[0]));
  out->dead = pick<false>();

  asm("add.f32 %0, %1, 0f3FC00000;" : "=f"(out->literals[0]) : "f"(float(in[0])));
  asm("mov.f32 %0, 0.1;" : "=f"(out->literals[1]));
  asm("mov.f32 %0, 0dC000000000000000;" : "=f"(out->literals[2]));
  asm("mul.f64 %0, %1, -1e-1;" : "=d"(out->wide) : "d"(double(in[2])));
  asm("neg.s16 %0, %1;" : "=h"(out->narrow) : "h"(short(in[3])));
  asm("mov.b32 {%0, %1}, 0x12340000 | 0b101;" : "=h"(out->halves[0]), "=h"(out->halves[1]));
}

int main() {
  Buffer<int> input(std::vector<int>{1, 2, 3, 4});
  Buffer<Results> output(1);
  compute<<<1, 1>>>(input.get(), output.get());
  Results got = output.read()[0];
  EXPECT_EQ(got.immediate, (2 << 4) + (4 << 1));
  EXPECT_EQ(got.early, 3);
  EXPECT_EQ(got.stored, 2);
  EXPECT_EQ(got.through_pointer, 6);
  EXPECT_EQ(got.from_constant, 30);
  EXPECT(got.swapped[0] == 2 && got.swapped[1] == 1);
  EXPECT_EQ(got.kept, 3);
  EXPECT_EQ(got.offset, 38);
  EXPECT_EQ(got.dead, 3);
  EXPECT(got.literals[0] == 2.5f && got.literals[1] == 0.1f && got.literals[2] == -2.0f);
  EXPECT_EQ(got.wide, 3 * -0.1);
  EXPECT_EQ(got.narrow, -4);
  EXPECT(got.halves[0] == 5 && got.halves[1] == 0x1234);
  return check::verdict();
}
