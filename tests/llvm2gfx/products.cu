// Runs the kernels that chosen.h lists. Each warp adds `steps` products to a 16 by 16 tile.
// The first argument is a file with the Lanes for each kernel, and the second takes them after it.
#include <cstdio>
#include <cstring>

constexpr int WARPS = 5, STEPS = 4;

struct Lane {
  unsigned a[STEPS][4], b[STEPS][4], sums[8], steps, kept;
};

#define PRODUCT(Name, form)                                                             \
  struct Name {                                                                         \
    static __device__ void add(unsigned* d, const unsigned* a, const unsigned* b) {     \
      asm volatile("mma.sync.aligned." form                                             \
                   " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "                           \
                   "{%0,%1,%2,%3};"                                                     \
                   : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                     \
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1])); \
    }                                                                                   \
  };

PRODUCT(f16, "m16n8k16.row.col.f32.f16.f16.f32")
PRODUCT(bf16, "m16n8k16.row.col.f32.bf16.bf16.f32")
PRODUCT(tf32, "m16n8k8.row.col.f32.tf32.tf32.f32")
PRODUCT(s8_s8, "m16n8k32.row.col.s32.s8.s8.s32")
PRODUCT(s8_u8, "m16n8k32.row.col.s32.s8.u8.s32")
PRODUCT(u8_s8, "m16n8k32.row.col.s32.u8.s8.s32")
PRODUCT(u8_u8, "m16n8k32.row.col.s32.u8.u8.s32")
PRODUCT(s4_u4, "m16n8k64.row.col.s32.s4.u4.s32")
PRODUCT(u4_s4, "m16n8k64.row.col.s32.u4.s4.s32")
PRODUCT(b1_xor, "m16n8k256.row.col.s32.b1.b1.s32.xor.popc")

struct f16_f16 {
  static __device__ void add(unsigned* d, const unsigned* a, const unsigned* b) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, "
        "{%0,%1};"
        : "+r"(d[0]), "+r"(d[1])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
};

struct f64 {
  static __device__ void add(unsigned* words, const unsigned* a_words, const unsigned* b_words) {
    double d[2], a, b;
    memcpy(d, words, sizeof d), memcpy(&a, a_words, sizeof a), memcpy(&b, b_words, sizeof b);
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(d[0]), "+d"(d[1])
                 : "d"(a), "d"(b));
    memcpy(words, d, sizeof d);
  }
};

// A lane's sums, in registers.
template <class Type>
struct Tile {
  Lane& lane;
  unsigned sums[8];

  __device__ Tile(Lane* lanes) : lane(lanes[threadIdx.x]) {
    for (int i = 0; i < 8; i++) sums[i] = lane.sums[i];
  }
  __device__ ~Tile() {
    for (int i = 0; i < 8; i++) lane.sums[i] = sums[i];
  }
  __device__ void add(int step, int half) {
    Type::add(sums + 4 * half, lane.a[step], lane.b[step] + 2 * half);
  }
  __device__ void add(int step) { add(step, 0), add(step, 1); }
  __device__ void add_all(int steps) {
#pragma unroll 1
    for (int step = 0; step < steps; step++) add(step);
  }
};

template <class Type>
__global__ void loop(Lane* lanes, int steps) {
  Tile<Type>(lanes).add_all(steps);
}

template <class Type>
__global__ void unpaired(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  for (int half = 0; half < 2; half++)
    for (int step = 0; step < steps; step++) tile.add(step, half);
}

template <class Type>
__global__ void chained(Lane* lanes, int) {
  Tile<Type> tile(lanes);
  const Lane own = tile.lane;
  for (int half = 0; half < 2; half++)
    for (int step = 0; step < STEPS; step++)
      Type::add(tile.sums + 4 * half, own.a[step], own.b[step] + 2 * half);
}

// The odd steps go to another tile, so that two are multiplied at once.
template <class Type>
__global__ void two_tiles(Lane* lanes, int) {
  Tile<Type> tile(lanes);
  const Lane own = tile.lane;
  unsigned odd[8] = {};
  for (int step = 0; step < STEPS; step++)
    for (int half = 0; half < 2; half++)
      Type::add((step % 2 ? odd : tile.sums) + 4 * half, own.a[step], own.b[step] + 2 * half);
  for (int i = 0; i < 8; i++)
    tile.sums[i] = __float_as_uint(__uint_as_float(tile.sums[i]) + __uint_as_float(odd[i]));
}

// Arithmetic takes each result before the next product. The last step's C comes from that.
template <class Type>
__global__ void consumed(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  const Lane own = tile.lane;
  for (int half = 0; half < 2; half++)
    for (int step = 0; step < STEPS - 1; step++) {
      unsigned d[4] = {}, *sums = tile.sums + 4 * half;
      Type::add(d, own.a[step], own.b[step] + 2 * half);
      for (int i = 0; i < 4; i++)
        sums[i] = __float_as_uint(__uint_as_float(sums[i]) + __uint_as_float(d[i]) * (steps - 3));
    }
  tile.add(STEPS - 1);
}

template <class Type>
__global__ void nested(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
#pragma unroll 1
  for (int outer = 0; outer < steps; outer += 2) {
#pragma unroll 1
    for (int step = 0; step < 2; step++) tile.add(outer + step);
    __syncthreads();
  }
}

// Some lanes look at their sums in each turn, and some change them.
template <class Type>
__global__ void touched(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  for (int step = 0; step < steps; step++) {
    if (threadIdx.x % 3 == 0) atomicExch(&tile.lane.sums[1], tile.sums[1]);
    tile.add(step);
    if (threadIdx.x % 5 == 0) tile.sums[6] = atomicExch(&tile.lane.sums[0], tile.sums[6]);
    if (threadIdx.x % 5 == 0) tile.sums[6] = atomicExch(&tile.lane.sums[0], 0);
  }
}

template <class Type>
__global__ void ragged(Lane* lanes, int) {
  Tile<Type>(lanes).add_all(lanes[threadIdx.x].steps);
}

// Warps join in for some turns of a loop that all of them run.
template <class Type>
__global__ void idle(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  unsigned kept = tile.lane.kept, own_steps = tile.lane.steps;
  for (int step = 0; step < steps; step++) {
    if (step < own_steps)
      tile.add(step);
    else
      kept = ~kept;
    __syncthreads();
  }
  tile.lane.kept = (steps - own_steps) % 2 ? ~kept : kept;
}

template <class Type>
__global__ void exited(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  for (int step = 0; step < steps; step++) {
    if (step == tile.lane.steps) return;
    tile.add(step);
  }
}

// The test that ends the loop is the same for every warp, but they come to it in different turns.
template <class Type>
__global__ void broken(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  int own_steps = tile.lane.steps;
  if (!own_steps) return;
  for (int step = 0;; step++) {
    tile.add(step);
    if (step + 1 == own_steps) {
      atomicAdd(&tile.lane.kept, 0);
      if (step < steps) break;
    }
    atomicOr(&tile.lane.kept, 0);
  }
}

// A branch with nothing in it but a product, which LLVM might not bother to jump over.
template <class Type>
__global__ void bare(Lane* lanes, int steps) {
  Tile<Type> tile(lanes);
  const unsigned zeros[4] = {}, nans[4] = {~0u, ~0u, ~0u, ~0u};
  unsigned own_steps = tile.lane.steps;
  tile.add_all(steps);
  if (own_steps > STEPS) Type::add(tile.sums, nans, nans), Type::add(tile.sums + 4, nans, nans);
  Type::add(tile.sums, zeros, zeros), Type::add(tile.sums + 4, zeros, zeros);
}

__device__ int lock;

// A lock lets the lanes through one at a time.
template <class Type>
__global__ void scheduled(Lane* lanes, int) {
  Tile<Type> tile(lanes);
  for (int step = 0; step < tile.lane.steps; step++) {
    if (threadIdx.x % 8 == 0) {
      while (atomicCAS(&lock, 0, 1)) continue;
      atomicExch(&lock, 0);
    }
    tile.add(step);
  }
}

template <class Type>
__device__ __noinline__ void recurse(Lane* lanes, int steps) {
  if (!steps) return;
  recurse<Type>(lanes, steps - 1);
  Tile<Type>(lanes).add(steps - 1);
}

template <class Type>
__global__ void called(Lane* lanes, int) {
  recurse<Type>(lanes, lanes[threadIdx.x].steps);
}

void (*const KERNELS[])(Lane*, int) = {
#include "chosen.h"
};

int main(int, char** argv) {
  Lane* lanes;
  cudaMallocManaged(&lanes, WARPS * 32 * sizeof(Lane));
  FILE *input = fopen(argv[1], "rb"), *output = fopen(argv[2], "wb");
  for (auto kernel : KERNELS) {
    if (fread(lanes, sizeof(Lane), WARPS * 32, input) != WARPS * 32) return 1;
    kernel<<<1, WARPS * 32>>>(lanes, STEPS);
    if (cudaDeviceSynchronize()) return 2;
    fwrite(lanes, sizeof(Lane), WARPS * 32, output);
  }
}
