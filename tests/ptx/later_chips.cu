// Instructions of sm_90 in a launch without clusters, and hints, which must change no value.
#include "check.h"

constexpr unsigned THREADS = 64, BLOCKS = 2;

struct Seen {
  unsigned leader, elected, mapped, rank, cluster, clusters, inner, size, is_explicit, kept;
  unsigned early, late;
};

__device__ unsigned try_wait(unsigned barrier, unsigned parity) {
  unsigned ended;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 p, [%1], %2, 100;"
      "  selp.u32 %0, 1, 0, p; }"
      : "=r"(ended)
      : "r"(barrier), "r"(parity)
      : "memory");
  return ended;
}

__global__ void look(Seen* everyone, unsigned* lines) {
  __shared__ unsigned cells[THREADS];
  __shared__ unsigned long long barriers[THREADS];
  unsigned t = threadIdx.x;
  Seen& seen = everyone[blockIdx.x * THREADS + t];
  asm volatile("{ .reg .pred p; elect.sync %0|p, %2; selp.u32 %1, 1, 0, p; }"
               : "=r"(seen.leader), "=r"(seen.elected)
               : "r"(0x11111111u << t % 4));

  cells[t] = 3 * t;
  asm volatile("{ .reg .u64 a; mapa.u64 a, %2, 0; ld.u32 %0, [a]; getctarank.u64 %1, a; }"
               : "=r"(seen.mapped), "=r"(seen.rank)
               : "l"(cells + t)
               : "memory");
  asm("mov.u32 %0, %%clusterid.x; mov.u32 %1, %%nclusterid.x; mov.u32 %2, %%cluster_ctarank;"
      "mov.u32 %3, %%cluster_nctaid.y;"
      "{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %4, 1, 0, p; }"
      : "=r"(seen.cluster), "=r"(seen.clusters), "=r"(seen.inner), "=r"(seen.size),
        "=r"(seen.is_explicit));

  asm volatile(
      "{ .reg .b64 policy; griddepcontrol.wait; setmaxnreg.dec.sync.aligned.u32 64;"
      "  prefetch.global.L2 [%1]; prefetchu.L1 [%1]; pmevent 1; discard.global.L2 [%1+128], 128;"
      "  createpolicy.range.L2::evict_last.b64 policy, [%1], 128, 256;"
      "  applypriority.global.L2::evict_normal [%1], 128; membar.gl; fence.proxy.alias;"
      "  ld.global.L2::cache_hint.u32 %0, [%1], policy; griddepcontrol.launch_dependents; }"
      : "=r"(seen.kept)
      : "l"(lines));

  // The phase ends only when the bytes have come too, some of them before they are expected.
  unsigned barrier = __cvta_generic_to_shared(barriers + t);
  asm volatile(
      "mbarrier.init.shared.b64 [%0], 3; fence.mbarrier_init.release.cluster; fence.proxy.async;"
      "mbarrier.complete_tx.shared.b64 [%0], 16; mbarrier.arrive.shared.b64 _, [%0], 2;"
      "mbarrier.expect_tx.shared.b64 [%0], 8; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 40;" ::
          "r"(barrier)
      : "memory");
  seen.early = try_wait(barrier, 0);
  asm volatile("mbarrier.complete_tx.shared.b64 [%0], 32;" ::"r"(barrier) : "memory");
  seen.late = try_wait(barrier, 0) + 2 * try_wait(barrier, 1);
}

int main() {
  Buffer<Seen> output(BLOCKS * THREADS);
  Buffer<unsigned> lines(std::vector<unsigned>(64, 1234));
  look<<<BLOCKS, THREADS>>>(output.get(), lines.get());
  std::vector<Seen> everyone = output.read();
  for (unsigned i = 0; i < everyone.size(); i++) {
    const Seen& seen = everyone[i];
    unsigned t = i % THREADS;
    EXPECT(seen.leader == t % 4 && seen.elected == (t % 32 < 4));
    EXPECT(seen.mapped == 3 * t && seen.rank == 0);
    EXPECT(seen.cluster == i / THREADS && seen.clusters == BLOCKS);
    EXPECT(seen.inner == 0 && seen.size == 1 && !seen.is_explicit);
    EXPECT_EQ(seen.kept, 1234);
    EXPECT(seen.early == 0 && seen.late == 1);
  }
  return check::verdict();
}
