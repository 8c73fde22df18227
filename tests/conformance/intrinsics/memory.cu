// Address spaces, loads and stores with cache hints, and the C library's memory functions.
#include <cstring>

#include "device_check.h"

template <class T>
__device__ bool same(T a, T b) {
  unsigned char left[sizeof a], right[sizeof b];
  memcpy(left, &a, sizeof a);
  std::memcpy(right, &b, sizeof b);
  for (unsigned i = 0; i < sizeof a; i++) {
    if (left[i] != right[i]) return false;
  }
  return true;
}

template <class T>
__device__ void copy_with_hints(const void* source, void* target) {
  auto* from = static_cast<const T*>(source);
  auto* to = static_cast<T*>(target);
  T untouched;
  memset(&untouched, 0xEE, sizeof untouched);
  memset(to, 0xEE, 7 * sizeof(T));
  __threadfence();
  __stwb(to, __ldca(from));
  __stcg(to + 1, __ldcg(from + 1));
  __stcs(to + 2, __ldcs(from + 2));
  __stwt(to + 3, __ldcv(from + 3));
  to[4] = __ldg(from + 4);
  to[5] = __ldlu(from + 5);
  __threadfence();
  for (int i = 0; i < 6; i++) DEVICE_EXPECT(same(to[i], from[i]));
  DEVICE_EXPECT(same(to[6], untouched));
}

__global__ void hints(const void* source, void* target) {
  copy_with_hints<signed char>(source, target);
  copy_with_hints<char2>(source, target);
  copy_with_hints<float>(source, target);
  copy_with_hints<short4>(source, target);
  copy_with_hints<double>(source, target);
  copy_with_hints<float4>(source, target);
}

__global__ void spaces(int* global) {
  __shared__ int shared[4];
  int local[4] = {};
  int* pointers[] = {global, shared + 1, local + 2};
  for (int space = 0; space < 3; space++) {
    int* pointer = opaque(pointers[space]);
    DEVICE_EXPECT(__isGlobal(pointer) == (space == 0));
    DEVICE_EXPECT(__isShared(pointer) == (space == 1));
    DEVICE_EXPECT(__isLocal(pointer) == (space == 2));
  }
  DEVICE_EXPECT(__cvta_global_to_generic(opaque(__cvta_generic_to_global(global))) == global);
  DEVICE_EXPECT(__cvta_local_to_generic(opaque(__cvta_generic_to_local(local)) + 4) == local + 1);
  unsigned address = opaque(unsigned(__cvta_generic_to_shared(shared)));
  DEVICE_EXPECT(__cvta_shared_to_generic(address) == shared);
  asm volatile("st.shared.u32 [%0+8], 77;" ::"r"(address) : "memory");
  DEVICE_EXPECT(shared[2] == 77);

  long long before = clock64();
  __nanosleep(100);
  DEVICE_EXPECT(clock64() >= before);
}

int main() {
  std::vector<unsigned char> bytes(128);
  for (int i = 0; i < 128; i++) bytes[i] = 200 - i;
  Buffer<unsigned char> source(bytes), target(128);
  hints<<<1, 1>>>(source.get(), target.get());
  spaces<<<1, 1>>>(reinterpret_cast<int*>(target.get()));
  return device_verdict();
}
