// A library with its own kernel and variables, and its own copy of the static runtime.
__device__ int calls;
__managed__ int step = STEP;

static __global__ void advance(int* value) { *value += step * ++calls; }

extern "C" {
int* allocate() {
  int* value;
  return cudaMalloc(&value, sizeof(int)) || cudaMemset(value, 0, sizeof(int)) ? nullptr : value;
}

int advanced(int* value) {
  int result = -1;
  advance<<<1, 1>>>(value);
  cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}

int release(int* value) { return cudaFree(value); }
int last_error() { return cudaGetLastError(); }
}
