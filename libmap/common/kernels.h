// Runs the libraries' own CUDA kernels. Their sources ship in the toolkit, and the compile service
// builds each on its first use. All of this may be called from any thread, on any device.
#pragma once

#include <string>

#include "cuda_runtime_api.h"

namespace kermes::libmap {

// One compilation. Macros choose the types, so that a program waits only for those it uses.
struct Unit {
  const char* source;       // its path in libmap/, such as "cublas/builtin/gemm.cu"
  std::string macros = {};  // separated by spaces, such as "T=float WIDE"
};

struct Launch {
  dim3 grid, block;
  cudaStream_t stream;
  size_t shared_bytes = 0;
};

// Compiles a unit, unless that is done or cached. Where it cannot be, says why once and returns
// cudaErrorJitCompilerNotFound. `function` then stands for the kernel in the runtime's calls.
cudaError_t find_kernel(const Unit& unit, const char* name, const void*& function);

// Launches an `extern "C"` kernel on the current device. Nothing converts the arguments: each must
// have the layout of its parameter, which one struct in a header that both sides include ensures.
template <class... Arguments>
cudaError_t launch(const Unit& unit, const char* name, const Launch& shape,
                   Arguments... arguments) {
  const void* function;
  if (cudaError_t failure = find_kernel(unit, name, function)) return failure;
  void* addresses[] = {&arguments..., nullptr};
  return cudaLaunchKernel(function, shape.grid, shape.block, addresses, shape.shared_bytes,
                          shape.stream);
}

// A grid for `count` items, `each` to a block. It is capped, so its kernel strides over the rest.
inline unsigned blocks_for(long long count, int each) {
  long long blocks = count / each + (count % each != 0);
  return blocks < 1 ? 1 : blocks > 65535 ? 65535 : blocks;
}

}  // namespace kermes::libmap
