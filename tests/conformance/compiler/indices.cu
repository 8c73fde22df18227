// Every built-in index of odd-sized grids, and warps cut from the x-fastest thread number.
#include "check.h"

struct Seen {
  uint3 thread, block;
  dim3 block_size, grid_size;
  unsigned first_in_warp;
};

__global__ void record(Seen* out) {
  unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  unsigned b = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  unsigned left = threads - t / warpSize * warpSize;
  unsigned members = left >= 32 ? ~0u : (1u << left) - 1;
  out[b * threads + t] = {threadIdx, blockIdx, blockDim, gridDim, __shfl_sync(members, t, 0)};
}

bool same(uint3 a, uint3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
uint3 position(unsigned n, dim3 size) {
  return {n % size.x, n / size.x % size.y, n / size.x / size.y};
}

void run(dim3 grid, dim3 block) {
  unsigned threads = block.x * block.y * block.z;
  Buffer<Seen> out(threads * grid.x * grid.y * grid.z);
  record<<<grid, block>>>(out.get());
  unsigned n = 0;
  for (const Seen& seen : out.read()) {
    EXPECT(same(seen.thread, position(n % threads, block)));
    EXPECT(same(seen.block, position(n / threads, grid)));
    EXPECT(same(seen.block_size, block) && same(seen.grid_size, grid));
    EXPECT_EQ(seen.first_in_warp, n++ % threads & ~31u);
  }
}

int main() {
  run(dim3(3, 2, 4), dim3(5, 3, 7));
  run(dim3(1, 300), dim3(1, 1, 3));
  run(dim3(1, 1, 2), dim3(2, 8, 64));
  run(2, dim3(1, 1024));
  return check::verdict();
}
