// File number UNIT of a program, with KERNELS kernels. With -rdc, the kernels
// call a function in the first file. benchmarks/tools.py builds it.
#include <initializer_list>
#include <utility>

#define JOIN_(head, tail) head##tail
#define JOIN(head, tail) JOIN_(head, tail)

#if defined(__CUDACC_RDC__) && UNIT != 0
__device__ float blend(float value, float weight);
#else
#ifndef __CUDACC_RDC__
static
#endif
    __device__ float blend(float value, float weight) {
  return value * weight + sqrtf(value);
}
#endif

template <int FILE_NUMBER, int INDEX>
__global__ void smooth(float* values, int count) {
  for (int at = threadIdx.x; at + INDEX < count; at += blockDim.x)
    values[at] = blend(values[at + INDEX], FILE_NUMBER + 0.5f);
}

template <int... INDEX>
static void launch(float* values, std::integer_sequence<int, INDEX...>) {
  for (auto kernel : {smooth<UNIT, INDEX>...}) kernel<<<1, 64>>>(values, 1024);
}

void JOIN(launch_, UNIT)(float* values) {
  launch(values, std::make_integer_sequence<int, KERNELS>());
}

#if UNIT == 0
int main() {}
#endif
