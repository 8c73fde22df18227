// 128-bit Fibonacci numbers by a PTX carry chain, printed from the GPU.
#include <cstdio>

struct Wide {
  unsigned long long low, high;
};

__device__ Wide add(Wide a, Wide b) {
  asm("add.cc.u64 %0, %0, %2; addc.u64 %1, %1, %3;"
      : "+l"(a.low), "+l"(a.high)
      : "l"(b.low), "l"(b.high));
  return a;
}

__managed__ Wide result;

__global__ void fibonacci(int n) {
  Wide current = {0, 0}, next = {1, 0};
  for (int i = 0; i < n; i++) {
    Wide after = add(current, next);
    current = next;
    next = after;
  }
  printf("F(%d) = 0x%llx%016llx\n", n, current.high, current.low);
  result = current;
}

int main() {
  const int n = 180;
  fibonacci<<<1, 1>>>(n);
  cudaDeviceSynchronize();

  unsigned __int128 current = 0, next = 1;
  for (int i = 0; i < n; i++) next += current, current = next - current;
  bool right = current == ((unsigned __int128)result.high << 64 | result.low);
  puts(right ? "PASS" : "FAIL");
  return !right;
}
