// Matrix loads, which a warp makes together, among calls and loops that part it.
#include "check.h"

constexpr int THREADS = 128;

// A lane gets its own slot by way of the addresses that other lanes give.
__device__ unsigned reload(const unsigned* slots, int t) {
  unsigned v = slots[t];
#if __CUDA_ARCH__ >= 750
  unsigned row = __cvta_generic_to_shared(slots + (t & ~31) + t % 8 * 4);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(v) : "r"(row));
#endif
  return v;
}

__device__ unsigned step(unsigned v) { return 3 * v + __shfl_xor_sync(~0u, v, 5); }

// Two steps, which the early lanes take with the first and third calls.
__device__ unsigned two_steps(unsigned v, int is_early, int is_late) {
  if (is_early) v = step(v);
  if (is_late) v = step(v);
  return step(v);
}

__global__ void rows_choose(unsigned* out) {
  __shared__ __align__(16) unsigned even[THREADS], odd[THREADS];
  int t = threadIdx.y * 32 + threadIdx.x;
  even[t] = t;
  odd[t] = 1000 + t;
  __syncthreads();
  out[t] = threadIdx.y % 2 ? reload(odd, t) : 2 * reload(even, t);
}

__global__ void load_between_guards(const int* early, const int* late, unsigned* out) {
  __shared__ __align__(16) unsigned slots[THREADS];
  int t = threadIdx.x;
  slots[t] = t;
  __syncthreads();
  unsigned v = two_steps(t, early[t], late[t]);
  v += reload(slots, t) - t;
  out[t] = two_steps(v, late[t ^ 1], early[t ^ 1]);
}

__global__ void barrier_between_guards(const int* early, const int* late, unsigned* out) {
  int t = threadIdx.x;
  unsigned v = two_steps(t, early[t], late[t]);
  __syncthreads();
  out[t] = two_steps(v, late[t ^ 1], early[t ^ 1]);
}

__global__ void load_after_lock(int* lock, unsigned* out) {
  __shared__ __align__(16) unsigned slots[THREADS];
  int t = threadIdx.x;
  while (atomicCAS(lock, 0, 1)) continue;
  slots[t] = t;
  atomicExch(lock, 0);
  __syncwarp();
  if (t % 3) {
    while (atomicCAS(lock, 0, 1)) continue;
    atomicExch(lock, 0);
  }
  out[t] = reload(slots, t);
}

std::vector<unsigned> after(int steps) {
  std::vector<unsigned> now(THREADS), next(THREADS);
  for (int t = 0; t < THREADS; t++) now[t] = t;
  for (; steps--; now = next)
    for (int t = 0; t < THREADS; t++) next[t] = 3 * now[t] + now[t ^ 5];
  return now;
}

int main() {
  Buffer<unsigned> out(THREADS);
  rows_choose<<<1, dim3(32, THREADS / 32)>>>(out.get());
  std::vector<unsigned> chosen = out.read();
  for (int t = 0; t < THREADS; t++) EXPECT_EQ(chosen[t], t / 32 % 2 ? 1000 + t : 2 * t);

  // Warps 0 and 2 agree, and the other two part.
  std::vector<int> is_early(THREADS), is_late(THREADS);
  for (int t = 0; t < THREADS; t++) {
    is_early[t] = t / 32 % 2 ? t % 3 == 0 : t / 64;
    is_late[t] = !is_early[t];
  }
  Buffer<int> early(is_early), late(is_late), lock(std::vector<int>(1));
  load_between_guards<<<1, THREADS>>>(early.get(), late.get(), out.get());
  EXPECT(out.read() == after(4));
  load_after_lock<<<1, THREADS>>>(lock.get(), out.get());
  EXPECT(out.read() == after(0));
  barrier_between_guards<<<1, THREADS>>>(early.get(), late.get(), out.get());
  EXPECT(out.read() == after(4));
  return check::verdict();
}
