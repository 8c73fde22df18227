// Special registers, barriers and exit, in a block of three and a half warps.
#include "check.h"

constexpr unsigned THREADS = 112, BLOCKS = 3, STAYING = 96;

#define READ(name, target) asm volatile("mov.u32 %0, %%" name ";" : "=r"(target))

struct Seen {
  unsigned lane, below, up_to, own, from, above, y, width, block, blocks, dynamic, total;
  unsigned short narrow_x;
  bool ids_in_range, clocks_advance;
  unsigned neighbour, count, all, any, finished;
};

__global__ void look(Seen* everyone) {
  __shared__ unsigned exchange[THREADS];
  unsigned t = threadIdx.y * blockDim.x + threadIdx.x;
  Seen& seen = everyone[blockIdx.y * THREADS + t];
  READ("laneid", seen.lane);
  READ("lanemask_lt", seen.below);
  READ("lanemask_le", seen.up_to);
  READ("lanemask_eq", seen.own);
  READ("lanemask_ge", seen.from);
  READ("lanemask_gt", seen.above);
  READ("tid.y", seen.y);
  READ("ntid.x", seen.width);
  READ("ctaid.y", seen.block);
  READ("nctaid.y", seen.blocks);
  READ("dynamic_smem_size", seen.dynamic);
  READ("total_smem_size", seen.total);
  asm("mov.u16 %0, %%tid.x;" : "=h"(seen.narrow_x));

  unsigned sm, sms, warp, warps;
  READ("smid", sm);
  READ("nsmid", sms);
  READ("warpid", warp);
  READ("nwarpid", warps);
  seen.ids_in_range = sm < sms && warp < warps;

  unsigned long long clock[2], timer[2];
  asm volatile("mov.u64 %0, %%clock64; mov.u64 %1, %%globaltimer;"
               : "=l"(clock[0]), "=l"(timer[0]));
  exchange[t] = t * t;
  asm volatile("fence.acq_rel.cta; bar.sync 0; nanosleep.u32 20;" ::: "memory");
  seen.neighbour = exchange[THREADS - 1 - t];
  asm volatile("mov.u64 %0, %%clock64; mov.u64 %1, %%globaltimer;"
               : "=l"(clock[1]), "=l"(timer[1]));
  unsigned clock_lo, timer_lo;
  READ("clock", clock_lo);
  READ("globaltimer_lo", timer_lo);
  seen.clocks_advance = clock[1] >= clock[0] && timer[1] >= timer[0] &&
                        int(clock_lo - unsigned(clock[1])) >= 0 &&
                        int(timer_lo - unsigned(timer[1])) >= 0;

  asm volatile(
      "{ .reg .pred p, q; setp.lt.u32 p, %3, 50;"
      "  bar.red.popc.u32 %0, 0, !p;"
      "  barrier.red.and.pred q, 0, p; selp.u32 %1, 1, 0, q;"
      "  barrier.cta.red.or.aligned.pred q, 0, p; selp.u32 %2, 1, 0, q; }"
      : "=r"(seen.count), "=r"(seen.all), "=r"(seen.any)
      : "r"(t));

  seen.finished = 0;
  asm volatile("{ .reg .pred p; setp.ge.u32 p, %0, %1; @p exit; }" ::"r"(t), "n"(STAYING)
               : "memory");
  seen.finished = 1;
}

int main() {
  Buffer<Seen> output(BLOCKS * THREADS);
  look<<<dim3(1, BLOCKS), dim3(14, 8), 256>>>(output.get());
  std::vector<Seen> everyone = output.read();
  for (unsigned i = 0; i < everyone.size(); i++) {
    const Seen& seen = everyone[i];
    unsigned t = i % THREADS, own = 1u << t % 32, other = THREADS - 1 - t;
    EXPECT_EQ(seen.lane, t % 32);
    EXPECT(seen.own == own && seen.below == own - 1 && seen.up_to == 2 * own - 1);
    EXPECT(seen.from == ~seen.below && seen.above == ~seen.up_to);
    EXPECT(seen.narrow_x == t % 14 && seen.y == t / 14 && seen.width == 14);
    EXPECT(seen.block == i / THREADS && seen.blocks == BLOCKS);
    EXPECT_EQ(seen.dynamic, 256);
    EXPECT(seen.total >= 256 + THREADS * sizeof(unsigned));
    EXPECT(seen.ids_in_range);
    EXPECT(seen.clocks_advance);
    EXPECT_EQ(seen.neighbour, other * other);
    EXPECT_EQ(seen.count, THREADS - 50);
    EXPECT(!seen.all && seen.any);
    EXPECT_EQ(seen.finished, t < STAYING);
  }
  return check::verdict();
}
