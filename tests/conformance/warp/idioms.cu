// The ways in which real programs make threads, warps and blocks wait for each other.
#include <cassert>

#include "check.h"

constexpr int BLOCKS = 4, THREADS = 96, ALL = BLOCKS * THREADS;
constexpr unsigned FULL = ~0u;

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ int block_sum(int value) {
  __shared__ int sums[32];
  for (int d = 16; d; d /= 2) value += __shfl_xor_sync(FULL, value, d);
  __syncthreads();
  sums[threadIdx.x / 32] = value;
  __syncthreads();
  return sums[0] + sums[1] + sums[2];
}

__global__ void last_block_adds(volatile int* state, int* out) {
  __shared__ bool is_last;
  int sum = block_sum(own_index());
  if (threadIdx.x == 0) {
    state[1 + blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc((unsigned*)state, BLOCKS) == BLOCKS - 1;
  }
  __syncthreads();
  if (is_last) *out = block_sum(threadIdx.x < BLOCKS ? state[1 + threadIdx.x] : 0);
}

// The first warp polls the sums of earlier blocks.
__global__ void look_back(volatile int* state, int* out) {
  __shared__ int tile, prefix;
  if (threadIdx.x == 0) tile = atomicAdd((int*)state, 1);
  __syncthreads();
  int sum = block_sum(tile * THREADS + threadIdx.x);
  if (threadIdx.x < 32) {
    if (threadIdx.x == 0) state[1 + tile] = sum;
    int earlier;
    do earlier = threadIdx.x < tile ? state[1 + threadIdx.x] : -1;
    while (__any_sync(FULL, earlier == 0));
    earlier = __reduce_add_sync(FULL, max(earlier, 0));
    if (threadIdx.x == 0) prefix = earlier;
  }
  __syncthreads();
  out[tile * THREADS + threadIdx.x] = prefix;
}

// Blocks update the same values one after another, as in a split-K matrix product.
__global__ void semaphore(volatile int* state, volatile int* out) {
  __shared__ int turn;
  if (threadIdx.x == 0) turn = atomicAdd((int*)state, 1);
  __syncthreads();
  for (int seen = -1; __syncthreads_and(seen != turn);)
    if (threadIdx.x == 0) seen = state[1];
  out[threadIdx.x] = (turn ? out[threadIdx.x] * 3 : threadIdx.x) + turn;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) state[1] = turn + 1;
}

__global__ void aggregated_histogram(int* counts, int* out) {
  int key = own_index() % 5, lane = threadIdx.x % 32;
  if (key == 4) return;
  unsigned peers = __match_any_sync(__activemask(), key), leader = __ffs(peers) - 1;
  int first;
  if (lane == leader) first = atomicAdd(counts + key, __popc(peers));
  int place = __shfl_sync(peers, first, leader) + __popc(peers & ((1u << lane) - 1));
  out[place * 5 + key] = key;
}

// A slot's value comes after its key, so a reader may have to wait for it.
__global__ void hash_table(int* keys, volatile int* out) {
  int key = 1 + own_index() % 11;
  for (int slot = key * 7 % 4;; slot = (slot + 1) % 16) {
    int old = atomicCAS(keys + slot, 0, key);
    volatile int* value = keys + 16 + slot;
    if (old == key) {
      while (!*value) continue;
      out[own_index()] = *value;
      return;
    }
    if (old == 0) {
      *value = out[own_index()] = key * key;
      return;
    }
  }
}

// Odd lanes feed even ones through a queue of two places, in a kernel whose loop has no end.
__global__ void queue(int*, int* out) {
  __shared__ volatile int places[THREADS], written[THREADS / 2], taken[THREADS / 2];
  int pair = threadIdx.x / 2, sum = 0;
  written[pair] = taken[pair] = 0;
  __syncthreads();
  for (int i = 0;; i++) {
    switch (i == 9 ? 2 : threadIdx.x % 2) {
      case 1:
        while (i - taken[pair] == 2) continue;
        places[2 * pair + i % 2] = i * pair;
        __threadfence_block();
        written[pair] = i + 1;
        break;
      case 0:
        while (written[pair] == i) continue;
        assert(written[pair] - i <= 2);
        sum += places[2 * pair + i % 2];
        __threadfence_block();
        taken[pair] = i + 1;
        break;
      default:
        out[own_index()] = sum;
        asm volatile("exit;");
    }
  }
}

// After a lock, lanes read one address at different times, and then poll it.
__global__ void count_then_wait(volatile int* state, int* out) {
  volatile int* count = state + 8 + blockIdx.x;
  while (atomicCAS((int*)state, 0, 1)) continue;
  __threadfence();
  int place = *count;
  *count = place + 1;
  __threadfence();
  atomicExch((int*)state, 0);
  while (*count < THREADS) continue;
  __syncthreads();
  int seen = place % 2 ? __ballot_sync(FULL, true) : __ballot_sync(FULL, place < THREADS);
  out[blockIdx.x * THREADS + place] = seen;
}

// The first shuffle of the lower half pairs with the only one of the upper half.
__global__ void lagging_lanes(int*, int* out) {
  int lane = threadIdx.x % 32, first = 0;
  if (lane < 16) first = __shfl_xor_sync(FULL, 100 + lane, 16);
  out[own_index()] = first + __shfl_sync(FULL, lane, 3);
}

__device__ int read_first(volatile int* state) { return state[0]; }
__device__ int read_second(volatile int* state) { return state[1]; }
__device__ int (*readers[])(volatile int*) = {read_first, read_second};

// The read that a loop waits on is behind a pointer.
__global__ void polls_in_call(int* state, int* out) {
  int seen = 5;
  if (threadIdx.x == 0)
    while (!(seen = readers[state[2]](state))) continue;
  out[own_index()] = seen;
  if (threadIdx.x == 1) atomicExch(state, 5);
}

// Lanes resume in either arm, so scheduling gives the outer loop several ways in.
__global__ void lock_in_each_arm(int* state, int* out) {
  unsigned value = own_index();
  for (int turn = 0; turn < threadIdx.x % 4; turn++) {
    if (value & 4) {
      while (atomicCAS(state, 0, 1)) continue;
      value = value * 3 + 1;
      atomicExch(state, 0);
    } else {
      while (atomicExch(state + 1, 1)) continue;
      value = value * 5 + 2;
      atomicAnd(state + 1, 0);
    }
  }
  out[own_index()] = value;
}

// A loop with three ways in, two of them from one branch.
__global__ void tangle(int* state, int* out) {
  unsigned a = own_index(), b = 1, turns = state[0] + 6;
  if (a % 3 == 1) goto second;
  if (a % 3 == 2) goto third;
first:
  a = a * 5 + atomicAdd(state + 1, 0);
  if (a & 4) goto third;
second:
  b += a + atomicAdd(state + 2, 0);
  if (a & 8) goto next;
third:
  b ^= a + atomicOr(state + 3, 0);
next:
  if (--turns) goto first;
  out[own_index()] = b;
}

unsigned untangled(unsigned a) {
  unsigned b = 1;
  for (int turn = 0, start = a % 3; turn < 6; turn++, start = 0) {
    if (start == 0) start = (a *= 5) & 4 ? 2 : 1;
    if (start == 1) b += a;
    if (start == 2 || !(a & 8)) b ^= a;
  }
  return b;
}

template <class Kernel>
std::vector<int> run(Kernel kernel) {
  Buffer<int> state(std::vector<int>(32)), out(ALL);
  kernel<<<BLOCKS, THREADS>>>(state.get(), out.get());
  return out.read();
}

int main() {
  auto sum_below = [](int n) { return n * (n - 1) / 2; };
  EXPECT_EQ(run(last_block_adds)[0], sum_below(ALL));
  auto got = run(look_back);
  for (int i = 0; i < ALL; i++) EXPECT_EQ(got[i], sum_below(i / THREADS * THREADS));
  got = run(semaphore);
  for (int i = 0; i < THREADS; i++) EXPECT_EQ(got[i], ((i * 3 + 1) * 3 + 2) * 3 + 3);
  got = run(aggregated_histogram);
  for (int i = 0; i < ALL; i++) EXPECT(i % 5 == 4 || got[i] == i % 5);
  got = run(hash_table);
  for (int i = 0; i < ALL; i++) EXPECT_EQ(got[i], (1 + i % 11) * (1 + i % 11));
  got = run(queue);
  for (int i = 0; i < ALL; i++) EXPECT_EQ(got[i], i % 2 ? 0 : sum_below(9) * (i % THREADS / 2));
  got = run(count_then_wait);
  for (int i = 0; i < ALL; i++) EXPECT_EQ(got[i], -1);
  got = run(lagging_lanes);
  for (int i = 0; i < ALL; i++) EXPECT_EQ(got[i], i % 32 < 16 ? i % 32 + 16 + 3 : 103);
  EXPECT(run(polls_in_call) == std::vector<int>(ALL, 5));
  got = run(lock_in_each_arm);
  for (int i = 0; i < ALL; i++) {
    int value = i;
    for (int turn = 0; turn < i % 4; turn++) value = value & 4 ? value * 3 + 1 : value * 5 + 2;
    EXPECT_EQ(got[i], value);
  }
  got = run(tangle);
  for (int i = 0; i < ALL; i++) EXPECT_EQ((unsigned)got[i], untangled(i));
  return check::verdict();
}
