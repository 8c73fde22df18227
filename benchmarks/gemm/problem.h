// What the two GEMMs share: the tiling, the copy into shared memory, and the check.
//
// D = A * transpose(B), where A and B are f16 with k along their rows, and D is f32. A block of 256
// threads makes 128 by 128 sums, of which each 32 threads make 64 by 32. One turn of the inner loop
// takes 32 steps of k.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int THREADS = 256, TILE = 128, STEP = 32;
constexpr int PITCH = STEP + 8;  // spreads the rows over the banks

using Half = unsigned short;
using Tile = Half[TILE][PITCH];

struct alignas(16) Chunk {
  unsigned words[4];
};

// One thread's share of a factor.
struct Copier {
  const Half* source;
  int row, column, k;

  __device__ Copier(const Half* factor, int tile, int k)
      : row(threadIdx.x / 4), column(threadIdx.x % 4 * 8), k(k) {
    source = factor + size_t(tile * TILE + row) * k + column;
  }

  __device__ void next(Tile& tile) {
#pragma unroll
    for (int further = 0; further < TILE; further += THREADS / 4)
      reinterpret_cast<Chunk&>(tile[row + further][column]) =
          reinterpret_cast<const Chunk&>(source[size_t(further) * k]);
    source += STEP;
  }
};

// Its sums are small integers, so they are exact in any order.
struct Problem {
  int size, k;
  std::vector<Half> a, b;
  std::vector<float> d;

  // The arguments are the turns of the inner loop, and the tiles along each side of D.
  Problem(int argc, char** argv)
      : size(TILE * (argc > 2 ? atoi(argv[2]) : 1)), k(STEP * (argc > 1 ? atoi(argv[1]) : 4)) {
    constexpr Half MINUS_TWO_TO_TWO[] = {0xC000, 0xBC00, 0, 0x3C00, 0x4000};
    for (int i = 0; i < size * k; i++) {
      a.push_back(MINUS_TWO_TO_TWO[element(2 * i) + 2]);
      b.push_back(MINUS_TWO_TO_TWO[element(2 * i + 1) + 2]);
    }
    d.resize(size_t(size) * size);
  }

  static int element(unsigned index) { return int((index * 2654435761u >> 16) % 5) - 2; }

  int verdict() const {
    int wrong = 0;
    for (int row = 0; row < size; row++)
      for (int column = 0; column < size; column++) {
        int sum = 0;
        for (int i = 0; i < k; i++)
          sum += element(2 * (row * k + i)) * element(2 * (column * k + i) + 1);
        wrong += d[size_t(row) * size + column] != sum;
      }
    puts(wrong ? "FAIL" : "PASS");
    return wrong != 0;
  }
};
