// Each kind of memory, as kernels and the host see it.
#include "status.h"

constexpr int COUNT = 64;

__managed__ int managed_scale = 3;
__managed__ int managed_table[COUNT];

__global__ void scale(int* values) { values[threadIdx.x] *= managed_scale; }
__global__ void fill_table() { managed_table[threadIdx.x] += threadIdx.x; }

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

void expect_shared(int* on_host, int* on_device, cudaMemoryType type) {
  for (int i = 0; i < COUNT; ++i) on_host[i] = i;
  scale<<<1, COUNT>>>(on_device);
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < COUNT; ++i) EXPECT_EQ(on_host[i], i * managed_scale);
  cudaPointerAttributes inside = attributes_of(on_host + 5);
  EXPECT(inside.type == type && inside.hostPointer == on_host + 5);
  EXPECT(inside.devicePointer == on_device + 5);
}

void device_memory() {
  size_t before, after, total;
  char* memory;
  OK(cudaMemGetInfo(&before, &total));
  OK(cudaMalloc(&memory, 64 << 20));
  OK(cudaMemGetInfo(&after, &total));
  EXPECT(after < before && before <= total && size_t(memory) % 256 == 0);
  cudaPointerAttributes inside = attributes_of(memory + 9);
  EXPECT(inside.type == cudaMemoryTypeDevice && inside.device == 0);
  EXPECT(inside.devicePointer == memory + 9 && !inside.hostPointer);
  EXPECT_EQ(attributes_of(&total).type, cudaMemoryTypeUnregistered);

  FAILS(cudaErrorInvalidValue, cudaFree(memory + 256));
  FAILS(cudaErrorInvalidValue, cudaFreeHost(memory));
  OK(cudaFree(memory));
  FAILS(cudaErrorInvalidValue, cudaFree(memory));
  OK(cudaMalloc(&memory, 0));
  EXPECT(!memory);
  OK(cudaFree(nullptr));
}

void pinned_memory() {
  int *plain, *mapped, *on_device;
  unsigned flags;
  OK(cudaMallocHost((void**)&plain, COUNT * sizeof(int)));
  expect_shared(plain, plain, cudaMemoryTypeHost);
  OK(cudaHostAlloc(&mapped, COUNT * sizeof(int), cudaHostAllocMapped | cudaHostAllocPortable));
  OK(cudaHostGetFlags(&flags, mapped));
  EXPECT_EQ(flags, cudaHostAllocMapped | cudaHostAllocPortable);
  OK(cudaHostGetDevicePointer(&on_device, mapped, 0));
  expect_shared(mapped, on_device, cudaMemoryTypeHost);
  FAILS(cudaErrorInvalidValue, cudaFree(plain));
  OK(cudaFreeHost(plain));
  OK(cudaFreeHost(mapped));
  EXPECT_EQ(attributes_of(mapped).type, cudaMemoryTypeUnregistered);
}

void registered_memory() {
  std::vector<int> values(COUNT);
  int *start = values.data(), *on_device;
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(start));
  OK(cudaHostRegister(start, COUNT * sizeof(int), cudaHostRegisterMapped));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(start + 1, sizeof(int), 0));
  OK(cudaHostGetDevicePointer(&on_device, start, 0));
  expect_shared(start, on_device, cudaMemoryTypeHost);
  OK(cudaHostUnregister(start));
  FAILS(cudaErrorInvalidValue, cudaHostGetDevicePointer(&on_device, start, 0));
}

void managed_memory() {
  constexpr size_t BYTES = COUNT * sizeof(int);
  int* values;
  OK(cudaMallocManaged(&values, BYTES));
  expect_shared(values, values, cudaMemoryTypeManaged);
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0};
  OK(cudaMemAdvise(values, BYTES, cudaMemAdviseSetPreferredLocation, gpu));
  OK(cudaMemPrefetchAsync(values, BYTES, cpu, 0));
#if CUDART_VERSION < 13000
  OK(cudaMemAdvise(values, BYTES, cudaMemAdviseSetAccessedBy, cudaCpuDeviceId));
  OK(cudaMemPrefetchAsync(values, BYTES, 0));
#endif
  OK(cudaStreamAttachMemAsync(0, values, 0, cudaMemAttachGlobal));
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(values[9], 9 * managed_scale);
  Buffer<int> unmanaged(COUNT);
  FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(unmanaged.get(), BYTES, gpu, 0));
  OK(cudaFree(values));
}

void managed_variables() {
  int one = 1;
  size_t size;
  OK(cudaMemset(managed_table, 0, sizeof managed_table));
  OK(cudaMemcpyToSymbol(managed_table, &one, sizeof one, 7 * sizeof(int)));
  fill_table<<<1, COUNT>>>();
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < COUNT; ++i) EXPECT_EQ(managed_table[i], i + (i == 7));
  OK(cudaGetSymbolSize(&size, managed_table));
  EXPECT_EQ(size, sizeof managed_table);
  EXPECT_EQ(attributes_of(managed_table + 3).type, cudaMemoryTypeManaged);
}

int main() {
  EXPECT_EQ(managed_scale, 3);
  managed_scale = -2;
  device_memory();
  pinned_memory();
  registered_memory();
  managed_memory();
  managed_variables();
  return check::verdict();
}
