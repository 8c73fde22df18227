// cp.async and mbarrier, alone and as a pipeline between producers and consumers.
#include "check.h"

constexpr unsigned THREADS = 96, ROUNDS = 6;

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

struct alignas(16) Copies {
  unsigned char whole[16], partial[16], ignored[8], word[4], untouched[4];
};

__global__ void copy(const unsigned char* source, Copies* results) {
  __shared__ Copies staged[THREADS];
  unsigned t = threadIdx.x;
  Copies& own = staged[t];
  memset(&own, 0xEE, sizeof own);
  const unsigned char* from = source + 16 * t;
  asm volatile(
      "{ .reg .pred odd; .reg .b64 policy; setp.ne.u32 odd, %3, 0;"
      "  createpolicy.fractional.L2::evict_last.b64 policy, 0.5;"
      "  cp.async.cg.shared.global.L2::128B [%0], [%1], 16;"
      "  cp.async.commit_group;"
      "  cp.async.ca.shared.global [%0+16], [%1], 16, %2;"
      "  cp.async.ca.shared.global [%0+32], [%1+8], 8, odd;"
      "  cp.async.ca.shared.global.L2::cache_hint [%0+40], [%1+4], 4, policy;"
      "  cp.async.commit_group; cp.async.wait_group 1; cp.async.wait_all; }" ::"r"(in_shared(&own)),
      "l"(from), "r"(t % 17), "r"(t % 2)
      : "memory");
  __syncthreads();
  results[THREADS - 1 - t] = staged[THREADS - 1 - t];
}

__device__ void wait_for_parity(unsigned long long* barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.test_wait.parity.shared.b64 done, [%0], %1;"
      "  @!done bra again; }" ::"r"(in_shared(barrier)),
      "r"(parity)
      : "memory");
}

// Every third thread produces, so threads of one warp wait for each other.
__global__ void pipeline(const unsigned* source, unsigned* sums) {
  __shared__ unsigned long long full, empty;
  __shared__ unsigned stage[THREADS / 3];
  unsigned t = threadIdx.x, sum = 0;
  if (t == 0) {
    asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(&full), "n"(THREADS / 3) : "memory");
    asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(&empty), "n"(THREADS / 3 * 2) : "memory");
  }
  __syncthreads();
  if (t % 3 == 0) {
    for (unsigned round = 0; round < ROUNDS; round++) {
      asm volatile(
          "cp.async.ca.shared.global [%0], [%1], 4; cp.async.mbarrier.arrive.noinc.b64 [%2];" ::"r"(
              in_shared(stage + t / 3)),
          "l"(source + round * THREADS + t / 3), "l"(&full)
          : "memory");
      wait_for_parity(&empty, round % 2);
    }
  } else {
    for (unsigned round = 0; round < ROUNDS; round++) {
      wait_for_parity(&full, round % 2);
      sum += stage[t * 7 % (THREADS / 3)];
      asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&empty) : "memory");
    }
  }
  sums[t] = sum;
}

__device__ bool has_ended(unsigned long long* barrier, unsigned long long state) {
  unsigned ended;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
               : "=r"(ended)
               : "l"(barrier), "l"(state)
               : "memory");
  return ended;
}

__global__ void count(unsigned* seen) {
  __shared__ unsigned long long barrier;
  unsigned long long first, second;
  asm volatile(
      "mbarrier.init.b64 [%2], 5; mbarrier.arrive.noComplete.b64 %0, [%2], 3;"
      "cp.async.mbarrier.arrive.b64 [%2]; mbarrier.arrive_drop.noComplete.b64 %0, [%2], 1;"
      "mbarrier.pending_count.b64 %1, %0;"
      : "=l"(first), "=r"(seen[0])
      : "l"(&barrier)
      : "memory");
  seen[1] = has_ended(&barrier, first);
  asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&barrier) : "memory");
  seen[2] = has_ended(&barrier, first);
  asm volatile("mbarrier.arrive.noComplete.b64 %0, [%2], 3; mbarrier.pending_count.b64 %1, %0;"
               : "=l"(second), "=r"(seen[3])
               : "l"(&barrier)
               : "memory");
  seen[4] = has_ended(&barrier, second);
  asm volatile("mbarrier.arrive_drop.b64 _, [%0];" ::"l"(&barrier) : "memory");
  seen[5] = has_ended(&barrier, second);
  asm volatile("mbarrier.inval.b64 [%0];" ::"l"(&barrier) : "memory");
}

int main() {
  std::vector<unsigned char> bytes(16 * THREADS);
  for (unsigned i = 0; i < bytes.size(); i++) bytes[i] = i % 199 + 1;
  Buffer<unsigned char> source(bytes);
  Buffer<Copies> output(THREADS);
  copy<<<1, THREADS>>>(source.get(), output.get());
  std::vector<Copies> copies = output.read();
  for (unsigned t = 0; t < THREADS; t++) {
    const unsigned char* from = &bytes[16 * t];
    for (unsigned i = 0; i < 16; i++) {
      EXPECT_EQ(copies[t].whole[i], from[i]);
      EXPECT_EQ(copies[t].partial[i], i < t % 17 ? from[i] : 0);
      EXPECT_EQ(copies[t].ignored[i % 8], t % 2 ? 0 : from[8 + i % 8]);
      EXPECT_EQ(copies[t].word[i % 4], from[4 + i % 4]);
      EXPECT_EQ(copies[t].untouched[i % 4], 0xEE);
    }
  }

  std::vector<unsigned> words(ROUNDS * THREADS);
  for (unsigned i = 0; i < words.size(); i++) words[i] = i * i;
  Buffer<unsigned> input(words), totals(THREADS), seen(6);
  pipeline<<<1, THREADS>>>(input.get(), totals.get());
  std::vector<unsigned> sums = totals.read();
  for (unsigned t = 0; t < THREADS; t++) {
    unsigned sum = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
      sum += words[round * THREADS + t * 7 % (THREADS / 3)];
    }
    EXPECT_EQ(sums[t], t % 3 ? sum : 0);
  }

  count<<<1, 1>>>(seen.get());
  EXPECT(seen.read() == std::vector<unsigned>{2, 0, 1, 4, 0, 1});
  return check::verdict();
}
