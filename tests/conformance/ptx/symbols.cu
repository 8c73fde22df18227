// Variables, C++ symbols, calls, jump tables and the stack.
#include "check.h"

constexpr unsigned THREADS = 80;

__device__ unsigned squares[4] = {0, 1, 4, 9};
__constant__ unsigned cubes[4] = {0, 1, 8, 27};

extern "C" __device__ __attribute__((used)) float scale(float x, const unsigned* factor) {
  return x * *factor;
}
__device__ __noinline__ unsigned twice(unsigned x) { return 2 * x; }
__device__ __noinline__ unsigned thrice(unsigned x) { return 3 * x; }

struct Seen {
  unsigned neighbour, other, table, own, symbols, indirect, jumped, stacked, stayed;
  unsigned spaces, active;
  float scaled, fraction;
};

// Each inlined copy has a variable of its own.
__device__ __forceinline__ unsigned exchange(unsigned value) {
  asm volatile(
      "{ .shared .align 4 .b32 cells[80]; .reg .u32 a, b; mov.u32 a, cells;"
      "  mov.u32 b, %%tid.x; mad.lo.u32 b, b, 4, a; st.shared.u32 [b], %0; bar.sync 0;"
      "  ld.shared.u32 %0, [cells+280]; }"
      : "+r"(value)
      :
      : "memory");
  return value;
}

__device__ __forceinline__ unsigned sum_on_stack(unsigned count) {
  unsigned long long mark, local, generic;
  asm volatile("stacksave.u64 %0;" : "=l"(mark));
  asm volatile("alloca.u64 %0, %2, 16; cvta.local.u64 %1, %0;"
               : "=l"(local), "=l"(generic)
               : "l"(4ull * count));
  volatile unsigned* cells = reinterpret_cast<unsigned*>(generic);
  for (unsigned i = 0; i < count; i++) cells[i] = twice(i);
  unsigned sum = local % 16;
  for (unsigned i = 0; i < count; i++) sum += cells[i];
  asm volatile("stackrestore.u64 %0;" ::"l"(mark) : "memory");
  return sum;
}

__global__ void look(Seen* everyone, unsigned rounds) {
  unsigned t = threadIdx.x;
  Seen& seen = everyone[t];
  seen.neighbour = exchange(t + 1);
  seen.other = exchange(t * t);
  asm("{ .const .u16 primes[] = {2, 3, 5, 7}; .global .f32 parts[3] = {0.5, 0f3E800000};"
      "  .reg .u64 a; mov.u64 a, primes; add.u64 a, a, %2; ld.const.u16 %0, [a];"
      "  ld.global.f32 %1, [parts+4]; }"
      : "=r"(seen.table), "=f"(seen.fraction)
      : "l"(t % 4 * 2ull));

  asm volatile("activemask.b32 %0;" : "=r"(seen.active));
  asm("{ .shared .b32 s; .local .b32 l; .reg .pred p; .reg .u64 a;"
      "  cvta.shared.u64 a, s; isspacep.shared p, a; selp.u32 %0, 1, 0, p;"
      "  isspacep.global p, a; @p or.b32 %0, %0, 2;"
      "  cvta.local.u64 a, l; isspacep.local p, a; @p or.b32 %0, %0, 4;"
      "  isspacep.shared p, a; @p or.b32 %0, %0, 8;"
      "  cvta.global.u64 a, squares; isspacep.global p, a; @p or.b32 %0, %0, 16; }"
      : "=&r"(seen.spaces));

  asm volatile(".local .align 8 .u32 pair[2]; st.local.v2.u32 [pair], {%0, 77};" ::"r"(t));
  asm volatile("{ .reg .u64 a; cvta.local.u64 a, pair; add.u64 a, a, %1; ld.u32 %0, [a]; }"
               : "=r"(seen.own)
               : "l"(t % 2 * 4ull));

  asm("{ .reg .u32 a; ld.global.u32 a, [squares+12]; ld.const.u32 %0, [cubes+8];"
      "  add.u32 %0, %0, a; }"
      : "=r"(seen.symbols));
  asm volatile(
      "{ .param .b32 x; .param .b64 factor; .param .b32 result;"
      "  st.param.f32 [x], %1; st.param.b64 [factor], %2;"
      "  call.uni (result), scale, (x, factor); ld.param.f32 %0, [result]; }"
      : "=f"(seen.scaled)
      : "f"(t + 0.5f), "l"(squares + t % 4));
  asm volatile(
      "{ .param .b32 x; .param .b32 result; st.param.b32 [x], %1;"
      "  shape: .callprototype (.param .b32 _) _ (.param .b32 _);"
      "  call (result), %2, (x), shape; ld.param.b32 %0, [result]; }"
      : "=r"(seen.indirect)
      : "r"(t), "l"(t % 2 ? twice : thrice));
  asm("{ cases: .branchtargets A, B, C; mov.u32 %0, 0; brx.idx %1, cases;"
      "  A: add.u32 %0, %0, 1; B: add.u32 %0, %0, 10; bra end; C: mov.u32 %0, 100; end: }"
      : "=&r"(seen.jumped)
      : "r"(t % 3));

  // Without stackrestore, this would overflow the stack.
  seen.stacked = 0;
  for (unsigned round = 0; round < rounds; round++) seen.stacked += sum_on_stack(t % 20 + 1);

  seen.stayed = 0;
  asm volatile("{ .reg .pred p; setp.gt.u32 p, %0, 40; @p ret; }" ::"r"(t) : "memory");
  seen.stayed = 1;
}

int main() {
  constexpr unsigned ROUNDS = 300, PRIMES[] = {2, 3, 5, 7}, JUMPED[] = {11, 10, 100};
  Buffer<Seen> output(THREADS);
  look<<<1, THREADS>>>(output.get(), ROUNDS);
  std::vector<Seen> everyone = output.read();
  for (unsigned t = 0; t < THREADS; t++) {
    const Seen& seen = everyone[t];
    EXPECT(seen.neighbour == 71 && seen.other == 4900);
    EXPECT(seen.table == PRIMES[t % 4] && seen.fraction == 0.25f);
    EXPECT_EQ(seen.active, t < 64 ? 0xFFFFFFFF : 0xFFFF);
    EXPECT_EQ(seen.spaces, 1 + 4 + 16);
    EXPECT_EQ(seen.own, t % 2 ? 77 : t);
    EXPECT_EQ(seen.symbols, 9 + 8);
    EXPECT_EQ(seen.scaled, (t + 0.5f) * (t % 4) * (t % 4));
    EXPECT_EQ(seen.indirect, t * (t % 2 ? 2 : 3));
    EXPECT_EQ(seen.jumped, JUMPED[t % 3]);
    EXPECT_EQ(seen.stacked, ROUNDS * (t % 20) * (t % 20 + 1));
    EXPECT_EQ(seen.stayed, t <= 40);
  }
  return check::verdict();
}
