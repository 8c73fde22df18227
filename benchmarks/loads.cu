// Prints the milliseconds that a process takes to load its first kernel, once the runtime is up.
// The kernel is one of the program's KERNELS, or with an argument comes from NVRTC.
// benchmarks/calls.py runs it.
#include <cuda.h>
#include <nvrtc.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

constexpr const char* SOURCE = "extern \"C\" __global__ void fill(int* out) { *out = 42; }";

template <int INDEX>
__global__ void fill(int* out) {
  int sum = 42;
  for (int at = 0; at < *out; ++at) sum += out[at] % (INDEX + 2) * out[at + INDEX] ^ sum >> 3;
  *out = sum;
}

template <int... INDEX>
const void* last_kernel(std::integer_sequence<int, INDEX...>) {
  static void (*volatile kernels[])(int*) = {fill<INDEX>...};
  return reinterpret_cast<const void*>(kernels[KERNELS - 1]);
}

void check(int status) {
  if (!status) return;
  fprintf(stderr, "loads.cu: a call failed with %d\n", status);
  exit(1);
}

CUfunction from_program() {
  cudaFunction_t function;
  check(cudaGetFuncBySymbol(&function, last_kernel(std::make_integer_sequence<int, KERNELS>())));
  return function;
}

CUfunction from_nvrtc() {
  nvrtcProgram program;
  size_t size;
  check(nvrtcCreateProgram(&program, SOURCE, "fill.cu", 0, nullptr, nullptr));
  check(nvrtcCompileProgram(program, 0, nullptr));
  check(nvrtcGetPTXSize(program, &size));
  std::string image(size, '\0');
  check(nvrtcGetPTX(program, image.data()));
  CUmodule module;
  CUfunction function;
  check(cuModuleLoadData(&module, image.data()));
  check(cuModuleGetFunction(&function, module, "fill"));
  return function;
}

int main(int count, char**) {
  int* out;
  check(cudaMallocHost(&out, sizeof *out));
  *out = 0;

  auto start = std::chrono::steady_clock::now();
  CUfunction function = count > 1 ? from_nvrtc() : from_program();
  int registers;  // asking makes sure that the code is loaded
  check(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
  std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  void* arguments[] = {&out};
  check(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  check(cudaDeviceSynchronize());
  check(*out != 42);
  printf("%g\n", time.count());
}
