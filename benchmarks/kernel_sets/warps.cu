// Warp reductions and scans, in the usual idioms. Whole kernels are counted, loads and stores too.
#include <cooperative_groups.h>

#include "harness.h"

namespace cg = cooperative_groups;

template <class T>
__device__ T sum_down(T value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(ALL, value, offset, 32);
  return value;
}

__device__ float sum_xor(float value) {
  for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(ALL, value, mask, 32);
  return value;
}

__device__ float max_xor(float value) {
  for (int mask = 16; mask > 0; mask /= 2)
    value = fmaxf(value, __shfl_xor_sync(ALL, value, mask, 32));
  return value;
}

template <class T>
__device__ T scan_up(T value, int lane) {
  for (int offset = 1; offset < 32; offset *= 2) {
    T below = __shfl_up_sync(ALL, value, offset, 32);
    if (lane >= offset) value += below;
  }
  return value;
}

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
__device__ void store_sums(T* out, const T* in) {
  T total = sum_down(in[thread_number()]);
  if (threadIdx.x % 32 == 0) out[thread_number() / 32] = total;
}

KERNEL down_int(int* out, const int* in) { store_sums(out, in); }
KERNEL down_float(float* out, const float* in) { store_sums(out, in); }
KERNEL down_double(double* out, const double* in) { store_sums(out, in); }

KERNEL down_min(int* out, const int* in) {
  int least = in[thread_number()];
  for (int offset = 16; offset > 0; offset /= 2)
    least = min(least, __shfl_down_sync(ALL, least, offset, 32));
  if ((threadIdx.x & 31) == 0) out[thread_number() / 32] = least;
}

KERNEL down_argmax(int* out, const float* in) {
  int index = thread_number();
  float best = in[index];
  for (int offset = 16; offset > 0; offset /= 2) {
    float other = __shfl_down_sync(ALL, best, offset, 32);
    int other_index = __shfl_down_sync(ALL, index, offset, 32);
    if (other > best) best = other, index = other_index;
  }
  if (threadIdx.x % 32 == 0) out[thread_number() / 32] = index;
}

KERNEL xor_float(float* out, const float* in) {
  out[thread_number()] = sum_xor(in[thread_number()]);
}

KERNEL xor_softmax(float* out, const float* in) {
  float x = in[thread_number()], weight = __expf(x - max_xor(x));
  out[thread_number()] = weight / sum_xor(weight);
}

KERNEL up_int(int* out, const int* in) {
  out[thread_number()] = scan_up(in[thread_number()], threadIdx.x % 32);
}

KERNEL up_float(float* out, const float* in) {
  out[thread_number()] = scan_up(in[thread_number()], threadIdx.x & 31);
}

KERNEL block_sum(float* out, const float* in) {
  __shared__ float partial[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float total = sum_down(in[thread_number()]);
  if (lane == 0) partial[warp] = total;
  __syncthreads();
  total = threadIdx.x < blockDim.x / 32 ? partial[lane] : 0;
  if (warp == 0) total = sum_down(total);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

KERNEL block_scan(int* out, const int* in) {
  __shared__ int totals[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int value = scan_up(in[thread_number()], lane);
  if (lane == 31) totals[warp] = value;
  __syncthreads();
  if (warp == 0) totals[lane] = scan_up(lane < THREADS / 32 ? totals[lane] : 0, lane);
  __syncthreads();
  out[thread_number()] = warp ? value + totals[warp - 1] : value;
}

KERNEL row_sums(float* out, const float* in, int rows) {
  int lane = threadIdx.x % 32;
  for (int row = thread_number() / 32; row < rows; row += gridDim.x * blockDim.x / 32) {
    float total = sum_down(in[row * 32 + lane]);
    if (lane == 0) out[row] = total;
  }
}

KERNEL tile_sum(int* out, const int* in) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  int total = in[thread_number()];
  for (int offset = tile.size() / 2; offset > 0; offset /= 2)
    total += tile.shfl_down(total, offset);
  if (tile.thread_rank() == 0) out[thread_number() / 32] = total;
}

KERNEL tile_scan(int* out, const int* in) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int value = in[thread_number()];
  for (int offset = 1; offset < tile.size(); offset *= 2) {
    int below = tile.shfl_up(value, offset);
    if (tile.thread_rank() >= offset) value += below;
  }
  out[thread_number()] = value;
}

// The compiler was not tuned to the rest.
KERNEL held_out_layer_norm(float* out, const float* in) {
  float x = in[thread_number()];
  x -= sum_xor(x) / 32;
  out[thread_number()] = x * rsqrtf(sum_xor(x * x) / 32 + 1e-5f);
}

KERNEL held_out_segments(unsigned* out, const int* in) {
  unsigned bits = in[thread_number()];
  for (int offset = 1; offset < 8; offset *= 2) bits ^= __shfl_down_sync(ALL, bits, offset, 8);
  if (threadIdx.x % 8 == 0) out[thread_number() / 8] = bits;
}

KERNEL held_out_running_max(int* out, const int* in) {
  int most = in[thread_number()];
  for (int offset = 1; offset < 32; offset *= 2)
    most = max(most, __shfl_up_sync(ALL, most, offset, 32));
  out[thread_number()] = most;
}

KERNEL held_out_broadcast(float* out, const float* in) {
  float x = in[thread_number()];
  out[thread_number()] = x - __shfl_sync(ALL, sum_down(x), 0, 32);
}

KERNEL held_out_wide_scan(long long* out, const int* in) {
  long long own = in[thread_number()];
  out[thread_number()] = scan_up(own, threadIdx.x % 32) - own;
}

int main(int argc, char** argv) {
  start(argc, argv);
  const int n = 4096 * scale, grid = blocks(n);
  Array<int> ints(n, small), each_int(n), warp_ints(n / 32);
  Array<float> floats(n, small), each_float(n), warp_floats(n / 32), block_floats(grid);
  Array<double> doubles(n, small), warp_doubles(n / 32);
  Array<float> distinct(n, [](int i) { return small(i) * 32 + i % 32; });
  auto of_warp = [](int warp) { return sum(32 * warp, 32 * warp + 32, small); };
  auto scans = [](int size) { return [=](int i) { return sum(i - i % size, i + 1, small); }; };
  auto over_warp = [](int i, auto term) { return sum(i & ~31, (i | 31) + 1, term); };

  check(LAUNCH(down_int, warp_ints, grid, THREADS, ints.device), of_warp);
  check(LAUNCH(down_float, warp_floats, grid, THREADS, floats.device), of_warp);
  check(LAUNCH(down_double, warp_doubles, grid, THREADS, doubles.device), of_warp);
  check(LAUNCH(down_min, warp_ints, grid, THREADS, ints.device),
        [&](int w) { return *std::min_element(&ints[32 * w], &ints[32 * w] + 32); });
  check(LAUNCH(down_argmax, warp_ints, grid, THREADS, distinct.device), [&](int w) {
    return std::max_element(&distinct[32 * w], &distinct[32 * w] + 32) - &distinct[0];
  });
  check(LAUNCH(xor_float, each_float, grid, THREADS, floats.device),
        [&](int i) { return of_warp(i / 32); });
  check(
      LAUNCH(xor_softmax, each_float, grid, THREADS, floats.device),
      [&](int i) { return 1 / over_warp(i, [&](int k) { return exp(ints[k] - ints[i]); }); }, 1e-5);
  check(LAUNCH(up_int, each_int, grid, THREADS, ints.device), scans(32));
  check(LAUNCH(up_float, each_float, grid, THREADS, floats.device), scans(32));
  check(LAUNCH(block_sum, block_floats, grid, THREADS, floats.device),
        [](int block) { return sum(block * THREADS, (block + 1) * THREADS, small); });
  check(LAUNCH(block_scan, each_int, grid, THREADS, ints.device), scans(THREADS));
  check(LAUNCH(row_sums, warp_floats, grid / 4, THREADS, floats.device, n / 32), of_warp);
  check(LAUNCH(tile_sum, warp_ints, grid, THREADS, ints.device), of_warp);
  check(LAUNCH(tile_scan, each_int, grid, THREADS, ints.device), scans(16));

  Array<unsigned> segments(n / 8);
  Array<long long> wides(n);
  check(
      LAUNCH(held_out_layer_norm, each_float, grid, THREADS, floats.device),
      [&](int i) {
        double mean = of_warp(i / 32) / 32.0;
        double squares = over_warp(i, [&](int k) { return pow(ints[k] - mean, 2); });
        return (ints[i] - mean) / sqrt(squares / 32 + 1e-5);
      },
      1e-5);
  check(LAUNCH(held_out_segments, segments, grid, THREADS, ints.device), [&](int segment) {
    unsigned bits = 0;
    for (int k = 0; k < 8; k++) bits ^= ints[8 * segment + k];
    return bits;
  });
  check(LAUNCH(held_out_running_max, each_int, grid, THREADS, ints.device),
        [&](int i) { return *std::max_element(&ints[i & ~31], &ints[i] + 1); });
  check(LAUNCH(held_out_broadcast, each_float, grid, THREADS, floats.device),
        [&](int i) { return ints[i] - of_warp(i / 32); });
  check(LAUNCH(held_out_wide_scan, wides, grid, THREADS, ints.device),
        [](int i) { return sum(i & ~31, i, small); });
  return failures;
}
