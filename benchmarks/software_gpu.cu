// The software GPU's CPU time against the same algorithms in scalar C++. Run it on one core:
//
//   taskset -c 0 kermes run benchmarks/software_gpu.cu -O2 \
//     -Xcompiler -fno-tree-vectorize,-fno-tree-slp-vectorize
#include <algorithm>
#include <cstdio>
#include <ctime>

constexpr int LENGTH = 1 << 22, SIDE = 512, TILE = 16, BLOCK = 256;

__global__ void saxpy(float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}

__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    a_tile[y][x] = a[row * SIDE + start + x];
    b_tile[y][x] = b[(start + y) * SIDE + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * SIDE + column] += sum;
}

void multiply_tile(const float* a, const float* b, float* c) {
  for (int y = 0; y < TILE; ++y)
    for (int x = 0; x < TILE; ++x) {
      float sum = 0;
      for (int k = 0; k < TILE; ++k) sum += a[y * SIDE + k] * b[k * SIDE + x];
      c[y * SIDE + x] += sum;
    }
}

__host__ __device__ float escape_time(int pixel) {
  float cx = 3.f * (pixel % SIDE) / SIDE - 2, cy = 3.f * (pixel / SIDE) / SIDE - 1.5f, x = 0, y = 0;
  int steps = 0;
  for (; steps < 256 && x * x + y * y < 4; ++steps) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return steps;
}

__global__ void mandelbrot(float* image) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  image[pixel] = escape_time(pixel);
}

template <typename Work>
double best_seconds(Work work) {
  double best = 1e9;
  for (int run = 0; run < 15; ++run) {
    clock_t start = clock();
    work();
    cudaDeviceSynchronize();
    best = std::min(best, double(clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

template <typename Gpu, typename Cpu>
void compare(const char* name, Gpu gpu, Cpu cpu) {
  double simulated = best_seconds(gpu), scalar = best_seconds(cpu);
  printf("%-12s %6.1f ms against %5.1f ms: %.1f\n", name, 1e3 * simulated, 1e3 * scalar,
         simulated / scalar);
}

int main() {
  float* a;
  cudaMallocHost(&a, 3 * LENGTH * sizeof(float));
  std::fill_n(a, 3 * LENGTH, 1);
  float *b = a + LENGTH, *c = b + LENGTH;

  compare(
      "saxpy", [=] { saxpy<<<LENGTH / BLOCK, BLOCK>>>(3, a, c); },
      [=] {
        for (int i = 0; i < LENGTH; ++i) c[i] += 3 * a[i];
      });
  compare(
      "tiled matmul",
      [=] { multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(a, b, c); },
      [=] {
        for (int i = 0; i < SIDE; i += TILE)
          for (int j = 0; j < SIDE; j += TILE)
            for (int k = 0; k < SIDE; k += TILE)
              multiply_tile(a + i * SIDE + k, b + k * SIDE + j, c + i * SIDE + j);
      });
  compare(
      "mandelbrot", [=] { mandelbrot<<<SIDE * SIDE / BLOCK, BLOCK>>>(c); },
      [=] {
        for (int pixel = 0; pixel < SIDE * SIDE; ++pixel) c[pixel] = escape_time(pixel);
      });
}
