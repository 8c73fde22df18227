// Ordinary kernels that mostly move data.
#include "harness.h"

KERNEL saxpy(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL triad(double* __restrict__ a, const double* __restrict__ b, const double* __restrict__ c,
             size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    a[i] = b[i] + 3 * c[i];
}

KERNEL gather_vectors(float* out, const float4* table, const int* index, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) reinterpret_cast<float4*>(out)[i] = table[index[i]];
}

KERNEL stencil(float* out, const float* in, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int i = y * width + x;
  out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

constexpr int RADIUS = 8;
__constant__ float weights[2 * RADIUS + 1] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1};

KERNEL convolution(float* out, const float* padded) {
  __shared__ float tile[THREADS + 2 * RADIUS];
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  tile[t] = padded[i];
  if (t < 2 * RADIUS) tile[t + THREADS] = padded[i + THREADS];
  __syncthreads();
  float total = 0;
  for (int k = 0; k <= 2 * RADIUS; k++) total += weights[k] * tile[t + k];
  out[i] = total;
}

KERNEL tiled_product(float* c, const float* a, const float* b, int n) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float total = 0;
  for (int first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) total += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = total;
}

KERNEL transpose(float* out, const float* in, int width, int height) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][x] = in[(top + y) * width + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    out[(left + y) * height + top + x] = tile[x][y];
}

KERNEL histogram(unsigned* bins, const unsigned char* data, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[data[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// In these two, the lanes of a wave never collide, so the count does not depend on who wins.
KERNEL scatter_add(float* out, const float* values, const int* index, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&out[index[i]], values[i]);
}

KERNEL scatter_max(int* out, const int* values, const int* index, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(&out[index[i]], values[i]);
}

KERNEL count_positive(int* count, const float* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && values[i] > 0) atomicAdd(count, 1);
}

KERNEL tree_sum(float* out, const float* in) {
  __shared__ float partial[THREADS];
  unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

KERNEL volatile_sum(float* out, const float* in) {
  __shared__ float partial[64];
  unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * 64 + t];
  __syncthreads();
  if (t >= 32) return;
  volatile float* shared = partial;
#pragma unroll
  for (int stride = 32; stride; stride /= 2) shared[t] += shared[t + stride];
  if (t == 0) out[blockIdx.x] = shared[0];
}

KERNEL sparse_product(float* y, const int* starts, const int* columns, const float* values,
                      const float* x, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float total = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) total += values[k] * x[columns[k]];
  y[row] = total;
}

KERNEL bitonic_sort(int* out, const int* in) {
  __shared__ int keys[THREADS];
  unsigned t = threadIdx.x;
  keys[t] = in[blockIdx.x * THREADS + t];
  __syncthreads();
  for (unsigned run = 2; run <= blockDim.x; run *= 2)
    for (unsigned step = run / 2; step; step /= 2) {
      unsigned other = t ^ step;
      if (other > t && (keys[t] > keys[other]) == !(t & run)) {
        int held = keys[t];
        keys[t] = keys[other];
        keys[other] = held;
      }
      __syncthreads();
    }
  out[blockIdx.x * THREADS + t] = keys[t];
}

KERNEL binary_search(int* out, const int* sorted, const int* keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n;
  if (i >= n) return;
  for (int key = keys[i]; low < high;) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[i] = low;
}

int main(int argc, char** argv) {
  start(argc, argv);
  const int width = 128, height = 64 * scale, n = width * height, grid = blocks(n);
  Array<float> x(4 * n, small);
  Array<double> wide(2 * n, small);
  Array<int> keys(n, [&](int i) { return random_bits(i) % (3 * n); });
  Array<int> reversed(n, [&](int i) { return n - 1 - i; });
  const dim3 square(16, 16);
  {
    Array<float> y(n, small);
    check(LAUNCH(saxpy, y, grid, THREADS, x.device, 2, n), [&](int i) { return 3 * x[i]; });
  }
  {
    Array<double> a(n);
    check(LAUNCH(triad, a, grid / 8, THREADS, wide.device, wide.device + n, n),
          [&](int i) { return wide[i] + 3 * wide[n + i]; });
  }
  {
    Array<float> out(4 * n);
    check(LAUNCH(gather_vectors, out, grid, THREADS, (float4*)x.device, reversed.device, n),
          [&](int i) { return x[reversed[i / 4] * 4 + i % 4]; });
  }
  {
    Array<float> out(n);
    const dim3 tiles(width / 16, height / 16), large_tiles(width / 32, height / 32), strip(32, 8);
    check(LAUNCH(stencil, out, tiles, square, x.device, width, height), [&](int i) {
      bool inside = i % width && (i + 1) % width && i > width && i < n - width;
      return inside ? (x[i - 1] + x[i + 1] + x[i - width] + x[i + width]) / 4 : 0;
    });
    check(LAUNCH(convolution, out, grid, THREADS, x.device), [&](int i) {
      return sum(0, 17, [&](int k) { return (9 - abs(k - RADIUS)) * x[i + k]; });
    });
    check(LAUNCH(tiled_product, out, tiles, square, x.device, x.device + n, width), [&](int i) {
      return sum(0, width,
                 [&](int k) { return x[i / width * width + k] * x[n + k * width + i % width]; });
    });
    check(LAUNCH(transpose, out, large_tiles, strip, x.device, width, height),
          [&](int i) { return x[i % height * width + i / height]; });
  }
  {
    Array<unsigned char> data(4 * n, random_bits);
    Array<unsigned> bins(256);
    check(LAUNCH(histogram, bins, grid / 4, THREADS, data.device, 4 * n),
          [&](int bin) { return std::count(data.begin(), data.end(), bin); });
  }
  {
    Array<float> sums(n, small);
    Array<int> most(n, [&](int) { return n; }), count(1);
    check(LAUNCH(scatter_add, sums, grid, THREADS, x.device, reversed.device, n),
          [&](int i) { return x[i] + x[n - 1 - i]; });
    check(LAUNCH(scatter_max, most, grid, THREADS, keys.device, reversed.device, n),
          [&](int i) { return std::max(n, keys[n - 1 - i]); });
    check(LAUNCH(count_positive, count, grid, THREADS, x.device, n),
          [&](int) { return sum(0, n, [&](int i) { return x[i] > 0; }); });
  }
  {
    Array<float> out(grid);
    auto sums_of = [&](int size) {
      return [&, size](int b) { return sum(b * size, (b + 1) * size, small); };
    };
    check(LAUNCH(tree_sum, out, grid, THREADS, x.device), sums_of(THREADS));
    check(LAUNCH(volatile_sum, out, grid, 64, x.device), sums_of(64));
  }
  {
    const int rows = n / 8;
    Array<int> starts(rows + 1, [&](int i) { return i % rows ? 8 * i + small(i) / 2 : 8 * i; });
    Array<float> y(rows);
    check(LAUNCH(sparse_product, y, blocks(rows), THREADS, starts.device, keys.device, x.device,
                 x.device, rows),
          [&](int r) {
            return sum(starts[r], starts[r + 1], [&](int k) { return x[k] * x[keys[k]]; });
          });
  }
  {
    Array<int> out(n), multiples(n, [](int i) { return 3 * i; });
    std::vector<int> sorted = keys;
    for (int i = 0; i < n; i += THREADS) std::sort(&sorted[i], &sorted[i] + THREADS);
    check(LAUNCH(bitonic_sort, out, grid, THREADS, keys.device), [&](int i) { return sorted[i]; });
    check(LAUNCH(binary_search, out, grid, THREADS, multiples.device, keys.device, n),
          [&](int i) { return (keys[i] + 2) / 3; });
  }
  return failures;
}
