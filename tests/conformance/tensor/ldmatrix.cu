// Products of factors that `ldmatrix` loads, in many ways that all give the same sums.
#include <cuda_fp16.h>

#include "check.h"

// An odd number of warps leaves half of a 64-lane wave idle.
constexpr int WARPS = 3, STEPS = 3, BLOCKS = 8, ALL = 0xFF;

// A is the 8 by 8 blocks 0 to 3, and B is 4 to 7. Lines go first, and then k.
__host__ __device__ int element(int warp, int step, int block, int line, int k) {
  return ((((warp * STEPS + step) * BLOCKS + block) * 64 + line * 8 + k) * 2654435761u >> 20) % 9 -
         4;
}

struct Row {
  __align__(16) half halves[8];
};
__shared__ Row rows[WARPS][STEPS][8 * BLOCKS];

__device__ int lock;

struct Factors {
  unsigned blocks[BLOCKS];
};

// TURNED has a bit for each block that is transposed in memory.
template <int TURNED>
struct Warp {
  int thread = threadIdx.x + blockDim.x * threadIdx.y, lane = thread % 32, warp = thread / 32;
  float sums[8] = {};
  float* out;

  __device__ Warp(float* out) : out(out) {
    for (int step = 0; step < STEPS; step++) fill(warp, step, ALL, step);
    __syncthreads();
  }
  __device__ ~Warp() {
    for (int i = 0; i < 8; i++) out[8 * thread + i] = sums[i];
  }

  __device__ Row& row(int owner, int step, int block, int number) {
    return rows[owner][step][8 * block + (number * 5 + owner) % 8];
  }

  // Gives some blocks of one step the values of any.
  __device__ void fill(int owner, int step, int blocks, int source) {
#pragma unroll 1
    for (int i = lane; i < 64 * BLOCKS; i += 32) {
      int block = i / 64, line = i / 8 % 8, k = i % 8, is_turned = TURNED >> block & 1;
      if (blocks >> block & 1)
        row(owner, step, block, is_turned ? k : line).halves[is_turned ? line : k] =
            element(owner, source, block, line, k);
    }
  }

  template <int FIRST, int... REST>
  __device__ void load(Factors& f, int step) {
    constexpr int COUNT = 1 + sizeof...(REST), CHOSEN[4] = {FIRST, REST...};
    constexpr int PACKED = CHOSEN[0] | CHOSEN[1] << 4 | CHOSEN[2] << 8 | CHOSEN[3] << 12;
    unsigned at = __cvta_generic_to_shared(&row(warp, step, PACKED >> lane / 8 * 4 & 7, lane % 8));
    at += lane < 8 * COUNT ? 0 : 0x7F0000;  // which nothing may read
    unsigned r[4];
#define LOAD(form, registers)                                                        \
  asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " registers ", [%4];" \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])                      \
               : "r"(at)                                                             \
               : "memory")
#define LOAD_EITHER(count, registers)                  \
  if constexpr (COUNT == count && TURNED >> FIRST & 1) \
    LOAD("x" #count ".trans", registers);              \
  else if constexpr (COUNT == count)                   \
  LOAD("x" #count, registers)
    LOAD_EITHER(1, "{%0}");
    LOAD_EITHER(2, "{%0,%1}");
    LOAD_EITHER(4, "{%0,%1,%2,%3}");
#pragma unroll
    for (int i = 0; i < COUNT; i++) f.blocks[PACKED >> 4 * i & 7] = r[i];
  }

  __device__ Factors load_all(int step) {
    Factors f;
    load<0, 1, 2, 3>(f, step), load<4, 6, 5, 7>(f, step);
    return f;
  }

  __device__ void add(const Factors& f, int side) {
    float* d = sums + 4 * side;
    const unsigned* r = f.blocks;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
        "{%8,%9}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]), "r"(r[4 + side]), "r"(r[6 + side]));
  }
  __device__ void add(const Factors& f) { add(f, 0), add(f, 1); }
};

#define KERNEL(name)    \
  template <int TURNED> \
  __global__ void name(float* out, int steps)
#define EACH_STEP _Pragma("unroll 1") for (int step = 0; step < steps; step++)

KERNEL(looped) {
  Warp<TURNED> w(out);
  EACH_STEP w.add(w.load_all(step));
}

KERNEL(unrolled) {
  Warp<TURNED> w(out);
#pragma unroll
  for (int step = STEPS - 1; step >= 0; step--) w.add(w.load_all(step));
}

// The blocks of one product come from loads of every size.
KERNEL(in_parts) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    w.template load<3>(f, step), w.template load<0>(f, step), w.template load<2, 1>(f, step);
    w.template load<4, 6>(f, step), w.template load<5, 7>(f, step);
    w.add(f);
  }
}

KERNEL(unpaired) {
  Warp<TURNED> w(out);
  EACH_STEP w.add(w.load_all(step), 0);
  EACH_STEP w.add(w.load_all(step), 1);
}

// Each warp takes the steps in its own order, and the second half of k is a step ahead.
KERNEL(staggered) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    int own = (step + w.warp) % STEPS, next = (own + 1) % STEPS;
    w.template load<0, 1, 2, 3>(f, w.lane < 16 ? own : next);
    w.template load<4, 5, 6, 7>(f, w.lane < 16 ? own : next);
    w.add(f);
  }
}

// The next step's factors are loaded before this one's are used.
KERNEL(prefetched) {
  Warp<TURNED> w(out);
  Factors f = w.load_all(0);
  EACH_STEP {
    Factors next = w.load_all((step + 1) % STEPS);
    w.add(f);
    f = next;
  }
}

// Lanes choose between two loads, each of which has wrong rows of A for the other lanes.
KERNEL(chosen) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f = w.load_all(step), odd;
    int wrong = (step + 1) % STEPS;
    w.template load<0, 1, 2, 3>(f, w.lane % 2 ? wrong : step);
    w.template load<0, 1, 2, 3>(odd, w.lane % 2 ? step : wrong);
    if (w.lane / 4 % 2) {
      atomicOr(&lock, 0);
      for (int i = 0; i < 4; i++) f.blocks[i] = odd.blocks[i];
    }
    w.add(f);
  }
}

// Memory changes between the two loads of B, and again before the product.
KERNEL(overwritten) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    w.template load<0, 1, 2, 3>(f, step), w.template load<4, 6>(f, step);
    __syncwarp();
    w.row(w.warp, step, 4 + w.lane / 8 % 2 * 2, w.lane % 8).halves[w.lane / 16] = 99;
    __syncwarp();
    w.template load<5, 7>(f, step);
    __syncwarp();
    w.row(w.warp, step, w.lane / 8 * 2 + 1, w.lane % 8) = {};
    w.add(f);
  }
}

// Barriers lie between the two loads of B, and another warp changes the memory of the first.
KERNEL(spoiled) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    w.template load<0, 1, 2, 3>(f, step), w.template load<4, 6>(f, step);
    __syncthreads();
    w.row((w.warp + 1) % WARPS, step, w.lane / 8 * 2, w.lane % 8) = {};
    __syncthreads();
    w.template load<5, 7>(f, step);
    w.add(f);
  }
}

// The same, where the loading warp stores nothing: only the last one does.
KERNEL(spoiled_by_others) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    if (w.warp == WARPS - 1) {
      f = w.load_all(step);
      asm volatile("bar.sync 0;" ::: "memory");
      for (int i = 0; i < WARPS; i++) w.row(i, step, w.lane / 8 * 2, w.lane % 8) = {};
      asm volatile("bar.sync 0;" ::: "memory");
    } else {
      w.template load<0, 1, 2, 3>(f, step), w.template load<4, 6>(f, step);
      asm volatile("bar.sync 0;" ::: "memory");
      asm volatile("bar.sync 0;" ::: "memory");
      w.template load<5, 7>(f, step);
    }
    w.add(f);
  }
}

// A loop keeps factors from one turn to the next, and each warp has a different number of turns.
KERNEL(ragged) {
  Warp<TURNED> w(out);
  int split = min(w.warp + 1, steps);
  Factors f = w.load_all(0);
#pragma unroll 1
  for (int step = 1; step <= split; step++) {
    w.add(f);
    f = w.load_all(step % STEPS);
  }
#pragma unroll 1
  for (int step = split; step < steps; step++) w.add(w.load_all(step));
}

// The program also looks at the registers, and changes one.
KERNEL(inspected) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f = w.load_all(step);
    half2 pair = reinterpret_cast<half2&>(f.blocks[6]);
    if (int(pair.y) != element(w.warp, step, 6, w.lane / 4, w.lane % 4 * 2 + 1)) __trap();
    f.blocks[1] += steps - STEPS;
    w.add(f);
  }
}

// The warps of a wave are together for the loads, and apart for the products.
KERNEL(parted) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f = w.load_all(step);
    for (int turn = 0; turn < steps; turn++)
      if (turn == w.warp) w.add(f);
  }
}

// They are apart for the loads, and together for the products.
KERNEL(joined) {
  Warp<TURNED> w(out);
  EACH_STEP {
    Factors f;
    int turn = 0;
    do f = w.load_all((step + turn) % STEPS);
    while (turn++ < w.warp);
    w.add(f);
  }
}

KERNEL(scheduled) {
  Warp<TURNED> w(out);
  EACH_STEP {
    if (w.lane % 8 == 0) {
      while (atomicCAS(&lock, 0, 1)) continue;
      atomicExch(&lock, 0);
    }
    w.add(w.load_all(step));
  }
}

int expected(int index) {
  int warp = index / 256, lane = index / 8 % 32, i = index % 8, sum = 0;
  for (int step = 0; step < STEPS; step++)
    for (int k = 0; k < 16; k++)
      sum += element(warp, step, i / 2 % 2 + k / 8 * 2, lane / 4, k % 8) *
             element(warp, step, 4 + i / 4 + k / 8 * 2, lane % 4 * 2 + i % 2, k % 8);
  return sum;
}

void run(int line, void kernel(float*, int)) {
  for (dim3 block : {dim3(32 * WARPS), dim3(6, 16)}) {
    Buffer<float> out(256 * WARPS);
    kernel<<<1, block>>>(out.get(), STEPS);
    int index = 0, wrong = 0;
    for (float sum : out.read()) wrong += sum != expected(index++);
    if (wrong) check::fail(line, std::to_string(wrong) + " sums are wrong");
  }
}

int main() {
  run(__LINE__, looped<0>);
  run(__LINE__, looped<ALL>);
  run(__LINE__, unrolled<0xF0>);
  run(__LINE__, in_parts<0>);
  run(__LINE__, in_parts<0xF9>);
  run(__LINE__, in_parts<0x5F>);
  run(__LINE__, unpaired<0>);
  run(__LINE__, unpaired<0xF0>);
  run(__LINE__, staggered<0xF0>);
  run(__LINE__, prefetched<0xF0>);
  run(__LINE__, chosen<0>);
  run(__LINE__, overwritten<0>);
  run(__LINE__, spoiled<0>);
  run(__LINE__, spoiled_by_others<0>);
  run(__LINE__, ragged<0>);
  run(__LINE__, inspected<0xF0>);
  run(__LINE__, parted<0>);
  run(__LINE__, joined<0>);
  run(__LINE__, scheduled<0>);
  return check::verdict();
}
