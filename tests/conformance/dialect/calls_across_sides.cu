// A __host__ __device__ function may hold calls that only one side can make.
#include <string>

#include "check.h"

static __device__ int only_host_names_this = 3;
static __constant__ int scale;
const std::string greeting = "hello";

int from_host() { return greeting.size(); }

__host__ __device__ int maybe_from_host(bool ask) { return ask ? from_host() : 1; }

template <class T>
struct OnHost {
  T get() const { return std::to_string(12345678).size(); }
};
template <class T>
struct OnDevice {
  __device__ T get() const { return __popc(blockDim.x + 6); }
};

#pragma nv_exec_check_disable
template <class Source>
__host__ __device__ int fetch(Source source, bool ask) {
  return ask ? source.get() : 2;
}

#pragma nv_exec_check_disable
template <class Container>
__host__ __device__ int count(bool ask) {
  if (!ask) return 4;
  Container items(9);
  return items.size();
}

__global__ void kernel(bool yes, int* out) {
  out[0] = maybe_from_host(!yes);
  out[1] = fetch(OnHost<int>(), !yes);
  out[2] = fetch(OnDevice<int>(), yes);
  out[3] = count<std::vector<int>>(!yes) * scale;
}

int main(int words, char**) {
  const bool yes = words > 0;
  EXPECT_EQ(maybe_from_host(yes), 5);
  EXPECT_EQ(fetch(OnHost<int>(), yes), 8);
  EXPECT_EQ(fetch(OnDevice<int>(), !yes), 2);
  EXPECT_EQ(count<std::vector<int>>(yes), 9);

  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, only_host_names_this, sizeof value));
  OK(cudaMemcpyToSymbol(scale, &value, sizeof value));
  Buffer<int> out(4);
  kernel<<<1, 1>>>(yes, out.get());
  EXPECT(out.read() == std::vector<int>{1, 2, 3, 12});
  return check::verdict();
}
