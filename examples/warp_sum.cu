// Adds up a million numbers, with a warp shuffle written in inline PTX.
#include <cstdio>
#include <numeric>
#include <vector>

__device__ unsigned warp_sum(unsigned value) {
  for (int distance = 16; distance > 0; distance /= 2)
    asm volatile(
        "{ .reg .u32 other;"
        "  shfl.sync.bfly.b32 other, %0, %1, 31, 0xffffffff;"
        "  add.u32 %0, %0, other; }"
        : "+r"(value)
        : "r"(distance));
  return value;
}

__global__ void sum(const unsigned* numbers, unsigned long long* total) {
  unsigned part = warp_sum(numbers[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, part);
}

int main() {
  const unsigned count = 1 << 20, block = 256;
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);

  unsigned* device_numbers;
  unsigned long long *device_total, total = 0;
  cudaMalloc(&device_numbers, count * sizeof(unsigned));
  cudaMalloc(&device_total, sizeof total);
  cudaMemcpy(device_numbers, numbers.data(), count * sizeof(unsigned), cudaMemcpyHostToDevice);
  cudaMemset(device_total, 0, sizeof total);
  sum<<<count / block, block>>>(device_numbers, device_total);
  cudaMemcpy(&total, device_total, sizeof total, cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) {
    printf("%s\n", cudaGetErrorString(error));
    return 1;
  }

  bool right = total == count * (count + 1ull) / 2;
  printf("1 + 2 + ... + %u = %llu\n%s\n", count, total, right ? "PASS" : "FAIL");
  return !right;
}
