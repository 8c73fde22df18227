// The handle, and calls of rocBLAS through it.
#pragma once

#include <atomic>
#include <map>
#include <utility>
#include <vector>

#include "builtin/scratch.h"
#include "capture.h"
#include "operands.h"
#include "rocm_library.h"
#include "tables.h"

struct cublasContext {
  // A rocBLAS handle has one workspace, so work in two streams must not share it.
  struct Lane {
    cudaStream_t stream;
    rocblas_handle rocblas;
  };

  // What stands in for a lane while its stream is captured.
  struct Proxy {
    kermes::libmap::CaptureProxy queue;
    rocblas_handle rocblas = nullptr;
    void* workspace = nullptr;
    bool is_open = false;
  };

  ~cublasContext();

  int device = 0;
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasEmulationStrategy_t emulation = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  int sm_count_target = 0;

  std::vector<Lane> lanes;  // the current stream's is last; empty if rocBLAS cannot run
  std::string problem;      // why it cannot
  std::map<cudaStream_t, Proxy> proxies;
  kermes::cublas::builtin::Scratch scratch;
};

// Returns from the calling function unless a cuBLAS or CUDA call succeeds.
#define BLAS_TRY(...)                                                                      \
  do {                                                                                     \
    if (cublasStatus_t failure = ::kermes::cublas::status_of(__VA_ARGS__)) return failure; \
  } while (false)

// Calls a function of rocBLAS, which is looked up once. The result is cuBLAS's status.
#define ROCBLAS(name, ...)                                                                 \
  ({                                                                                       \
    static auto call = reinterpret_cast<decltype(&name)>(rocblas_library().symbol(#name)); \
    call ? status_of(call(__VA_ARGS__)) : too_old(#name);                                  \
  })

// Calls a function of rocBLAS that does work, in the handle's stream or in its capture.
#define ROCBLAS_WORK(handle, name, ...)                                                      \
  ({                                                                                         \
    static RocblasFunction function{#name};                                                  \
    Work work(handle, function);                                                             \
    work.failure                                                                             \
        ? work.failure                                                                       \
        : work.end(reinterpret_cast<decltype(&name)>(work.code)(work.rocblas, __VA_ARGS__)); \
  })

namespace kermes::cublas {

using Status = cublasStatus_t;

// Each has a workspace of 32 MiB or more.
constexpr size_t MOST_LANES = 8;

// One call of an export.
struct Call {
  cublasContext& handle;
  const char* name;
};

const libmap::RocmLibrary& rocblas_library();

// Why rocBLAS cannot run on a device, which is current, or an empty string. It is tried once.
std::string rocblas_problem(int device);

// Null where rocBLAS cannot run.
rocblas_handle rocblas_of(const cublasContext& handle);

Status pass_on_modes(const cublasContext& handle, rocblas_handle rocblas);

Status enter_lane(cublasContext& handle, cudaStream_t stream);

Queue queue_of(cublasContext& handle);

// These say what is missing, and return CUBLAS_STATUS_NOT_SUPPORTED.
Status needs_rocblas(const cublasContext& handle, const char* function);
Status too_old(const char* symbol);

inline Status status_of(Status status) { return status; }
Status status_of(rocblas_status status);
Status status_of(cudaError_t status);

struct RocblasFunction {
  const char* name;
  std::atomic<void*> code{nullptr};
};

// One use of ROCBLAS_WORK. It is no template, since hundreds of exports would each compile it.
class Work {
 public:
  Work(cublasContext& handle, RocblasFunction& function);

  // Takes the result of the call, which must be made unless there is a `failure`.
  Status end(rocblas_status status);

  Status failure;
  void* code;
  rocblas_handle rocblas;

 private:
  Status begin();

  cublasContext& handle_;
  const char* name_;
  cublasContext::Proxy* proxy_ = nullptr;  // in a capture
};

// Whether all of these fit the 32-bit functions.
template <class... Sizes>
bool are_narrow(Sizes... sizes) {
  return ((sizes == static_cast<int>(sizes)) && ...);
}

// Device memory for the length of a scope. Freeing it waits for the work that uses it.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory&) = delete;
  ~DeviceMemory() {
    if (data_) cudaFree(data_);
  }
  cudaError_t allocate(size_t bytes) { return cudaMalloc(&data_, bytes); }
  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
};

}  // namespace kermes::cublas
