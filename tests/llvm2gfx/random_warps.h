// What the kernels of random_warps.py are made of. The program runs the one that it is told to.
#include <cuda_runtime.h>

#include <cstdio>
#include <map>
#include <string>

constexpr unsigned BLOCKS = 2, MAILBOXES = 4, MOST = 1024, FULL = ~0u;

struct Memory {
  unsigned out[BLOCKS * MOST], seeds[BLOCKS][MOST];
  unsigned lock, ticket, serving, totals[3];
  volatile unsigned visits[BLOCKS], mail[MAILBOXES][BLOCKS][MOST];
  unsigned slots[BLOCKS][3][2][MOST];
};

struct Thread {
  Memory* memory;
  unsigned b, t, size;
  unsigned phases[3];

  template <int Kind, class Meet>
  __device__ unsigned swap(unsigned v, unsigned partner, Meet meet) {
    unsigned* slots = memory->slots[b][Kind][phases[Kind] ^= 1];
    slots[t] = v;
    meet();
    return v + slots[partner % size];
  }
  __device__ unsigned swap_in_block(unsigned v, unsigned step) {
    return swap<0>(v, t + step, [] { asm volatile("barrier.sync 0;" ::: "memory"); });
  }
  __device__ unsigned swap_in_warp(unsigned v, unsigned flip) {
    return swap<1>(v, (t ^ flip) < size ? t ^ flip : t, [] { __syncwarp(); });
  }
  __device__ unsigned swap_in_pair(unsigned v) {
    unsigned id = 1 + t / 64;
    if (id == 16) id = 0;
    return swap<2>(v, t ^ 32, [=] { asm volatile("barrier.sync %0, 64;" ::"r"(id) : "memory"); });
  }
  __device__ unsigned count(unsigned v) { return v + __syncthreads_count(v & 1); }
  __device__ unsigned vote(unsigned v, unsigned bit) {
    return v + __ballot_sync(FULL, v & bit) % 1009;
  }
  __device__ unsigned shuffle(unsigned v, unsigned flip) {
    unsigned present = __ballot_sync(FULL, true), got = __shfl_xor_sync(FULL, v, flip);
    return present >> (t ^ flip) % 32 & 1 ? v + got : v;
  }
  __device__ unsigned in_groups(unsigned v, unsigned bit) {
    unsigned present = __ballot_sync(FULL, true), ones = __ballot_sync(FULL, v & bit);
    if (v & bit) return v + __shfl_sync(ones, v, __ffs(ones) - 1);
    return v + __shfl_sync(present & ~ones, v, __ffs(present & ~ones) - 1);
  }

  __device__ void add(int total, unsigned v) {
    __threadfence();
    *(volatile unsigned*)&memory->totals[total] += v;
    __threadfence();
  }
  __device__ unsigned spin_lock(unsigned v) {
    while (atomicCAS(&memory->lock, 0, 1)) continue;
    add(0, v);
    memory->visits[b] += 1;
    __threadfence();
    atomicExch(&memory->lock, 0);
    return v + 1;
  }
  __device__ unsigned flag_lock(unsigned v) {
    for (bool done = false; !done;) {
      if (atomicExch(&memory->lock, 1)) continue;
      add(0, v);
      atomicExch(&memory->lock, 0);
      done = true;
    }
    return v + 1;
  }
  __device__ unsigned ticket_lock(unsigned v) {
    unsigned mine = atomicAdd(&memory->ticket, 1);
    while (*(volatile unsigned*)&memory->serving != mine) continue;
    add(1, v);
    atomicAdd(&memory->serving, 1);
    return v + 1;
  }
  __device__ unsigned lock_free(unsigned v) {
    unsigned old = 0, seen;
    do {
      seen = old;
      old = atomicCAS(&memory->totals[2], seen, seen + v);
    } while (old != seen);
    return v + 1;
  }
  __device__ unsigned await_everyone(unsigned v) {
    while (memory->visits[b] < size) continue;
    return v;
  }
  __device__ unsigned send(unsigned v, int box) {
    memory->mail[box][b][t] = v + 1;
    return v;
  }
  __device__ unsigned receive(unsigned v, int box, unsigned block, unsigned thread) {
    while (!memory->mail[box][block][thread]) continue;
    return v + memory->mail[box][block][thread];
  }
};

struct Launch {
  void (*kernel)(Memory*, unsigned);
  dim3 shape;
};
std::map<std::string, Launch> launches;

#define KERNEL(name, width, height)                                 \
  __global__ void name(Memory*, unsigned);                          \
  Launch name##_launch = launches[#name] = {name, {width, height}}; \
  __global__ void name(Memory* memory, unsigned n)

#define START(thread)                                                                 \
  unsigned b = blockIdx.x, t = thread, lane = t % 32, size = blockDim.x * blockDim.y; \
  unsigned v = memory->seeds[b][t], *out = memory->out + b * size;                    \
  Thread me { memory, b, t, size }

int main(int count, char** names) {
  for (int i = 1; i < count; i++) {
    Memory* memory;
    if (cudaMallocManaged(&memory, sizeof(Memory)) || cudaMemset(memory, 0, sizeof(Memory)))
      return 1;
    if (cudaDeviceSynchronize()) return 1;
    for (unsigned b = 0; b < BLOCKS; b++)
      for (unsigned t = 0; t < MOST; t++) memory->seeds[b][t] = t * 37 + b;
    auto [kernel, shape] = launches.at(names[i]);
    kernel<<<BLOCKS, shape>>>(memory, 3);
    if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
    for (unsigned t = 0; t < BLOCKS * shape.x * shape.y; t++) printf("%u ", memory->out[t]);
    printf("%u\n", memory->totals[0] + memory->totals[1] + memory->totals[2]);
    fflush(stdout);
    cudaFree(memory);
  }
}
